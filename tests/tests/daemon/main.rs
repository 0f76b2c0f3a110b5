//! The server and the command line, as real processes on real sockets.
#![cfg(test)]

mod bad_files;
mod batches;
mod bindings;
mod cli;
mod cli_control;
mod cli_robots;
mod controllers;
mod determinism;
mod lifecycle;
mod nosy_server;
mod protocol;
mod real_time;
mod recordings;
mod retries;
mod robots;
mod state_dir;
mod uploads;
mod values;
mod watch;
mod worlds;

use tickd_client::{Error, Fault};

#[track_caller]
fn refusal<T: std::fmt::Debug>(result: Result<T, Error>) -> Fault {
    match result {
        Err(Error::Refused(fault)) => fault,
        other => panic!("expected a refusal, got {other:?}"),
    }
}
