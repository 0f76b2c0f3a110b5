//! A world that plays a recording: its ticks come from the file, and its history is all of it.

use std::sync::Arc;

use tickd_engine::World;
use tickd_proto::Fault;
use tickd_proto::v1::WorldStatus;

use super::source::Way;
use crate::recording::{Cursor, Player};

pub struct Replay {
    player: Arc<Player>,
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

    /// To a copy that has this epoch, which is the runner's and not the recording's.
    pub fn way_to(&self, tick: u64, epoch: u64, threads: usize) -> Way {
        let player = self.player.clone();
        Box::new(move |near, worker| {
            let mut world = player.world_at(tick, near, worker, threads)?;
            world.set_epoch(epoch);
            Ok(world)
        })
    }

    pub fn report(&self, status: &mut WorldStatus) {
        (status.replay, status.history) = (Some(self.player.status()), Some(self.player.history()));
        if let Some(fault) = &self.fault {
            status.failure = fault.to_string();
        }
    }
}
