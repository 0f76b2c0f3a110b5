//! Who may do what: the server's tokens, and the role that each gives.

use subtle::ConstantTimeEq;
use tickd_proto::{Fault, FaultKind, sha256};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Control,
    /// May make only the calls that have no side effects.
    Watch,
}

/// Digests, so that a comparison takes no longer for a guess of the right length.
#[derive(Default)]
pub struct Tokens {
    control: Option<String>,
    watch: Option<String>,
}

impl Tokens {
    pub fn new(control: &str, watch: Option<&str>) -> Self {
        Self { control: Some(sha256(control.as_bytes())), watch: watch.map(|token| sha256(token.as_bytes())) }
    }

    pub fn are_required(&self) -> bool {
        self.control.is_some()
    }

    /// `authorization` is the header of that name.
    pub fn role(&self, authorization: Option<&[u8]>) -> Result<Role, Fault> {
        if !self.are_required() {
            return Ok(Role::Control);
        }
        let refused = |problem, remedy| Fault::new(FaultKind::Unauthenticated, problem).with_remedy(remedy);
        let header = authorization.ok_or_else(|| refused("this server needs a token", "give it in TICKD_TOKEN"))?;
        let (_, token) = header
            .split_at_checked("Bearer ".len())
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case(b"Bearer "))
            .ok_or_else(|| refused("the authorization header is malformed", "send `Bearer TOKEN`"))?;
        let given = sha256(token.trim_ascii());
        let matches =
            |known: &Option<String>| known.as_ref().is_some_and(|it| it.as_bytes().ct_eq(given.as_bytes()).into());
        match (matches(&self.control), matches(&self.watch)) {
            (true, _) => Ok(Role::Control),
            (_, true) => Ok(Role::Watch),
            _ => Err(refused("the token is wrong", "give this server's in TICKD_TOKEN")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_token_gives_its_role() {
        let tokens = Tokens::new("steer", Some("look"));
        let role = |header: &str| tokens.role(Some(header.as_bytes())).ok();
        assert_eq!(["Bearer steer", "bearer look"].map(role), [Some(Role::Control), Some(Role::Watch)]);
        for wrong in ["", "steer", "Bearer ", "Bearer stee", "Bearer steers", "Bearer STEER", "Basic  steer"] {
            assert_eq!(role(wrong), None, "{wrong}");
        }
        assert_eq!(Tokens::new("steer", None).role(Some(b"Bearer ")).ok(), None);
    }
}
