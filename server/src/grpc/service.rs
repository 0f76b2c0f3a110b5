//! One handler for each RPC.

use std::sync::Arc;

use tickd_proto::v1::simulation_service_server::SimulationService;
use tickd_proto::v1::{self, Command, RunPolicy, SceneSource, Timing, describe_response};
use tickd_proto::{Fault, chunk};
use tonic::{Request, Response};

use super::state::{checked_format, state_message};
use super::watch::{self, WatchStream};
use super::{encode, offload};
use crate::input::{SceneInput, SpawnMaps};
use crate::runner::{Amount, Changed, Stepped};
use crate::worlds::Worlds;

type Answer<T> = tonic::Result<Response<T>>;

pub struct Service {
    worlds: Arc<Worlds>,
}

impl Service {
    pub fn new(worlds: Arc<Worlds>) -> Self {
        Self { worlds }
    }

    async fn set_policy(&self, world: &str, policy: RunPolicy) -> Result<Changed, Fault> {
        self.worlds.get(world)?.call(move |runner, now| runner.set_policy(now, policy)).await
    }

    async fn run_step(
        &self,
        world: &str,
        commands: Vec<Command>,
        amount: Amount,
        format: Option<v1::StateFormat>,
    ) -> Result<v1::StepResponse, Fault> {
        let (world, format) = (self.worlds.get(world)?, checked_format(format)?);
        let (commands, maps) = read_commands(commands).await?;
        let stepped = world.call_later(move |runner, _, reply| runner.step(commands, amount, reply)).await;
        let Stepped { snapshot, applied, .. } = stepped.map_err(|fault| maps.locate(fault))?;
        let state = state_message(snapshot, format).await?;
        Ok(v1::StepResponse { state, spawned: applied.spawned, warnings: maps.report(applied.warnings) })
    }
}

async fn read_scene(source: SceneSource, overrides: Option<Timing>) -> Result<SceneInput, Fault> {
    offload(move || SceneInput::read(source, overrides.unwrap_or_default())).await?
}

async fn read_commands(mut commands: Vec<Command>) -> Result<(Vec<Command>, SpawnMaps), Fault> {
    if !SpawnMaps::any_in(&commands) {
        return Ok((commands, SpawnMaps::default()));
    }
    offload(move || SpawnMaps::read(&mut commands).map(|maps| (commands, maps))).await?
}

#[tonic::async_trait]
impl SimulationService for Service {
    type DescribeStream = tokio_stream::Iter<std::vec::IntoIter<tonic::Result<v1::DescribeResponse>>>;
    type WatchStream = WatchStream;

    async fn get_server_info(&self, _: Request<v1::GetServerInfoRequest>) -> Answer<v1::GetServerInfoResponse> {
        let (version, engine) = (env!("CARGO_PKG_VERSION").to_owned(), tickd_engine::FINGERPRINT.to_owned());
        Ok(Response::new(v1::GetServerInfoResponse { version, engine }))
    }

    async fn create_world(&self, request: Request<v1::CreateWorldRequest>) -> Answer<v1::CreateWorldResponse> {
        let v1::CreateWorldRequest { world, source, timing, policy } = request.into_inner();
        let scene = read_scene(source.unwrap_or(v1::Scene::default().into()), timing).await?;
        let Changed { status, warnings } = self.worlds.create(&world, scene, policy.unwrap_or_default()).await?;
        Ok(Response::new(v1::CreateWorldResponse { status: Some(status), warnings }))
    }

    async fn list_worlds(&self, _: Request<v1::ListWorldsRequest>) -> Answer<v1::ListWorldsResponse> {
        Ok(Response::new(v1::ListWorldsResponse { worlds: self.worlds.statuses() }))
    }

    async fn delete_world(&self, request: Request<v1::DeleteWorldRequest>) -> Answer<v1::DeleteWorldResponse> {
        self.worlds.delete(&request.get_ref().world)?;
        Ok(Response::new(v1::DeleteWorldResponse {}))
    }

    async fn load_scene(&self, request: Request<v1::LoadSceneRequest>) -> Answer<v1::LoadSceneResponse> {
        let v1::LoadSceneRequest { world, source, timing, policy } = request.into_inner();
        let scene = read_scene(source.unwrap_or_default(), timing).await?;
        let Changed { status, warnings } = self.worlds.load(&world, scene, policy.unwrap_or_default()).await?;
        Ok(Response::new(v1::LoadSceneResponse { status: Some(status), warnings }))
    }

    async fn get_status(&self, request: Request<v1::GetStatusRequest>) -> Answer<v1::GetStatusResponse> {
        let status = self.worlds.get(&request.get_ref().world)?.status();
        Ok(Response::new(v1::GetStatusResponse { status: Some(status) }))
    }

    async fn get_state(&self, request: Request<v1::GetStateRequest>) -> Answer<v1::GetStateResponse> {
        let v1::GetStateRequest { world, format } = request.into_inner();
        let snapshot = self.worlds.get(&world)?.call(|runner, _| Ok(runner.snapshot())).await?;
        Ok(Response::new(v1::GetStateResponse { state: state_message(snapshot, checked_format(format)?).await? }))
    }

    async fn describe(&self, request: Request<v1::DescribeRequest>) -> Answer<Self::DescribeStream> {
        let picture = self.worlds.get(&request.get_ref().world)?.call(|runner, _| Ok(runner.picture())).await?;
        let parts = encode(picture.snapshot.rows.len(), move || {
            chunk::split(picture.describe(), describe_response::Part::Description, describe_response::Part::Chunk)
        });
        let replies = parts.await?.into_iter().map(|part| Ok(v1::DescribeResponse { part: Some(part) }));
        Ok(Response::new(tokio_stream::iter(replies.collect::<Vec<_>>())))
    }

    async fn watch(&self, request: Request<v1::WatchRequest>) -> Answer<Self::WatchStream> {
        Ok(Response::new(watch::start(self.worlds.get(&request.get_ref().world)?, request.get_ref())?))
    }

    async fn play(&self, request: Request<v1::PlayRequest>) -> Answer<v1::PlayResponse> {
        let v1::PlayRequest { world, pause_at_tick } = request.into_inner();
        let status = self.worlds.get(&world)?.call(move |runner, now| runner.play(now, pause_at_tick)).await?;
        Ok(Response::new(v1::PlayResponse { status: Some(status) }))
    }

    async fn pause(&self, request: Request<v1::PauseRequest>) -> Answer<v1::PauseResponse> {
        let status = self.worlds.get(&request.get_ref().world)?.call(|runner, now| runner.pause(now)).await?;
        Ok(Response::new(v1::PauseResponse { status: Some(status) }))
    }

    async fn single_step(&self, request: Request<v1::SingleStepRequest>) -> Answer<v1::SingleStepResponse> {
        let world = self.worlds.get(&request.get_ref().world)?;
        let stepped = world.call_later(|runner, now, reply| runner.single_step(now, reply)).await?;
        Ok(Response::new(v1::SingleStepResponse { status: Some(stepped.status) }))
    }

    async fn set_real_time_factor(
        &self,
        request: Request<v1::SetRealTimeFactorRequest>,
    ) -> Answer<v1::SetRealTimeFactorResponse> {
        let v1::SetRealTimeFactorRequest { world, real_time_factor } = request.into_inner();
        real_time_factor.ok_or_else(|| Fault::invalid("real_time_factor", "is required"))?;
        let policy = RunPolicy { real_time_factor, ..Default::default() };
        let Changed { status, warnings } = self.set_policy(&world, policy).await?;
        Ok(Response::new(v1::SetRealTimeFactorResponse { status: Some(status), warnings }))
    }

    async fn set_run_policy(&self, request: Request<v1::SetRunPolicyRequest>) -> Answer<v1::SetRunPolicyResponse> {
        let v1::SetRunPolicyRequest { world, policy } = request.into_inner();
        let Changed { status, warnings } = self.set_policy(&world, policy.unwrap_or_default()).await?;
        Ok(Response::new(v1::SetRunPolicyResponse { status: Some(status), warnings }))
    }

    async fn apply(&self, request: Request<v1::ApplyRequest>) -> Answer<v1::ApplyResponse> {
        let v1::ApplyRequest { world, commands } = request.into_inner();
        let world = self.worlds.get(&world)?;
        let (commands, maps) = read_commands(commands).await?;
        let outcome = world.call(|runner, now| Ok((runner.apply(now, commands)?, runner.status()))).await;
        let (applied, status) = outcome.map_err(|fault| maps.locate(fault))?;
        let warnings = maps.report(applied.warnings);
        Ok(Response::new(v1::ApplyResponse { status: Some(status), spawned: applied.spawned, warnings }))
    }

    async fn reset(&self, request: Request<v1::ResetRequest>) -> Answer<v1::ResetResponse> {
        let v1::ResetRequest { world, format } = request.into_inner();
        let (world, format) = (self.worlds.get(&world)?, checked_format(format)?);
        let reset = world.call(|runner, now| {
            runner.apply(now, vec![v1::Reset {}.into()])?;
            Ok((runner.status(), runner.snapshot()))
        });
        let (status, snapshot) = reset.await?;
        Ok(Response::new(v1::ResetResponse { status: Some(status), state: state_message(snapshot, format).await? }))
    }

    async fn step(&self, request: Request<v1::StepRequest>) -> Answer<v1::StepResponse> {
        let v1::StepRequest { world, commands, ticks, format } = request.into_inner();
        Ok(Response::new(self.run_step(&world, commands, Amount::Ticks(ticks.unwrap_or(1)), format).await?))
    }

    async fn advance(&self, request: Request<v1::AdvanceRequest>) -> Answer<v1::AdvanceResponse> {
        let v1::AdvanceRequest { world, commands, seconds, format } = request.into_inner();
        let reply = self.run_step(&world, commands, Amount::seconds(seconds)?, format).await?;
        Ok(Response::new(v1::AdvanceResponse { state: reply.state, spawned: reply.spawned, warnings: reply.warnings }))
    }
}
