//! Reads and copies of a world at one tick, and the way back to it.

use std::path::Path;

use tickd_proto::v1::{self, RunPolicy, Selector};

use crate::error::required;
use crate::retry::fresh_id;
use crate::{Checkpoint, Client, Error, Loaded, Observation, State, World};

/// A world as a tick in its history left it. No call here changes the world or holds up its other clients.
///
/// Each method is that of [`World`]. A tick that the history does not hold is refused as `OutOfRange`.
#[derive(Clone, Copy, Debug)]
pub struct WorldAt<'a> {
    world: &'a World,
    tick: Option<u64>,
}

impl World {
    /// The world at a tick in its history, which its status gives. `None` is the present.
    pub fn at(&self, tick: impl Into<Option<u64>>) -> WorldAt<'_> {
        WorldAt { world: self, tick: tick.into() }
    }

    pub(crate) fn present(&self) -> WorldAt<'_> {
        self.at(None)
    }

    /// Makes an exact copy, by default client-driven and as fast as possible. With an empty name the server picks one.
    pub async fn fork(&self, name: &str, policy: RunPolicy) -> Result<Loaded, Error> {
        self.present().fork(name, policy).await
    }

    /// Goes back to a tick in the history, in a new epoch, and forgets what came after. A playing world plays on.
    pub async fn rewind(&self, tick: u64) -> Result<Loaded, Error> {
        self.rewind_with(tick, RunPolicy::default()).await
    }

    /// Rewinds and changes the run policy at once, such as to arrive paused.
    pub async fn rewind_with(&self, tick: u64, policy: RunPolicy) -> Result<Loaded, Error> {
        let (tick, policy, request_id) = (Some(tick), Some(policy), fresh_id()?);
        let reply = call_change!(self.rewind(RewindRequest, tick, policy, request_id))?;
        self.client().loaded(reply.status, reply.warnings)
    }
}

impl WorldAt<'_> {
    pub async fn state(self) -> Result<State, Error> {
        let Self { world, tick } = self;
        let names = world.known_names().clone();
        let format = names.format();
        world.read_state(names, call!(world.get_state(GetStateRequest, format, tick))?.state, Vec::new())
    }

    pub async fn hash(self) -> Result<String, Error> {
        let Self { world, tick } = self;
        let format = Some(v1::StateFormat { encoding: v1::Encoding::None.into(), known_names_key: 0 });
        Ok(required(call!(world.get_state(GetStateRequest, format, tick))?.state, "state")?.hash)
    }

    pub async fn describe(self) -> Result<v1::Description, Error> {
        let request = v1::DescribeRequest { world: self.world.name().to_owned(), tick: self.tick };
        self.world.client().joined(request, |mut stub, request| async move { stub.describe(request).await }).await
    }

    pub async fn asset(self, id: &str) -> Result<v1::Asset, Error> {
        let request = v1::GetAssetRequest { world: self.world.name().to_owned(), id: id.to_owned(), tick: self.tick };
        self.world.client().joined(request, |mut stub, request| async move { stub.get_asset(request).await }).await
    }

    pub async fn read_values(self, selectors: Vec<Selector>) -> Result<Observation, Error> {
        let Self { world, tick } = self;
        let encoding = v1::Encoding::Packed.into();
        let reply = call!(world.read_values(ReadValuesRequest, selectors, encoding, tick))?;
        Observation::read(reply.observation, reply.names.into())
    }

    pub async fn read_sensors(self, sensors: &[&str]) -> Result<v1::ReadSensorsResponse, Error> {
        let Self { world, tick } = self;
        let sensors = sensors.iter().map(|&name| name.to_owned()).collect();
        call!(world.read_sensors(ReadSensorsRequest, sensors, tick))
    }

    pub async fn contacts(self, body: Option<&str>) -> Result<v1::GetContactsResponse, Error> {
        let Self { world, tick } = self;
        let body = body.unwrap_or_default().to_owned();
        call!(world.get_contacts(GetContactsRequest, body, tick))
    }

    pub async fn checkpoint(self, name: &str) -> Result<Checkpoint, Error> {
        let Self { world, tick } = self;
        let (checkpoint, request_id, lease) = (name.to_owned(), fresh_id()?, world.client().lease());
        let reply =
            call_change!(world.create_checkpoint(CreateCheckpointRequest, checkpoint, tick, request_id, lease))?;
        Ok(Checkpoint::new(world.client(), required(reply.info, "info")?))
    }

    pub async fn save(self, path: impl AsRef<Path>) -> Result<v1::CheckpointInfo, Error> {
        let checkpoint = self.checkpoint("").await?;
        let saved = checkpoint.save(path).await;
        checkpoint.discard().await;
        saved.map(|_| checkpoint.info)
    }

    pub async fn fork(self, name: &str, policy: RunPolicy) -> Result<Loaded, Error> {
        let origin = v1::ForkRequest { world: self.world.name().to_owned(), tick: self.tick, ..Default::default() };
        self.world.client().fork(origin, name, policy).await
    }
}

impl Client {
    /// `origin` says what to copy.
    pub(crate) async fn fork(&self, origin: v1::ForkRequest, name: &str, policy: RunPolicy) -> Result<Loaded, Error> {
        let (new_world, policy, request_id) = (name.to_owned(), Some(policy), fresh_id()?);
        let reply =
            send_change!(self, fork, v1::ForkRequest { new_world, policy, request_id, lease: self.lease(), ..origin })?;
        self.loaded(reply.status, reply.warnings)
    }
}
