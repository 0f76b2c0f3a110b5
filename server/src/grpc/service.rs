//! One handler for each RPC.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use prost::Message;
use tickd_engine::{Access, Query};
use tickd_proto::v1::simulation_service_server::SimulationService;
use tickd_proto::v1::{self, RunPolicy, describe_response, get_asset_response};
use tickd_proto::{Fault, FaultKind, chunk};
use tonic::{Request, Response, Streaming};

use super::bind::{self, Replies};
use super::requests::{Abandoned, Requests};
use super::state::{checked_encoding, checked_format, state_message};
use super::watch::{self, WatchStream};
use super::{encode, offload};
use crate::checkpoints::Checkpoints;
use crate::input::SpawnMaps;
use crate::limits::{MAX_CHECKPOINT_FILE_BYTES, MAX_FILE_BYTES};
use crate::recording::Recordings;
use crate::runner::{Changed, Observed};
use crate::uploads::Uploads;
use crate::worlds::Worlds;

type Answer<T> = tonic::Result<Response<T>>;
type Pieces<T> = tokio_stream::Iter<std::vec::IntoIter<tonic::Result<T>>>;

#[derive(Clone)]
pub struct Service {
    pub(super) worlds: Arc<Worlds>,
    pub(super) uploads: Arc<Uploads>,
    pub(super) checkpoints: Arc<Checkpoints>,
    pub(super) recordings: Arc<Recordings>,
    requests: Requests,
    durable_instance: Arc<str>,
}

impl Service {
    pub fn new(worlds: Arc<Worlds>, recordings: Arc<Recordings>) -> Self {
        let instance = || format!("{:016x}", RandomState::new().hash_one(0));
        let durable_instance = worlds.are_stored().then(instance).unwrap_or_default().into();
        let (uploads, checkpoints, requests) = Default::default();
        Self { worlds, recordings, uploads, checkpoints, requests, durable_instance }
    }

    async fn set_policy(&self, world: &str, policy: RunPolicy) -> Result<Changed, Fault> {
        self.worlds.get(world)?.call(move |runner, now| runner.set_policy(now, policy)).await
    }

    async fn once<T: Message + Clone + 'static>(
        &self,
        id: &str,
        abandoned: Abandoned,
        work: impl Future<Output = Result<T, Fault>> + Send + 'static,
    ) -> Answer<T> {
        Ok(Response::new(self.requests.once(id, abandoned, work).await?))
    }

    /// A step that nobody can retry stops as soon as its client has gone.
    async fn step_once<T: Message + Clone + 'static>(
        &self,
        id: &str,
        has_expectation: bool,
        work: impl Future<Output = Result<T, Fault>> + Send + 'static,
    ) -> Answer<T> {
        if id.is_empty() && !has_expectation {
            Ok(Response::new(work.await?))
        } else {
            self.once(id, Abandoned::Cancel, work).await
        }
    }

    /// Answers a read between two ticks. `target` picks the world's name out of it, and the tick if it is a past one.
    async fn query<Q>(&self, request: Request<Q>, target: fn(&Q) -> (&str, Option<u64>)) -> Answer<Q::Answer>
    where
        Q: Query<Answer: Send> + Send + 'static,
    {
        let query = request.into_inner();
        let (world, tick) = target(&query);
        let world = self.worlds.get(world)?;
        Ok(Response::new(world.read(tick, move |world| world.query(&query)).await?))
    }
}

fn pieces<T>(messages: impl Iterator<Item = T>) -> Answer<Pieces<T>> {
    Ok(Response::new(tokio_stream::iter(messages.map(Ok).collect::<Vec<_>>())))
}

/// Joins the pieces of an upload.
async fn receive<T>(mut pieces: Streaming<T>, data: fn(T) -> Vec<u8>, max_bytes: usize) -> tonic::Result<Vec<u8>> {
    let mut file = Vec::new();
    while let Some(data) = pieces.message().await?.map(data) {
        if file.len() + data.len() > max_bytes {
            let problem = format!("the file is over the limit of {} MiB", max_bytes >> 20);
            return Err(Fault::new(FaultKind::ResourceExhausted, problem).into());
        }
        file.extend(data);
    }
    Ok(file)
}

#[tonic::async_trait]
impl SimulationService for Service {
    type HoldLeaseStream = Replies<v1::HoldLeaseResponse>;
    type BindStream = Replies<v1::BindResponse>;
    type SubscribeStream = Replies<v1::SubscribeResponse>;
    type DescribeStream = Pieces<v1::DescribeResponse>;
    type GetAssetStream = Pieces<v1::GetAssetResponse>;
    type WatchStream = WatchStream;
    type WatchWorldsStream = Replies<v1::WatchWorldsResponse>;
    type DownloadCheckpointStream = Pieces<v1::DownloadCheckpointResponse>;
    type DownloadRecordingStream = Replies<v1::DownloadRecordingResponse>;
    type RolloutStream = Pieces<v1::RolloutResponse>;

    async fn get_server_info(&self, _: Request<v1::GetServerInfoRequest>) -> Answer<v1::GetServerInfoResponse> {
        let (version, engine) = (env!("CARGO_PKG_VERSION").to_owned(), tickd_engine::FINGERPRINT.to_owned());
        let durable_instance = self.durable_instance.to_string();
        Ok(Response::new(v1::GetServerInfoResponse { version, engine, durable_instance, ..Default::default() }))
    }

    async fn hold_lease(&self, _: Request<v1::HoldLeaseRequest>) -> Answer<Self::HoldLeaseStream> {
        Err(tonic::Status::unimplemented("leases"))
    }

    async fn end_lease(&self, _: Request<v1::EndLeaseRequest>) -> Answer<v1::EndLeaseResponse> {
        Err(tonic::Status::unimplemented("leases"))
    }

    async fn create_world(&self, request: Request<v1::CreateWorldRequest>) -> Answer<v1::CreateWorldResponse> {
        let id = request.get_ref().request_id.clone();
        self.once(&id, Abandoned::Finish, self.clone().do_create_world(request.into_inner())).await
    }

    async fn list_worlds(&self, _: Request<v1::ListWorldsRequest>) -> Answer<v1::ListWorldsResponse> {
        Ok(Response::new(v1::ListWorldsResponse {
            worlds: self.worlds.statuses(),
            batches: self.worlds.batch_statuses(),
        }))
    }

    async fn watch_worlds(&self, _: Request<v1::WatchWorldsRequest>) -> Answer<Self::WatchWorldsStream> {
        Ok(Response::new(watch::worlds(self.worlds.clone())))
    }

    async fn delete_world(&self, request: Request<v1::DeleteWorldRequest>) -> Answer<v1::DeleteWorldResponse> {
        let id = request.get_ref().request_id.clone();
        self.once(&id, Abandoned::Finish, self.clone().do_delete_world(request.into_inner())).await
    }

    async fn load_scene(&self, request: Request<v1::LoadSceneRequest>) -> Answer<v1::LoadSceneResponse> {
        let id = request.get_ref().request_id.clone();
        self.once(&id, Abandoned::Finish, self.clone().do_load_scene(request.into_inner())).await
    }

    async fn get_status(&self, request: Request<v1::GetStatusRequest>) -> Answer<v1::GetStatusResponse> {
        let status = self.worlds.get(&request.get_ref().world)?.status();
        Ok(Response::new(v1::GetStatusResponse { status: Some(status) }))
    }

    async fn get_state(&self, request: Request<v1::GetStateRequest>) -> Answer<v1::GetStateResponse> {
        let v1::GetStateRequest { world, format, tick } = request.into_inner();
        let snapshot = match tick {
            None => self.worlds.get(&world)?.call(|runner, _| Ok(runner.snapshot())).await?,
            past => self.worlds.get(&world)?.read(past, |world| Ok(Arc::new(world.snapshot()))).await?,
        };
        Ok(Response::new(v1::GetStateResponse { state: state_message(snapshot, checked_format(format)?).await? }))
    }

    async fn describe(&self, request: Request<v1::DescribeRequest>) -> Answer<Self::DescribeStream> {
        let v1::DescribeRequest { world, tick } = request.into_inner();
        let (snapshot, report) =
            self.worlds.get(&world)?.read(tick, |it| Ok((it.snapshot(), it.load_report().to_vec()))).await?;
        let parts = encode(snapshot.rows.len(), move || {
            chunk::split(
                snapshot.contents.describe(report),
                describe_response::Part::Description,
                describe_response::Part::Chunk,
            )
        });
        pieces(parts.await?.into_iter().map(|part| v1::DescribeResponse { part: Some(part) }))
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
        let id = request.get_ref().request_id.clone();
        self.once(&id, Abandoned::Cancel, self.clone().do_single_step(request.into_inner())).await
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
        let id = request.get_ref().request_id.clone();
        self.once(&id, Abandoned::Finish, self.clone().do_apply(request.into_inner())).await
    }

    async fn reset(&self, request: Request<v1::ResetRequest>) -> Answer<v1::ResetResponse> {
        let id = request.get_ref().request_id.clone();
        self.once(&id, Abandoned::Finish, self.clone().do_reset(request.into_inner())).await
    }

    async fn step(&self, request: Request<v1::StepRequest>) -> Answer<v1::StepResponse> {
        let (id, may_retry) = (request.get_ref().request_id.clone(), request.get_ref().expect.is_some());
        self.step_once(&id, may_retry, self.clone().do_step(request.into_inner())).await
    }

    async fn advance(&self, request: Request<v1::AdvanceRequest>) -> Answer<v1::AdvanceResponse> {
        let (id, may_retry) = (request.get_ref().request_id.clone(), request.get_ref().expect.is_some());
        self.step_once(&id, may_retry, self.clone().do_advance(request.into_inner())).await
    }

    async fn bind(&self, request: Request<Streaming<v1::BindRequest>>) -> Answer<Self::BindStream> {
        Ok(Response::new(bind::bind(self.clone(), request.into_inner())))
    }

    async fn evict_controller(
        &self,
        request: Request<v1::EvictControllerRequest>,
    ) -> Answer<v1::EvictControllerResponse> {
        let v1::EvictControllerRequest { world, controller } = request.into_inner();
        let status = self.worlds.get(&world)?.call(move |runner, now| runner.evict(now, &controller)).await?;
        Ok(Response::new(v1::EvictControllerResponse { status: Some(status) }))
    }

    async fn subscribe(&self, request: Request<v1::SubscribeRequest>) -> Answer<Self::SubscribeStream> {
        Ok(Response::new(bind::subscribe(self.worlds.get(&request.get_ref().world)?, request.into_inner()).await?))
    }

    async fn read_values(&self, request: Request<v1::ReadValuesRequest>) -> Answer<v1::ReadValuesResponse> {
        let v1::ReadValuesRequest { world, selectors, encoding, tick } = request.into_inner();
        let (world, encoding) = (self.worlds.get(&world)?, checked_encoding(encoding)?);
        let read = world.read(tick, move |world| {
            let selection = world.select("selectors", &selectors, Access::Read)?;
            world.query(&selection).map(|(at, values)| (selection, Observed { at, values, warnings: Vec::new() }))
        });
        let (selection, observed) = read.await?;
        let observation = Some(bind::observation(observed, encoding, &SpawnMaps::default()));
        Ok(Response::new(v1::ReadValuesResponse { names: selection.names().to_vec(), observation }))
    }

    async fn create_batch(&self, request: Request<v1::CreateBatchRequest>) -> Answer<v1::CreateBatchResponse> {
        let id = request.get_ref().request_id.clone();
        self.once(&id, Abandoned::Finish, self.clone().do_create_batch(request.into_inner())).await
    }

    async fn step_batch(&self, request: Request<v1::StepBatchRequest>) -> Answer<v1::StepBatchResponse> {
        let id = request.get_ref().request_id.clone();
        self.once(&id, Abandoned::Finish, self.clone().do_step_batch(request.into_inner())).await
    }

    async fn delete_batch(&self, request: Request<v1::DeleteBatchRequest>) -> Answer<v1::DeleteBatchResponse> {
        Ok(Response::new(self.clone().do_delete_batch(request.into_inner()).await?))
    }

    async fn create_checkpoint(
        &self,
        request: Request<v1::CreateCheckpointRequest>,
    ) -> Answer<v1::CreateCheckpointResponse> {
        let id = request.get_ref().request_id.clone();
        self.once(&id, Abandoned::Finish, self.clone().do_create_checkpoint(request.into_inner())).await
    }

    async fn list_checkpoints(&self, _: Request<v1::ListCheckpointsRequest>) -> Answer<v1::ListCheckpointsResponse> {
        Ok(Response::new(v1::ListCheckpointsResponse { checkpoints: self.checkpoints.list() }))
    }

    async fn delete_checkpoint(
        &self,
        request: Request<v1::DeleteCheckpointRequest>,
    ) -> Answer<v1::DeleteCheckpointResponse> {
        let id = request.get_ref().request_id.clone();
        self.once(&id, Abandoned::Finish, self.clone().do_delete_checkpoint(request.into_inner())).await
    }

    async fn download_checkpoint(
        &self,
        request: Request<v1::DownloadCheckpointRequest>,
    ) -> Answer<Self::DownloadCheckpointStream> {
        pieces(self.checkpoint_file(&request.get_ref().checkpoint).await?.into_iter())
    }

    async fn upload_checkpoint(
        &self,
        request: Request<Streaming<v1::UploadCheckpointRequest>>,
    ) -> Answer<v1::UploadCheckpointResponse> {
        let file = receive(request.into_inner(), |piece| piece.data, MAX_CHECKPOINT_FILE_BYTES).await?;
        Ok(Response::new(self.open_checkpoint(file).await?))
    }

    async fn restore(&self, request: Request<v1::RestoreRequest>) -> Answer<v1::RestoreResponse> {
        let id = request.get_ref().request_id.clone();
        self.once(&id, Abandoned::Finish, self.clone().do_restore(request.into_inner())).await
    }

    async fn fork(&self, request: Request<v1::ForkRequest>) -> Answer<v1::ForkResponse> {
        let id = request.get_ref().request_id.clone();
        self.once(&id, Abandoned::Finish, self.clone().do_fork(request.into_inner())).await
    }

    async fn rewind(&self, request: Request<v1::RewindRequest>) -> Answer<v1::RewindResponse> {
        let id = request.get_ref().request_id.clone();
        self.once(&id, Abandoned::Finish, self.clone().do_rewind(request.into_inner())).await
    }

    async fn rollout(&self, request: Request<v1::RolloutRequest>) -> Answer<Self::RolloutStream> {
        pieces(self.do_rollout(request.into_inner()).await?.into_iter())
    }

    async fn start_recording(&self, request: Request<v1::StartRecordingRequest>) -> Answer<v1::StartRecordingResponse> {
        let id = request.get_ref().request_id.clone();
        self.once(&id, Abandoned::Finish, self.clone().do_start_recording(request.into_inner())).await
    }

    async fn stop_recording(&self, request: Request<v1::StopRecordingRequest>) -> Answer<v1::StopRecordingResponse> {
        let id = request.get_ref().request_id.clone();
        self.once(&id, Abandoned::Finish, self.clone().do_stop_recording(request.into_inner())).await
    }

    async fn list_recordings(&self, _: Request<v1::ListRecordingsRequest>) -> Answer<v1::ListRecordingsResponse> {
        Ok(Response::new(v1::ListRecordingsResponse { recordings: self.recordings.list() }))
    }

    async fn download_recording(
        &self,
        request: Request<v1::DownloadRecordingRequest>,
    ) -> Answer<Self::DownloadRecordingStream> {
        Ok(Response::new(self.recording_file(&request.get_ref().recording).await?))
    }

    async fn delete_recording(
        &self,
        request: Request<v1::DeleteRecordingRequest>,
    ) -> Answer<v1::DeleteRecordingResponse> {
        let id = request.get_ref().request_id.clone();
        self.once(&id, Abandoned::Finish, self.clone().do_delete_recording(request.into_inner())).await
    }

    async fn set_markers(&self, request: Request<v1::SetMarkersRequest>) -> Answer<v1::SetMarkersResponse> {
        let v1::SetMarkersRequest { world, markers, remove } = request.into_inner();
        self.worlds.get(&world)?.call(move |runner, _| runner.set_markers(&remove, markers)).await?;
        Ok(Response::new(v1::SetMarkersResponse {}))
    }

    async fn list_references(&self, request: Request<v1::ListReferencesRequest>) -> Answer<v1::ListReferencesResponse> {
        let source = request.into_inner().source.ok_or_else(|| Fault::invalid("source", "is required"))?;
        let uploads = self.uploads.clone();
        Ok(Response::new(offload(move || uploads.list(source)).await?))
    }

    async fn upload_file(&self, request: Request<Streaming<v1::UploadFileRequest>>) -> Answer<v1::UploadFileResponse> {
        let file = receive(request.into_inner(), |piece| piece.data, MAX_FILE_BYTES).await?;
        let uploads = self.uploads.clone();
        Ok(Response::new(v1::UploadFileResponse { sha256: offload(move || uploads.insert(file)).await? }))
    }

    async fn get_asset(&self, request: Request<v1::GetAssetRequest>) -> Answer<Self::GetAssetStream> {
        let v1::GetAssetRequest { world, id, tick } = request.into_inner();
        let asset = self.worlds.get(&world)?.read(tick, move |world| world.asset(&id)).await?;
        let parts = offload(move || {
            chunk::split(Arc::unwrap_or_clone(asset), get_asset_response::Part::Asset, get_asset_response::Part::Chunk)
        });
        pieces(parts.await?.into_iter().map(|part| v1::GetAssetResponse { part: Some(part) }))
    }

    async fn read_sensors(&self, request: Request<v1::ReadSensorsRequest>) -> Answer<v1::ReadSensorsResponse> {
        self.query(request, |it| (&it.world, it.tick)).await
    }

    async fn get_contacts(&self, request: Request<v1::GetContactsRequest>) -> Answer<v1::GetContactsResponse> {
        self.query(request, |it| (&it.world, it.tick)).await
    }

    async fn cast_rays(&self, request: Request<v1::CastRaysRequest>) -> Answer<v1::CastRaysResponse> {
        self.query(request, |it| (&it.world, None)).await
    }

    async fn overlap(&self, request: Request<v1::OverlapRequest>) -> Answer<v1::OverlapResponse> {
        self.query(request, |it| (&it.world, None)).await
    }

    async fn get_distance(&self, request: Request<v1::GetDistanceRequest>) -> Answer<v1::GetDistanceResponse> {
        self.query(request, |it| (&it.world, None)).await
    }

    async fn forward_kinematics(
        &self,
        request: Request<v1::ForwardKinematicsRequest>,
    ) -> Answer<v1::ForwardKinematicsResponse> {
        self.query(request, |it| (&it.world, None)).await
    }

    async fn inverse_kinematics(
        &self,
        request: Request<v1::InverseKinematicsRequest>,
    ) -> Answer<v1::InverseKinematicsResponse> {
        self.query(request, |it| (&it.world, None)).await
    }

    async fn get_jacobian(&self, request: Request<v1::GetJacobianRequest>) -> Answer<v1::GetJacobianResponse> {
        self.query(request, |it| (&it.world, None)).await
    }

    async fn get_mass_matrix(&self, request: Request<v1::GetMassMatrixRequest>) -> Answer<v1::GetMassMatrixResponse> {
        self.query(request, |it| (&it.world, None)).await
    }

    async fn inverse_dynamics(
        &self,
        request: Request<v1::InverseDynamicsRequest>,
    ) -> Answer<v1::InverseDynamicsResponse> {
        self.query(request, |it| (&it.world, None)).await
    }
}
