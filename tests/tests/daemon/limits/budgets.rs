//! What the budgets count, and what they give back.

use tickd_client::v1::{self, RunPolicy, SceneSource};
use tickd_client::{BindingStep, FaultKind, World, WorldOptions};
use tickd_tests::scenes::BALL;

use super::{Capped, assert_passes_limit, statue};
use crate::refusal;

fn history(bytes: u64) -> RunPolicy {
    RunPolicy { history_bytes: Some(bytes), ..Default::default() }
}

async fn mesh_of_statue(world: &World) -> v1::Asset {
    let body = world.describe().await.unwrap().bodies.pop().unwrap().body.unwrap();
    let Some(v1::shape::Kind::Mesh(mesh)) = &body.visuals[0].shape.as_ref().unwrap().kind else { panic!("{body:?}") };
    world.asset(&mesh.asset).await.unwrap()
}

#[tokio::test]
async fn a_client_cannot_give_its_mesh_the_id_of_another() {
    let server = Capped::start("").await;
    let world = server.create(statue("mine", 48, 1.0)).await.unwrap();
    let honest = mesh_of_statue(&world).await;
    assert_eq!(honest, v1::Asset::named_by_content(honest.kind.clone().unwrap()));

    let forged = statue(&honest.id, 48, 2.0);
    server.client.load_keeping_policy(world.name(), forged.clone().into(), WorldOptions::default()).await.unwrap();
    let held = mesh_of_statue(&world).await;
    assert!(held.id != honest.id && held.kind == forged.assets[0].kind);

    let twice = v1::Scene { assets: [statue("a", 48, 1.0).assets, statue("a", 48, 2.0).assets].concat(), ..forged };
    let fault = refusal(server.create(twice).await);
    assert_eq!((fault.kind(), fault.field()), (FaultKind::AlreadyExists, "assets[1].id"));
}

#[tokio::test]
async fn checkpoints_pay_once_for_a_mesh_until_the_last_of_them_goes() {
    let server = Capped::start("checkpoint-bytes=1MiB").await;
    let world = server.create(statue("mesh", 600_000, 1.0)).await.unwrap();
    let both = [world.checkpoint("one").await.unwrap(), world.checkpoint("two").await.unwrap()];
    world.delete().await.unwrap();

    let other = server.create(SceneSource::text(BALL)).await.unwrap();
    other.spawn(statue("mesh", 600_000, 2.0).into()).await.unwrap();
    other.step(1).await.unwrap();
    for held in both {
        assert_passes_limit("checkpoint-bytes", other.checkpoint("three").await);
        held.delete().await.unwrap();
    }
    other.checkpoint("three").await.unwrap();
}

#[tokio::test]
async fn a_history_pays_once_for_a_mesh_that_is_spawned_again_and_again() {
    let server = Capped::start("").await;
    let world = server.create(SceneSource::text(BALL)).await.unwrap();
    world.set_run_policy(history(16 << 20)).await.unwrap();
    let mut hashes = Vec::new();
    for _ in 0..30 {
        world.spawn(statue("mesh", 1 << 20, 1.0).into()).await.unwrap();
        hashes.push(world.step(1).await.unwrap().hash);
        world.remove("statue").await.unwrap();
    }
    let held = world.status().await.unwrap().history.unwrap();
    assert!(held.first_tick == 0 && (1 << 20..2 << 20).contains(&held.bytes), "{held:?}");
    assert_eq!(world.at(7).hash().await.unwrap(), hashes[6]);

    for height in 2..30_u8 {
        world.spawn(statue("mesh", 1 << 20, height.into()).into()).await.unwrap();
        world.step(1).await.unwrap();
        world.remove("statue").await.unwrap();
    }
    let held = world.status().await.unwrap().history.unwrap();
    assert!(held.first_tick > 30 && held.bytes <= held.budget_bytes, "{held:?}");
}

#[tokio::test]
async fn room_for_history_comes_back_when_a_world_shrinks_goes_or_is_refused() {
    let server = Capped::start("history-bytes=4MiB").await;
    let create = |text: &str, bytes| {
        let options = WorldOptions::default().policy(history(bytes));
        server.client.create_world("", SceneSource::text(text), options)
    };
    assert_eq!(refusal(create("bodies: [{name: shapeless}]", 4 << 20).await).kind(), FaultKind::InvalidArgument);
    let first = create(BALL, 4 << 20).await.unwrap().world;
    assert_passes_limit("history-bytes", first.fork("", history(1)).await);

    first.set_run_policy(history(1 << 20)).await.unwrap();
    let second = create(BALL, 3 << 20).await.unwrap().world;
    let saved = first.checkpoint("").await.unwrap();
    assert_passes_limit("history-bytes", first.restore_with(&saved, history(2 << 20)).await);
    second.delete().await.unwrap();
    first.set_run_policy(history(4 << 20)).await.unwrap();
}

#[tokio::test]
async fn a_message_that_is_too_large_names_the_limit_in_the_middle_of_a_stream_too() {
    let server = Capped::start("request-bytes=64KiB").await;
    let mut binding = server.client.world("default").bind(Default::default()).await.unwrap();
    let commands = vec![v1::Spawn { source: Some(statue("mesh", 100_000, 1.0).into()) }.into()];
    assert_passes_limit("request-bytes", binding.step_with(BindingStep::default().commands(commands)).await);
}
