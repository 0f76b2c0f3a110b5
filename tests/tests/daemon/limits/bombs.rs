//! Small requests for vast things, under the default limits.

use std::time::{Duration, Instant};

use tickd_client::select::bodies;
use tickd_client::v1::{self, RunPolicy, SceneSource, shape};
use tickd_client::{BatchOptions, Error, Rollout};
use tickd_tests::scenes::BALL;

use super::{Capped, TERRAIN, TEXTURED, assert_passes_limit, hollow_png, many, row_of_balls};

/// Ten times the second in which 10,000 boxes at one point are refused.
const DEADLINE: Duration = Duration::from_secs(10);

/// One megabyte, which asks for four gigabytes.
fn repeated_terrain() -> v1::Scene {
    let field = v1::Heightfield { columns: 512, rows: 512, heights: vec![0.0; 512 * 512], size_x: 1.0, size_y: 1.0 };
    let repeat = Some(v1::Repeat { count: vec![2000, 1, 1], spacing: Some([2.0; 3].into()) });
    let shape = Some(shape::Kind::Heightfield(field).into());
    v1::Scene {
        bodies: vec![v1::Body { name: "hill".into(), shape, repeat, ..Default::default() }],
        ..Default::default()
    }
}

fn scenes() -> Vec<(&'static str, String)> {
    let laughs = many(30, |level| format!("a{}: &a{0} [{}]\n", level + 1, format!("*a{level},").repeat(9)));
    let mjcf = |inside: &str| format!("<mujoco><worldbody>{inside}</worldbody></mujoco>");
    let copies = ["<replicate count='1000'>".repeat(3), "<geom size='1'/>".to_owned(), "</replicate>".repeat(3)];
    let cluster = many(100, |index| format!("{{shape: {{sphere: 0.1}}, position: [0, {index}, 0]}},"));
    let chain = many(300, |n| format!("- {{name: j{n}, kind: revolute, parent: ball.{n}, child: ball.{}}}\n", n + 1));
    vec![
        ("bodies", format!("bodies: [{}]", row_of_balls(4_000_000_000))),
        (
            "shapes",
            format!(
                "bodies: [{{name: b, colliders: [{cluster}], repeat: {{count: [50000, 1, 1], spacing: [1, 1, 1]}}}}]"
            ),
        ),
        ("joint-coordinates", format!("bodies: [{}]\njoints:\n{chain}", row_of_balls(301))),
        ("rays", format!("{BALL}\nsensors: [{{name: eye, camera: {{width: 100000, height: 100000}}}}]")),
        ("yaml-nodes", format!("a0: &a0 [0]\n{laughs}")),
        ("yaml-nesting", format!("bodies: {}", "[".repeat(1_000_000))),
        ("yaml-nesting", format!("bodies:\n{}0", "- ".repeat(1_000_000))),
        ("xml-nesting", format!("<robot>{}", "<link>".repeat(1_000_000))),
        ("xml-nesting", mjcf(&["<body>".repeat(100_000), "</body>".repeat(100_000)].concat())),
        ("xml-elements", format!("<robot>{}</robot>", "<a/>".repeat(1_000_000))),
        ("xml-elements", mjcf(&copies.concat())),
        ("image-pixels", TEXTURED.to_owned()),
        (
            "image-pixels",
            "<robot><link name='a'><visual><geometry><box size='1 1 1'/></geometry>\
            <material name='m'><texture filename='image.png'/></material></visual></link></robot>"
                .to_owned(),
        ),
        ("heightfield-samples", TERRAIN.to_owned()),
        ("triangles", "bodies: [{name: fan, shape: {mesh: fan.obj}}]".to_owned()),
        (
            "overlaps",
            "bodies: [{name: b, shape: {box: [1, 1, 1]}, repeat: {count: [25, 20, 20], spacing: [1e-4, 1e-4, 1e-4]}}]"
                .to_owned(),
        ),
    ]
}

#[tokio::test]
async fn bombs_are_refused_within_the_memory_cap() {
    let (server, undisturbed) = (Capped::start("").await, Capped::start("").await.bystander().await);
    server.folder.write("image.png", hollow_png(16_000));
    server.folder.write("fan.obj", format!("v 0 0 0\nf{}\n", " 1".repeat(10_000_003)));
    let image = v1::Scene { assets: vec![v1::Asset::from_image(hollow_png(100_000))], ..Default::default() };
    let shape = Some(v1::Shape::from(shape::Kind::Box([1.0; 3].into())));
    let at_origin = |index| v1::Body { name: format!("box{index}"), shape: shape.clone(), ..Default::default() };
    let pile = v1::Scene { bodies: (0..10_000).map(at_origin).collect(), ..Default::default() };
    let given = [("body-bytes", repeated_terrain().into()), ("image-pixels", image.into()), ("overlaps", pile.into())];
    for (name, source) in scenes().into_iter().map(|(name, text)| (name, server.file(&text))).chain(given) {
        let asked = Instant::now();
        assert_passes_limit(name, server.create(source).await);
        assert!(name != "overlaps" || asked.elapsed() < DEADLINE, "{name} took {:?}", asked.elapsed());
    }

    let world = server.create(SceneSource::text(BALL)).await.unwrap();
    for (name, count, length) in [("rollouts", u32::MAX, 1), ("rollout-numbers", 1, u32::MAX)] {
        let rollouts = Rollout::default().count(count).length(length);
        assert_passes_limit(name, world.rollout(vec![], vec![bodies("*").position()], rollouts).await);
    }
    assert_passes_limit("request-parts", world.apply(vec![v1::Command::default(); 1_500_000]).await);
    let row = SceneSource::text(format!("bodies: [{}]", row_of_balls(100)));
    for (name, count) in [("batch-worlds", u32::MAX), ("batch-bodies", 60_000)] {
        assert_passes_limit(name, server.client.create_batch("", row.clone(), count, BatchOptions::default()).await);
    }
    let policy = RunPolicy { history_bytes: Some(u64::MAX), ..Default::default() };
    assert_passes_limit("history-bytes", world.set_run_policy(policy).await);
    assert_eq!(server.bystander().await, undisturbed);
}

#[tokio::test]
async fn without_its_limit_a_bomb_runs_into_the_memory_cap() {
    let mut unguarded = Capped::start("body-bytes=64GiB").await;
    let outcome = unguarded.create(repeated_terrain()).await;
    assert!(matches!(outcome, Err(Error::Unreachable { .. })), "{outcome:?}");
    assert!(!unguarded.server.process.exit().await.success());
    assert!(unguarded.server.log().contains("memory allocation"), "{}", unguarded.server.log());
}

#[tokio::test]
async fn the_deepest_nesting_that_can_be_allowed_fits_the_stack() {
    let server = Capped::start("xml-nesting=400,yaml-nesting=100,file-nesting=32").await;
    let bodies = ["<body>".repeat(397), "<geom size='1'/>".to_owned(), "</body>".repeat(397)].concat();
    server.folder.write("31.yaml", "models: [{name: m, file: deep.xml}]");
    server.folder.write("deep.xml", format!("<mujoco><worldbody>{bodies}</worldbody></mujoco>"));
    for level in 1..31 {
        server.folder.write(&format!("{level}.yaml"), format!("models: [{{name: m, file: {}.yaml}}]", level + 1));
    }
    server.create(server.file("models: [{name: m, file: 1.yaml}]")).await.unwrap();

    let lists = SceneSource::text(format!("bodies: {}{}", "[".repeat(99), "]".repeat(99)));
    assert_eq!(crate::refusal(server.create(lists).await).field(), "bodies[0]");
}
