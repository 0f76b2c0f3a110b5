//! One epoch of a recording as a world, at any of its ticks.

use std::sync::Arc;

use parking_lot::Mutex;
use tickd_engine::{Checkpoint, FINGERPRINT, Opener, Worker, World, commands_in, is_reset, ticks_in};
use tickd_proto::v1::{Command, HistoryStatus, JournalEntry, RecordedChange, ReplayStatus, State};
use tickd_proto::v1::{command, journal_entry};
use tickd_proto::{Fault, FaultKind, packed, printable};

use super::records::{Cursor, Record, damaged};
use super::tape::{Epoch, Landmark, Tape};

pub struct Player {
    tape: Arc<Tape>,
    epoch: Epoch,
    /// Why it shows the recorded poses, if it does not run the journal again.
    inexact: Option<String>,
    opener: Mutex<Opener>,
}

impl Tape {
    pub(super) fn opener(&self) -> Opener {
        let mut opener = Opener::default();
        opener.assets = self.assets.clone();
        opener
    }

    /// Says so, if another engine wrote it.
    pub fn other_engine(&self) -> Option<String> {
        let engine = &self.header.engine;
        (engine != FINGERPRINT).then(|| format!("engine {:?} wrote it, and this is {FINGERPRINT:?}", printable(engine)))
    }

    /// Takes the world through a change's entries, by [`World::replay`] or [`World::skim`].
    pub(super) fn run(
        &self,
        mut entries: Vec<JournalEntry>,
        world: &mut World,
        each: fn(&mut World, JournalEntry) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        self.assets.put_into(commands_in(&mut entries))?;
        entries.into_iter().try_for_each(|entry| each(world, entry))
    }
}

impl Player {
    /// Gives the first state too. With `shows_poses` no physics is run, even if it would give the same bits.
    pub fn new(
        tape: Arc<Tape>,
        epoch: Option<u64>,
        shows_poses: bool,
        worker: &Worker,
    ) -> Result<(Self, World), Fault> {
        let inexact = tape.other_engine().or(shows_poses.then(|| "--poses is given".to_owned()));
        let (epoch, opener) = (tape.epoch(epoch)?.clone(), Mutex::new(tape.opener()));
        let mut player = Self { tape, epoch, inexact, opener };
        let first = player.epoch.landmarks[0];
        if player.inexact.is_none() && first.reset.is_none() {
            player.inexact = player.checkpoint(first, worker)?.inexact().map(str::to_owned);
        }
        let world = player.world_at(first.tick, None, worker, 1)?;
        Ok((player, world))
    }

    pub fn inexact(&self) -> Option<&str> {
        self.inexact.as_deref()
    }

    pub fn status(&self) -> ReplayStatus {
        ReplayStatus { recorded_epoch: self.epoch.first.epoch, exact: self.inexact.is_none() }
    }

    pub fn history(&self) -> HistoryStatus {
        HistoryStatus { first_tick: self.epoch.first.tick, last_tick: self.epoch.last.tick, ..Default::default() }
    }

    /// `near` is a world that this gave earlier. It is run on if that is the shorter way.
    pub fn world_at(&self, tick: u64, near: Option<World>, worker: &Worker, threads: usize) -> Result<World, Fault> {
        let landmark = self.landmark_before(tick)?;
        let near = near.filter(|it| (landmark.tick..=tick).contains(&it.name().tick));
        let mut world = near.map_or_else(|| self.world_at_landmark(landmark, worker), Ok)?;
        if world.name().tick < tick {
            world.set_threads(threads)?;
            self.play_to(tick, &mut self.cursor_after(world.name().tick)?, &mut world)?;
        }
        Ok(world)
    }

    /// At what follows a tick.
    pub fn cursor_after(&self, tick: u64) -> Result<Cursor, Fault> {
        let landmark = self.landmark_before(tick)?;
        let (mut cursor, mut at) = (self.tape.source.at(landmark.reset.unwrap_or(landmark.checkpoint))?, landmark.tick);
        cursor.next()?;
        while at < tick {
            if let (_, Record::Change(change)) = cursor.next()?.ok_or_else(has_changed)? {
                at = change.tick;
            }
        }
        Ok(cursor)
    }

    /// Takes a world on to a later tick. The cursor is at what follows the world's own, and is left so.
    pub fn play_to(&self, tick: u64, cursor: &mut Cursor, world: &mut World) -> Result<(), Fault> {
        // Posing builds the world again, so it is put off until the poses matter.
        let mut poses: Option<Box<State>> = None;
        while world.name().tick < tick {
            match cursor.next()?.ok_or_else(has_changed)?.1 {
                Record::Change(change) if self.inexact.is_none() => self.run_again(change, world)?,
                Record::Change(change) => {
                    if let Some(poses) = poses.take_if(|_| change.entries.iter().any(is_spawn)) {
                        pose(world, &poses)?;
                    }
                    self.tape.run(change.entries, world, World::skim)?;
                }
                Record::State(state) if self.inexact.is_some() => poses = Some(state),
                _ => {}
            }
        }
        if self.inexact.is_some() {
            let own = if tick == self.epoch.last.tick { self.last_state(cursor)? } else { cursor.next_state()? };
            own.or(poses).map_or(Ok(()), |poses| pose(world, &poses))?;
        }
        Ok(())
    }

    /// A large world's is written when its epoch ends, so it comes after any commands that followed the tick.
    fn last_state(&self, cursor: &mut Cursor) -> Result<Option<Box<State>>, Fault> {
        while let Some((_, record)) = cursor.next()? {
            if let Record::State(state) = record {
                return Ok(Some(state).filter(|it| it.epoch == self.epoch.last.epoch));
            }
        }
        Ok(None)
    }

    fn run_again(&self, change: RecordedChange, world: &mut World) -> Result<(), Fault> {
        let has_tick = ticks_in(&change.entries) > 0;
        let ran = self.tape.run(change.entries, world, World::replay);
        if ran.as_ref().is_err_and(|it| it.kind() == FaultKind::ResourceExhausted) {
            return ran;
        }
        if ran.is_ok() && (!has_tick || world.snapshot().hash() == change.hash) {
            return Ok(());
        }
        let problem = format!("the journal does not give the recorded state at tick {}", change.tick);
        Err(Fault::new(FaultKind::DataLoss, problem)
            .with_remedy("`tickd replay --verify` says more, and --poses shows what was recorded"))
    }

    fn landmark_before(&self, tick: u64) -> Result<Landmark, Fault> {
        let Epoch { first, last, landmarks, .. } = &self.epoch;
        landmarks.iter().rfind(|it| it.tick <= tick && tick <= last.tick).copied().ok_or_else(|| {
            let problem = format!("is not in the recording, which holds ticks {} to {}", first.tick, last.tick);
            Fault::new(FaultKind::OutOfRange, problem).within("tick").with_value(tick)
        })
    }

    fn checkpoint(&self, landmark: Landmark, worker: &Worker) -> Result<Checkpoint, Fault> {
        let Some((_, Record::Checkpoint(recorded))) = self.tape.source.at(landmark.checkpoint)?.next()? else {
            return Err(has_changed());
        };
        self.opener.lock().open(recorded.world.unwrap_or_default(), worker)
    }

    fn world_at_landmark(&self, landmark: Landmark, worker: &Worker) -> Result<World, Fault> {
        let checkpoint = self.checkpoint(landmark, worker)?;
        if let Some(why) = checkpoint.inexact().filter(|_| self.inexact.is_none() && landmark.reset.is_none()) {
            return Err(damaged(landmark.checkpoint.offset, why).with_remedy("--poses shows what was recorded"));
        }
        let mut world = checkpoint.world(worker);
        if let Some(place) = landmark.reset {
            let Some((_, Record::Change(mut change))) = self.tape.source.at(place)?.next()? else {
                return Err(has_changed());
            };
            // What came before the reset was for a later state than the checkpoint's.
            let entries = change.entries.split_off(change.entries.iter().rposition(is_reset).unwrap_or_default());
            self.tape.run(entries, &mut world, World::replay)?;
        }
        Ok(world)
    }
}

fn has_changed() -> Fault {
    damaged(0, "it has changed since it was opened")
}

/// A new joint is placed by where its bodies are.
fn is_spawn(entry: &JournalEntry) -> bool {
    matches!(entry.kind, Some(journal_entry::Kind::Command(Command { kind: Some(command::Kind::Spawn(_)) })))
}

/// Bodies may have come and gone since the state was recorded.
fn pose(world: &mut World, state: &State) -> Result<(), Fault> {
    let (recorded, recorded_joints) = rows_of(state)?;
    let now = world.snapshot();
    let (mut rows, joint_rows) = (now.rows, now.joint_rows);
    for row in &mut rows {
        *row = recorded.binary_search_by_key(&row.id, |it| it.id).map_or(*row, |index| recorded[index]);
    }
    world.pose(&rows, if recorded_joints.len() == joint_rows.len() { &recorded_joints } else { &joint_rows })
}

pub(super) fn rows_of(state: &State) -> Result<(Vec<packed::BodyRow>, Vec<packed::JointRow>), Fault> {
    let rows = state.columns.as_ref().map(packed::unpack).transpose()?;
    let joint_rows = state.joint_columns.as_ref().map(packed::unpack_joints).transpose()?;
    Ok((rows.unwrap_or_default(), joint_rows.unwrap_or_default()))
}
