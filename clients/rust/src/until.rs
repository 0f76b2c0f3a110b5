//! Conditions for [`World::run_until`](crate::World::run_until). Names are patterns, as in [`select`](crate::select).

use tickd_proto::v1::{AtRest, BodyPair, Condition, condition::Kind};

/// Simulated time has reached this many seconds since the scene began.
pub fn time(seconds: f64) -> Condition {
    Condition { kind: Some(Kind::Time(seconds)) }
}

/// Two bodies touch.
pub fn contact(body: &str, other: &str) -> Condition {
    Condition { kind: Some(Kind::Contact(BodyPair { body: body.to_owned(), other: other.to_owned() })) }
}

/// `other` is inside a trigger of `body`.
pub fn trigger(body: &str, other: &str) -> Condition {
    Condition { kind: Some(Kind::Trigger(BodyPair { body: body.to_owned(), other: other.to_owned() })) }
}

/// Bodies have been slow for a while. The default is all of them.
pub fn at_rest(rest: AtRest) -> Condition {
    Condition { kind: Some(Kind::AtRest(rest)) }
}
