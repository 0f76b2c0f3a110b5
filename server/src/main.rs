//! The tickd binary: the gRPC server and the command line.

mod batch;
mod checkpoints;
mod cli;
mod grpc;
mod input;
mod limits;
mod recording;
mod rollouts;
mod runner;
mod state_dir;
mod uploads;
mod workers;
mod worlds;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    let Err(error) = cli::Cli::parse().run() else { return ExitCode::SUCCESS };
    // The reader of our output has seen enough, as `head` does.
    if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    let _ = writeln!(io::stderr(), "error: {error:#}");
    ExitCode::FAILURE
}
