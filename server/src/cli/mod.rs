//! The command line.

mod access;
mod check;
mod file_flags;
mod limits;
mod listening;
pub mod logging;
mod policy;
mod record;
mod remote;
mod replay;
mod run;
mod serve;
mod signals;
mod spawn;
mod status;
mod stress;
mod table;
mod time_travel;
mod view;

use std::io::{self, Write};

use clap::{Arg, Args, Command, CommandFactory, FromArgMatches, Parser, Subcommand};
use indicatif::{ProgressBar, ProgressStyle};

use self::file_flags::FileFlags;
use self::policy::PolicyFlags;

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
    /// Load a scene or a robot, and print its bodies, joints, mass and repairs
    Check(check::Check),
    /// Sum up a recording, verify it, serve it as a world, or export it
    Replay(replay::Replay),
    /// List the limits that --limit can set
    Limits(limits::Limits),
    #[command(flatten)]
    Remote(remote::Remote),
    /// Test the clock's catch-up, with real stalls on real worlds
    Stress(stress::Stress),
    /// Print a script that completes tickd's verbs and flags in a shell
    Completions {
        /// The shell to write it for
        shell: clap_complete::Shell,
    },
}

impl Cli {
    /// Exits if the arguments are wrong.
    pub fn read() -> Self {
        let matches = without_empty_variables(command()).get_matches();
        if let Some(("replay", given)) = matches.subcommand() {
            replay::check_server_flags(given).unwrap_or_else(|error| error.exit());
        }
        Self::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
    }

    pub fn run(self) -> anyhow::Result<()> {
        match self.verb {
            Verb::Serve(serve) => serve.run(),
            Verb::Run(run) => run.run(),
            Verb::Check(check) => check.run(),
            Verb::Replay(replay) => replay.run(),
            Verb::Limits(limits) => limits.run(),
            Verb::Remote(remote) => remote.run(),
            Verb::Stress(stress) => stress.run(),
            Verb::Completions { shell } => {
                // It would panic on a closed pipe.
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Self::command(), "tickd", &mut script);
                Ok(io::stdout().write_all(&script)?)
            }
        }
    }
}

/// A server's variables describe its own world, so they must not reach a `tickd load` that is run beside it.
fn command() -> Command {
    let of_a_world = FileFlags::augment_args(PolicyFlags::augment_args(Command::new("")));
    let variables = of_a_world.get_arguments().filter(|it| it.get_id() != "package_path").filter_map(Arg::get_env);
    let variables: Vec<_> = variables.collect();
    let unset =
        |flag: Arg| if flag.get_env().is_some_and(|it| variables.contains(&it)) { flag.env(None) } else { flag };
    Cli::command().mut_subcommands(|verb| if verb.get_name() == "serve" { verb } else { verb.mut_args(unset) })
}

/// A container cannot unset a variable of its image, only empty it.
fn without_empty_variables(command: Command) -> Command {
    let is_empty = |name: &std::ffi::OsStr| std::env::var_os(name).is_some_and(|value| value.is_empty());
    let command = command.mut_args(|it| if it.get_env().is_some_and(is_empty) { it.env(None) } else { it });
    command.mut_subcommands(without_empty_variables)
}

/// `println!` would panic on a closed pipe.
fn print(text: impl std::fmt::Display) -> io::Result<()> {
    writeln!(io::stdout(), "{text}")
}

/// It draws nothing unless stderr is a terminal.
fn progress_bar(ticks: u64) -> anyhow::Result<ProgressBar> {
    let style = ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} ticks, {eta} left")?;
    Ok(ProgressBar::new(ticks).with_style(style))
}

fn warn(warnings: &[String]) -> io::Result<()> {
    warnings.iter().try_for_each(|warning| writeln!(io::stderr(), "warning: {warning}"))
}
