use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus};
use std::{env, fs};

use rustix::process::{Pid, Signal, kill_process};

use crate::eventually;

/// A command for one of the workspace's binaries, which `cargo build --workspace` puts beside the tests.
pub fn binary(name: &str) -> Command {
    let test = env::current_exe().expect("the test's own path");
    let path: PathBuf = test.ancestors().nth(2).expect("the profile's folder").join(name);
    assert!(path.exists(), "{} is missing: run `cargo build --workspace` first", path.display());
    let mut command = Command::new(path);
    for (key, _) in env::vars_os().filter(|(key, _)| key.to_string_lossy().starts_with("TICKD_")) {
        command.env_remove(key);
    }
    command
}

/// A child that is killed when the test ends, however it ends.
#[derive(Debug)]
pub struct Process(pub Child);

impl Process {
    pub fn spawn(command: &mut Command) -> Self {
        Self(command.spawn().unwrap_or_else(|error| panic!("cannot start {command:?}: {error}")))
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.0), signal).expect("the child takes signals");
    }

    pub async fn exit(&mut self) -> ExitStatus {
        eventually("the process exits", async || self.0.try_wait().expect("the child can be waited for")).await
    }

    pub fn resident_kib(&self) -> u64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.0.id())).expect("the child is running");
        let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).expect("a VmRSS line");
        line.trim_end_matches("kB").trim().parse().expect("a number of KiB")
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Both fail only when the child has already gone.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
