//! Plain steps, which give the whole state. A pause never holds them, and dropping the future cancels the rest.

use tickd_proto::v1::{self, Command, Condition};

use crate::retry::fresh_id;
use crate::{Error, Events, State, World};

/// What goes with a step.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct StepOptions {
    /// Applied first: all of them, or none.
    pub commands: Vec<Command>,
    /// Whether to get the events of these ticks.
    pub events: bool,
    /// In any other state the step is refused.
    pub expect: Option<v1::Expectation>,
    /// Stop after the first tick at which any of these holds: see [`until`](crate::until).
    pub until: Vec<Condition>,
}

impl StepOptions {
    setters!(commands: Vec<Command>, events: bool, expect: v1::Expectation, until: Vec<Condition>);
}

impl From<Vec<Command>> for StepOptions {
    fn from(commands: Vec<Command>) -> Self {
        Self::default().commands(commands)
    }
}

/// How a step ended.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Outcome {
    pub state: State,
    /// The ids of the bodies that the commands made, in order.
    pub spawned: Vec<u32>,
    /// Empty unless they were asked for.
    pub events: Events,
    /// The index of the first condition that holds. `None` if the step ran to its end with none holding.
    pub met: Option<usize>,
}

/// Step and Advance differ only in the field that says how far.
macro_rules! run {
    ($self:ident.$rpc:ident($request:ident, $length:ident), $options:ident) => {{
        let StepOptions { commands, events, expect, until } = $options.into();
        let names = $self.known_names().clone();
        let (format, request_id) = (names.format(), fresh_id()?);
        let reply = call_change!($self.$rpc($request, $length, commands, format, events, expect, request_id, until))?;
        Ok(Outcome {
            state: $self.read_state(names, reply.state, reply.warnings)?,
            spawned: reply.spawned,
            events: Events { events: reply.events, missed: reply.missed_events },
            met: reply.met.map(|index| index as usize),
        })
    }};
}

impl World {
    /// Runs ticks, and gives the state after the last.
    pub async fn step(&self, ticks: u64) -> Result<State, Error> {
        Ok(self.step_with(ticks, StepOptions::default()).await?.state)
    }

    /// [`Self::step`] with options, or with just a `Vec` of commands to apply first in the same round trip.
    pub async fn step_with(&self, ticks: u64, options: impl Into<StepOptions>) -> Result<Outcome, Error> {
        let ticks = Some(ticks);
        run!(self.step(StepRequest, ticks), options)
    }

    /// Runs for a simulated duration. The fraction of a physics step left over is kept for the next call.
    pub async fn advance(&self, seconds: f64) -> Result<State, Error> {
        Ok(self.advance_with(seconds, StepOptions::default()).await?.state)
    }

    /// [`Self::advance`] with options, or with just a `Vec` of commands.
    pub async fn advance_with(&self, seconds: f64, options: impl Into<StepOptions>) -> Result<Outcome, Error> {
        run!(self.advance(AdvanceRequest, seconds), options)
    }

    /// Runs until any condition holds, for at most this many simulated seconds. The server checks at every tick.
    pub async fn run_until(&self, until: Vec<Condition>, max_seconds: f64) -> Result<Outcome, Error> {
        self.advance_with(max_seconds, StepOptions::default().until(until)).await
    }
}
