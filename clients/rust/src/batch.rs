//! Copies of one scene that a single call steps.

use std::collections::BTreeMap;

use tickd_proto::v1::{self, Selector};

use crate::error::required;
use crate::retry::fresh_id;
use crate::values::{numbers, table};
use crate::{Client, Error, World};

/// What a batch sets and reads. [`select`](crate::select) makes the selectors.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct BatchOptions {
    pub act: Vec<Selector>,
    pub observe: Vec<Selector>,
    /// What a reset may set, such as a state and masses.
    pub start: Vec<Selector>,
    /// Overrides the scene's timing, field by field.
    pub timing: v1::Timing,
    /// It never changes a result. 0 is one for each core.
    pub threads: u32,
}

impl BatchOptions {
    setters!(act: Vec<Selector>, observe: Vec<Selector>, start: Vec<Selector>, timing: v1::Timing, threads: u32);
}

/// A handle to a batch. The batch stays on the server until it is deleted.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Batch {
    pub status: v1::BatchStatus,
    pub action_names: Vec<String>,
    pub observation_names: Vec<String>,
    pub start_names: Vec<String>,
    /// The observation of every world at tick 0.
    pub first_observation: Vec<f64>,
    /// The start that the scene itself gives.
    pub scene_start: Vec<f64>,
    /// The scene's load report.
    pub warnings: Vec<String>,
    client: Client,
}

/// One step of a batch. Tables are flat, row after row. The default is one tick with no action.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct BatchStep<'a> {
    /// A row for each world.
    pub actions: Option<&'a [f64]>,
    pub ticks: u32,
    /// Empty, or one for each world. A world that is reset neither acts nor steps.
    pub reset: &'a [bool],
    /// A row for each world that is reset, in place of the scene's own start.
    pub starts: Option<&'a [f64]>,
}

impl<'a> BatchStep<'a> {
    setters!(actions: &'a [f64], ticks: u32, reset: &'a [bool], starts: &'a [f64]);
}

impl Default for BatchStep<'_> {
    fn default() -> Self {
        Self { actions: None, ticks: 1, reset: &[], starts: None }
    }
}

/// Every world of a batch, after a step.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BatchObservations {
    /// A row for each world. That of a failed world is NaN.
    pub values: Vec<f64>,
    /// Numbers in a row.
    pub width: usize,
    /// By index: why each failed world has failed.
    pub failures: BTreeMap<u32, String>,
    pub warnings: Vec<String>,
}

impl BatchObservations {
    pub fn row(&self, index: usize) -> Option<&[f64]> {
        self.values.get(index.checked_mul(self.width)?..)?.get(..self.width)
    }
}

impl Client {
    /// Makes `count` copies of a scene, and uploads the files that it names. With an empty name the server picks one.
    pub async fn create_batch(
        &self,
        name: &str,
        source: v1::SceneSource,
        count: u32,
        options: BatchOptions,
    ) -> Result<Batch, Error> {
        let BatchOptions { act, observe, start, timing, threads } = options;
        let (batch, timing, request_id) = (name.to_owned(), Some(timing), fresh_id()?);
        let (source, lease) = (Some(self.upload(source).await?), self.lease());
        let request =
            v1::CreateBatchRequest { batch, source, timing, count, act, observe, start, threads, request_id, lease };
        let reply = send_change!(self, create_batch, request)?;
        Ok(Batch {
            status: required(reply.status, "status")?,
            first_observation: numbers("observation", &reply.observation, reply.observation_names.len())?,
            scene_start: numbers("scene_start", &reply.scene_start, reply.start_names.len())?,
            action_names: reply.action_names,
            observation_names: reply.observation_names,
            start_names: reply.start_names,
            warnings: reply.warnings,
            client: self.clone(),
        })
    }

    /// Deletes a batch and its worlds.
    pub async fn delete_batch(&self, name: &str) -> Result<(), Error> {
        let request = v1::DeleteBatchRequest { batch: name.to_owned() };
        self.removing(request, |mut stub, request| async move { stub.delete_batch(request).await }).await.map(drop)
    }
}

impl Batch {
    pub fn name(&self) -> &str {
        &self.status.batch
    }

    /// One of its worlds, to watch, read or give commands to. Only the batch steps it.
    pub fn world(&self, index: usize) -> World {
        self.client.world(&format!("{}/{index}", self.name()))
    }

    /// Gives each world its row of actions, runs one tick and observes it.
    pub async fn step(&self, actions: &[f64]) -> Result<BatchObservations, Error> {
        self.step_with(BatchStep { actions: Some(actions), ..Default::default() }).await
    }

    pub async fn step_with(&self, step: BatchStep<'_>) -> Result<BatchObservations, Error> {
        let request = v1::StepBatchRequest {
            batch: self.name().to_owned(),
            actions: step.actions.map(|actions| table(self.action_names.len(), actions)),
            ticks: Some(step.ticks),
            reset: step.reset.iter().map(|&reset| reset.into()).collect(),
            starts: step.starts.map(|starts| table(self.start_names.len(), starts)),
            request_id: fresh_id()?,
        };
        let v1::StepBatchResponse { observations, failures, warnings } =
            send_change!(self.client, step_batch, request)?;
        let width = self.observation_names.len();
        let values = numbers("observations", &observations, width * self.status.count as usize)?;
        Ok(BatchObservations { values, width, failures, warnings })
    }

    pub async fn delete(&self) -> Result<(), Error> {
        self.client.delete_batch(self.name()).await
    }
}
