//! One short handler for each RPC. A trait's methods cannot be spread over files, so the work is in the others here.

use tickd_proto::Fault;
use tickd_proto::v1::simulation_service_server::SimulationService;
use tickd_proto::v1::{self, RunPolicy};
use tonic::{Request, Response, Streaming};

use super::bind::{self, Replies};
use super::offload;
use super::service::{Answer, Service};
use super::watch::{self, WatchStream};
use crate::runner::Changed;

type Pieces<T> = tokio_stream::Iter<std::vec::IntoIter<tonic::Result<T>>>;

fn pieces<T>(messages: Vec<T>) -> Answer<Pieces<T>> {
    Ok(Response::new(tokio_stream::iter(messages.into_iter().map(Ok).collect::<Vec<_>>())))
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

    async fn get_server_info(&self, request: Request<v1::GetServerInfoRequest>) -> Answer<v1::GetServerInfoResponse> {
        Ok(Response::new(self.info(request.extensions().get().copied())))
    }

    async fn hold_lease(&self, request: Request<v1::HoldLeaseRequest>) -> Answer<Self::HoldLeaseStream> {
        Ok(Response::new(self.do_hold_lease(&request.get_ref().lease)?))
    }

    async fn end_lease(&self, request: Request<v1::EndLeaseRequest>) -> Answer<v1::EndLeaseResponse> {
        Ok(Response::new(self.clone().do_end_lease(request.into_inner().lease).await?))
    }

    async fn create_world(&self, request: Request<v1::CreateWorldRequest>) -> Answer<v1::CreateWorldResponse> {
        self.once(request, |it| &it.request_id, Self::do_create_world).await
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
        self.once(request, |it| &it.request_id, Self::do_delete_world).await
    }

    async fn load_scene(&self, request: Request<v1::LoadSceneRequest>) -> Answer<v1::LoadSceneResponse> {
        self.once(request, |it| &it.request_id, Self::do_load_scene).await
    }

    async fn get_status(&self, request: Request<v1::GetStatusRequest>) -> Answer<v1::GetStatusResponse> {
        let status = self.worlds.get(&request.get_ref().world)?.status();
        Ok(Response::new(v1::GetStatusResponse { status: Some(status) }))
    }

    async fn get_state(&self, request: Request<v1::GetStateRequest>) -> Answer<v1::GetStateResponse> {
        Ok(Response::new(self.do_get_state(request.into_inner()).await?))
    }

    async fn describe(&self, request: Request<v1::DescribeRequest>) -> Answer<Self::DescribeStream> {
        pieces(self.do_describe(request.into_inner()).await?)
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
        self.step_once(&id, false, self.clone().do_single_step(request.into_inner())).await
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
        self.once(request, |it| &it.request_id, Self::do_apply).await
    }

    async fn reset(&self, request: Request<v1::ResetRequest>) -> Answer<v1::ResetResponse> {
        self.once(request, |it| &it.request_id, Self::do_reset).await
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
        Ok(Response::new(self.do_read_values(request.into_inner()).await?))
    }

    async fn create_batch(&self, request: Request<v1::CreateBatchRequest>) -> Answer<v1::CreateBatchResponse> {
        self.once(request, |it| &it.request_id, Self::do_create_batch).await
    }

    async fn step_batch(&self, request: Request<v1::StepBatchRequest>) -> Answer<v1::StepBatchResponse> {
        self.once(request, |it| &it.request_id, Self::do_step_batch).await
    }

    async fn delete_batch(&self, request: Request<v1::DeleteBatchRequest>) -> Answer<v1::DeleteBatchResponse> {
        Ok(Response::new(self.clone().do_delete_batch(request.into_inner()).await?))
    }

    async fn create_checkpoint(
        &self,
        request: Request<v1::CreateCheckpointRequest>,
    ) -> Answer<v1::CreateCheckpointResponse> {
        self.once(request, |it| &it.request_id, Self::do_create_checkpoint).await
    }

    async fn list_checkpoints(&self, _: Request<v1::ListCheckpointsRequest>) -> Answer<v1::ListCheckpointsResponse> {
        Ok(Response::new(v1::ListCheckpointsResponse { checkpoints: self.checkpoints.list() }))
    }

    async fn delete_checkpoint(
        &self,
        request: Request<v1::DeleteCheckpointRequest>,
    ) -> Answer<v1::DeleteCheckpointResponse> {
        self.once(request, |it| &it.request_id, Self::do_delete_checkpoint).await
    }

    async fn download_checkpoint(
        &self,
        request: Request<v1::DownloadCheckpointRequest>,
    ) -> Answer<Self::DownloadCheckpointStream> {
        pieces(self.checkpoint_file(&request.get_ref().checkpoint).await?)
    }

    async fn upload_checkpoint(
        &self,
        request: Request<Streaming<v1::UploadCheckpointRequest>>,
    ) -> Answer<v1::UploadCheckpointResponse> {
        Ok(Response::new(self.do_upload_checkpoint(request.into_inner()).await?))
    }

    async fn restore(&self, request: Request<v1::RestoreRequest>) -> Answer<v1::RestoreResponse> {
        self.once(request, |it| &it.request_id, Self::do_restore).await
    }

    async fn fork(&self, request: Request<v1::ForkRequest>) -> Answer<v1::ForkResponse> {
        self.once(request, |it| &it.request_id, Self::do_fork).await
    }

    async fn rewind(&self, request: Request<v1::RewindRequest>) -> Answer<v1::RewindResponse> {
        self.once(request, |it| &it.request_id, Self::do_rewind).await
    }

    async fn rollout(&self, request: Request<v1::RolloutRequest>) -> Answer<Self::RolloutStream> {
        pieces(self.do_rollout(request.into_inner()).await?)
    }

    async fn start_recording(&self, request: Request<v1::StartRecordingRequest>) -> Answer<v1::StartRecordingResponse> {
        self.once(request, |it| &it.request_id, Self::do_start_recording).await
    }

    async fn stop_recording(&self, request: Request<v1::StopRecordingRequest>) -> Answer<v1::StopRecordingResponse> {
        self.once(request, |it| &it.request_id, Self::do_stop_recording).await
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
        self.once(request, |it| &it.request_id, Self::do_delete_recording).await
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
        Ok(Response::new(self.do_upload_file(request.into_inner()).await?))
    }

    async fn get_asset(&self, request: Request<v1::GetAssetRequest>) -> Answer<Self::GetAssetStream> {
        pieces(self.do_get_asset(request.into_inner()).await?)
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
