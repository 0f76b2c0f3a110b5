//! The ways to a world's other states: checkpoints, and the journal.

use std::sync::Arc;

use tickd_proto::Fault;
use tickd_proto::packed::{BodyRow, JointRow};
use tickd_proto::v1::{JournalEntry, journal_entry};

use super::{Pass, World};
use crate::Worker;
use crate::caught::caught;
use crate::checkpoint::{Checkpoint, Origin};
use crate::limits::MAX_STEPS_PER_TICK;
use crate::time::{Span, TickLength};

impl World {
    /// A new world of this one's scene, which shares its meshes and hulls.
    pub fn sibling(&self, worker: &Worker) -> Self {
        self.origin().world(0, worker)
    }

    pub(crate) fn origin(&self) -> Origin {
        Origin { start: self.start.clone(), solids: self.solids.downgrade() }
    }

    /// A failed world has none.
    pub fn checkpoint(&self) -> Result<Checkpoint, Fault> {
        self.check_sound().map(|()| Checkpoint::new(self.origin(), self.run.clone(), self.epoch))
    }

    /// Becomes what a checkpoint holds, in a new epoch. Says whether that is of another scene. The journal has no entry
    /// for it: whoever keeps one keeps the checkpoint.
    pub fn restore(&mut self, checkpoint: &Checkpoint) -> bool {
        let (start, run, solids) = checkpoint.parts();
        let is_other_scene = !Arc::ptr_eq(&start, &self.start);
        (self.start, self.solids) = (start, solids);
        self.begin_epoch(run);
        is_other_scene
    }

    /// For a world that is read in another's place, or takes it.
    pub fn set_epoch(&mut self, epoch: u64) {
        self.epoch = epoch;
    }

    /// Whether to keep entries for [`Self::take_journal`].
    pub fn keep_journal(&mut self, is_kept: bool) {
        self.journal = is_kept.then(|| self.journal.take().unwrap_or_default());
    }

    /// The commands and ticks since the last call, oldest first. Those that failed the world are among them.
    pub fn take_journal(&mut self) -> Vec<JournalEntry> {
        self.journal.as_mut().map(std::mem::take).unwrap_or_default()
    }

    /// Does again what an entry says was done. `ResourceExhausted` means that it was done under higher limits.
    pub fn replay(&mut self, entry: JournalEntry) -> Result<(), Fault> {
        self.replay_with(entry, |world, length| world.tick_in(Pass::Replay, length))
    }

    /// As [`Self::replay`], but time passes with no physics. It keeps up with a run that [`Self::pose`] shows.
    pub fn skim(&mut self, entry: JournalEntry) -> Result<(), Fault> {
        self.replay_with(entry, |world, length| {
            world.check_sound()?;
            world.apply_scheduled(Pass::Replay)?;
            world.run.skip_tick(length);
            Ok(())
        })
    }

    fn replay_with(
        &mut self,
        entry: JournalEntry,
        tick: fn(&mut Self, TickLength) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        match entry.kind {
            Some(journal_entry::Kind::Command(command)) => self.apply_in(Pass::Replay, vec![command]).map(drop),
            Some(journal_entry::Kind::RefusedSchedule(place)) => {
                self.refused_schedules.push(place);
                Ok(())
            }
            Some(journal_entry::Kind::Ticks(ticks)) => Span::ticks(ticks).try_for_each(|length| tick(self, length)),
            Some(journal_entry::Kind::ShortTick(steps @ 0.0..=MAX_STEPS_PER_TICK)) => {
                tick(self, TickLength::Short(steps))
            }
            _ => Err(Fault::invalid("", "is not a journal entry that this engine knows")),
        }
    }

    /// Builds the world again where a snapshot's rows have its bodies and joints. It goes round the journal, so it is
    /// for showing a run that another engine recorded.
    pub fn pose(&mut self, rows: &[BodyRow], joint_rows: &[JointRow]) -> Result<(), Fault> {
        self.check_sound()?;
        self.run = caught(|| self.run.posed(&self.start, rows, joint_rows, &mut self.solids))?;
        self.run.physics.set_pool(self.pool.clone());
        Ok(())
    }

    /// A count that rises with the computing that its ticks and commands have taken. It is the same on every run.
    pub fn work(&self) -> u64 {
        self.work
    }

    /// About what a checkpoint adds to that count's worth of computing.
    pub fn work_of_checkpoint(&self) -> u64 {
        self.run.physics.full_work()
    }

    /// Roughly the memory that a checkpoint would take.
    pub fn bytes_of_checkpoint(&self) -> usize {
        self.run.bytes()
    }
}
