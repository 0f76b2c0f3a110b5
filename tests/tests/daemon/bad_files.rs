//! Broken files get a quick error that names the file and the cause, from a server and from `tickd check` alike.

use std::path::Path;
use std::time::{Duration, Instant};

use tickd_client::scene_source;
use tickd_tests::robots::{PENDULUM_MESH, pyramid_stl, write_pendulum};
use tickd_tests::{Folder, Server};

use crate::cli::{fail, tickd};
use crate::refusal;

/// Ten times the second that a user would call quick.
const DEADLINE: Duration = Duration::from_secs(10);

async fn assert_refused(scene: &Path, words: [&str; 2]) {
    let server = Server::start(&["--paused"]);
    let (client, world) = (server.client().await, server.default_world().await);
    let before = world.state().await.unwrap();
    let started = Instant::now();
    let remote = refusal(client.load_keeping_policy("default", scene_source(scene).unwrap(), Default::default()).await);
    let local = fail(tickd("check").arg(scene));
    assert!(started.elapsed() < DEADLINE, "{:?}", started.elapsed());
    for message in [remote.to_string(), local] {
        assert!(words.iter().all(|word| message.contains(word)), "{words:?} are not both in: {message}");
    }
    assert_eq!(world.state().await.unwrap(), before);
}

#[tokio::test]
async fn a_truncated_mesh() {
    let folder = Folder::empty();
    let urdf = write_pendulum(&folder);
    folder.write(PENDULUM_MESH, &pyramid_stl(4)[..300]);
    assert_refused(&urdf, ["épaule.stl", "truncated"]).await;
}

#[tokio::test]
async fn a_cycle_of_links() {
    let joint = |parent, child| {
        format!(
            r#"<link name="{child}"/><joint name="to_{child}" type="fixed"><parent link="{parent}"/><child link="{child}"/></joint>"#
        )
    };
    let urdf = format!("<robot name='ring'>{}{}{}</robot>", joint("a", "b"), joint("b", "c"), joint("c", "a"));
    let folder = Folder::empty();
    assert_refused(&folder.write("ring.urdf", urdf), ["ring.urdf", "cycle"]).await;
}

#[tokio::test]
async fn an_include_loop() {
    let folder = Folder::empty();
    folder.write("second.xml", r#"<mujoco><include file="first.xml"/></mujoco>"#);
    let first = folder.write("first.xml", r#"<mujoco><include file="second.xml"/></mujoco>"#);
    assert_refused(&first, ["second.xml", "loop"]).await;
}

#[tokio::test]
async fn a_scene_that_is_its_own_model() {
    let folder = Folder::empty();
    assert_refused(&folder.write("cell.yaml", "models: [{name: a, file: cell.yaml}]"), ["cell.yaml", "loop"]).await;
}

#[tokio::test]
async fn an_alias_bomb() {
    let level = |level: u32| format!("  - &a{} [{}]\n", level + 1, vec![format!("*a{level}"); 10].join(", "));
    let text = format!("bodies:\n  - &a0 [0]\n{}", (0..12).map(level).collect::<String>());
    let folder = Folder::empty();
    assert_refused(&folder.write("bomb.yaml", text), ["bomb.yaml", "alias"]).await;
}

#[tokio::test]
async fn an_entity_bomb() {
    let level = |level: u32| format!("<!ENTITY e{} \"{}\">\n", level + 1, format!("&e{level};").repeat(10));
    let entities = format!("<!ENTITY e0 \"boom\">\n{}", (0..12).map(level).collect::<String>());
    let folder = Folder::empty();
    for (file, root, body) in [("bomb.urdf", "robot", "<link name='&e12;'/>"), ("bomb.xml", "mujoco", "&e12;")] {
        let text = format!("<!DOCTYPE {root} [\n{entities}]>\n<{root}>{body}</{root}>");
        assert_refused(&folder.write(file, text), [file, "entit"]).await;
    }
}
