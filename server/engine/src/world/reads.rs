//! What can be asked of a world. None of it changes a run.

use std::sync::Arc;

use tickd_proto::Fault;
use tickd_proto::v1::{Asset, Command, Condition, Moment, Selector, command::Kind};

use super::World;
use crate::caught::caught;
use crate::door::admit_commands;
use crate::events::News;
use crate::queries::{Query, View};
use crate::selection::{Access, Selection};
use crate::snapshot::{Snapshot, StateName};
use crate::until::Until;

impl World {
    pub fn snapshot(&self) -> Snapshot {
        self.run.snapshot(&self.start, self.epoch)
    }

    pub fn asset(&self, id: &str) -> Result<Arc<Asset>, Fault> {
        self.run.physics.layout().find_asset("id", id).cloned()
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
}
