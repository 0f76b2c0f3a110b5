use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, anyhow, bail};
use bytesize::ByteSize;
use clap::{ArgGroup, ArgMatches, Args, Command, error::ErrorKind, parser::ValueSource};
use serde_json::json;
use tickd_engine::Worker;
use tickd_proto::v1::{Driver, RecordingHeader, RunMode, RunPolicy};
use tickd_proto::{DEFAULT_WORLD, printable};

use super::limits::LimitFlags;
use super::listening::Listening;
use super::signals::{Interrupt, Interruptible};
use super::{print, table, warn};
use crate::recording::{Difference, Epoch, Export, Player, Tape, Verdict, verify};
use crate::runner::{Policy, Seed};
use crate::worlds::Worlds;

/// Past these the rest are counted, and `--json` has them all.
const MOST_NAMED_BODIES: usize = 20;
const MOST_LISTED_EPOCHS: usize = 100;

#[derive(Args)]
#[command(group = ArgGroup::new("mode"), group = ArgGroup::new("reader").args(["serve", "csv"]))]
#[command(group = ArgGroup::new("runner").args(["serve", "verify"]))]
pub struct Replay {
    /// A recording. With no other flag, what it holds is printed
    file: PathBuf,
    /// Run the journal again, and fail at the first state whose hash differs
    #[arg(long, group = "mode")]
    verify: bool,
    /// Serve it as the world `default`, paused, to play, scrub and fork
    #[arg(long, group = "mode")]
    serve: bool,
    /// Export a row for each tick to this file, or to stdout for `-`
    #[arg(long, group = "mode", value_name = "OUT")]
    csv: Option<PathBuf>,
    /// A body to export; * and ? match several. May be given more than once [default: all bodies and joints]
    #[arg(long = "body", value_name = "NAME", requires = "csv", conflicts_with_all = ["runner", "json"])]
    bodies: Vec<String>,
    /// A joint to export, likewise
    #[arg(long = "joint", value_name = "NAME", requires = "csv", conflicts_with_all = ["runner", "json"])]
    joints: Vec<String>,
    /// The epoch to serve or export [default: serve the last that has ticks, and export all]
    #[arg(long, value_name = "N", requires = "reader")]
    epoch: Option<u64>,
    /// Serve or export the recorded poses, and run no physics
    #[arg(long, requires = "reader")]
    poses: bool,
    /// Threads that step the world; they never change a result [default: by its size]
    #[arg(long, value_name = "N", requires = "runner", conflicts_with_all = ["csv", "poses"])]
    threads: Option<u32>,
    /// Print the summary or the verdict as JSON
    #[arg(long, conflicts_with = "reader")]
    json: bool,
    #[command(flatten)]
    limits: LimitFlags,
    #[command(flatten, next_help_heading = "With --serve")]
    listening: Listening,
}

/// clap's own `requires` would count a variable too, and those are set for a whole container.
pub fn check_server_flags(given: &ArgMatches) -> Result<(), clap::Error> {
    let server = Listening::augment_args(Command::new("replay"));
    let is_typed = |flag: &&clap::Arg| given.value_source(flag.get_id().as_str()) == Some(ValueSource::CommandLine);
    match server.get_arguments().find(is_typed).and_then(|flag| flag.get_long()) {
        Some(flag) if !given.get_flag("serve") => {
            Err(clap::Error::raw(ErrorKind::MissingRequiredArgument, format!("--{flag} needs --serve\n")))
        }
        _ => Ok(()),
    }
}

impl Replay {
    pub fn run(self) -> anyhow::Result<()> {
        self.limits.set()?;
        let tape = Arc::new(Tape::open(&self.file).with_context(|| self.file.display().to_string())?);
        if !tape.is_whole {
            let last = tape.epochs.last().map(|it| it.last).unwrap_or_default();
            warn(&[format!("the recording is cut off after tick {} of epoch {}", last.tick, last.epoch)])?;
        }
        match &self.csv {
            Some(out) => self.export(tape, out),
            None if self.serve => self.listening.run(async |_| self.replayed(tape).await),
            None if self.verify => self.verify(&tape),
            None if self.json => Ok(print(summary_json(&tape))?),
            None => Ok(print(summary(&tape))?),
        }
    }

    fn verify(&self, tape: &Tape) -> anyhow::Result<()> {
        let (policy, _) = Policy::default().with(RunPolicy { threads: self.threads, ..Default::default() })?;
        let (worker, progress) = (Worker::new()?, super::progress_bar(tape.ticks())?);
        let verdict = worker.run(|| verify(tape, &policy, &worker, || progress.inc(1)));
        progress.finish_and_clear();
        match verdict? {
            Verdict::Same { ticks, hashes } if self.json => {
                Ok(print(json!({ "verified": true, "complete": tape.is_whole, "ticks": ticks, "hashes": hashes }))?)
            }
            Verdict::Same { ticks, hashes } => {
                Ok(print(format_args!("verified: {ticks} ticks run again, and all {hashes} hashes match"))?)
            }
            Verdict::Differs(difference) => {
                // A closed pipe must not turn this into a success.
                let _ = self.json.then(|| print(difference_json(&difference, tape.is_whole)));
                Err(anyhow!(in_words(&difference)))
            }
        }
    }

    async fn replayed(&self, tape: Arc<Tape>) -> anyhow::Result<Worlds> {
        let (player, first) = Player::new(tape.clone(), self.epoch, self.poses, &Worker::new()?)?;
        if let Some(why) = player.inexact() {
            tracing::warn!("showing the recorded poses, with no contacts or sensors: {why}");
        }
        let (epoch, ticks) = (player.status().recorded_epoch, player.history());
        let others = if tape.epochs.len() > 1 { "; --epoch picks another" } else { "" };
        tracing::info!("playing ticks {} to {} of epoch {epoch}{others}", ticks.first_tick, ticks.last_tick);

        let (driver, run_mode) = (Driver::Server.into(), RunMode::Paced.into());
        let policy = RunPolicy { driver, run_mode, paused: Some(true), threads: self.threads, ..Default::default() };
        let worlds = Worlds::default();
        worlds.create(DEFAULT_WORLD, Seed::Replay(Box::new(player), first.checkpoint()?), policy, None).await?;
        Ok(worlds)
    }

    fn export(&self, tape: Arc<Tape>, out: &Path) -> anyhow::Result<()> {
        let export = Export::new(tape, self.epoch, [&self.bodies, &self.joints], self.poses)?;
        if export.skips_ticks() {
            warn(&["the world is large, so its recorded poses leave some ticks out".to_owned()])?;
        }
        let worker = Worker::new()?;
        let write = |to: &mut (dyn Write + Send)| worker.run(|| export.write(to, &worker));
        if out == Path::new("-") {
            return write(&mut io::stdout());
        }
        let out = out.canonicalize().unwrap_or_else(|_| out.to_owned());
        if self.file.canonicalize().is_ok_and(|recording| recording == out) {
            bail!("--csv {}: is the recording itself; name another file", out.display());
        }
        replace(&out, write).with_context(|| format!("cannot write {}", out.display()))
    }
}

/// A file takes its name only once it is whole. A pipe or a device is written as it is.
fn replace(path: &Path, write: impl FnOnce(&mut (dyn Write + Send)) -> anyhow::Result<()>) -> anyhow::Result<()> {
    let earlier = path.metadata().ok();
    let Some(folder) = path.parent().filter(|_| earlier.as_ref().is_none_or(|it| it.is_file())) else {
        return write(&mut File::create(path)?);
    };
    let interrupt = Interrupt::catch()?;
    let draft = tempfile::Builder::new().prefix(".tickd-").make_in(folder, |path| File::create_new(path))?;
    if let Some(earlier) = earlier {
        draft.as_file().set_permissions(earlier.permissions())?;
    }
    write(&mut Interruptible(draft.as_file(), interrupt))?;
    Ok(draft.persist(path).map(drop).map_err(|it| it.error)?)
}

fn in_words(Difference { epoch, tick, revision, reason, bodies }: &Difference) -> String {
    let after = if *revision > 0 { format!(", after its command {revision}") } else { String::new() };
    let bodies = bodies.as_ref().map_or("no body is seen to differ".to_owned(), |(bodies_tick, names)| {
        let when = if bodies_tick == tick { String::new() } else { format!(", from tick {bodies_tick}") };
        let (named, rest) = names.split_at(names.len().min(MOST_NAMED_BODIES));
        let more = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
        format!("bodies that differ{when}: {}{more}", named.join(", "))
    });
    format!("the replay differs at tick {tick} of epoch {epoch}{after}: {reason}\n{bodies}")
}

fn difference_json(
    Difference { epoch, tick, revision, reason, bodies }: &Difference,
    whole: bool,
) -> serde_json::Value {
    let (bodies_tick, bodies) = bodies.clone().unzip();
    json!({
        "verified": false,
        "complete": whole,
        "epoch": epoch,
        "tick": tick,
        "revision": revision,
        "reason": reason,
        "bodies": bodies.unwrap_or_default(),
        "bodies_tick": bodies_tick,
    })
}

fn summary(tape: &Tape) -> String {
    let RecordingHeader { format_version, engine, version, world } = &tape.header;
    let row = |Epoch { cause, first, last, hash, commands, failure, .. }: &Epoch| {
        let ending = if failure.is_empty() { hash.clone() } else { format!("{hash}, then it failed {failure}") };
        let (ticks, time) =
            (format!("{} to {}", first.tick, last.tick), format!("{:.3} to {:.3}", first.time, last.time));
        [first.epoch.to_string(), (*cause).to_owned(), ticks, time, commands.to_string(), printable(&ending)]
    };
    let (earlier, listed) = tape.epochs.split_at(tape.epochs.len().saturating_sub(MOST_LISTED_EPOCHS));
    let more = if earlier.is_empty() { String::new() } else { format!("\nand {} earlier epochs", earlier.len()) };
    format!(
        "world   {}\nfile    {}, {}, format version {format_version}, from tickd {}\nengine  {}{}\n\n{}{more}",
        printable(world),
        ByteSize(tape.bytes()),
        if tape.is_whole { "complete" } else { "cut off" },
        printable(version),
        printable(engine),
        if tape.other_engine().is_some() { ", which is not this one: only its poses can be played" } else { "" },
        table::aligned(["EPOCH", "FROM", "TICKS", "SECONDS", "COMMANDS", "LAST HASH"], listed.iter().map(row)),
    )
}

fn summary_json(tape: &Tape) -> serde_json::Value {
    let RecordingHeader { format_version, engine, version, world } = &tape.header;
    let epoch = |Epoch { cause, first, last, hash, commands, failure, .. }: &Epoch| {
        json!({
            "epoch": first.epoch,
            "from": cause,
            "first_tick": first.tick,
            "last_tick": last.tick,
            "first_time": first.time,
            "last_time": last.time,
            "commands": commands,
            "hash": hash,
            "failure": (!failure.is_empty()).then_some(failure),
        })
    };
    json!({
        "world": world,
        "format_version": format_version,
        "version": version,
        "engine": engine,
        "exact": tape.other_engine().is_none(),
        "complete": tape.is_whole,
        "bytes": tape.bytes(),
        "ticks": tape.ticks(),
        "epochs": tape.epochs.iter().map(epoch).collect::<Vec<_>>(),
    })
}
