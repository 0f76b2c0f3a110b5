//! A world, and the only two things that change it: commands and ticks.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};

use rayon::ThreadPool;
use tickd_proto::v1::{Command, Journal, Scene, Timing, command::Kind, journal_entry, scene_source::Source};
use tickd_proto::{Fault, FaultKind};

use crate::door::{admit_commands, admit_scene};
use crate::journal::JournalWriter;
use crate::limits::MAX_STEPS_PER_TICK;
use crate::physics::Physics;
use crate::snapshot::{Contents, Snapshot, StateName};
use crate::time::{Span, TickLength, Timeline};
use crate::worker::{self, Worker};

pub struct World {
    /// As it passed the door. A reset goes back to it.
    scene: Scene,
    epoch: u64,
    run: Run,
    worker: Worker,
    /// The worker's pool, or a wider one of this world's own.
    pool: Arc<ThreadPool>,
}

/// Everything that a new epoch starts afresh.
struct Run {
    physics: Physics,
    timeline: Timeline,
    journal: JournalWriter,
    revision: u64,
    failure: Option<String>,
    contents: Option<Arc<Contents>>,
}

/// What a list of commands did.
#[derive(Debug, Default)]
pub struct Applied {
    /// The ids of the new bodies, in order.
    pub spawned: Vec<u32>,
    pub warnings: Vec<Fault>,
}

impl Run {
    fn new(scene: &Scene, pool: &Arc<ThreadPool>) -> Self {
        Self {
            physics: Physics::new(scene, pool.clone()),
            timeline: Timeline::new(&scene.timing.unwrap_or_default()),
            journal: JournalWriter::default(),
            revision: 0,
            failure: None,
            contents: None,
        }
    }
}

impl World {
    /// A world at tick 0 of epoch 0, and the scene's warnings.
    pub fn new(scene: Scene, worker: &Worker) -> Result<(Self, Vec<Fault>), Fault> {
        let (scene, run, warnings) = build(scene, &worker.0)?;
        Ok((Self { scene, epoch: 0, run, worker: worker.clone(), pool: worker.0.clone() }, warnings))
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
        let warnings;
        (self.scene, self.run, warnings) = build(scene, &self.pool)?;
        self.epoch += 1;
        Ok(warnings)
    }

    /// Applies all of the commands, or refuses them all.
    pub fn apply(&mut self, commands: Vec<Command>) -> Result<Applied, Fault> {
        if !matches!(commands.first(), None | Some(Command { kind: Some(Kind::Reset(_)) })) {
            self.check_sound()?;
        }
        let mut applied = Applied::default();
        let (roster, physics_dt) = (self.run.physics.roster(), self.run.timeline.physics_dt());
        let admitted = admit_commands(commands, &self.scene, roster, physics_dt, &mut applied.warnings)?;
        self.guarded(|world| {
            admitted.into_iter().for_each(|command| world.carry_out(command, &mut applied.spawned));
            Ok(())
        })?;
        Ok(applied)
    }

    /// Runs one tick. An error means that the world has failed, now or earlier.
    pub fn tick(&mut self, length: TickLength) -> Result<(), Fault> {
        self.check_sound()?;
        self.guarded(|Self { run, .. }| {
            run.journal.tick(length);
            run.revision = 0;
            for _ in 0..run.timeline.begin_tick(length) {
                let time = run.timeline.time();
                run.timeline.count_step();
                run.physics.step(time, run.timeline.physics_dt())?;
            }
            run.physics.end_tick();
            Ok(())
        })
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
        self.scene.timing.unwrap_or_default()
    }

    pub fn timeline(&self) -> &Timeline {
        &self.run.timeline
    }

    pub fn body_count(&self) -> usize {
        self.run.physics.roster().len()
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
        self.run.journal.read(&self.scene)
    }

    pub fn snapshot(&mut self) -> Snapshot {
        let name = self.name();
        let Run { physics, timeline, contents, .. } = &mut self.run;
        let contents = contents.get_or_insert_with(|| {
            Arc::new(Contents {
                timing: self.scene.timing.unwrap_or_default(),
                gravity: physics.gravity(),
                sleeping: self.scene.sleeping(),
                background: self.scene.background,
                bodies: physics.roster().iter().map(|(id, member)| (id, member.body.clone())).collect(),
                names_key: OnceLock::new(),
            })
        });
        let (rows, teleports) = physics.rows();
        let (time, physics_steps, input_bytes) = (timeline.time(), timeline.physics_steps(), physics.input_bytes());
        Snapshot { name, time, physics_steps, contents: contents.clone(), rows, teleports, input_bytes }
    }

    fn carry_out(&mut self, command: Kind, spawned: &mut Vec<u32>) {
        let run = &mut self.run;
        run.revision += 1;
        run.journal.command(Command { kind: Some(command.clone()) });
        if matches!(command, Kind::Spawn(_) | Kind::Remove(_) | Kind::SetGravity(_)) {
            run.contents = None;
        }
        match command {
            Kind::Spawn(spawn) => {
                if let Some(Source::Scene(scene)) = spawn.source.and_then(|source| source.source) {
                    spawned.extend(scene.bodies.into_iter().map(|body| run.physics.spawn(body)));
                }
            }
            Kind::Remove(remove) => run.physics.remove(&remove),
            Kind::SetBody(set) => run.physics.set_body(&set),
            Kind::ApplyForce(push) => run.physics.apply_force(&push, run.timeline.time()),
            Kind::ApplyImpulse(strike) => run.physics.apply_impulse(&strike),
            Kind::SetGravity(set) => run.physics.set_gravity(&set),
            Kind::SetStepDuration(set) => run.timeline.set_step_duration(set.seconds),
            Kind::Reset(_) => {
                self.run = Run::new(&self.scene, &self.pool);
                self.epoch += 1;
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

fn build(scene: Scene, pool: &Arc<ThreadPool>) -> Result<(Scene, Run, Vec<Fault>), Fault> {
    let mut warnings = Vec::new();
    let scene = admit_scene(scene, &mut warnings)?;
    let run = catch_unwind(AssertUnwindSafe(|| Run::new(&scene, pool)))
        .map_err(|panic| Fault::new(FaultKind::Internal, panic_reason(&*panic)))?;
    Ok((scene, run, warnings))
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
