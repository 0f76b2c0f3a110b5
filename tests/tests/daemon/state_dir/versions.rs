//! Folders that another version of tickd wrote.

use std::fs;
use std::path::Path;

use rustix::process::Signal;
use tickd_client::v1::{Driver, SceneSource};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{LEAPT, Store, all_worlds, contents, edit, make, stop, wedge};
use crate::cli::fail;

/// Gives each record of a file another engine's name, by the format in the manual.
fn change_engine(file: &Path, engine: &str) {
    let mut number: u64 = file.file_stem().unwrap().to_str().unwrap().parse().unwrap();
    edit(file, |bytes| {
        let mut rest = bytes.as_mut_slice();
        while let Some((header, after)) = rest.split_first_chunk_mut::<8>() {
            let (body, after) = after.split_at_mut(u32::from_le_bytes(*header.first_chunk().unwrap()) as usize);
            if let Some(place) = body.windows(engine.len()).position(|it| it == engine.as_bytes()) {
                body[place] = b'X';
            }
            let (checksum, after) = after.split_first_chunk_mut().unwrap();
            *checksum = xxh3_64_with_seed(body, number).to_le_bytes();
            (rest, number) = (after, number + 1);
        }
    });
}

#[tokio::test]
async fn after_an_engine_change_every_world_opens_in_a_new_epoch_and_says_so() {
    for signal in [Signal::TERM, Signal::KILL] {
        let store = Store::new();
        let server = store.serve();
        let client = server.client().await;
        let engine = client.server_info().await.unwrap().engine;
        let mut before = Vec::new();
        for world in [client.world("default"), make(&client, "arm", SceneSource::builtin("arm")).await] {
            world.spawn(wedge()).await.unwrap();
            before.push((world.name().to_owned(), world.step(10).await.unwrap()));
        }
        stop(server, signal).await;
        for (name, _) in &before {
            let files = [store.files(name, "log"), store.files(name, "checkpoint")].concat();
            files.iter().for_each(|file| change_engine(file, &engine));
        }

        let server = store.serve();
        assert_eq!(server.log().matches("is not exact: engine \"X").count(), 2, "{}", server.log());
        for (name, was) in &before {
            let world = server.client().await.world(name);
            let state = world.state().await.unwrap();
            assert_eq!((state.epoch, state.tick, &state.names), (1, 10, &was.names));
            for (body, was) in state.bodies.iter().zip(&was.bodies) {
                assert!(body.position.iter().zip(was.position).all(|(is, was)| (is - was).abs() < 1e-4), "{body:?}");
            }
            world.step(5).await.unwrap();
        }
        let moved_on = all_worlds(&server).await;
        stop(server, Signal::TERM).await;
        let server = store.serve();
        assert_eq!(all_worlds(&server).await, moved_on);
        assert!(!server.log().contains("not exact"), "{}", server.log());
    }
}

#[test]
fn a_newer_format_or_somebody_elses_folder_is_refused_and_left_as_it_is() {
    for (file, text, problem) in [
        (
            "format",
            "tickd state folder, format version 2\n",
            "has state folder format version 2, and this tickd reads up to 1",
        ),
        ("format", "A4\n", "is not a tickd state folder"),
        ("worlds/1-maze/maze.sdf", "<sdf/>", "is not a tickd state folder"),
    ] {
        let store = Store::new();
        store.0.write(&format!("state/{file}"), text);
        let (before, message) = (contents(&store.path()), fail(&mut store.command()));
        assert!(message.starts_with(&format!("error: {} {problem}", store.path().display())), "{message}");
        assert_eq!(contents(&store.path()), before);
    }
    let store = Store::new();
    fs::write(store.path(), "a file").unwrap();
    assert!(fail(&mut store.command()).contains("cannot make the state folder"));
}

/// The sample is never written again, and nothing here depends on the bits of the physics.
#[tokio::test]
async fn the_first_format_still_opens() {
    let store = Store::copy_of(&Path::new(env!("CARGO_MANIFEST_DIR")).join("stored/state-folder-v1"));
    let server = store.serve();
    let client = server.client().await;
    assert!(!server.log().contains("ERROR"), "{}", server.log());

    // It was stopped cleanly, so it opens from a checkpoint.
    let stopped = client.world("default");
    let status = stopped.status().await.unwrap();
    assert_eq!((status.tick, status.paused, status.real_time_factor, status.driver()), (30, true, 0.5, Driver::Server));
    let height = stopped.state().await.unwrap().body("wedge").unwrap().position[2];
    assert!((height - (10.0 - 9.81 * 0.5 * 0.5 / 2.0)).abs() < 0.03, "{height}");

    // It was killed, on a machine that has restarted since. It has only a log, with a spawn between two steps.
    let killed = client.world("killed");
    let state = killed.state().await.unwrap();
    assert_eq!((state.epoch, state.tick, &state.names[..]), (LEAPT, 12, &["ball", "wedge"].map(String::from)[..]));
    let speed = state.body("wedge").unwrap().velocity[2];
    assert!((speed + 9.81 * 0.1).abs() < 0.01, "{speed}");

    for world in [stopped, killed] {
        world.step(1).await.unwrap();
        assert_eq!(world.reset().await.unwrap().bodies.len(), 1);
    }
}

/// The arm with a new target and a pushed mesh: a checkpoint, and five ticks in the log. With a new fingerprint, add a
/// folder that the new engine wrote.
#[tokio::test]
async fn the_stored_folder_of_this_engine_opens_bit_for_bit() {
    let store = Store::copy_of(&Path::new(env!("CARGO_MANIFEST_DIR")).join("stored/state-folder-v1-engine-5"));
    let server = store.serve();
    let state = server.default_world().await.state().await.unwrap();
    assert_eq!((state.tick, state.hash.as_str()), (25, "68960562822c584b"));
}
