//! The command line.

mod check;
mod policy;
mod remote;
mod run;
mod serve;
mod status;
mod stress;

use std::io::{self, Write};
use std::path::Path;

use clap::{Parser, Subcommand};
use tickd_engine::{Worker, World};

use crate::input::SceneInput;

/// A deterministic physics simulation daemon.
#[derive(Parser)]
#[command(name = "tickd", version)]
pub struct Cli {
    #[command(subcommand)]
    verb: Verb,
}

#[derive(Subcommand)]
enum Verb {
    /// Serve a scene as the world `default`
    Serve(serve::Serve),
    /// Simulate a scene as fast as possible, with no network
    Run(run::Run),
    /// Load a scene, and report on it
    Check(check::Check),
    #[command(flatten)]
    Remote(remote::Remote),
    /// Test the clock's catch-up, with real stalls on real worlds
    Stress(stress::Stress),
}

impl Cli {
    pub fn run(self) -> anyhow::Result<()> {
        match self.verb {
            Verb::Serve(serve) => serve.run(),
            Verb::Run(run) => run.run(),
            Verb::Check(check) => check.run(),
            Verb::Remote(remote) => remote.run(),
            Verb::Stress(stress) => stress.run(),
        }
    }
}

fn read_scene(scene: &Path) -> anyhow::Result<SceneInput> {
    Ok(SceneInput::read(tickd_client::scene_source(scene)?, Default::default())?)
}

/// A world in this process, and its load report.
fn load_world(scene: &Path, worker: &Worker) -> anyhow::Result<(World, Vec<String>)> {
    Ok(read_scene(scene)?.load(|scene| World::new(scene, worker))?)
}

/// `println!` would panic on a closed pipe.
fn print(text: impl std::fmt::Display) -> io::Result<()> {
    writeln!(io::stdout(), "{text}")
}

fn warn(warnings: &[String]) -> io::Result<()> {
    warnings.iter().try_for_each(|warning| writeln!(io::stderr(), "warning: {warning}"))
}
