//! Plain steps, which give the whole state. A pause never holds them, and dropping the future cancels the rest.

use tickd_proto::v1::{self, Command, Condition};

use crate::retry::fresh_id;
use crate::{Error, Events, State, World};

/// What goes with a step.
#[derive(Clone, Debug, Default)]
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

/// How a step ended.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Outcome {
    pub state: State,
    /// Empty unless they were asked for.
    pub events: Events,
    /// The index of the first condition that holds. `None` if the step ran to its end with none holding.
    pub met: Option<usize>,
}

/// Step and Advance differ only in the field that says how far.
macro_rules! run {
    ($self:ident.$rpc:ident($request:ident, $length:ident), $options:ident) => {{
        let StepOptions { commands, events, expect, until } = $options;
        let names = $self.known_names().clone();
        let (format, request_id) = (names.format(), fresh_id()?);
        let reply = call_change!($self.$rpc($request, $length, commands, format, events, expect, request_id, until))?;
        Ok(Outcome {
            state: $self.read_state(names, reply.state, reply.warnings)?,
            events: Events { events: reply.events, missed: reply.missed_events },
            met: reply.met.map(|index| index as usize),
        })
    }};
}

impl World {
    /// Runs ticks, and gives the state after the last.
    pub async fn step(&self, ticks: u64) -> Result<State, Error> {
        self.step_with(Vec::new(), ticks).await
    }

    /// Applies commands and runs ticks, in one round trip.
    pub async fn step_with(&self, commands: Vec<Command>, ticks: u64) -> Result<State, Error> {
        Ok(self.run_ticks(ticks, StepOptions { commands, ..Default::default() }).await?.state)
    }

    /// Runs for a simulated duration. The fraction of a physics step left over is kept for the next call.
    pub async fn advance(&self, seconds: f64) -> Result<State, Error> {
        Ok(self.run_for(seconds, StepOptions::default()).await?.state)
    }

    /// Runs until any condition holds, for at most this many simulated seconds. The server checks at every tick.
    pub async fn run_until(&self, until: Vec<Condition>, max_seconds: f64) -> Result<Outcome, Error> {
        self.run_for(max_seconds, StepOptions { until, ..Default::default() }).await
    }

    /// [`Self::step`], with every option.
    pub async fn run_ticks(&self, ticks: u64, options: StepOptions) -> Result<Outcome, Error> {
        let ticks = Some(ticks);
        run!(self.step(StepRequest, ticks), options)
    }

    /// [`Self::advance`], with every option.
    pub async fn run_for(&self, seconds: f64, options: StepOptions) -> Result<Outcome, Error> {
        run!(self.advance(AdvanceRequest, seconds), options)
    }
}
