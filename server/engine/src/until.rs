//! Conditions that end a step early, checked after each of its ticks.

use std::collections::HashSet;

use tickd_proto::Fault;
use tickd_proto::v1::{AtRest, BodyKind, BodyPair, Condition, EventKind, condition::Kind};

use crate::door::values::{number, required};
use crate::events::Events;
use crate::layout::Layout;
use crate::limits::{DURATION_S, MAX_CONDITIONS, VELOCITY};
use crate::physics::Physics;
use crate::selection::matching;

/// Simulated time is a sum of fractions, and a time that a client types is a decimal.
const TIME_SLACK_S: f64 = 1e-9;

#[derive(Default)]
pub struct Until {
    tests: Vec<Test>,
    /// Of the events that have not been looked at.
    pub(crate) cursor: u64,
}

enum Test {
    Time(f64),
    /// `None` is any body, even one that is spawned later.
    Pair {
        is_trigger: bool,
        sides: [Option<HashSet<String>>; 2],
    },
    Rest {
        bodies: Vec<String>,
        max_speeds: [f64; 2],
        duration: f64,
        last_moved: f64,
    },
}

impl Until {
    pub(crate) fn new(conditions: &[Condition], layout: &Layout, time: f64) -> Result<Self, Fault> {
        if conditions.len() > MAX_CONDITIONS {
            return Err(Fault::invalid("until", format!("must hold at most {MAX_CONDITIONS} conditions")));
        }
        let test = |(index, it): (usize, &Condition)| {
            Test::new(it, layout, time).map_err(|fault| fault.within(format_args!("until[{index}]")))
        };
        Ok(Self { tests: conditions.iter().enumerate().map(test).collect::<Result<_, _>>()?, cursor: 0 })
    }

    pub(crate) fn needs_events(&self) -> bool {
        self.tests.iter().any(|test| matches!(test, Test::Pair { .. }))
    }

    /// The index of the first that holds.
    pub(crate) fn met(&mut self, physics: &Physics, events: &Events, time: f64) -> Option<u32> {
        let news = if self.needs_events() { events.since(self.cursor) } else { Default::default() };
        self.cursor = news.cursor;
        let begun = news.events.iter().filter_map(|event| {
            let is_trigger = event.kind() == EventKind::TriggerEnter;
            (is_trigger || event.kind() == EventKind::ContactBegin)
                .then_some((is_trigger, [&*event.body, &*event.other]))
        });
        let holds = |test: &mut Test| match test {
            Test::Time(due) => time + TIME_SLACK_S >= *due,
            Test::Pair { is_trigger, sides } => begun.clone().chain(events.touching()).any(|(kind, [a, b])| {
                let fits = |names: [&str; 2]| {
                    sides.iter().zip(names).all(|(side, name)| side.as_ref().is_none_or(|it| it.contains(name)))
                };
                kind == *is_trigger && (fits([a, b]) || !kind && fits([b, a]))
            }),
            Test::Rest { bodies, max_speeds: [linear, angular], duration, last_moved } => {
                let mut twists = bodies
                    .iter()
                    .filter_map(|name| physics.layout().bodies.id_of(name))
                    .map(|id| physics.motion(id).twist);
                if twists.any(|twist| twist.linear.length() > *linear || twist.angular.length() > *angular) {
                    *last_moved = time;
                }
                time > *last_moved && time - *last_moved + TIME_SLACK_S >= *duration
            }
        };
        self.tests.iter_mut().position(holds).map(|index| index as u32)
    }
}

impl Test {
    fn new(condition: &Condition, layout: &Layout, time: f64) -> Result<Self, Fault> {
        match required("kind", condition.kind.as_ref())? {
            Kind::Time(due) => number("time", *due, DURATION_S).map(Self::Time),
            Kind::Contact(pair) => Self::pair(pair, false, layout).map_err(|fault| fault.within("contact")),
            Kind::Trigger(pair) => Self::pair(pair, true, layout).map_err(|fault| fault.within("trigger")),
            Kind::AtRest(rest) => Self::rest(rest, layout, time).map_err(|fault| fault.within("at_rest")),
        }
    }

    fn pair(pair: &BodyPair, is_trigger: bool, layout: &Layout) -> Result<Self, Fault> {
        let side = |field: &str, pattern: &String, is_trigger: bool| {
            let sort = if is_trigger { "trigger " } else { "colliding " };
            let can = |body: &tickd_proto::v1::Body| body.colliders.iter().any(|it| it.trigger == is_trigger);
            let names =
                (!pattern.is_empty()).then(|| matching("", std::slice::from_ref(pattern), &layout.bodies, sort, can));
            names.transpose().map(|names| names.map(HashSet::from_iter)).map_err(|fault| fault.with_field(field))
        };
        Ok(Self::Pair {
            is_trigger,
            sides: [side("body", &pair.body, is_trigger)?, side("other", &pair.other, false)?],
        })
    }

    fn rest(rest: &AtRest, layout: &Layout, time: f64) -> Result<Self, Fault> {
        let speed = |field, value: Option<f64>, usual| number(field, value.unwrap_or(usual), 0.0..=*VELOCITY.end());
        Ok(Self::Rest {
            bodies: matching("bodies", &rest.bodies, &layout.bodies, "dynamic ", |it| it.kind() == BodyKind::Dynamic)?,
            max_speeds: [
                speed("max_speed", rest.max_speed, 0.01)?,
                speed("max_angular_speed", rest.max_angular_speed, 0.05)?,
            ],
            duration: number("duration", rest.duration.unwrap_or(0.25), DURATION_S)?,
            last_moved: time,
        })
    }
}
