//! The calls on checkpoints, histories and rollouts.

use std::time::Instant;

use tickd_engine::World;
use tickd_proto::Fault;
use tickd_proto::chunk::{self, CHUNK_BYTES};
use tickd_proto::v1::{self, rollout_response::Part};

use super::offload;
use super::service::Service;
use crate::rollouts::Rollouts;
use crate::runner::{Changed, Seed};

impl Service {
    pub async fn do_create_checkpoint(
        self,
        request: v1::CreateCheckpointRequest,
    ) -> Result<v1::CreateCheckpointResponse, Fault> {
        let (world, hold) = (self.worlds.get(&request.world)?, self.lease(&request.lease)?);
        let checkpoint = world.read(request.tick, World::checkpoint).await?;
        let add = move || self.checkpoints.add(&request.checkpoint, checkpoint, hold.number());
        Ok(v1::CreateCheckpointResponse { info: Some(super::encode(world.status().body_count as usize, add).await??) })
    }

    pub async fn do_delete_checkpoint(
        self,
        request: v1::DeleteCheckpointRequest,
    ) -> Result<v1::DeleteCheckpointResponse, Fault> {
        self.checkpoints.delete(&request.checkpoint).map(|()| v1::DeleteCheckpointResponse {})
    }

    pub async fn checkpoint_file(&self, name: &str) -> Result<Vec<v1::DownloadCheckpointResponse>, Fault> {
        let checkpoint = self.checkpoints.get("checkpoint", name)?;
        let piece = |data: &[u8]| v1::DownloadCheckpointResponse { data: data.to_vec() };
        offload(move || checkpoint.to_file().chunks(CHUNK_BYTES).map(piece).collect()).await
    }

    pub async fn do_restore(self, request: v1::RestoreRequest) -> Result<v1::RestoreResponse, Fault> {
        let checkpoint = self.checkpoints.get("checkpoint", &request.checkpoint)?;
        let Changed { status, warnings } =
            self.worlds.restore(&request.world, checkpoint, request.policy.unwrap_or_default()).await?;
        Ok(v1::RestoreResponse { status: Some(status), warnings })
    }

    pub async fn do_fork(self, request: v1::ForkRequest) -> Result<v1::ForkResponse, Fault> {
        let v1::ForkRequest { world, tick, checkpoint, new_world, policy, lease, .. } = request;
        let hold = self.lease(&lease)?;
        let checkpoint = match checkpoint.as_str() {
            "" => self.worlds.get(&world)?.read(tick, World::checkpoint).await?,
            _ if tick.is_some() || !world.is_empty() => {
                return Err(
                    Fault::invalid("checkpoint", "cannot be given with a world or a tick").with_text(&checkpoint)
                );
            }
            name => self.checkpoints.get("checkpoint", name)?,
        };
        let (seed, policy) = (Seed::Checkpoint(checkpoint), policy.unwrap_or_default());
        let created = self.worlds.create(&new_world, seed, policy, hold.number()).await;
        let Changed { status, warnings } =
            created.map_err(|it| if it.field() == "world" { it.with_field("new_world".to_owned()) } else { it })?;
        Ok(v1::ForkResponse { status: Some(status), warnings })
    }

    pub async fn do_rewind(self, request: v1::RewindRequest) -> Result<v1::RewindResponse, Fault> {
        let tick = request.tick.ok_or_else(|| Fault::invalid("tick", "is required"))?;
        let Changed { status, warnings } =
            self.worlds.get(&request.world)?.rewind(tick, request.policy.unwrap_or_default()).await?;
        Ok(v1::RewindResponse { status: Some(status), warnings })
    }

    pub async fn do_rollout(&self, request: v1::RolloutRequest) -> Result<Vec<v1::RolloutResponse>, Fault> {
        let asked = Instant::now();
        let origins = if request.checkpoints.is_empty() {
            vec![self.worlds.get(&request.world)?.read(None, World::checkpoint).await?]
        } else if !request.world.is_empty() {
            return Err(Fault::invalid("world", "cannot be given with checkpoints").with_text(&request.world));
        } else {
            let get = |(index, name): (usize, &String)| self.checkpoints.get(&format!("checkpoints[{index}]"), name);
            request.checkpoints.iter().enumerate().map(get).collect::<Result<_, _>>()?
        };
        let rollouts = offload(move || Rollouts::new(request, origins, asked)).await??;
        let result = tokio::select! {
            result = rollouts.run() => result?,
            fault = self.worlds.until_shut_down() => return Err(fault),
        };
        let parts = offload(move || chunk::split(result(), Part::Result, Part::Chunk)).await?;
        Ok(parts.into_iter().map(|part| v1::RolloutResponse { part: Some(part) }).collect())
    }
}
