//! The server and the command line, as real processes on real sockets.
#![cfg(test)]

mod access;
mod bad_files;
mod batches;
mod bindings;
mod checkpoint_files;
mod checkpoints;
mod cli;
mod cli_control;
mod cli_robots;
mod cli_time_travel;
mod controllers;
mod determinism;
mod drags;
mod history;
mod lifecycle;
mod limits;
mod markers;
mod monitoring;
mod nosy_server;
mod protocol;
mod real_time;
mod reclaiming;
mod recordings;
mod retries;
mod robots;
mod rollouts;
mod serve_view;
mod state_dir;
mod transports;
mod uploads;
mod values;
mod watch;
mod world_list;
mod worlds;

use tickd_client::{Error, Fault};

#[track_caller]
fn refusal<T: std::fmt::Debug>(result: Result<T, Error>) -> Fault {
    match result {
        Err(Error::Refused(fault)) => fault,
        other => panic!("expected a refusal, got {other:?}"),
    }
}
