use tickd_client::v1::{Drag, SceneSource};
use tickd_client::{FaultKind, World};
use tickd_tests::Server;
use tickd_tests::scenes::{create, with_history};

use crate::refusal;

const TARGET: [f64; 3] = [1.0, 0.5, 1.5];

/// A box of this mass, asleep on a floor.
async fn resting_box(server: &Server, kg: f64) -> World {
    let body = format!("{{name: box, shape: {{box: [0.5, 0.5, 0.5]}}, position: [0, 0, 0.25], mass: {kg}}}");
    let scene = SceneSource::text(format!("bodies: [{{name: floor, shape: plane}}, {body}]"));
    let world = create(&server.client().await, scene, with_history()).await;
    assert!(world.step(300).await.unwrap().body("box").unwrap().sleeping);
    world
}

fn pull(duration: f64) -> Drag {
    Drag { body: Some("box".into()), target: Some(TARGET.into()), duration: Some(duration), ..Default::default() }
}

async fn place_after(world: &World, seconds: f64) -> [f64; 3] {
    world.advance(seconds).await.unwrap().body("box").unwrap().position.map(f64::from)
}

#[tokio::test]
async fn a_drag_lifts_a_box_of_any_mass_to_its_target_and_lapses() {
    let server = Server::start(&["--paused"]);
    for kg in [0.01, 500.0] {
        let world = resting_box(&server, kg).await;
        world.drag(pull(2.0)).await.unwrap();
        let held = place_after(&world, 1.9).await;
        assert!(held.iter().zip(TARGET).all(|(at, target)| (at - target).abs() < 0.05), "{kg} kg: {held:?}");
        let [x, _, z] = place_after(&world, 1.5).await;
        assert!((x - TARGET[0]).abs() < 0.05 && (z - 0.25).abs() < 0.02, "{kg} kg fell to {x}, {z}");
    }
}

#[tokio::test]
async fn a_drag_with_no_target_lets_go_and_a_rewind_takes_hold_again() {
    let server = Server::start(&["--paused"]);
    let world = resting_box(&server, 1.0).await;
    world.drag(pull(60.0)).await.unwrap();
    let held = world.step(60).await.unwrap().hash;
    world.drag(Drag { target: None, ..pull(60.0) }).await.unwrap();
    assert!(place_after(&world, 1.5).await[2] < 0.3);
    world.rewind(310).await.unwrap();
    assert_eq!(world.step(50).await.unwrap().hash, held);

    for (field, wrong) in [
        ("body", Drag { body: Some("floor".into()), ..pull(1.0) }),
        ("target", Drag { target: Some([f64::NAN; 3].into()), ..pull(1.0) }),
        ("duration", pull(-1.0)),
    ] {
        let fault = refusal(world.drag(wrong).await);
        assert!(fault.kind() != FaultKind::Internal && fault.field().contains(field), "{fault}");
    }
}
