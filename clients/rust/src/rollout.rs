//! Sequences of actions, tried on copies of a state.

use std::{collections::BTreeMap, time::Duration};

use tickd_proto::v1::{self, Selector};

use crate::error::required;
use crate::values::{numbers, table};
use crate::{Checkpoint, Error, World, select};

/// `count` sequences of `length` actions. Tables are flat, row after row. The default is one tick with no action.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Rollout<'a> {
    pub count: u32,
    pub length: u32,
    /// A row for each action, one sequence after another.
    pub actions: Option<&'a [f64]>,
    /// For each action.
    pub ticks: u32,
    /// States to start from in place of the world's present one: one for all, or one for each.
    pub checkpoints: &'a [Checkpoint],
    /// What `starts` sets, such as masses. By default, [the state](crate::select::state).
    pub start: &'a [Selector],
    /// A row for each sequence, set before its first action.
    pub starts: Option<&'a [f64]>,
    /// The server replies with what is done after this much wall time.
    pub deadline: Option<Duration>,
    /// An action's targets and controls lapse after this many simulated seconds. `None` is the binding's, or never.
    pub expiry: Option<f64>,
    /// It never changes a result. 0 is one for each core.
    pub threads: u32,
}

impl<'a> Rollout<'a> {
    setters!(count: u32, length: u32, actions: &'a [f64], ticks: u32, checkpoints: &'a [Checkpoint]);
    setters!(start: &'a [Selector], starts: &'a [f64], threads: u32);
    setters!(deadline: impl Into<Option<Duration>>, expiry: impl Into<Option<f64>>);
}

impl Default for Rollout<'_> {
    fn default() -> Self {
        Self {
            count: 1,
            length: 1,
            actions: None,
            ticks: 1,
            checkpoints: &[],
            start: &[],
            starts: None,
            deadline: None,
            expiry: None,
            threads: 0,
        }
    }
}

/// What the sequences of a [`Rollout`] led to.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RolloutResult {
    /// The state that the first sequence started from.
    pub at: v1::Moment,
    /// A row for each action, one sequence after another. NaN from where a sequence stopped.
    pub observations: Vec<f64>,
    /// The name of each number in a row.
    pub observation_names: Vec<String>,
    /// Rows in a sequence.
    pub length: usize,
    /// For each sequence, whether it ran to its end.
    pub valid: Vec<bool>,
    /// By index: why a sequence blew up or was refused. One that the deadline stopped is not here.
    pub failures: BTreeMap<u32, String>,
    pub warnings: Vec<String>,
}

impl RolloutResult {
    /// All the rows of one sequence.
    pub fn sequence(&self, index: usize) -> Option<&[f64]> {
        let size = self.length * self.observation_names.len();
        self.observations.get(index.checked_mul(size)?..)?.get(..size)
    }

    /// What a sequence observed after one of its actions.
    pub fn row(&self, sequence: usize, action: usize) -> Option<&[f64]> {
        let width = self.observation_names.len();
        self.sequence(sequence)?.get(action.checked_mul(width)?..)?.get(..width)
    }
}

impl World {
    /// Tries sequences of actions on copies of the world, which neither changes nor waits. Each action is applied and
    /// observed as a binding's step is.
    pub async fn rollout(
        &self,
        act: Vec<Selector>,
        observe: Vec<Selector>,
        rollout: Rollout<'_>,
    ) -> Result<RolloutResult, Error> {
        let Rollout { count, length, actions, ticks, checkpoints, start, starts, deadline, expiry, threads } = rollout;
        let rows = (count as usize).saturating_mul(length as usize);
        let in_rows = |rows: usize, values: &[f64]| table(values.len().checked_div(rows).unwrap_or(0), values);
        let request = v1::RolloutRequest {
            world: if checkpoints.is_empty() { self.name().to_owned() } else { String::new() },
            checkpoints: checkpoints.iter().map(|checkpoint| checkpoint.name().to_owned()).collect(),
            act,
            observe,
            count,
            length,
            actions: actions.map(|actions| in_rows(rows, actions)),
            ticks: Some(ticks),
            start: if start.is_empty() && starts.is_some() { vec![select::state()] } else { start.to_vec() },
            starts: starts.map(|starts| in_rows(count as usize, starts)),
            deadline: deadline.map(|deadline| deadline.as_secs_f64()),
            expiry,
            threads,
        };
        let v1::RolloutResult { at, observation_names, observations, valid, failures, warnings } =
            self.client().joined(request, |mut stub, request| async move { stub.rollout(request).await }).await?;
        if valid.len() != count as usize {
            return Err(Error::protocol("the flags do not match the sequences"));
        }
        Ok(RolloutResult {
            at: required(at, "the moment")?,
            observations: numbers("observations", &observations, rows.saturating_mul(observation_names.len()))?,
            observation_names,
            length: length as usize,
            valid: valid.iter().map(|&flag| flag != 0).collect(),
            failures,
            warnings,
        })
    }
}
