//! Where a world's ticks and its past come from: the physics and a history, or a recording.

use tickd_engine::time::TickLength;
use tickd_engine::{History, Worker, World};
use tickd_proto::v1::{JournalEntry, WorldStatus};
use tickd_proto::{Fault, FaultKind};

use super::jumps::Jump;
use super::replay::Replay;

pub enum Source {
    Physics(Option<History>),
    Recording(Box<Replay>),
}

/// Gives a copy of a world as it was. It takes the copy that the last one gave, which may be near.
pub type Way = Box<dyn FnOnce(Option<World>, &Worker) -> Result<World, Fault> + Send>;

impl Source {
    pub fn tick(&mut self, world: &mut World, length: TickLength) -> Result<(), Fault> {
        match self {
            Self::Physics(_) => world.tick(length),
            Self::Recording(replay) => replay.tick(world),
        }
    }

    /// Whether anything but a file may change the world.
    pub fn check_live(&self) -> Result<(), Fault> {
        let Self::Recording(_) = self else { return Ok(()) };
        let fault = Fault::new(FaultKind::FailedPrecondition, "the world plays a recording, which cannot be changed");
        Err(fault.with_remedy("fork it"))
    }

    /// Whether the last tick went well.
    pub fn check_sound(&self, world: &World) -> Result<(), Fault> {
        world.check_sound()?;
        match self {
            Self::Physics(_) => Ok(()),
            Self::Recording(replay) => replay.check_sound(),
        }
    }

    /// Whether it has run out of ticks, as the physics never does.
    pub fn is_over(&self, world: &World) -> bool {
        matches!(self, Self::Recording(replay) if replay.is_over(world))
    }

    pub fn check_next_tick(&self, world: &World) -> Result<(), Fault> {
        self.check_sound(world)?;
        if !self.is_over(world) {
            return Ok(());
        }
        let problem = format!("the recording ends at tick {}", world.name().tick);
        Err(Fault::new(FaultKind::OutOfRange, problem).with_remedy("rewind it, or fork it"))
    }

    pub fn keeps_journal(&self) -> bool {
        matches!(self, Self::Physics(Some(_)))
    }

    /// `entries` have brought the world to where it is.
    pub fn write(&mut self, entries: &[JournalEntry], world: &World) {
        if let Self::Physics(Some(history)) = self
            && !entries.is_empty()
        {
            history.write(entries, world);
        }
    }

    pub fn note_jump(&mut self, jump: Jump, world: &World) {
        match (self, jump) {
            (Self::Physics(None), _) => {}
            (Self::Physics(Some(history)), Jump::Back) => history.cut_back(world),
            (Self::Physics(Some(history)), Jump::Elsewhere) => *history = History::new(history.budget_bytes(), world),
            (Self::Recording(replay), _) => replay.note_jump(),
        }
    }

    pub fn way_to(&self, tick: u64, world: &World) -> Result<Way, Fault> {
        let (name, threads) = (world.name(), world.threads());
        let history = match self {
            Self::Physics(history) => history,
            Self::Recording(replay) => return Ok(replay.way_to(tick, name.epoch, threads)),
        };
        if (name.tick, name.revision) == (tick, 0)
            && let Ok(present) = world.checkpoint()
        {
            return Ok(Box::new(move |_, worker| Ok(present.world(worker))));
        }
        let Some(history) = history else {
            let (problem, remedy) = match world.failure() {
                None => ("is not the present, and the world keeps no history", "set history_bytes in its run policy"),
                Some(_) => ("is lost: the world failed with no history", "set history_bytes, then reset or restore it"),
            };
            return Err(Fault::new(FaultKind::OutOfRange, problem).within("tick").with_value(tick).with_remedy(remedy));
        };
        let route = history.route(tick)?;
        Ok(Box::new(move |near, worker| route.follow(near, worker, threads)))
    }

    pub fn report(&self, status: &mut WorldStatus) {
        match self {
            Self::Physics(history) => status.history = history.as_ref().map(History::status),
            Self::Recording(replay) => replay.report(status),
        }
    }
}
