//! A world's whole state, frozen.

mod assets;
mod file;
mod open;
mod portable;
mod save;

use std::sync::Arc;

use prost::Message;
use tickd_proto::Fault;
use tickd_proto::v1::{Moment, Selector};

pub use self::assets::Assets;
pub use self::open::Opener;
use crate::door::Start;
use crate::run::Run;
use crate::schedule::size_of_list;
use crate::snapshot::Snapshot;
use crate::solids::{Solids, WeakSolids};
use crate::{Access, Selection, Worker, World};

/// Cheap to clone, and to send to another thread.
#[derive(Clone)]
pub struct Checkpoint(Arc<Frozen>);

struct Frozen {
    origin: Origin,
    run: Run,
    epoch: u64,
    inexact: Option<String>,
}

/// A scene, and those of its hulls that something still holds.
#[derive(Clone)]
pub struct Origin {
    pub start: Arc<Start>,
    pub solids: WeakSolids,
}

impl Origin {
    /// At tick 0.
    pub fn world(&self, epoch: u64, worker: &Worker) -> World {
        let mut solids = self.solids.upgrade();
        let run = Run::new(&self.start, &mut solids, &mut Vec::new());
        World::around(self.start.clone(), run, solids, epoch, worker)
    }
}

impl Checkpoint {
    pub(crate) fn new(origin: Origin, run: Run, epoch: u64) -> Self {
        Self(Arc::new(Frozen { origin, run, epoch, inexact: None }))
    }

    pub(crate) fn parts(&self) -> (Arc<Start>, Run, Solids) {
        (self.0.origin.start.clone(), self.0.run.clone(), self.0.origin.solids.upgrade())
    }

    /// A new world in this state, and in this epoch.
    pub fn world(&self, worker: &Worker) -> World {
        let (start, run, solids) = self.parts();
        World::around(start, run, solids, self.0.epoch, worker)
    }

    pub fn moment(&self) -> Moment {
        let Frozen { run: Run { timeline, revision, .. }, epoch, .. } = &*self.0;
        Moment { epoch: *epoch, tick: timeline.tick(), revision: *revision, time: timeline.time() }
    }

    pub fn snapshot(&self) -> Snapshot {
        self.0.run.snapshot(&self.0.origin.start, self.0.epoch)
    }

    /// `field` is what a request calls the selectors.
    pub fn select(&self, field: &str, selectors: &[Selector], access: Access) -> Result<Selection, Fault> {
        Selection::new(field, selectors, access, self.0.run.physics.layout())
    }

    /// Why it will not continue as the world that was saved would have, if it was opened from a portable part.
    pub fn inexact(&self) -> Option<&str> {
        self.0.inexact.as_deref()
    }

    /// What a reply says of a world that has been made from it.
    pub fn warnings(&self) -> Vec<String> {
        Vec::from_iter(self.0.inexact.clone())
    }

    /// Roughly the memory that it takes, less what it shares with its world.
    pub fn bytes(&self) -> usize {
        self.0.run.bytes()
    }

    /// What else it keeps in memory, and may share with others: the address of each thing, and roughly its size.
    pub fn shared(&self) -> Vec<(usize, usize)> {
        let (start, layout) = (&self.0.origin.start, self.0.run.physics.layout());
        let assets = start.layout.assets.values().chain(layout.assets.values());
        let spawned = layout.bodies.since(start.layout.bodies.next_id());
        (assets.map(|it| (Arc::as_ptr(it).addr(), it.encoded_len())))
            .chain(spawned.map(|(_, it)| (Arc::as_ptr(it).addr(), it.encoded_len())))
            .chain(self.0.run.scheduled.iter().map(|it| (std::ptr::from_ref(it).addr(), size_of_list(it))))
            .chain([(Arc::as_ptr(start).addr(), start.layout.bodies.bulk().bytes)])
            .collect()
    }
}
