//! Brings a world back from its files: the newest whole state that opens, and the records that follow it.

use std::collections::BTreeMap;

use tickd_engine::{Checkpoint, History, Opener, StateName, Worker, World, commands_in};
use tickd_proto::v1::JournalEntry;
use tickd_proto::{Fault, FaultKind};

use super::files::{self, PARTIAL, damage};
use super::reading::Reading;
use super::record::{Record, Running};
use super::world_folder::{CHECKPOINT, LOG, WorldFolder, file_name};

/// Changes that were lost may have raised the epoch any number of times, so it goes to the next multiple of this.
const EPOCH_LEAP: u64 = 1_000_000_000;

pub struct Recovered {
    pub world: World,
    pub running: Running,
    /// Of a failed world, which has no state to begin one from.
    pub history: Option<History>,
    /// The number of the next record.
    pub(super) next: u64,
    pub(super) wants_checkpoint: bool,
}

/// A world on its way through its records.
struct Replay {
    world: World,
    running: Running,
    next: u64,
    /// Why it is not the state that was stored, bit for bit.
    inexact: Option<String>,
}

impl WorldFolder {
    /// Logs what it finds. A `DataLoss` means that nothing of the world is left, and that its folder may go.
    pub fn recover(&self, worker: &Worker) -> Result<Recovered, Fault> {
        let (mut reading, seal) = (Reading::of(self)?, self.is_sealed()?);
        let mut problems = reading.damage();
        if seal.is_none() && problems.is_empty() && reading.records.is_empty() && reading.checkpoints.is_empty() {
            return Err(damage("nothing of it was ever stored".to_owned()));
        }
        let Some(first) = self.first_state(&mut reading, &mut problems, worker)? else {
            problems.push("no state of it is left".to_owned());
            return Err(damage(format!(
                "{}; its files are kept in {}",
                problems.join("; "),
                self.keep_aside()?.display()
            )));
        };
        let (start, first_number) = (first.world.checkpoint()?, first.next);
        let Replay { mut world, running, next, inexact } =
            self.replay_all(first, &start, &reading.records, &mut problems, worker)?;
        let budget_bytes = usize::try_from(running.policy.unwrap_or_default().history_bytes()).unwrap_or_default();
        let sound = reading.records.range(first_number..next).map(|(_, record)| record);
        let mut history = (world.failure().is_some() && budget_bytes > 0)
            .then(|| self.history_of(start.world(worker), sound, budget_bytes))
            .transpose()?;

        let has_more = reading.reached > next || reading.records.contains_key(&next);
        if seal == Some(true) && has_more && problems.is_empty() {
            problems.push(format!("record {next} is missing"));
        }
        let is_complete = seal == Some(true) && !has_more && !reading.flaws.contains_key(&next);
        if !problems.is_empty() {
            let (problems, aside) = (problems.join("; "), self.keep_aside()?);
            tracing::error!(world = self.name(), "is damaged: {problems}; its files are kept in {}", aside.display());
        }
        if !is_complete {
            self.unseal().and_then(|()| self.sync())?;
        }
        self.tidy(&reading, next, !problems.is_empty())?;

        let StateName { epoch, tick, .. } = world.name();
        let wants_checkpoint = inexact.is_some() || !reading.checkpoints.contains_key(&next);
        if let Some(why) = inexact {
            tracing::warn!(world = self.name(), "{why}");
            world.set_epoch(epoch.saturating_add(1));
        }
        if !is_complete {
            let epoch = (epoch / EPOCH_LEAP + 1).saturating_mul(EPOCH_LEAP);
            tracing::warn!(world = self.name(), "changes after tick {tick} may be lost, so its epoch is now {epoch}");
            world.set_epoch(epoch);
        }
        // It takes the world's epoch.
        history.iter_mut().for_each(|history| history.write(&[], &world));
        Ok(Recovered { world, running, history, next, wants_checkpoint })
    }

    /// The newest whole state that opens, from a checkpoint or from a log.
    fn first_state(
        &self,
        reading: &mut Reading,
        problems: &mut Vec<String>,
        worker: &Worker,
    ) -> Result<Option<Replay>, Fault> {
        let logged =
            reading.records.iter().filter(|(_, it)| it.world.is_some()).map(|(number, it)| (number + 1, LOG, it));
        let mut states: Vec<_> =
            logged.chain(reading.checkpoints.iter().map(|(&next, it)| (next, CHECKPOINT, it))).collect();
        states.sort_by_key(|&(next, ..)| next);
        let mut opened = None;
        while opened.is_none()
            && let Some((next, kind, record)) = states.pop()
        {
            match only_damage(self.open(record.clone(), next, worker))? {
                Ok(replay) => opened = Some(replay),
                Err(fault) if kind == LOG => problems.push(format!("record {}: {fault}", next - 1)),
                Err(fault) => {
                    problems.push(format!("{}: {fault}", file_name(next, kind)));
                    reading.damaged_checkpoints.push(next);
                }
            }
        }
        reading.checkpoints.retain(|number, _| !reading.damaged_checkpoints.contains(number));
        Ok(opened)
    }

    fn open(&self, record: Record, next: u64, worker: &Worker) -> Result<Replay, Fault> {
        let mut opener = Opener::default();
        opener.assets = self.read_assets(&record.assets)?;
        let checkpoint = opener.open(*record.world.unwrap_or_default(), worker)?;
        let (running, inexact) = (record.running.unwrap_or_default(), checkpoint.inexact().map(str::to_owned));
        Ok(Replay { world: checkpoint.world(worker), running, next, inexact })
    }

    /// Runs the records that follow a state, up to the first that is missing or cannot be run.
    fn replay_all(
        &self,
        mut replay: Replay,
        start: &Checkpoint,
        records: &BTreeMap<u64, Record>,
        problems: &mut Vec<String>,
        worker: &Worker,
    ) -> Result<Replay, Fault> {
        let (running, first) = (replay.running.clone(), replay.next);
        // A whole state here is one that did not open.
        while let Some(record) = records.get(&replay.next).filter(|it| it.world.is_none()) {
            let Err(fault) = only_damage(self.replay(&mut replay, record))? else { continue };
            problems.push(format!("record {}: {fault}", replay.next));
            // Some of that record may have run, so the world is made again without it.
            let sound = records.range(first..replay.next);
            replay = Replay { world: start.world(worker), running, next: first, ..replay };
            return sound
                .map(|(_, it)| it)
                .try_for_each(|it| self.replay(&mut replay, it))
                .map(|()| replay)
                .map_err(fatal);
        }
        Ok(replay)
    }

    fn replay(&self, replay: &mut Replay, record: &Record) -> Result<(), Fault> {
        let world = &mut replay.world;
        run(self.entries_of(record)?, world)?;
        let StateName { tick, revision, .. } = world.name();
        if (tick, revision) != (record.tick, record.revision) && replay.inexact.is_none() {
            return Err(damage(format!("it leads to tick {tick}, revision {revision}, which is not what it says")));
        }
        world.set_epoch(record.epoch);
        if let Some(running) = &record.running {
            replay.running = running.clone();
        }
        replay.next += 1;
        Ok(())
    }

    /// Runs sound records again, and keeps the ticks that they pass through.
    fn history_of<'a>(
        &self,
        mut world: World,
        records: impl Iterator<Item = &'a Record>,
        budget_bytes: usize,
    ) -> Result<History, Fault> {
        let mut history = History::new(budget_bytes, &world);
        for record in records {
            let entries = self.entries_of(record).map_err(fatal)?;
            run(entries.clone(), &mut world).map_err(fatal)?;
            history.write(&entries, &world);
        }
        Ok(history)
    }

    fn entries_of(&self, record: &Record) -> Result<Vec<JournalEntry>, Fault> {
        let mut entries = record.entries.clone();
        self.read_assets(&record.assets)?.put_into(commands_in(&mut entries)).map(|()| entries)
    }

    /// Removes what the world will not be built on. Anything damaged has been kept aside by now.
    fn tidy(&self, reading: &Reading, next: u64, was_damaged: bool) -> Result<(), Fault> {
        let base = reading.checkpoints.range(..=next).next_back().map(|(&number, _)| number);
        let first = base.filter(|_| was_damaged).unwrap_or(0);
        self.remove_numbered(|kind, number| {
            let is_unsound = if kind == LOG { number >= next } else { !reading.checkpoints.contains_key(&number) };
            is_unsound || number < first
        })?;
        self.note_assets_recovered(next);
        // What a killed server wrote last may not be on the disk yet.
        self.note_changed(&self.root.worlds);
        for path in files::list(self.path())?.into_iter().map(|name| self.path().join(name)) {
            if path.extension().is_some_and(|it| it == PARTIAL) {
                files::remove(&path)?;
            } else {
                self.note_new(&path);
            }
        }
        Ok(())
    }
}

/// A world that failed fails again here, and stays so until a reset that comes later.
fn run(entries: Vec<JournalEntry>, world: &mut World) -> Result<(), Fault> {
    entries.into_iter().try_for_each(|entry| match world.replay(entry) {
        Err(limit) if limit.kind() == FaultKind::ResourceExhausted => Err(limit),
        Err(fault) if world.failure().is_none() => Err(damage(fault.to_string())),
        _ => Ok(()),
    })
}

/// Damage can be worked round. A file that cannot be read, or is over a limit, may well be sound, so that stops the
/// recovery.
fn only_damage<T>(outcome: Result<T, Fault>) -> Result<Result<T, Fault>, Fault> {
    match outcome {
        Err(fault) if fault.kind() != FaultKind::DataLoss => Err(fault),
        outcome => Ok(outcome),
    }
}

fn fatal(fault: Fault) -> Fault {
    Fault::new(FaultKind::Internal, format!("its files changed while they were being read: {fault}"))
}
