//! A world, and the only two things that change it: commands and ticks.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use rayon::ThreadPool;
use tickd_proto::v1::{
    Command, Condition, Event, EventKind, Journal, Moment, Scene, Selector, Timing, command::Kind, journal_entry,
};
use tickd_proto::{Fault, FaultKind};

use crate::door::{Admitted, Present, Start, admit_commands, admit_scene};
use crate::events::{Events, News};
use crate::journal::JournalWriter;
use crate::layout::Layout;
use crate::limits::MAX_STEPS_PER_TICK;
use crate::physics::{self, Physics, Step};
use crate::queries::{Query, View};
use crate::schedule::Scheduled;
use crate::selection::{Access, Selection};
use crate::snapshot::{Snapshot, StateName};
use crate::solids::Solids;
use crate::time::{Span, TickLength, Timeline};
use crate::until::Until;
use crate::worker::{self, Worker};

pub struct World {
    start: Start,
    epoch: u64,
    run: Run,
    solids: Solids,
    events: Events,
    /// How many other worlds share its journal's budget.
    siblings: usize,
    worker: Worker,
    /// The worker's pool, or a wider one of this world's own.
    pool: Arc<ThreadPool>,
}

/// Everything that a new epoch starts afresh.
struct Run {
    physics: Physics,
    timeline: Timeline,
    journal: JournalWriter,
    scheduled: Scheduled,
    revision: u64,
    failure: Option<String>,
}

/// What a list of commands did.
#[derive(Clone, Debug, Default)]
pub struct Applied {
    /// The ids of the new bodies, in order.
    pub spawned: Vec<u32>,
    pub warnings: Vec<Fault>,
}

impl Run {
    fn present<'a>(&'a self, start: &'a Start) -> Present<'a> {
        let (layout, physics_dt, tick) = (self.physics.layout(), self.timeline.physics_dt(), self.timeline.tick());
        Present { start, layout, physics_dt, tick, scheduled_bytes: self.scheduled.bytes() }
    }

    fn new(start: &Start, pool: &Arc<ThreadPool>, solids: &mut Solids, warnings: &mut Vec<Fault>) -> Self {
        let mut physics = Physics::new(&start.settings, pool.clone());
        physics.grow(start.layout.clone(), solids, warnings);
        let timeline = Timeline::new(&start.settings.timing.unwrap_or_default());
        Self {
            physics,
            timeline,
            journal: JournalWriter::default(),
            scheduled: Scheduled::default(),
            revision: 0,
            failure: None,
        }
    }
}

impl World {
    /// A world at tick 0 of epoch 0, and the scene's warnings.
    pub fn new(scene: Scene, worker: &Worker) -> Result<(Self, Vec<Fault>), Fault> {
        let (mut solids, events, pool) = (Solids::default(), Events::default(), worker.0.clone());
        let (start, run, warnings) = build(scene, &pool, &mut solids)?;
        solids.forget_unused();
        Ok((Self { start, epoch: 0, run, solids, events, siblings: 0, worker: worker.clone(), pool }, warnings))
    }

    /// One of `count` new worlds of this one's scene, which share its meshes and hulls.
    pub fn sibling(&self, count: usize, worker: &Worker) -> Self {
        let (start, mut solids, pool) = (self.start.clone(), self.solids.clone(), worker.0.clone());
        let (siblings, events) = (count.saturating_sub(1), Events::default());
        let run =
            Run { journal: JournalWriter::new(siblings), ..Run::new(&start, &pool, &mut solids, &mut Vec::new()) };
        Self { start, epoch: 0, run, solids, events, siblings, worker: worker.clone(), pool }
    }

    /// Runs a journal again.
    pub fn replay(journal: Journal, worker: &Worker) -> Result<Self, Fault> {
        let (mut world, _) = Self::new(journal.scene.unwrap_or_default(), worker)?;
        for (index, entry) in journal.entries.into_iter().enumerate() {
            match entry.kind {
                Some(journal_entry::Kind::Command(command)) => world.apply(vec![command]).map(drop),
                Some(journal_entry::Kind::Ticks(ticks)) => world.run(Span::ticks(ticks)),
                Some(journal_entry::Kind::ShortTick(steps @ 0.0..=MAX_STEPS_PER_TICK)) => {
                    world.tick(TickLength::Short(steps))
                }
                _ => Err(Fault::invalid("", "is not an entry that this engine knows")),
            }
            .map_err(|fault| fault.within(format_args!("entries[{index}]")))?;
        }
        Ok(world)
    }

    /// Replaces the scene, in a new epoch, and gives its warnings. A refused scene changes nothing.
    pub fn load(&mut self, scene: Scene) -> Result<Vec<Fault>, Fault> {
        let loaded = build(scene, &self.pool, &mut self.solids).map(|(start, run, warnings)| {
            self.start = start;
            self.begin_epoch(run);
            warnings
        });
        self.solids.forget_unused();
        loaded
    }

    /// Applies all of the commands, or refuses them all.
    pub fn apply(&mut self, commands: Vec<Command>) -> Result<Applied, Fault> {
        if !matches!(commands.first(), None | Some(Command { kind: Some(Kind::Reset(_)) })) {
            self.check_sound()?;
        }
        self.admit_and_carry_out(commands, true)
    }

    fn admit_and_carry_out(&mut self, commands: Vec<Command>, is_journalled: bool) -> Result<Applied, Fault> {
        let (mut applied, Self { start, run, solids, .. }) = (Applied::default(), &mut *self);
        let is_rebuild = |it: &Command| {
            matches!(it.kind, Some(Kind::Spawn(_) | Kind::Schedule(_) | Kind::Remove(_) | Kind::RemoveModel(_)))
        };
        let changes_shapes = commands.iter().any(is_rebuild);
        let present = run.present(start);
        let admitted = caught(|| admit_commands(commands, present, solids, &mut applied.warnings));
        let outcome = admitted.and_then(|admitted| {
            self.guarded(|world| {
                for Admitted { command, layout } in admitted {
                    world.carry_out(&command, layout, &mut applied);
                    if is_journalled && !matches!(command, Kind::Reset(_)) {
                        world.run.revision += 1;
                        world.run.journal.command(Command { kind: Some(command) });
                    }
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
        self.check_sound()?;
        self.apply_scheduled()?;
        self.guarded(|Self { run, events, epoch, .. }| {
            run.journal.tick(length);
            run.revision = 0;
            for left_in_tick in (1..=run.timeline.begin_tick(length)).rev() {
                let time = run.timeline.time();
                run.timeline.count_step();
                run.physics.step(Step { time, dt: run.timeline.physics_dt(), left_in_tick })?;
                let (tick, time) = (run.timeline.tick(), run.timeline.time());
                events.record(&run.physics, || Event { epoch: *epoch, tick, time, ..Default::default() });
            }
            run.physics.end_tick();
            Ok(())
        })
    }

    /// The journal has them as they were scheduled, so a replay applies them here too.
    fn apply_scheduled(&mut self) -> Result<(), Fault> {
        let (due, time) = (self.run.timeline.tick(), self.run.timeline.time());
        for commands in self.run.scheduled.take_due(due) {
            let messages = match self.admit_and_carry_out(commands, false) {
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
                .with_remedy("reset it, or load a scene"))
        })
    }

    /// This epoch so far. `None` if it has outgrown `limits::MAX_JOURNAL_BYTES`.
    pub fn journal(&self) -> Option<Journal> {
        self.run.journal.read(self.start.scene())
    }

    pub fn snapshot(&mut self) -> Snapshot {
        let name = self.name();
        let Run { physics, timeline, scheduled, .. } = &mut self.run;
        let (contents, (rows, teleports)) = (physics.contents(&self.start.settings), physics.rows());
        let (time, physics_steps) = (timeline.time(), timeline.physics_steps());
        let (joint_rows, mut input_bytes) = (physics.joint_rows(), physics.input_bytes());
        scheduled.write_bytes(&mut input_bytes);
        Snapshot { name, time, physics_steps, contents, rows, teleports, joint_rows, input_bytes }
    }

    /// Answers a read.
    pub fn query<Q: Query>(&self, query: &Q) -> Result<Q::Answer, Fault> {
        self.check_sound()?;
        caught(|| query.answer(&View { physics: &self.run.physics, at: Some(self.moment()) }))
    }

    pub fn moment(&self) -> Moment {
        let StateName { epoch, tick, revision } = self.name();
        Moment { epoch, tick, revision, time: self.run.timeline.time() }
    }

    /// `field` is what a request calls the selectors. One for reading is a [`Query`].
    pub fn select(&self, field: &str, selectors: &[Selector], access: Access) -> Result<Selection, Fault> {
        Selection::new(field, selectors, access, self.run.physics.layout())
    }

    pub fn check_selection(&self, selection: &Selection) -> Result<(), Fault> {
        selection.check_present(self.run.physics.layout())
    }

    /// Checks conditions against the world as it will be after `commands`, and changes nothing.
    pub fn until(&mut self, conditions: &[Condition], commands: &[Command]) -> Result<Until, Fault> {
        if conditions.is_empty() {
            return Ok(Until::default());
        }
        let (present, solids) = (self.run.present(&self.start), &mut self.solids);
        let admitted = caught(|| admit_commands(commands.to_vec(), present, solids, &mut Vec::new()))?;
        let is_reset = admitted.iter().any(|it| matches!(it.command, Kind::Reset(_)));
        let layout = admitted.last().map_or(present.layout, |last| &last.layout);
        let mut until = Until::new(conditions, layout, if is_reset { 0.0 } else { self.run.timeline.time() })?;
        if until.needs_events() {
            until.cursor = self.listen();
        }
        Ok(until)
    }

    /// After a tick: the index of the first condition that holds.
    pub fn met(&self, until: &mut Until) -> Option<u32> {
        until.met(&self.run.physics, &self.events, self.run.timeline.time())
    }

    /// Has the world keep contact and trigger events from now on, and gives the cursor of the next.
    pub fn listen(&mut self) -> u64 {
        self.events.listen(&self.run.physics)
    }

    pub fn events_since(&self, cursor: u64) -> News {
        self.events.since(cursor)
    }

    fn begin_epoch(&mut self, run: Run) {
        self.run = Run { journal: JournalWriter::new(self.siblings), ..run };
        self.epoch += 1;
        self.events.begin_epoch();
    }

    fn carry_out(&mut self, command: &Kind, layout: Layout, applied: &mut Applied) {
        let (Run { physics, timeline, scheduled, .. }, solids) = (&mut self.run, &mut self.solids);
        let before = physics.layout();
        match command {
            Kind::Spawn(_) => applied.spawned.extend(physics.grow(layout, solids, &mut applied.warnings)),
            Kind::Remove(it) => physics.shrink(layout, &[physics::id(&it.body)], solids),
            Kind::RemoveJoint(it) => {
                let child = before.joints.id_of(&it.joint).map(|joint| before.ends(joint).1);
                physics.shrink(layout, child.as_slice(), solids);
            }
            Kind::RemoveModel(it) => {
                let links = before.models.id_of(&it.model).map(|model| before.links_of(model));
                physics.shrink(layout, &links.unwrap_or_default(), solids);
            }
            Kind::RemoveSensor(_) => physics.shrink(layout, &[], solids),
            Kind::SetBody(it) => physics.set_body(it, solids),
            Kind::MoveBody(it) => physics.move_body(it, timeline.time()),
            Kind::ApplyForce(it) => physics.apply_force(it, timeline.time()),
            Kind::ApplyImpulse(it) => physics.apply_impulse(it),
            Kind::SetTargets(it) => {
                physics.set_targets(it, &mut applied.warnings);
                physics.set_expiries(it, timeline.time());
            }
            Kind::SetParameters(it) => physics.set_parameters(it, layout, solids),
            Kind::Schedule(it) => scheduled.add(it.clone()),
            Kind::SetValues(_) => unreachable!("the door expands it"),
            Kind::SetGains(it) => physics.set_gains(it),
            Kind::SetJointState(it) => physics.set_joint_state(it),
            Kind::SetGravity(it) => physics.set_gravity(it),
            Kind::SetStepDuration(it) => timeline.set_step_duration(it.seconds),
            Kind::Reset(_) => {
                let run = Run::new(&self.start, &self.pool, solids, &mut Vec::new());
                self.begin_epoch(run);
            }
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

fn build(scene: Scene, pool: &Arc<ThreadPool>, solids: &mut Solids) -> Result<(Start, Run, Vec<Fault>), Fault> {
    caught(|| {
        let mut warnings = Vec::new();
        let start = admit_scene(scene, solids, &mut warnings)?;
        let run = Run::new(&start, pool, solids, &mut warnings);
        Ok((start, run, warnings))
    })
}

/// For work that changes no world, so that a panic in it need fail only the call.
fn caught<T>(work: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|panic| Err(Fault::new(FaultKind::Internal, panic_reason(&*panic))))
}

fn panic_reason(panic: &(dyn Any + Send)) -> String {
    let text = panic.downcast_ref::<&str>().copied().or(panic.downcast_ref::<String>().map(String::as_str));
    format!("the physics panicked: {}", text.unwrap_or("no reason given"))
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
