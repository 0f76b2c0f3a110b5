//! Hands the newest state to watchers that ask for it. One that does not ask costs the world nothing.

use std::sync::Arc;

use tickd_engine::{MarkerSet, News, Snapshot};
use tickd_proto::v1::{Description, WorldStatus};

use super::{Reply, Runner};

/// A world at one moment, shared by everyone who reads it.
#[derive(Debug)]
pub struct Picture {
    /// Rises whenever the state or the status changes.
    pub version: u64,
    pub status: WorldStatus,
    pub snapshot: Arc<Snapshot>,
    pub load_report: Arc<[String]>,
    pub markers: MarkerSet,
}

impl Picture {
    pub fn describe(&self) -> Description {
        self.snapshot.contents.describe(self.load_report.to_vec())
    }
}

/// A picture, and the events that led up to it.
pub type Delivery = (Arc<Picture>, News);

#[derive(Default)]
pub struct Fanout {
    version: u64,
    snapshot: Option<Arc<Snapshot>>,
    /// Watchers that have the newest picture, and wait for the next, with their cursors of events.
    waiting: Vec<(Option<u64>, Reply<Delivery>)>,
}

impl Runner {
    /// The state now. It is built once, however many ask.
    pub fn snapshot(&mut self) -> Arc<Snapshot> {
        let current = self.fanout.snapshot.take().filter(|snapshot| snapshot.name == self.world.name());
        self.fanout.snapshot.insert(current.unwrap_or_else(|| Arc::new(self.world.snapshot()))).clone()
    }

    pub fn picture(&mut self) -> Arc<Picture> {
        let (version, load_report, markers) =
            (self.fanout.version, self.world.load_report().clone(), self.markers.clone());
        Arc::new(Picture { version, status: self.board.status(), snapshot: self.snapshot(), load_report, markers })
    }

    /// Gives the cursor of the next event.
    pub fn listen(&mut self) -> u64 {
        self.world.listen()
    }

    pub(super) fn news(&self, cursor: Option<u64>) -> News {
        cursor.map(|cursor| self.world.events_since(cursor)).unwrap_or_default()
    }

    /// Replies with a picture newer than the version `seen`, as soon as there is one.
    pub fn watch(&mut self, seen: Option<u64>, cursor: Option<u64>, reply: Reply<Delivery>) {
        self.fanout.waiting.retain(|(_, waiting)| !waiting.is_closed());
        if seen == Some(self.fanout.version) {
            self.fanout.waiting.push((cursor, reply));
        } else {
            self.board.count_frame();
            let _ = reply.send(Ok((self.picture(), self.news(cursor))));
        }
    }

    /// Tells the journal's keepers, the board and the waiting watchers that something has changed.
    pub(super) fn publish(&mut self) {
        self.flush_journal();
        self.fanout.version += 1;
        self.board.post(self.build_status());
        if !self.fanout.waiting.is_empty() {
            let picture = self.picture();
            for (cursor, reply) in std::mem::take(&mut self.fanout.waiting) {
                self.board.count_frame();
                let _ = reply.send(Ok((picture.clone(), self.news(cursor))));
            }
        }
    }
}
