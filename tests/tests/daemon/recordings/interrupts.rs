//! Ctrl-C and SIGTERM, while a verb that needs no server writes a file.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{fs, io};

use rustix::process::Signal;
use serde_json::json;
use tickd_tests::scenes::rain;
use tickd_tests::{Folder, Process, eventually};

use super::{record_run, replay};
use crate::cli::{json_of, tickd};

fn files_in(folder: &Folder) -> Vec<PathBuf> {
    fs::read_dir(folder.path("")).unwrap().map(|entry| entry.unwrap().path()).collect()
}

/// Signals a command once it has written something into an empty folder, and gives what it says as it fails.
async fn interrupt(command: &mut Command, folder: &Folder, signal: Signal) -> String {
    let mut process = Process::spawn(command.stderr(Stdio::piped()));
    let is_begun = |file: &PathBuf| file.metadata().is_ok_and(|it| it.len() > 0);
    eventually("it writes", async || files_in(folder).into_iter().find(is_begun)).await;
    process.signal(signal);
    assert_eq!(process.exit().await.code(), Some(1));
    io::read_to_string(process.0.stderr.take().unwrap()).unwrap()
}

#[tokio::test]
async fn an_interrupted_run_leaves_a_complete_recording() {
    for signal in [Signal::INT, Signal::TERM] {
        let folder = Folder::empty();
        let file = folder.path("run.mcap");
        let message = interrupt(tickd("run cartpole --ticks 1000000000 --record").arg(&file), &folder, signal).await;
        let verdict = json_of(&mut replay(&file, "--verify"));
        assert_eq!((&verdict["verified"], &verdict["complete"]), (&json!(true), &json!(true)));
        assert!(message.ends_with(&format!("complete up to tick {}\n", verdict["ticks"])), "{message}");
    }
}

#[tokio::test]
async fn an_interrupted_export_leaves_nothing() {
    let (recorded, folder) = (Folder::empty(), Folder::empty());
    let file = record_run(&recorded, &rain(20), 600);
    let message = interrupt(replay(&file, "--csv").arg(folder.path("out.csv")), &folder, Signal::INT).await;
    assert!(message.contains("interrupted"), "{message}");
    assert_eq!(files_in(&folder), [] as [PathBuf; 0]);
}
