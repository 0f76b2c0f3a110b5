//! Damaged scenes, robots, meshes and images, from the upload to the solver.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use fastrand::Rng;
use tickd_client::scene_source;
use tickd_tests::{Folder, Server};

use crate::extremes::pick;
use crate::mutation::mutate;
use crate::stage::{SCENES, specimens};
use crate::trial::{Trial, seeds, unless_refused};

fn specimen_names() -> BTreeSet<String> {
    fs::read_dir(specimens()).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
}

#[tokio::test]
async fn no_damaged_file_hurts_the_server_or_a_neighbour() {
    let (mut trial, folder) = (Trial::new(Server::start(&["--paused"])).await, Folder::empty());
    let (client, original) = (trial.client.clone(), |name: &str| fs::read(specimens().join(name)).unwrap());
    specimen_names().iter().for_each(|name| drop(folder.write(name, original(name))));

    // Each file with a scene that names it. A scene's own text has the most to go wrong.
    let mut choices = Vec::new();
    for scene in SCENES {
        let source = client.upload(scene_source(folder.path(scene)).unwrap()).await.unwrap();
        let named = source.files.iter().filter_map(|file| Path::new(&file.path).file_name()?.to_str());
        choices.extend(BTreeSet::from_iter(named).into_iter().chain([scene; 8]).map(|file| (scene, file.to_owned())));
    }
    assert_eq!(BTreeSet::from_iter(choices.iter().map(|(_, file)| file.clone())), specimen_names());

    let (seeds, mut accepted) = (seeds(0..200), 0);
    for seed in seeds.clone() {
        trial.begin(seed);
        let mut rng = Rng::with_seed(seed);
        let (scene, file) = pick(&mut rng, &choices);
        let mut bytes = original(&file);
        let changes = Vec::from_iter((0..pick(&mut rng, &[1, 1, 2, 4])).map(|_| mutate(&mut rng, &mut bytes)));
        folder.write(&file, bytes);
        let running = async {
            let world = client
                .load_keeping_policy("default", scene_source(folder.path(scene))?, Default::default())
                .await?
                .world;
            accepted += 1;
            world.describe().await?;
            world.step(3).await
        };
        unless_refused(trial.attempt(format!("{scene}, with in {file}: {changes:#?}"), running).await);
        folder.write(&file, original(&file));
    }
    trial.finish().await;
    let sent = seeds.count();
    println!("{accepted} of {sent} were loaded");
    assert!(sent < 100 || (sent / 5..sent * 4 / 5).contains(&accepted), "{accepted} of {sent} were loaded");
}
