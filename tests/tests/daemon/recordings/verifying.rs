use std::path::Path;

use prost::Message;
use serde_json::{Value, json};
use tickd_client::v1::{self, RecordedChange, RunPolicy, SceneSource, command, journal_entry};
use tickd_client::{Checkpoint, Error, World, WorldOptions};
use tickd_tests::scenes::{BALL, spawn};
use tickd_tests::{Folder, Server, robots, status_when};

use super::{YARD, aim, kick, messages, record_yard, recorded_world, replay, rewrite, stop_and_fetch};
use crate::cli::{fail, json_of, succeed, tickd};

struct Dice {
    random: fastrand::Rng,
    checkpoints: Vec<Checkpoint>,
}

impl Dice {
    fn vector(&mut self) -> [f64; 3] {
        [(); 3].map(|()| 2.0 * self.random.f64() - 1.0)
    }

    fn command(&mut self, bodies: &[String]) -> v1::Command {
        let (name, vector) = (self.random.choice(bodies).unwrap().as_str(), self.vector());
        let (body, some) = (Some(name.into()), Some(vector.into()));
        let new = format!("new{}", self.random.u32(..));
        match self.random.u32(..10) {
            0 => kick(name, vector),
            1 => aim(vector[0]),
            2 => v1::ApplyForce { body, force: some, duration: Some(0.2), ..Default::default() }.into(),
            3 => v1::SetBody { body, velocity: some, ..Default::default() }.into(),
            4 => v1::Drag { body, target: some, ..Default::default() }.into(),
            5 => v1::SetGravity { gravity: Some([vector[0], vector[1], -9.0].into()) }.into(),
            6 if name != "floor" => v1::Remove { body }.into(),
            7 => {
                let joint = format!("{{name: {new}, kind: spherical, parent: {name}, child: {new}}}");
                let text = format!(
                    "bodies: [{{name: {new}, shape: {{sphere: 0.1}}, position: [0, 1, 2]}}]\njoints: [{joint}]"
                );
                v1::Spawn { source: Some(SceneSource::text(text)) }.into()
            }
            _ => spawn(&format!("{{name: {new}, shape: {{box: [0.2, 0.3, 0.1]}}, position: [{}, 0, 2]}}", vector[0])),
        }
    }

    async fn act(&mut self, world: &World, yard: &str) -> Result<(), Error> {
        let (names, status) = (world.state().await?.names, world.status().await?);
        let commands: Vec<_> = (0..self.random.usize(1..3)).map(|_| self.command(&names)).collect();
        match self.random.u32(..40) {
            0..8 => drop(world.apply(commands).await?),
            8..14 => drop(world.step_with(self.random.u64(..8), commands).await?),
            14..18 => drop(world.step(self.random.u64(..40)).await?),
            18..21 => drop(world.advance(self.random.f64() * 0.1).await?),
            21..23 => drop(world.schedule(status.tick + self.random.u64(1..20), commands).await?),
            23..25 => drop(world.set_real_time_factor(2.0 + 8.0 * self.random.f64()).await?),
            25..28 => {
                // The commands and the pause come at whatever ticks the clock has reached.
                world.play().await?;
                let applied = world.apply(commands).await;
                status_when(world, "it has played on", |it| it.tick > status.tick || !it.failure.is_empty()).await;
                world.pause().await?;
                applied?;
            }
            28 => drop(world.single_step().await?),
            29..32 => self.checkpoints.push(world.checkpoint("").await?),
            32..34 if !self.checkpoints.is_empty() => {
                world.restore(self.random.choice(&self.checkpoints).unwrap()).await?;
            }
            32..37 => drop(world.rewind(self.random.u64(status.history.unwrap().first_tick..=status.tick)).await?),
            37 => drop(world.apply([commands, vec![v1::Reset {}.into(), aim(0.5)]].concat()).await?),
            38 => drop(world.reset().await?),
            _ => drop(
                world
                    .client()
                    .load_keeping_policy(world.name(), SceneSource::text(yard), WorldOptions::default())
                    .await?,
            ),
        }
        Ok(())
    }
}

/// `TICKD_TEST_SEEDS=100` runs more of them.
#[tokio::test]
async fn a_random_session_always_verifies() {
    let (server, folder) = (Server::start(&["--paused"]), Folder::empty());
    let seeds = std::env::var("TICKD_TEST_SEEDS").map_or(4, |seeds| seeds.parse().unwrap());
    let mut causes = std::collections::BTreeSet::new();
    for seed in 0..seeds {
        let yard = if seed % 2 == 0 { YARD.to_owned() } else { format!("timing: {{step_policy: scaled}}\n{YARD}") };
        let world = recorded_world(&server, &yard).await;
        let (driver, run_mode) = (v1::Driver::Server.into(), v1::RunMode::Paced.into());
        world.set_run_policy(RunPolicy { driver, run_mode, paused: Some(true), ..Default::default() }).await.unwrap();
        let (mut dice, mut done) = (Dice { random: fastrand::Rng::with_seed(seed), checkpoints: Vec::new() }, 0);
        for _ in 0..150 {
            match dice.act(&world, &yard).await {
                Ok(()) => done += 1,
                // Such as a kick to the floor. It must leave no trace.
                Err(Error::Refused(_)) => {}
                Err(error) => panic!("seed {seed}: {error}"),
            }
        }
        assert!(done > 90, "seed {seed}: only {done} calls were accepted");
        let (last, ticks) = (world.hash().await.unwrap(), world.status().await.unwrap().recording.unwrap().ticks);
        let file = stop_and_fetch(&world, &folder).await;
        world.client().delete_recording("run").await.unwrap();

        println!("seed {seed}");
        let verdict = json_of(&mut replay(&file, "--verify --threads 2"));
        assert_eq!((&verdict["verified"], &verdict["ticks"]), (&json!(true), &json!(ticks)));
        let summary = json_of(&mut replay(&file, ""));
        let epochs = summary["epochs"].as_array().unwrap();
        assert_eq!(epochs.last().unwrap()["hash"], last);
        causes.extend(epochs.iter().map(|epoch| epoch["from"].as_str().unwrap().to_owned()));
        assert!(messages(&file).is_sorted_by_key(|message| message.log_time), "the log time goes back");
    }
    assert_eq!(Vec::from_iter(causes), ["load or restore", "reset", "rewind", "start"]);
}

fn alter_command_after(file: &Path, tick: u64, alter: impl Fn(&mut command::Kind)) {
    rewrite(file, "/tickd/journal", |change: &mut RecordedChange| {
        if let Some(journal_entry::Kind::Command(command)) = &mut change.entries[0].kind
            && change.tick == tick
        {
            alter(command.kind.as_mut().unwrap());
        }
    });
}

fn difference(file: &Path) -> Value {
    let output = replay(file, "--verify --json").output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    let verdict: Value = serde_json::from_slice(&output.stdout).unwrap();
    json!(["verified", "tick", "bodies", "bodies_tick"].map(|key| &verdict[key]))
}

#[tokio::test]
async fn an_altered_command_fails_at_its_tick_and_names_the_body() {
    let folder = Folder::empty();
    let (file, _) = record_yard(&folder, 50).await;
    alter_command_after(&file, 20, |_| {});
    assert_eq!(succeed(&mut replay(&file, "--verify")), "verified: 50 ticks run again, and all 54 hashes match\n");

    rewrite(&file, "/tickd/states", |state: &mut v1::State| {
        state.columns.as_mut().unwrap().positions.as_mut().unwrap().data[12] ^= u8::from(state.tick == 45);
    });
    assert_eq!(difference(&file), json!([false, 45, ["crate.0"], 45]));

    alter_command_after(&file, 20, |command| {
        let command::Kind::SetTargets(targets) = command else { panic!("{command:?}") };
        targets.joints[0].position = Some(-1.0);
    });
    assert_eq!(difference(&file), json!([false, 20, ["arm"], 21]));

    alter_command_after(&file, 10, |command| {
        let command::Kind::ApplyImpulse(kick) = command else { panic!("{command:?}") };
        kick.impulse = Some([1.0 + f64::from(f32::EPSILON), 0.0, 0.0].into());
    });
    assert_eq!(difference(&file), json!([false, 10, ["ball"], 10]));
    let message = fail(&mut replay(&file, "--verify"));
    assert!(message.contains("differs at tick 10 of epoch 0") && message.ends_with("differ: ball\n"), "{message}");

    // Nor does it play on as if nothing were wrong.
    let server = super::serve(&file, "");
    let world = server.default_world().await;
    assert!(crate::refusal(world.step(20).await).problem().contains("recorded state at tick 11"));
    assert!(world.status().await.unwrap().failure.contains("tick 11"));
    assert_eq!(world.rewind(5).await.unwrap().status.failure, "");
}

#[tokio::test]
async fn a_world_that_blows_up_and_is_reset_verifies() {
    let (server, folder) = (Server::start(&["--paused"]), Folder::empty());
    let world = recorded_world(&server, "bodies: [{name: speck, shape: {box: [1e-4, 2e-4, 3e-4]}, mass: 1e-9}]").await;
    let (body, angular_impulse) = (Some("speck".into()), Some([1e15; 3].into()));
    crate::refusal(
        world.step_with(9, vec![v1::ApplyImpulse { body, angular_impulse, ..Default::default() }.into()]).await,
    );
    let failure = world.status().await.unwrap().failure;
    world.reset().await.unwrap();
    let file = stop_and_fetch(&world, &folder).await;
    succeed(&mut replay(&file, "--verify"));
    let summary = json_of(&mut replay(&file, ""));
    assert_eq!((&summary["epochs"][0]["failure"], &summary["epochs"][1]["failure"]), (&json!(failure), &Value::Null));
}

#[tokio::test]
async fn a_mesh_is_stored_once_however_often_it_is_used() {
    let (server, folder) = (Server::start(&["--paused"]), Folder::empty());
    let world = recorded_world(&server, BALL).await;
    let robot = tickd_client::scene_source(robots::write_pendulum(&folder)).unwrap();
    for _ in 0..2 {
        world.reset().await.unwrap();
        world.spawn(robot.clone()).await.unwrap();
        world.step(5).await.unwrap();
        world.rewind(3).await.unwrap();
    }
    let last = world.step(5).await.unwrap();
    let file = stop_and_fetch(&world, &folder).await;
    let all = messages(&file);
    let on = |topic: &'static str| all.iter().filter(move |message| message.channel.topic == topic);
    let assets: Vec<_> = on("/tickd/assets").map(|it| v1::Asset::decode(&*it.data).unwrap()).collect();
    let [v1::Asset { kind: Some(v1::asset::Kind::Mesh(mesh)), id }] = &assets[..] else { panic!("{assets:?}") };
    let positions = &mesh.positions.as_ref().unwrap().data;
    assert_eq!(all.iter().filter(|it| it.data.windows(positions.len()).any(|part| part == positions)).count(), 1);
    succeed(&mut replay(&file, "--verify"));

    let served = super::serve(&file, "");
    let played = served.default_world().await;
    assert_eq!((played.step(5).await.unwrap().hash, &played.asset(id).await.unwrap()), (last.hash, &assets[0]));
}

#[test]
fn run_records_without_changing_its_result() {
    let (folder, run) = (Folder::empty(), || tickd("run arm --seconds 0.51"));
    let file = folder.write("run.mcap", "an earlier file");
    let hash = json_of(&mut run())["hash"].clone();
    assert_eq!(json_of(run().arg("--record").arg(&file))["hash"], hash);
    assert_eq!(json_of(&mut replay(&file, "--verify"))["ticks"], 31);
    assert!(succeed(&mut replay(&file, "")).contains(hash.as_str().unwrap()));
    assert_eq!(folder.path("").read_dir().unwrap().count(), 1);
}

/// Their first checkpoints go through a file, which has no -0.0.
#[test]
fn every_built_in_scene_verifies_from_its_first_tick() {
    let folder = Folder::empty();
    for scene in ["cartpole", "demo", "pile", "planar", "quadruped", "rover"] {
        let file = folder.path(scene);
        succeed(tickd(&format!("run {scene} --ticks 2 --record")).arg(&file));
        succeed(&mut replay(&file, "--verify"));
    }
}
