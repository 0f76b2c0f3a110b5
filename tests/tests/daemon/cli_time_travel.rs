//! The verbs that save, restore, fork, rewind and record.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use tickd_tests::{Folder, Proxy, Server, checkpoint_file, status_when};

use crate::cli::{fail, json_of, succeed, tickd};

/// A client verb, run in this folder.
fn remote(address: &str, folder: &Folder, line: &str) -> Command {
    let mut command = tickd(line);
    command.env("TICKD_ADDRESS", address).current_dir(folder.path(""));
    command
}

/// The same command, in a process that can write no file of over 1 KiB.
fn on_a_full_disk(command: &Command) -> Command {
    let mut shell = Command::new("bash");
    shell.args(["-c", r#"ulimit -f 1 && exec "$@""#, "bash"]).arg(command.get_program()).args(command.get_args());
    shell.envs(command.get_envs().filter_map(|(key, value)| Some((key, value?))));
    shell.current_dir(command.get_current_dir().unwrap());
    shell
}

fn pick<const N: usize>(object: &Value, keys: [&str; N]) -> Value {
    keys.iter().map(|key| object[key].clone()).collect()
}

#[tokio::test]
async fn a_saved_tick_is_restored_in_another_server() {
    let (first, second, folder) = (Server::start(&["pile", "--paused"]), Server::start(&[]), Folder::empty());
    let world = first.default_world().await;
    let (at_20, at_30) = (world.step(20).await.unwrap().hash, world.step(10).await.unwrap().hash);
    let text = succeed(&mut remote(&first.address, &folder, "save now.tickd"));
    assert!(
        text.starts_with("saved tick 30 to now.tickd, ") && text.ends_with(&format!("iB, hash {at_30}\n")),
        "{text}"
    );
    let saved = json_of(&mut remote(&first.address, &folder, "save past.tickd --tick 20"));
    assert_eq!(pick(&saved, ["file", "tick", "hash"]), json!(["past.tickd", 20, at_20]));
    assert_eq!(saved["bytes"], fs::metadata(folder.path("past.tickd")).unwrap().len());

    let run = |line| json_of(&mut remote(&second.address, &folder, line));
    assert_eq!(pick(&run("restore past.tickd"), ["epoch", "tick", "paused"]), json!([1, 20, false]));
    assert_eq!(pick(&run("restore past.tickd --paused"), ["epoch", "tick", "paused"]), json!([2, 20, true]));
    assert_eq!(second.default_world().await.step(10).await.unwrap().hash, at_30);

    let made = run("restore now.tickd --world made");
    assert_eq!(pick(&made, ["tick", "paused", "driver", "run_mode"]), json!([30, true, "server", "paced"]));
    assert_eq!(pick(&made["history"], ["first_tick", "budget_bytes"]), json!([30, 256 << 20]));
    assert_eq!(run("restore now.tickd --world made --history 1MiB")["history"]["budget_bytes"], 1 << 20);
    assert_eq!(run("restore now.tickd --world made")["history"]["budget_bytes"], 1 << 20);
    assert_eq!(run("checkpoints"), json!([]));
}

#[tokio::test]
async fn a_world_is_forked_and_rewound_within_the_history_that_status_shows() {
    let (server, folder) = (Server::start(&["cartpole", "--paused"]), Folder::empty());
    let command = |line| remote(&server.address, &folder, line);
    let (client, world) = (server.client().await, server.default_world().await);
    let at_10 = world.step(10).await.unwrap().hash;
    world.step(20).await.unwrap();
    let text = succeed(&mut command("status"));
    assert!(text.lines().any(|line| line.starts_with("history   ticks 0 to 30, ") && line.ends_with(" of 256.0 MiB")));
    assert_eq!(
        pick(&json_of(&mut command("status")), ["recording", "replay", "storage_failure"]),
        json!([null, null, null])
    );

    let twin = json_of(&mut command("fork twin --tick 10 --history 0"));
    assert_eq!(pick(&twin, ["world", "tick", "paused", "history"]), json!(["twin", 10, true, null]));
    assert_eq!(client.world("twin").hash().await.unwrap(), at_10);
    let running = json_of(&mut command("fork --world twin --play --history 1MiB"));
    assert_eq!(running["history"]["budget_bytes"], 1 << 20);
    status_when(&client.world(running["world"].as_str().unwrap()), "it plays", |status| status.tick > 10).await;

    assert_eq!(pick(&json_of(&mut command("rewind 10")), ["epoch", "tick", "paused"]), json!([1, 10, true]));
    assert_eq!(world.hash().await.unwrap(), at_10);
    for line in ["rewind 11", "fork --tick 11", "save late.tickd --tick 11"] {
        assert!(fail(&mut command(line)).contains("ticks 0 to 10"), "{line}");
    }
    assert_eq!(json_of(&mut command("load cartpole --world loaded"))["history"]["budget_bytes"], 256 << 20);

    world.checkpoint("kept").await.unwrap();
    let row = succeed(&mut command("checkpoints")).lines().nth(1).unwrap().to_owned();
    assert_eq!(row.split_whitespace().take(4).collect::<Vec<_>>(), ["kept", "4", "10", "yes"]);
    assert_eq!(pick(&json_of(&mut command("checkpoints"))[0], ["epoch", "tick", "revision"]), json!([1, 10, 0]));
    world.step(5).await.unwrap();
    succeed(&mut command("restore --checkpoint kept"));
    assert_eq!(world.hash().await.unwrap(), at_10);
    assert!(fail(&mut command("restore --checkpoint lost")).contains("no checkpoint \"lost\""));
    succeed(&mut command("delete --checkpoint kept"));
    assert!(client.checkpoints().await.unwrap().is_empty() && folder.names().is_empty());
}

#[tokio::test]
async fn a_save_that_fails_says_why_and_keeps_the_earlier_file() {
    let (server, folder) = (Server::start(&["pile", "--paused"]), Folder::empty());
    let command = |line| remote(&server.address, &folder, line);
    let (client, path) = (server.client().await, folder.write("run.tickd", "earlier"));

    let full = fail(&mut on_a_full_disk(&command("save run.tickd")));
    assert!(full.starts_with("error: cannot write run.tickd: File too large"), "{full}");
    let lost = fail(&mut command("save nowhere/run.tickd"));
    assert_eq!(lost, "error: cannot write nowhere/run.tickd: No such file or directory (os error 2)\n");
    assert!(fail(&mut command("save run.tickd --world other")).contains("no such world"));

    let proxy = Proxy::cutting_replies(&server, usize::MAX, 2000).await;
    let mut save = remote(&proxy.address, &folder, "save run.tickd");
    let cut = tokio::task::spawn_blocking(move || fail(&mut save)).await.unwrap();
    assert!(cut.contains(&format!("cannot reach tickd at {}", proxy.address)), "{cut}");

    assert_eq!((fs::read_to_string(path).unwrap(), folder.names()), ("earlier".into(), vec!["run.tickd".into()]));
    assert!(client.checkpoints().await.unwrap().is_empty());
    assert_eq!(client.world("default").step(1).await.unwrap().tick, 1);
}

#[tokio::test]
async fn a_restore_names_the_file_that_it_refuses_and_warns_of_one_that_is_not_exact() {
    let (server, folder) = (Server::start(&["cartpole", "--paused"]), Folder::empty());
    let command = |line| remote(&server.address, &folder, line);
    let file = server.default_world().await.checkpoint("").await.unwrap().download().await.unwrap();
    folder.write("cut.tickd", &file[..file.len() / 2]);
    folder.write("newer.tickd", checkpoint_file::with_version(&file, 2));
    folder.write("foreign.tickd", checkpoint_file::with_engine(&file, "another"));
    for (line, cause) in [
        ("restore missing.tickd", "cannot read missing.tickd"),
        ("restore cut.tickd", "cannot restore cut.tickd: the checkpoint is damaged"),
        ("restore newer.tickd", "cannot restore newer.tickd: the checkpoint has format version 2"),
        ("load foreign.tickd", "foreign.tickd is not a scene; it is a checkpoint"),
        ("run foreign.tickd --ticks 1", "`tickd restore`"),
        ("restore foreign.tickd --paused --play", "cannot be used with"),
    ] {
        let message = fail(&mut command(line));
        assert!(message.contains(cause), "{line}: {message}");
    }
    assert_eq!(json_of(&mut command("status"))["epoch"], 0);

    let output = command("restore foreign.tickd").output().unwrap();
    let warning = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success() && warning.starts_with("warning: the checkpoint is not exact"), "{warning}");
}

#[tokio::test]
async fn a_recording_leaves_the_server_only_once_its_file_is_whole() {
    let (server, folder) = (Server::start(&["cartpole", "--paused"]), Folder::empty());
    let command = |line| remote(&server.address, &folder, line);
    let (client, world) = (server.client().await, server.default_world().await);
    assert_eq!(json_of(&mut command("record start --name first"))["active"], true);
    world.step(25).await.unwrap();
    assert!(succeed(&mut command("status")).contains("\nrecording first: writing, "));
    let part = json_of(&mut command("record fetch first part.mcap"));
    assert_eq!(part["bytes"], fs::metadata(folder.path("part.mcap")).unwrap().len());

    let message = fail(&mut on_a_full_disk(&command("record stop part.mcap")));
    assert!(message.contains("tickd record fetch first") && message.contains("File too large"), "{message}");
    assert_eq!(part["bytes"], fs::metadata(folder.path("part.mcap")).unwrap().len());
    let listed = json_of(&mut command("record list"));
    assert_eq!(pick(&listed[0], ["recording", "world", "active", "ticks"]), json!(["first", "default", false, 25]));
    succeed(&mut command("record fetch first"));
    assert!(fs::read(folder.path("first.mcap")).unwrap() == client.download_recording("first").await.unwrap());
    assert!(fail(&mut command("load first.mcap")).contains("it is a recording, which `tickd replay` opens"));
    succeed(&mut command("record delete first"));
    assert!(fail(&mut command("record fetch first")).contains("first"));

    succeed(&mut command("record start"));
    world.step(5).await.unwrap();
    let stopped = json_of(&mut command("record stop second.mcap"));
    let size = fs::metadata(folder.path("second.mcap")).unwrap().len();
    assert_eq!(pick(&stopped, ["file", "ticks", "bytes", "failure"]), json!(["second.mcap", 5, size, null]));
    assert_eq!(succeed(&mut command("record list")), "RECORDING  WORLD  STATE  TICKS  SIZE\n");
    fail(&mut command("record stop third.mcap"));
    assert_eq!(folder.names(), ["first.mcap", "part.mcap", "second.mcap"]);
}
