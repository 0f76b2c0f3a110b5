use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tickd_proto::v1::{self, Command, WorldStatus};

use crate::error::required;
use crate::retry::fresh_id;
use crate::state::KnownNames;
use crate::{Client, Error, State, WatchOptions, Watcher};

/// A handle to one world on a server. Every call returns once its effect is in the world.
#[derive(Clone, Debug)]
pub struct World {
    client: Client,
    name: String,
    known_names: Arc<Mutex<KnownNames>>,
}

impl World {
    pub(crate) fn new(client: Client, name: &str) -> Self {
        Self { client, name: name.to_owned(), known_names: Arc::default() }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn client(&self) -> &Client {
        &self.client
    }

    pub async fn status(&self) -> Result<WorldStatus, Error> {
        required(call!(self.get_status(GetStatusRequest))?.status, "status")
    }

    pub async fn state(&self) -> Result<State, Error> {
        self.present().state().await
    }

    /// The hash of the present state.
    pub async fn hash(&self) -> Result<String, Error> {
        self.present().hash().await
    }

    /// The world's bodies and settings, and its load report.
    pub async fn describe(&self) -> Result<v1::Description, Error> {
        self.present().describe().await
    }

    /// A mesh or an image that the description names. Equal ids mean equal assets, so they can be cached for good.
    pub async fn asset(&self, id: &str) -> Result<v1::Asset, Error> {
        self.present().asset(id).await
    }

    /// Follows the world in the background.
    pub async fn watch(&self, options: WatchOptions) -> Result<Watcher, Error> {
        let WatchOptions { hz, poses_only, events, markers, compact } = options;
        let (encoding, velocities) = (v1::Encoding::Packed.into(), !poses_only && !compact);
        let stream = call!(self.watch(WatchRequest, hz, encoding, velocities, events, markers, compact))?;
        Ok(Watcher::start(self.client.clone(), stream))
    }

    /// Has viewers draw these, in place of any of the same names. Markers are no part of the world's state.
    pub async fn set_markers(&self, markers: Vec<v1::Marker>) -> Result<(), Error> {
        self.replace_markers(&[], markers).await
    }

    /// Removes the markers whose names match any of these patterns, and sets others in the same frame.
    pub async fn replace_markers(&self, remove: &[&str], markers: Vec<v1::Marker>) -> Result<(), Error> {
        let remove = remove.iter().map(|&pattern| pattern.to_owned()).collect();
        call!(self.set_markers(SetMarkersRequest, markers, remove)).map(drop)
    }

    pub async fn play(&self) -> Result<WorldStatus, Error> {
        self.play_to(None).await
    }

    /// Plays, and has the world pause by itself at `tick`. Returns without waiting for that.
    pub async fn play_until(&self, tick: u64) -> Result<WorldStatus, Error> {
        self.play_to(Some(tick)).await
    }

    async fn play_to(&self, pause_at_tick: Option<u64>) -> Result<WorldStatus, Error> {
        required(call!(self.play(PlayRequest, pause_at_tick))?.status, "status")
    }

    pub async fn pause(&self) -> Result<WorldStatus, Error> {
        required(call!(self.pause(PauseRequest))?.status, "status")
    }

    /// Lets one tick through, and leaves the world paused. If a binding steps the world, it waits for that one's next.
    pub async fn single_step(&self) -> Result<WorldStatus, Error> {
        let request_id = fresh_id()?;
        required(call_change!(self.single_step(SingleStepRequest, request_id))?.status, "status")
    }

    /// Changes the speed. The reply warns if it was clamped to [0.01, 10].
    pub async fn set_real_time_factor(&self, factor: f64) -> Result<v1::SetRealTimeFactorResponse, Error> {
        let real_time_factor = Some(factor);
        call!(self.set_real_time_factor(SetRealTimeFactorRequest, real_time_factor))
    }

    /// Changes the fields of the run policy that are set.
    pub async fn set_run_policy(&self, policy: v1::RunPolicy) -> Result<v1::SetRunPolicyResponse, Error> {
        let policy = Some(policy);
        call!(self.set_run_policy(SetRunPolicyRequest, policy))
    }

    /// Applies commands between two ticks: all of them, or none.
    pub async fn apply(&self, commands: Vec<Command>) -> Result<v1::ApplyResponse, Error> {
        let request_id = fresh_id()?;
        call_change!(self.apply(ApplyRequest, commands, request_id))
    }

    /// Starts the scene again, and gives tick 0 of the new epoch.
    pub async fn reset(&self) -> Result<State, Error> {
        let names = self.known_names().clone();
        let (format, request_id) = (names.format(), fresh_id()?);
        self.read_state(names, call_change!(self.reset(ResetRequest, format, request_id))?.state, Vec::new())
    }

    pub async fn delete(&self) -> Result<(), Error> {
        let request_id = fresh_id()?;
        call_change!(self.delete_world(DeleteWorldRequest, request_id)).map(drop)
    }

    /// `names` is the copy that the request spoke of: another task may have replaced the shared one since.
    pub(crate) fn read_state(
        &self,
        mut names: KnownNames,
        state: Option<v1::State>,
        warnings: Vec<String>,
    ) -> Result<State, Error> {
        let state = names.read(state, warnings)?;
        *self.known_names() = names;
        Ok(state)
    }

    pub(crate) fn known_names(&self) -> MutexGuard<'_, KnownNames> {
        self.known_names.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
