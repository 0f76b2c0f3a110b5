//! Every limit in the table: one use of it is served when it fits, and refused by name when it does not.

use std::io::Cursor;
use std::time::Duration;

use futures_util::future::try_join;
use tickd_client::select::bodies;
use tickd_client::v1::{self, RunPolicy, SceneSource};
use tickd_client::{BatchOptions, BindOptions, Error, Rollout, WatchOptions, WorldOptions};
use tickd_proto::limits::ALL;
use tickd_tests::cartpole;
use tickd_tests::robots::pyramid_stl;
use tickd_tests::scenes::BALL;

use super::{Capped, TERRAIN, TEXTURED, assert_passes_limit, boxes_at_one_point, many, row_of_balls, statue};

/// Those of the transport, which have tests of their own.
const TESTED_ELSEWHERE: [&str; 6] =
    ["connections", "streams-per-connection", "leases", "lease-seconds", "uploading-bytes", "upload-idle-seconds"];

/// The pairs that `use_up("overlaps")` has beyond each shape's allowance.
const OVERLAPS: u64 = (100 - 33) * (100 - 32) / 2;

/// A value that is too low for what [`use_up`] does, and one that is enough.
fn values(name: &str) -> (u64, u64) {
    match name {
        "worlds" | "watchers" | "controllers" | "checkpoints" | "recordings" | "batches" | "rollout-calls" => (1, 2),
        "scene-files" | "file-nesting" => (2, 3),
        "bodies" | "joints" | "sensors" | "shapes-per-body" | "joint-coordinates" | "markers" | "marker-points"
        | "rays" | "rollouts" | "batch-worlds" | "batch-bodies" | "xml-nesting" | "triangles" => (9, 10),
        "links" | "scene-parts" | "xml-elements" => (10, 11),
        "shapes" => (19, 20),
        "selected-numbers" | "rollout-numbers" | "batch-numbers" => (29, 30),
        "request-parts" => (5, 100),
        "yaml-nesting" => (6, 7),
        "yaml-nodes" => (50, 200),
        "image-pixels" | "heightfield-samples" => (99, 100),
        "overlaps" => (OVERLAPS - 1, OVERLAPS),
        "history-bytes" => ((2 << 20) - 1, 2 << 20),
        "body-bytes" | "scheduled-bytes" | "recording-bytes" => (1000, 1 << 20),
        "checkpoint-bytes" | "checkpoint-file-bytes" | "request-bytes" | "asset-bytes" => (90_000, 200_000),
        "file-bytes" | "file-cache-bytes" | "scene-bytes" => (90_000, 200_000),
        _ => panic!("the limit {name} has no test"),
    }
}

#[tokio::test]
async fn each_limit_serves_what_fits_and_refuses_the_rest_by_name() {
    assert!(TESTED_ELSEWHERE.iter().all(|name| ALL.iter().any(|it| it.name() == *name)));
    let undisturbed = Capped::start("").await.bystander().await;
    for name in ALL.iter().map(|it| it.name()).filter(|name| !TESTED_ELSEWHERE.contains(name)) {
        let (too_low, enough) = values(name);
        let tight = Capped::start(&format!("{name}={too_low}")).await;
        assert_passes_limit(name, use_up(name, &tight).await);
        assert_eq!(tight.bystander().await, undisturbed, "{name}");

        let roomy = Capped::start(&format!("{name}={enough}")).await;
        use_up(name, &roomy).await.unwrap_or_else(|error| panic!("{name}: {error}"));
    }
}

async fn use_up(name: &str, server: &Capped) -> Result<(), Error> {
    if let Some(scene) = scene_for(name, server) {
        return server.create(scene).await.map(drop);
    }
    let (client, world, ball) =
        (&server.client, server.create(SceneSource::text(BALL)).await?, SceneSource::text(BALL));
    let position = || vec![bodies("*").position()];
    match name {
        "worlds" => {}
        "watchers" => {
            let mut first = world.watch(WatchOptions::default()).await?;
            first.next().await?;
            world.watch(WatchOptions::default()).await?.next().await?;
        }
        "controllers" => {
            let join = |name| world.bind(BindOptions::default().controller(cartpole::controller(name)));
            let _both = (join("one").await?, join("two").await?);
        }
        "history-bytes" => {
            let policy = RunPolicy { history_bytes: Some(1 << 20), ..Default::default() };
            world.set_run_policy(policy).await?;
            client.create_world("", ball, WorldOptions::default().policy(policy)).await?;
        }
        "checkpoints" => drop((world.checkpoint("one").await?, world.checkpoint("two").await?)),
        "checkpoint-bytes" => drop(server.create(statue("mesh", 100_000, 1.0)).await?.checkpoint("one").await?),
        "checkpoint-file-bytes" => {
            let saved = server.create(statue("mesh", 100_000, 1.0)).await?.checkpoint("one").await?;
            client.upload_checkpoint(saved.download().await?).await?;
        }
        "recordings" | "recording-bytes" => {
            world.start_recording("one").await?;
            world.step(10).await?;
            world.stop_recording().await?;
            world.start_recording("two").await?;
        }
        "scheduled-bytes" => {
            drop(world.schedule(5, vec![v1::SetGravity { gravity: Some([0.0; 3].into()) }.into(); 100]).await?)
        }
        "markers" | "marker-points" => {
            let (kind, points) = (v1::MarkerKind::Points.into(), vec![[0.0; 3].into()]);
            let dot =
                |index| v1::Marker { name: format!("dot{index}"), kind, points: points.clone(), ..Default::default() };
            world.set_markers((0..10).map(dot).collect()).await?;
        }
        "rays" => {
            let rays = vec![v1::Ray { origin: None, direction: Some([1.0; 3].into()) }; 10];
            world.cast_rays(v1::CastRaysRequest { rays, ..Default::default() }).await?;
        }
        "selected-numbers" => drop(world.read_values(vec![bodies("*").position(); 10]).await?),
        "rollouts" | "rollout-numbers" => {
            world.rollout(vec![], position(), Rollout::default().count(10)).await?;
        }
        "rollout-calls" => {
            let deadline = Some(Duration::from_secs(2));
            let endless = Rollout::default().length(1_000_000).ticks(10_000).deadline(deadline);
            let call = || world.rollout(vec![], vec![], endless);
            try_join(call(), call()).await?;
        }
        "batches" | "batch-worlds" | "batch-bodies" | "batch-numbers" => {
            let options = || BatchOptions::default().observe(position());
            let first = client.create_batch("one", ball.clone(), 10, options()).await?;
            drop((first, client.create_batch("two", ball, 10, options()).await?));
        }
        _ => panic!("the limit {name} has no test"),
    }
    Ok(())
}

fn scene_for(name: &str, server: &Capped) -> Option<SceneSource> {
    let write = |name: &str, content: &[u8]| drop(server.folder.write(name, content));
    let text = match name {
        "request-bytes" | "request-parts" | "asset-bytes" => return Some(statue("mesh", 100_000, 1.0).into()),
        "file-bytes" | "file-cache-bytes" | "scene-bytes" | "triangles" => {
            write("mesh.stl", &pyramid_stl(if name == "triangles" { 5 } else { 1000 }));
            "bodies: [{name: pyramid, shape: {mesh: mesh.stl}}]".to_owned()
        }
        "scene-files" | "file-nesting" => {
            write("a.yaml", b"models: [{name: b, file: b.yaml}]");
            write("b.yaml", b"models: [{name: c, file: c.yaml}]");
            write("c.yaml", BALL.as_bytes());
            "models: [{name: a, file: a.yaml}]".to_owned()
        }
        "scene-parts" => {
            let bodies = many(10, |index| format!("- {{name: b{index}, shape: {{sphere: 0.1}}}}\n"));
            write("a.yaml", format!("bodies:\n{bodies}").as_bytes());
            "models: [{name: a, file: a.yaml}]".to_owned()
        }
        "yaml-nesting" => "bodies: [{name: b, colliders: [{shape: {box: [1, 1, 1]}}]}]".to_owned(),
        "yaml-nodes" => boxes_at_one_point(10),
        "xml-nesting" => format!("<robot><link name='a'/>{}{}</robot>", "<gazebo>".repeat(9), "</gazebo>".repeat(9)),
        "xml-elements" => format!("<robot><link name='a'/>{}</robot>", "<gazebo/>".repeat(9)),
        "image-pixels" | "heightfield-samples" => {
            let mut png = Cursor::new(Vec::new());
            image::GrayImage::new(10, 10).write_to(&mut png, image::ImageFormat::Png).unwrap();
            write("image.png", png.get_ref());
            if name == "image-pixels" { TEXTURED } else { TERRAIN }.to_owned()
        }
        "bodies" | "shapes" | "body-bytes" => format!("bodies: [{}]", row_of_balls(10)),
        "shapes-per-body" => format!("bodies: [{{name: b, colliders: [{}]}}]", "{shape: {sphere: 1}},".repeat(10)),
        "joints" | "links" | "joint-coordinates" => {
            let joint = |n| format!("- {{name: j{n}, kind: revolute, parent: ball.{n}, child: ball.{}}}\n", n + 1);
            format!("bodies: [{}]\njoints:\n{}", row_of_balls(11), many(10, joint))
        }
        "sensors" => {
            format!("{BALL}\nsensors:\n{}", many(10, |n| format!("- {{name: s{n}, body: ball, imu: {{}}}}\n")))
        }
        "overlaps" => boxes_at_one_point(100),
        _ => return None,
    };
    Some(server.file(&text))
}
