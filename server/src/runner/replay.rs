//! A world that plays a recording: its ticks come from the file, and its history is all of it.

use std::sync::Arc;

use tickd_engine::World;
use tickd_proto::v1::WorldStatus;
use tickd_proto::{Fault, FaultKind};

use super::Runner;
use crate::recording::{Cursor, Player};

pub struct Replay {
    pub player: Arc<Player>,
    /// At what follows the world's tick. `None` after a jump.
    cursor: Option<Cursor>,
    /// Why it cannot go on from here.
    fault: Option<Fault>,
}

impl Replay {
    pub fn new(player: Player) -> Self {
        Self { player: Arc::new(player), cursor: None, fault: None }
    }

    /// At the end it does nothing.
    pub fn tick(&mut self, world: &mut World) -> Result<(), Fault> {
        if self.is_over(world) {
            return Ok(());
        }
        let tick = world.name().tick;
        let cursor = self.cursor.take().map_or_else(|| self.player.cursor_after(tick), Ok);
        let played = cursor.and_then(|cursor| self.player.play_to(tick + 1, self.cursor.insert(cursor), world));
        self.fault = played.clone().err();
        played
    }

    pub fn is_over(&self, world: &World) -> bool {
        self.fault.is_some() || world.name().tick >= self.player.history().last_tick
    }

    pub fn check_sound(&self) -> Result<(), Fault> {
        self.fault.clone().map_or(Ok(()), Err)
    }

    pub fn note_jump(&mut self) {
        (self.cursor, self.fault) = (None, None);
    }

    pub fn report(&self, status: &mut WorldStatus) {
        (status.replay, status.history) = (Some(self.player.status()), Some(self.player.history()));
        if let Some(fault) = &self.fault {
            status.failure = fault.to_string();
        }
    }
}

impl Runner {
    /// Whether anything but the file may change the world.
    pub(super) fn check_live(&self) -> Result<(), Fault> {
        let fault =
            || Fault::new(FaultKind::FailedPrecondition, "the world plays a recording, which cannot be changed");
        if self.replay.is_some() { Err(fault().with_remedy("fork it")) } else { Ok(()) }
    }

    /// Whether a client's step has a next tick.
    pub(super) fn check_playable(&self) -> Result<(), Fault> {
        let Some(replay) = self.replay.as_ref().filter(|it| it.is_over(&self.world)) else { return Ok(()) };
        replay.check_sound()?;
        let problem = format!("the recording ends at tick {}", self.world.name().tick);
        Err(Fault::new(FaultKind::OutOfRange, problem).with_remedy("rewind it, or fork it"))
    }
}
