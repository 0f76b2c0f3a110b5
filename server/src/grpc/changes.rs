//! The calls that change something, and so must act once however often they are sent.

use prost::Message;
use tickd_proto::Fault;
use tickd_proto::v1::{self, Command, SceneSource, Timing};
use tickd_scene::Purpose;

use super::offload;
use super::service::Service;
use super::state::{checked_format, state_message};
use crate::batch::Blueprint;
use crate::input::{SceneInput, SpawnMaps};
use crate::runner::{Amount, Changed, StepOrder, Stepped};

impl Service {
    pub async fn do_create_world(self, request: v1::CreateWorldRequest) -> Result<v1::CreateWorldResponse, Fault> {
        let v1::CreateWorldRequest { world, source, timing, policy, controllers, lease, .. } = request;
        let hold = self.lease(&lease)?;
        let scene =
            self.read_scene(source.unwrap_or(v1::Scene::default().into()), timing).await?.with_controllers(controllers);
        let Changed { status, warnings } =
            self.worlds.create(&world, scene, policy.unwrap_or_default(), hold.number()).await?;
        Ok(v1::CreateWorldResponse { status: Some(status), warnings })
    }

    pub async fn do_delete_world(self, request: v1::DeleteWorldRequest) -> Result<v1::DeleteWorldResponse, Fault> {
        self.finishing_recordings(&request.world, || self.worlds.delete(&request.world)).await?;
        Ok(v1::DeleteWorldResponse {})
    }

    pub async fn do_load_scene(self, request: v1::LoadSceneRequest) -> Result<v1::LoadSceneResponse, Fault> {
        let v1::LoadSceneRequest { world, source, timing, policy, controllers, .. } = request;
        let scene = self.read_scene(source.unwrap_or_default(), timing).await?.with_controllers(controllers);
        let Changed { status, warnings } = self.worlds.load(&world, scene, policy.unwrap_or_default()).await?;
        Ok(v1::LoadSceneResponse { status: Some(status), warnings })
    }

    pub async fn do_single_step(self, request: v1::SingleStepRequest) -> Result<v1::SingleStepResponse, Fault> {
        let world = self.worlds.get(&request.world)?;
        let stepped = world.call_later(|runner, now, reply| runner.single_step(now, reply)).await?;
        Ok(v1::SingleStepResponse { status: Some(stepped.status) })
    }

    pub async fn do_apply(self, request: v1::ApplyRequest) -> Result<v1::ApplyResponse, Fault> {
        let world = self.worlds.get(&request.world)?;
        let (commands, maps) = self.read_commands(request.commands).await?;
        let outcome = world.call(|runner, now| Ok((runner.apply(now, commands)?, runner.status()))).await;
        let (applied, status) = outcome.map_err(|fault| maps.locate(fault))?;
        Ok(v1::ApplyResponse {
            status: Some(status),
            spawned: applied.spawned,
            warnings: maps.report(applied.warnings),
        })
    }

    pub async fn do_reset(self, request: v1::ResetRequest) -> Result<v1::ResetResponse, Fault> {
        let (world, format) = (self.worlds.get(&request.world)?, checked_format(request.format)?);
        let reset = world.call(|runner, now| {
            runner.apply(now, vec![v1::Reset {}.into()])?;
            Ok((runner.status(), runner.snapshot()))
        });
        let (status, snapshot) = reset.await?;
        Ok(v1::ResetResponse { status: Some(status), state: state_message(snapshot, format).await? })
    }

    pub async fn do_step(self, request: v1::StepRequest) -> Result<v1::StepResponse, Fault> {
        let digest = retry_digest("Step", &request, request.expect, &request.request_id);
        let v1::StepRequest { world, commands, ticks, format, events, expect, until, .. } = request;
        let amount = Amount::Ticks(ticks.unwrap_or(1));
        self.run_step(&world, StepOrder { commands, amount, wants_events: events, until, expect, digest }, format).await
    }

    pub async fn do_advance(self, request: v1::AdvanceRequest) -> Result<v1::AdvanceResponse, Fault> {
        let digest = retry_digest("Advance", &request, request.expect, &request.request_id);
        let v1::AdvanceRequest { world, commands, seconds, format, events, expect, until, .. } = request;
        let order =
            StepOrder { commands, amount: Amount::seconds(seconds)?, wants_events: events, until, expect, digest };
        let v1::StepResponse { state, spawned, warnings, events, missed_events, met } =
            self.run_step(&world, order, format).await?;
        Ok(v1::AdvanceResponse { state, spawned, warnings, events, missed_events, met })
    }

    pub async fn do_create_batch(self, mut request: v1::CreateBatchRequest) -> Result<v1::CreateBatchResponse, Fault> {
        let ((name, place), hold) = (self.worlds.begin_batch(&request.batch)?, self.lease(&request.lease)?);
        let scene = self.read_scene(request.source.take().unwrap_or_default(), request.timing).await?;
        let (batch, mut reply) = offload(move || Blueprint::new(name, scene, &request)?.build()).await??;
        if self.worlds.are_stored() && hold.number().is_none() {
            let warning = "a batch is not kept in the state folder, and ends with the server";
            tracing::warn!(batch = batch.status.batch, "{warning}");
            reply.warnings.push(warning.to_owned());
        }
        self.worlds.add_batch(batch, place, hold.number()).map(|()| reply)
    }

    pub async fn do_step_batch(self, request: v1::StepBatchRequest) -> Result<v1::StepBatchResponse, Fault> {
        self.worlds.batch(&request.batch)?.step(request).await
    }

    pub async fn do_delete_batch(self, request: v1::DeleteBatchRequest) -> Result<v1::DeleteBatchResponse, Fault> {
        self.finishing_recordings(&request.batch, || self.worlds.delete_batch(&request.batch)).await?;
        Ok(v1::DeleteBatchResponse {})
    }

    pub async fn read_commands(&self, mut commands: Vec<Command>) -> Result<(Vec<Command>, SpawnMaps), Fault> {
        if !SpawnMaps::any_in(&commands) {
            return Ok((commands, SpawnMaps::default()));
        }
        let uploads = self.uploads.clone();
        let read = move |source, purpose| uploads.read(source, purpose);
        offload(move || SpawnMaps::read(&mut commands, read).map(|maps| (commands, maps))).await?
    }

    async fn read_scene(&self, source: SceneSource, overrides: Option<Timing>) -> Result<SceneInput, Fault> {
        let uploads = self.uploads.clone();
        let scene = offload(move || uploads.read(source, Purpose::World)).await??;
        Ok(scene.with_timing(overrides.unwrap_or_default()))
    }

    async fn run_step(
        &self,
        world: &str,
        mut order: StepOrder,
        format: Option<v1::StateFormat>,
    ) -> Result<v1::StepResponse, Fault> {
        let (world, format) = (self.worlds.get(world)?, checked_format(format)?);
        let maps;
        (order.commands, maps) = self.read_commands(order.commands).await?;
        let stepped = world.call_later(move |runner, _, reply| runner.step(order, reply)).await;
        let Stepped { snapshot, applied, news, met, .. } = stepped.map_err(|fault| maps.locate(fault))?;
        let state = state_message(snapshot, format).await?;
        let (spawned, warnings) = (applied.spawned, maps.report(applied.warnings));
        Ok(v1::StepResponse { state, spawned, warnings, events: news.events, missed_events: news.missed, met })
    }
}

fn retry_digest(call: &str, request: &impl Message, expect: Option<v1::Expectation>, id: &str) -> Option<String> {
    (expect.is_some() && id.is_empty()).then(|| format!("{call} {}", tickd_proto::sha256(&request.encode_to_vec())))
}
