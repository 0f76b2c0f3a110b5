//! The Rust contenders of `tests/bench/compare.py`.
//!
//! One that takes turns prints `ready`. Then for each line of input, a count, it does that much and prints the seconds.

mod boxes;
mod echo;
mod loops;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use clap::Parser;

/// The server's, so that it is no part of any ratio.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
enum Contender {
    /// Take turns at stepping boxes in bare rapier, from a JSON list of their positions and rotations
    Rapier {
        poses: PathBuf,
        threads: usize,
        /// With rapier's own settings and plane, in place of tickd's
        #[arg(long)]
        stock: bool,
    },
    /// Serve a bare gRPC echo
    ServeEcho,
    /// Take turns at round trips to that
    Echo { address: String },
    /// Take turns at stepping a server's cartpole
    Lockstep { address: String },
    /// Watch a server's default world at 60 Hz
    Watch { address: String },
}

fn main() -> Result<()> {
    match Contender::parse() {
        Contender::Rapier { poses, threads, stock } => boxes::run(&poses, threads, stock),
        Contender::ServeEcho => tokio::runtime::Runtime::new()?.block_on(echo::serve()),
        Contender::Echo { address } => on_this_thread(echo::call(&address)),
        Contender::Lockstep { address } => on_this_thread(loops::lockstep(&address)),
        Contender::Watch { address } => on_this_thread(loops::watch(&address)),
    }
}

fn on_this_thread(work: impl Future<Output = Result<()>>) -> Result<()> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(work)
}

async fn take_turns(mut turn: impl AsyncFnMut(usize) -> Result<()>) -> Result<()> {
    println!("ready");
    for line in std::io::stdin().lines() {
        let (count, start) = (line?.parse()?, Instant::now());
        turn(count).await?;
        println!("{}", start.elapsed().as_secs_f64());
    }
    Ok(())
}
