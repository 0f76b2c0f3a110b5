//! What a server holds for random requests to act on, and the names that they can use.

use std::path::{Path, PathBuf};

use tickd_client::v1::simulation_service_client::SimulationServiceClient;
use tickd_client::v1::{self, BodyKind, JointKind, Quantity};
use tickd_client::{Client, World, WorldOptions, scene_source};
use tickd_tests::scenes::{BALL, with_history};
use tonic::transport::Channel;

/// The world that no request names.
pub const NEIGHBOUR: &str = "neighbour";
/// Between them they name every other specimen.
pub const SCENES: [&str; 4] = ["cell.yaml", "model.xml", "robot.urdf", "flat.yml"];

pub fn specimens() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("specimens")
}

/// Leaves the neighbour alone, loads a specimen as `default`, and makes one of everything else that has a name.
pub async fn set(client: &Client, channel: &Channel, scene: &str, timing: v1::Timing) {
    let mut stub = SimulationServiceClient::new(channel.clone());
    clear(&mut stub).await;
    let options = WorldOptions::default().timing(timing).policy(with_history());
    let source = scene_source(specimens().join(scene)).unwrap();
    let world = client.create_world("default", source, options).await.unwrap().world;
    world.step(2).await.unwrap();
    world.checkpoint("saved").await.unwrap();

    let other = client.create_world("other", v1::SceneSource::text(BALL), Default::default()).await.unwrap().world;
    let (world, recording) = (other.name().to_owned(), "taped".to_owned());
    stub.start_recording(v1::StartRecordingRequest { world, recording, ..Default::default() }).await.unwrap();
    stub.stop_recording(v1::StopRecordingRequest { world: "other".into(), ..Default::default() }).await.unwrap();

    let ball = |quantity: Quantity| vec![v1::Selector { quantity: quantity.into(), patterns: vec!["ball".into()] }];
    let batch = v1::CreateBatchRequest {
        batch: "batch".into(),
        source: Some(v1::SceneSource::text(BALL)),
        count: 2,
        act: ball(Quantity::BodyForce),
        observe: ball(Quantity::BodyPosition),
        start: ball(Quantity::BodyVelocity),
        ..Default::default()
    };
    stub.create_batch(batch).await.unwrap();
}

async fn clear(stub: &mut SimulationServiceClient<Channel>) {
    let listed = stub.list_worlds(v1::ListWorldsRequest::default()).await.unwrap().into_inner();
    for v1::BatchStatus { batch, .. } in listed.batches {
        stub.delete_batch(v1::DeleteBatchRequest { batch }).await.unwrap();
    }
    for v1::WorldStatus { world, .. } in listed.worlds.into_iter().filter(|it| it.world != NEIGHBOUR) {
        stub.delete_world(v1::DeleteWorldRequest { world, ..Default::default() }).await.unwrap();
    }
    let listed = stub.list_checkpoints(v1::ListCheckpointsRequest::default()).await.unwrap().into_inner();
    for v1::CheckpointInfo { checkpoint, .. } in listed.checkpoints {
        stub.delete_checkpoint(v1::DeleteCheckpointRequest { checkpoint, ..Default::default() }).await.unwrap();
    }
    let listed = stub.list_recordings(v1::ListRecordingsRequest::default()).await.unwrap().into_inner();
    for v1::RecordingStatus { recording, .. } in listed.recordings {
        let request = v1::DeleteRecordingRequest { recording, ..Default::default() };
        // That of a deleted world may still be ending.
        let deleted = async || stub.delete_recording(request.clone()).await.ok();
        tickd_tests::eventually("a recording can be deleted", deleted).await;
    }
}

/// What is in a world now.
#[derive(Default)]
pub struct Names {
    pub tick: u64,
    pub ids: Vec<u32>,
    pub bodies: Vec<String>,
    pub dynamic_bodies: Vec<String>,
    pub kinematic_bodies: Vec<String>,
    pub joints: Vec<String>,
    /// Those with one coordinate, which most commands want.
    pub simple_joints: Vec<String>,
    pub actuators: Vec<String>,
    pub sensors: Vec<String>,
    pub models: Vec<String>,
    pub assets: Vec<String>,
}

impl Names {
    pub async fn of(world: &World) -> Result<Self, tickd_client::Error> {
        let (tick, description) = (world.status().await?.tick, world.describe().await?);
        let bodies = || description.bodies.iter().filter_map(|it| it.body.as_ref());
        let of_kind = |kind| bodies().filter(|it| it.kind() == kind).map(|it| it.name.clone()).collect();
        let is_simple = |joint: &&v1::Joint| matches!(joint.kind(), JointKind::Revolute | JointKind::Prismatic);
        let asset = |collider: &v1::Collider| match &collider.shape.as_ref()?.kind {
            Some(v1::shape::Kind::Mesh(mesh)) => Some(mesh.asset.clone()),
            _ => None,
        };
        Ok(Self {
            tick,
            ids: description.bodies.iter().map(|it| it.id).collect(),
            bodies: bodies().map(|it| it.name.clone()).collect(),
            dynamic_bodies: of_kind(BodyKind::Dynamic),
            kinematic_bodies: of_kind(BodyKind::Kinematic),
            joints: description.joints.iter().map(|it| it.name.clone()).collect(),
            simple_joints: description.joints.iter().filter(is_simple).map(|it| it.name.clone()).collect(),
            actuators: description.actuators.iter().map(|it| it.name.clone()).collect(),
            sensors: description.sensors.iter().map(|it| it.name.clone()).collect(),
            models: description.models.iter().map(|it| it.name.clone()).collect(),
            assets: bodies().flat_map(|it| &it.colliders).filter_map(asset).collect(),
        })
    }
}
