//! A world, and the only two things that change it: commands and ticks.

mod past;
mod reads;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use rayon::ThreadPool;
use tickd_proto::v1::{Command, Event, EventKind, JournalEntry, Scene, Timing};
use tickd_proto::v1::{command::Kind, journal_entry};
use tickd_proto::{Fault, FaultKind};

use crate::caught::{caught, panic_reason};
use crate::door::{Admitted, Start, admit_commands, admit_scene};
use crate::events::Events;
use crate::layout::Layout;
use crate::overlaps;
use crate::physics::Step;
use crate::run::{Applied, Run};
use crate::snapshot::StateName;
use crate::solids::Solids;
use crate::time::{Span, TickLength, Timeline};
use crate::worker::{self, Worker};

pub struct World {
    start: Arc<Start>,
    epoch: u64,
    run: Run,
    solids: Solids,
    events: Events,
    /// What has happened since it was last taken. `None` while nobody takes it.
    journal: Option<Vec<JournalEntry>>,
    work: u64,
    /// What the journal that is being replayed says of the next tick: see `refused_schedule` in the schema.
    refused_schedules: Vec<u32>,
    worker: Worker,
    /// The worker's pool, or a wider one of this world's own.
    pool: Arc<ThreadPool>,
}

/// Whether a change is new, or is done again from a journal.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Pass {
    First,
    Replay,
}

impl World {
    /// A world at tick 0 of epoch 0, and the scene's warnings.
    pub fn new(scene: Scene, worker: &Worker) -> Result<(Self, Vec<Fault>), Fault> {
        let mut solids = Solids::default();
        let (start, run, warnings) = build(scene, &mut solids)?;
        solids.forget_unused();
        Ok((Self::around(start, run, solids, 0, worker), warnings))
    }

    pub(crate) fn around(start: Arc<Start>, mut run: Run, solids: Solids, epoch: u64, worker: &Worker) -> Self {
        let (events, pool) = (Events::default(), worker.0.clone());
        run.physics.set_pool(pool.clone());
        let (journal, refused_schedules) = (None, Vec::new());
        Self { start, epoch, run, solids, events, journal, work: 0, refused_schedules, worker: worker.clone(), pool }
    }

    /// What was repaired or ignored in the scene. Checkpoints carry it along.
    pub fn load_report(&self) -> &Arc<[String]> {
        &self.start.load_report
    }

    pub fn set_load_report(&mut self, report: &[String]) {
        Arc::make_mut(&mut self.start).load_report = report.into();
    }

    /// Replaces the scene, in a new epoch, and gives its warnings. A refused scene changes nothing.
    pub fn load(&mut self, scene: Scene) -> Result<Vec<Fault>, Fault> {
        let loaded = build(scene, &mut self.solids).map(|(start, run, warnings)| {
            self.start = start;
            self.begin_epoch(run);
            warnings
        });
        self.solids.forget_unused();
        loaded
    }

    /// Applies all of the commands, or refuses them all.
    pub fn apply(&mut self, commands: Vec<Command>) -> Result<Applied, Fault> {
        self.apply_in(Pass::First, commands)
    }

    fn apply_in(&mut self, pass: Pass, commands: Vec<Command>) -> Result<Applied, Fault> {
        if !matches!(commands.first(), None | Some(Command { kind: Some(Kind::Reset(_)) })) {
            self.check_sound()?;
        }
        self.admit_and_carry_out(pass, commands, true)
    }

    fn admit_and_carry_out(
        &mut self,
        pass: Pass,
        commands: Vec<Command>,
        is_journalled: bool,
    ) -> Result<Applied, Fault> {
        let (mut applied, Self { start, run, solids, .. }) = (Applied::default(), &mut *self);
        let is_rebuild = |it: &Command| {
            matches!(it.kind, Some(Kind::Spawn(_) | Kind::Schedule(_) | Kind::Remove(_) | Kind::RemoveModel(_)))
        };
        let changes_shapes = commands.iter().any(is_rebuild);
        let present = run.present(start);
        let admitted = caught(|| {
            let admitted = admit_commands(commands, present, solids, &mut applied.warnings)?;
            if pass == Pass::First {
                overlaps::check_commands(&admitted, &run.physics, start, solids)?;
            }
            Ok(admitted)
        });
        let outcome = admitted.and_then(|admitted| {
            self.guarded(|world| {
                for Admitted { command, layout } in admitted {
                    world.carry_out(command, layout, is_journalled, &mut applied);
                }
                Ok(())
            })
        });
        if changes_shapes {
            self.solids.forget_unused();
        }
        outcome.map(|()| applied)
    }

    /// Runs one tick. An error means that the world has failed, now or earlier.
    pub fn tick(&mut self, length: TickLength) -> Result<(), Fault> {
        self.tick_in(Pass::First, length)
    }

    fn tick_in(&mut self, pass: Pass, length: TickLength) -> Result<(), Fault> {
        self.check_sound()?;
        let Run { scheduled, timeline, .. } = &self.run;
        if scheduled.has_due(timeline.tick()) && timeline.clone().begin_tick(length) == 0 {
            self.run.keep_settled();
        }
        // The entry is written whatever comes of them, so that commands that fail the world fail its replay too.
        let applied = self.apply_scheduled(pass);
        self.note(length.into());
        applied?;
        // rapier would enter the pool at each step, and its threads would doze off in between.
        self.guarded(|world| world.pool.clone().install(|| world.run_steps(length)))
    }

    fn run_steps(&mut self, length: TickLength) -> Result<(), String> {
        let Self { run, events, epoch, work, .. } = self;
        run.revision = 0;
        run.physics.begin_tick(run.timeline.seconds_in(length));
        for left_in_tick in (1..=run.timeline.begin_tick(length)).rev() {
            let time = run.timeline.time();
            run.timeline.count_step();
            run.unsettled = None;
            run.physics.step(Step { time, dt: run.timeline.physics_dt(), left_in_tick })?;
            *work += run.physics.work();
            let (tick, time) = (run.timeline.tick(), run.timeline.time());
            events.record(&run.physics, || Event { epoch: *epoch, tick, time, ..Default::default() });
        }
        run.physics.end_tick();
        Ok(())
    }

    /// The journal has them as they were scheduled, so a replay applies them here too.
    fn apply_scheduled(&mut self, pass: Pass) -> Result<(), Fault> {
        let (due, time) = (self.run.timeline.tick(), self.run.timeline.time());
        let refused = std::mem::take(&mut self.refused_schedules);
        for (place, commands) in (0..).zip(self.run.scheduled.take_due(due)) {
            let outcome = match refused.contains(&place) {
                true => Err(Fault::new(FaultKind::ResourceExhausted, "they passed a limit when they first ran")),
                false => self.admit_and_carry_out(pass, commands, false),
            };
            if let Some(fault) = outcome.as_ref().err().filter(|it| it.kind() == FaultKind::ResourceExhausted) {
                // Limits differ between servers, so they must never change what a journal leads to.
                if pass == Pass::Replay && !refused.contains(&place) {
                    return Err(fault.clone());
                }
                self.note(JournalEntry { kind: Some(journal_entry::Kind::RefusedSchedule(place)) });
            }
            let messages = match outcome {
                Ok(applied) => applied.warnings.iter().map(|it| format!("scheduled for tick {due}: {it}")).collect(),
                Err(fault) => vec![format!("the commands scheduled for tick {due} were refused: {fault}")],
            };
            self.check_sound()?;
            for message in messages {
                let (kind, epoch, tick) = (EventKind::Warning.into(), self.epoch, due + 1);
                self.events.push(Event { kind, epoch, tick, time, message, ..Default::default() });
            }
        }
        Ok(())
    }

    pub fn run(&mut self, mut span: Span) -> Result<(), Fault> {
        span.try_for_each(|length| self.tick(length))
    }

    /// Changes how many threads step the world. It never changes a result.
    pub fn set_threads(&mut self, threads: usize) -> Result<(), Fault> {
        if threads != self.threads() {
            self.pool = if threads > 1 { worker::pool(threads)? } else { self.worker.0.clone() };
            self.run.physics.set_pool(self.pool.clone());
        }
        Ok(())
    }

    pub fn threads(&self) -> usize {
        self.pool.current_num_threads()
    }

    pub fn name(&self) -> StateName {
        StateName { epoch: self.epoch, tick: self.run.timeline.tick(), revision: self.run.revision }
    }

    /// With every default filled in.
    pub fn timing(&self) -> Timing {
        self.start.settings.timing.unwrap_or_default()
    }

    pub fn timeline(&self) -> &Timeline {
        &self.run.timeline
    }

    pub(crate) fn layout(&self) -> &Layout {
        self.run.physics.layout()
    }

    pub fn body_count(&self) -> usize {
        self.run.physics.layout().bodies.len()
    }

    /// Why the world has stopped, if it has.
    pub fn failure(&self) -> Option<&str> {
        self.run.failure.as_deref()
    }

    pub fn check_sound(&self) -> Result<(), Fault> {
        self.failure().map_or(Ok(()), |reason| {
            Err(Fault::new(FaultKind::FailedPrecondition, format!("the world has failed: {reason}"))
                .with_remedy("reset, rewind or restore it, or load a scene"))
        })
    }

    fn begin_epoch(&mut self, run: Run) {
        self.run = run;
        self.run.physics.set_pool(self.pool.clone());
        self.epoch += 1;
        self.events.begin_epoch(Some(&self.run.physics).filter(|_| self.run.timeline.physics_steps() > 0));
    }

    fn note(&mut self, entry: JournalEntry) {
        self.run.note(&entry);
        if let Some(journal) = &mut self.journal {
            journal.push(entry);
        }
    }

    /// The entry is written first, so that a command that fails the world fails its replay too.
    fn carry_out(&mut self, command: Kind, layout: Layout, is_journalled: bool, applied: &mut Applied) {
        let unsettles = self.run.physics.would_unsettle(&command, &layout);
        self.work += if unsettles { self.work_of_checkpoint() } else { 1 };
        if is_journalled {
            if unsettles {
                self.run.keep_settled();
            }
            if self.journal.is_some() || self.run.unsettled.is_some() {
                self.note(JournalEntry {
                    kind: Some(journal_entry::Kind::Command(Command { kind: Some(command.clone()) })),
                });
            }
            self.run.revision += 1;
        }
        if matches!(command, Kind::Reset(_)) {
            let run = Run::again(&self.start, &mut self.solids);
            self.begin_epoch(run);
        } else {
            self.run.carry_out(&command, layout, &mut self.solids, applied);
        }
    }

    /// Fails this world, and nothing else, if `change` panics or gives a reason.
    fn guarded(&mut self, change: impl FnOnce(&mut Self) -> Result<(), String>) -> Result<(), Fault> {
        let outcome =
            catch_unwind(AssertUnwindSafe(|| change(self))).unwrap_or_else(|panic| Err(panic_reason(&*panic)));
        outcome.or_else(|reason| {
            self.run.failure = Some(format!("at tick {}, {reason}", self.run.timeline.tick()));
            self.check_sound()
        })
    }
}

fn build(scene: Scene, solids: &mut Solids) -> Result<(Arc<Start>, Run, Vec<Fault>), Fault> {
    caught(|| {
        let mut warnings = Vec::new();
        let start = admit_scene(scene, solids, &mut warnings)?;
        overlaps::check_scene(&start, solids)?;
        let run = Run::new(&start, solids, &mut warnings);
        Ok((Arc::new(start), run, warnings))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_fails_the_world_until_it_is_reset() {
        let (mut world, _) = World::new(Scene::default(), &Worker::new().unwrap()).unwrap();
        world.guarded(|_| panic!("stale handle")).unwrap_err();
        assert_eq!(world.failure(), Some("at tick 0, the physics panicked: stale handle"));
        assert_eq!(world.tick(TickLength::Whole).unwrap_err().kind(), FaultKind::FailedPrecondition);

        world.apply(vec![tickd_proto::v1::Reset {}.into()]).unwrap();
        assert_eq!(world.tick(TickLength::Whole), Ok(()));
    }
}
