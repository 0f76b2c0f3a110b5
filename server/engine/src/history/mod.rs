//! A world's past within a budget of memory: checkpoints now and then, and the journal between them.

mod meshes;

use std::collections::VecDeque;

use tickd_proto::v1::{HistoryStatus, JournalEntry, journal_entry::Kind};
use tickd_proto::{Fault, FaultKind};

use crate::checkpoint::{Assets, Checkpoint, Origin};
use crate::journal::{JournalWriter, commands_in, is_reset, ticks_in};
use crate::{Worker, World};

/// A checkpoint is taken when the world has done this many times its cost. Touching its fresh memory takes longer than
/// the copy does, so at 64 they added a tenth to a run.
const WORK_PER_CHECKPOINT: u64 = 192;
/// A small world is cheap to run again, and gets fewer. This is some tens of milliseconds.
const LEAST_WORK: u64 = 4000;
/// When memory is short, old stretches are joined up to this many times that before any is forgotten.
const MOST_JOINED: u64 = 4;
/// A stretch is forgotten whole, so its journal is held to this share of the budget.
const JOURNAL_SHARE: usize = 8;

pub struct History {
    budget_bytes: usize,
    /// Oldest first. Empty if one checkpoint is over the budget.
    stretches: VecDeque<Stretch>,
    /// Of all stretches but the last one's journal.
    settled_bytes: usize,
    /// Of the stretches' assets that the world no longer has.
    asset_bytes: usize,
    meshes_counted_at: Option<(u32, usize)>,
    /// The world's, when the last stretch began or failed to.
    work_at_last: u64,
    last_tick: u64,
    epoch: u64,
}

#[derive(Clone)]
struct Stretch {
    beginning: Beginning,
    /// The tick and revision that it begins at.
    first: (u64, u64),
    journal: JournalWriter,
    /// Those that are not the scene's own, of its beginning and its journal.
    assets: Assets,
    asset_bytes: usize,
    beginning_bytes: usize,
    /// Of running through it, once it has ended.
    work: u64,
}

#[derive(Clone)]
enum Beginning {
    Start(Origin),
    Checkpoint(Checkpoint),
}

/// The way to a past tick. It can be followed on any thread.
pub struct Route {
    stretch: Stretch,
    tick: u64,
    epoch: u64,
}

impl History {
    /// From the world as it is now.
    pub fn new(budget_bytes: usize, world: &World) -> Self {
        let (stretches, name) = (VecDeque::new(), world.name());
        let mut history = Self {
            budget_bytes,
            stretches,
            settled_bytes: 0,
            asset_bytes: 0,
            meshes_counted_at: None,
            work_at_last: 0,
            last_tick: name.tick,
            epoch: name.epoch,
        };
        history.begin_stretch(world);
        history
    }

    pub fn budget_bytes(&self) -> usize {
        self.budget_bytes
    }

    pub fn set_budget(&mut self, budget_bytes: usize, world: &World) {
        self.budget_bytes = budget_bytes;
        self.trim(world);
        if self.stretches.is_empty() {
            self.begin_stretch(world);
        }
    }

    /// `entries` are those that have brought the world to where it is.
    pub fn write(&mut self, entries: &[JournalEntry], world: &World) {
        let since_reset = entries.iter().rposition(is_reset).map(|index| &entries[index + 1..]);
        if since_reset.is_some() {
            self.stretches.clear();
            (self.settled_bytes, self.work_at_last, self.meshes_counted_at) = (0, world.work(), None);
            self.stretches.push_back(Stretch::new(Beginning::Start(world.origin()), (0, 0), 0));
        }
        let name = world.name();
        self.epoch = name.epoch;
        since_reset.unwrap_or(entries).iter().for_each(|entry| self.push(entry));
        self.count_meshes(world);
        if world.failure().is_some() {
            self.last_tick = self.last_tick.min(name.tick);
            return;
        }
        self.last_tick = name.tick;
        if since_reset.is_some() && name.tick == 0 && name.revision > 0 {
            // The commands came in one list with the reset, so the state before them never stood.
            self.stretches.clear();
            self.settled_bytes = 0;
            self.begin_stretch(world);
        }
        let is_due = name.revision == 0 && world.work() - self.work_at_last >= spacing(world);
        let last_bytes = self.stretches.back().map_or(0, |last| last.journal.bytes() + last.asset_bytes);
        if is_due || last_bytes > self.budget_bytes / JOURNAL_SHARE {
            self.begin_stretch(world);
        }
        self.trim(world);
    }

    /// After the world has been restored to a tick of this history.
    pub fn cut_back(&mut self, world: &World) {
        let name = world.name();
        while self.stretches.back().is_some_and(|it| it.first >= (name.tick, name.revision)) {
            self.stretches.pop_back();
        }
        if let Some(last) = self.stretches.back_mut() {
            let kept = entries_between(std::mem::take(&mut last.journal), last.first.0, None, name.tick);
            kept.iter().for_each(|entry| last.journal.push(entry));
        }
        self.count_settled();
        (self.last_tick, self.epoch, self.work_at_last) =
            (name.tick, name.epoch, world.work().saturating_sub(spacing(world)));
        self.begin_stretch(world);
        self.trim(world);
    }

    pub fn status(&self) -> HistoryStatus {
        HistoryStatus {
            first_tick: self.stretches.front().map_or(self.last_tick, |it| it.first.0),
            last_tick: self.last_tick,
            bytes: self.bytes() as u64,
            budget_bytes: self.budget_bytes as u64,
        }
    }

    pub fn route(&self, tick: u64) -> Result<Route, Fault> {
        let HistoryStatus { first_tick, last_tick, .. } = self.status();
        let refuse = |problem: String| Fault::new(FaultKind::OutOfRange, problem).within("tick").with_value(tick);
        let before = self.stretches.partition_point(|it| it.first <= (tick, 0));
        let Some(stretch) = self.stretches.get(before.saturating_sub(1)) else {
            let problem =
                format!("is not in the history: one state of this world is over its {} bytes", self.budget_bytes);
            return Err(refuse(problem).with_remedy("raise history_bytes"));
        };
        if !(first_tick..=last_tick).contains(&tick) {
            return Err(refuse(format!("is not in the history, which holds ticks {first_tick} to {last_tick}")));
        }
        Ok(Route { stretch: stretch.clone(), tick, epoch: self.epoch })
    }

    fn bytes(&self) -> usize {
        self.settled_bytes + self.last_journal_bytes() + self.asset_bytes
    }

    fn count_settled(&mut self) {
        self.settled_bytes = self.stretches.iter().map(Stretch::bytes).sum::<usize>() - self.last_journal_bytes();
    }

    fn last_journal_bytes(&self) -> usize {
        self.stretches.back().map_or(0, |last| last.journal.bytes())
    }

    fn begin_stretch(&mut self, world: &World) {
        let (work, bytes) =
            (world.work() - std::mem::replace(&mut self.work_at_last, world.work()), world.bytes_of_checkpoint());
        if bytes > self.budget_bytes {
            self.stretches.clear();
            self.settled_bytes = 0;
        } else if let Ok(checkpoint) = world.checkpoint() {
            self.settled_bytes += self.last_journal_bytes() + bytes;
            self.stretches.back_mut().into_iter().for_each(|last| last.work = work);
            let name = world.name();
            let mut stretch = Stretch::new(Beginning::Checkpoint(checkpoint), (name.tick, name.revision), bytes);
            let scene = world.origin().start;
            let spawned = world.layout().assets.values().filter(|it| !scene.layout.assets.contains_key(&it.id));
            spawned.for_each(|asset| drop(stretch.assets.keep(asset.clone())));
            self.stretches.push_back(stretch);
        }
        self.meshes_counted_at = None;
        self.count_meshes(world);
    }

    /// The newer half is left as it is, since that is where people scrub.
    fn trim(&mut self, world: &World) {
        // Kept free for the copy that the past is read on, even if none is, so that a read never shortens a history.
        let copy_bytes = self.stretches.back().map_or(0, |last| last.beginning_bytes);
        while self.bytes() + if self.stretches.len() > 1 { copy_bytes } else { 0 } > self.budget_bytes {
            let can_join = |&later: &usize| {
                let pair = [&self.stretches[later - 1], &self.stretches[later]];
                pair.iter().map(|it| it.work).sum::<u64>() <= MOST_JOINED * spacing(world)
                    && pair.iter().map(|it| it.journal.bytes()).sum::<usize>() <= pair[1].beginning_bytes
            };
            let later = (1..self.stretches.len() / 2).find(can_join);
            let Some(gone) = self.stretches.remove(later.unwrap_or(0)) else { return };
            if let Some(later) = later {
                let earlier = &mut self.stretches[later - 1];
                earlier.journal.append(gone.journal);
                earlier.work += gone.work;
                gone.assets.iter().for_each(|asset| drop(earlier.assets.keep(asset.clone())));
            }
            if gone.assets.iter().next().is_some() {
                self.meshes_counted_at = None;
                self.count_meshes(world);
            }
            self.count_settled();
        }
    }
}

fn spacing(world: &World) -> u64 {
    LEAST_WORK.max(WORK_PER_CHECKPOINT * world.work_of_checkpoint())
}

impl Stretch {
    fn new(beginning: Beginning, first: (u64, u64), beginning_bytes: usize) -> Self {
        let (journal, assets) = Default::default();
        Self { beginning, first, journal, assets, asset_bytes: 0, beginning_bytes, work: 0 }
    }

    fn bytes(&self) -> usize {
        self.beginning_bytes + self.journal.bytes()
    }
}

impl Route {
    /// `near` is where an earlier route of the same history led. It is run on if that is the shorter way.
    pub fn follow(self, near: Option<World>, worker: &Worker, threads: usize) -> Result<World, Fault> {
        let Self { stretch: Stretch { beginning, first, journal, assets, .. }, tick, epoch } = self;
        let near = near.filter(|it| {
            let name = it.name();
            name.epoch == epoch && name.revision == 0 && (first..=(tick, 0)).contains(&(name.tick, 0))
        });
        let mut entries = entries_between(journal, first.0, near.as_ref().map(|it| it.name().tick), tick);
        assets.put_into(commands_in(&mut entries))?;
        let mut world = near.unwrap_or_else(|| match beginning {
            Beginning::Start(origin) => origin.world(epoch, worker),
            Beginning::Checkpoint(checkpoint) => checkpoint.world(worker),
        });
        world.set_epoch(epoch);
        world.set_threads(if entries.is_empty() { world.threads() } else { threads })?;
        entries.into_iter().try_for_each(|entry| world.replay(entry))?;
        Ok(world)
    }
}

/// Of a journal that begins at tick `at`: what comes after tick `from` has run, until tick `to` has.
fn entries_between(journal: JournalWriter, mut at: u64, from: Option<u64>, to: u64) -> Vec<JournalEntry> {
    let (from, mut entries) = (from.unwrap_or(at), Vec::new());
    for entry in journal.read().entries {
        if at >= to {
            break;
        }
        let ticks = ticks_in(std::slice::from_ref(&entry));
        if let Some(Kind::Ticks(_)) = entry.kind {
            let wanted = (at + ticks).min(to).saturating_sub(at.max(from));
            entries.extend((wanted > 0).then_some(JournalEntry { kind: Some(Kind::Ticks(wanted)) }));
        } else if at >= from {
            entries.push(entry);
        }
        at += ticks;
    }
    entries
}
