//! The viewer on worlds that scripts step.

use tickd_client::select::bodies;
use tickd_client::v1::SceneSource;
use tickd_client::{BatchOptions, World};
use tickd_tests::{Server, cartpole, eventually, status_when};

use crate::desktop::Desktop;
use crate::keys::TO_THE_SPEED_FIELD;
use crate::scenes::{GREEN, Patch, RED, SHAPES, serve_paused};

async fn watching(server: &Server, world: &World) -> Desktop {
    let desktop = Desktop::open(&server.address, &["--world", world.name()]).await;
    desktop.wait_for_title(&format!("{} at {}", world.name(), server.address)).await;
    desktop
}

/// Requests go in order, so a speed that shows on the server proves that the keys before it have been handled.
async fn press_and_wait(desktop: &Desktop, world: &World, keys: &str, speed: u8) -> u64 {
    desktop.press(&format!("{keys} {TO_THE_SPEED_FIELD} {speed} Return"));
    status_when(world, "the speed is typed", |status| status.real_time_factor == f64::from(speed)).await.tick
}

#[tokio::test]
async fn a_pause_holds_a_binding_s_loop_and_space_lets_one_tick_through() {
    let server = Server::start(&["--paused"]);
    let client = server.client().await;
    let world = cartpole::create(&client, &[]).await;
    let desktop = watching(&server, &world).await;
    let mut binding = cartpole::bind(&world).await;
    cartpole::drive(&mut binding, 50).await;
    desktop.press("space");
    status_when(&world, "Space pauses", |status| status.paused).await;

    let user = async {
        assert_eq!(press_and_wait(&desktop, &world, "shift", 2).await, 50);
        for (tick, speed) in [(51, 3), (52, 4)] {
            desktop.press("space");
            status_when(&world, "Space lets a tick through", |status| status.tick >= tick).await;
            assert_eq!(press_and_wait(&desktop, &world, "shift", speed).await, tick);
        }
        desktop.press("Return");
    };
    tokio::join!(cartpole::drive(&mut binding, 200), user);

    let undisturbed = cartpole::create(&client, &[]).await;
    cartpole::drive(&mut cartpole::bind(&undisturbed).await, 200).await;
    assert_eq!(world.hash().await.unwrap(), undisturbed.hash().await.unwrap());
}

#[tokio::test]
async fn the_panel_says_who_is_awaited_and_the_keys_work_while_a_step_waits() {
    let server = Server::start(&["--paused"]);
    let world = cartpole::create(&server.client().await, &["arm"]).await;
    let desktop = watching(&server, &world).await;
    // Nothing else in it has the colour of a warning.
    let shows_a_warning = || {
        let is_amber = |[red, green, blue]: [u8; 3]| red > 200 && (150..200).contains(&green) && blue < 100;
        desktop.inspector_pixels().pixels().any(|pixel| is_amber(pixel.0))
    };
    eventually("the panel names it", async || shows_a_warning().then_some(())).await;
    let mut arm = cartpole::join(&world, cartpole::controller("arm")).await;
    eventually("the panel names nobody", async || (!shows_a_warning()).then_some(())).await;

    // A pause, and two steps that wait for the controller.
    assert_eq!(press_and_wait(&desktop, &world, "space space space", 2).await, 0);
    cartpole::drive(&mut arm, 2).await;
    assert_eq!(press_and_wait(&desktop, &world, "space Return", 3).await, 2);
    assert!(!world.status().await.unwrap().paused);
}

#[tokio::test]
async fn it_shows_one_world_of_a_batch_and_says_why_it_cannot_pause_it() {
    let server = serve_paused(SHAPES);
    let options = BatchOptions::default().act(vec![bodies("box").position()]);
    let batch = server.client().await.create_batch("many", SceneSource::text(SHAPES), 5, options).await.unwrap();
    let desktop = watching(&server, &batch.world(3)).await;
    let box_is_on_the = async |right: bool| {
        let pixels = desktop.scene_pixels();
        ((Patch::find(&pixels, RED)?.left > Patch::find(&pixels, GREEN)?.left) == right).then_some(())
    };
    eventually("the box is left of the sphere", async || box_is_on_the(false).await).await;

    desktop.press("space");
    eventually("it says why not", async || desktop.log().contains("Only its batch steps").then_some(())).await;

    let mut places = [[-2.0, 0.0, 1.0]; 5];
    places[3] = [1.1, 0.0, 1.0];
    batch.step(places.as_flattened()).await.unwrap();
    eventually("the box is right of the sphere", async || box_is_on_the(true).await).await;
}
