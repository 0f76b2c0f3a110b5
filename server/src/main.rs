//! The tickd binary: the gRPC server and the command line.

mod access;
mod batch;
mod checkpoints;
mod cli;
mod grpc;
mod input;
mod leases;
mod limits;
mod metrics;
mod names;
mod recording;
mod rollouts;
mod runner;
mod state_dir;
mod tally;
mod uploads;
mod workers;
mod worlds;

use std::io::{self, Write};
use std::process::ExitCode;

/// With glibc's, a server whose worlds come and go grows as its heaps fragment.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let Err(error) = cli::Cli::read().run() else { return ExitCode::SUCCESS };
    // The reader of our output has seen enough, as `head` does.
    if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    if cli::logging::is_json() {
        tracing::error!("{error:#}");
    } else {
        let _ = writeln!(io::stderr(), "error: {error:#}");
    }
    ExitCode::FAILURE
}
