//! Contacts and triggers that begin and end, kept until they are read.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use tickd_proto::v1::{Body, Event, EventKind};

use crate::limits::MAX_EVENTS;
use crate::physics::Physics;

/// Bodies that touch have parted once they are this far apart, so that a resting contact does not flicker.
const PARTED_M: f64 = 0.002;

#[derive(Default)]
pub struct Events {
    /// Keyed by whether it is a trigger, and the two ids. `None` until someone listens: finding them costs time.
    pairs: Option<Pairs>,
    queue: VecDeque<Event>,
    /// How many there have ever been.
    count: u64,
}

/// The bodies are kept for their names, since one may be gone by the time that the two part.
type Pairs = BTreeMap<(bool, [u32; 2]), [Arc<Body>; 2]>;

/// What a reader had not seen.
#[derive(Clone, Debug, Default)]
pub struct News {
    pub events: Vec<Event>,
    /// How many before those no longer fit in the queue.
    pub missed: u64,
    /// Where to read from next.
    pub cursor: u64,
}

impl Events {
    /// Gives the cursor of the next event.
    pub fn listen(&mut self, physics: &Physics) -> u64 {
        self.pairs.get_or_insert_with(|| pairs(physics, &Pairs::new()));
        self.count
    }

    pub fn since(&self, cursor: u64) -> News {
        let unread = self.count.saturating_sub(cursor);
        let kept = unread.min(self.queue.len() as u64);
        let events = self.queue.range(self.queue.len() - kept as usize..).cloned().collect();
        News { events, missed: unread - kept, cursor: self.count }
    }

    /// Whether each pair is a trigger's, and its names. Empty until someone listens.
    pub fn touching(&self) -> impl Iterator<Item = (bool, [&str; 2])> {
        self.pairs.iter().flatten().map(|(key, [body, other])| (key.0, [body.name.as_str(), other.name.as_str()]))
    }

    pub fn push(&mut self, event: Event) {
        if self.queue.len() == MAX_EVENTS {
            self.queue.pop_front();
        }
        self.queue.push_back(event);
        self.count += 1;
    }

    /// What touches in a restored world began to do so before it was saved. `physics` is `None` for a fresh one.
    pub fn begin_epoch(&mut self, physics: Option<&Physics>) {
        if let Some(touching) = &mut self.pairs {
            *touching = physics.map(|physics| pairs(physics, &Pairs::new())).unwrap_or_default();
        }
    }

    /// After a step. `when` has the event's epoch, tick and time.
    pub fn record(&mut self, physics: &Physics, when: impl Fn() -> Event) {
        let Some(before) = &self.pairs.take() else { return };
        let now = pairs(physics, before);
        let changes = [
            (before, &now, [EventKind::ContactEnd, EventKind::TriggerExit]),
            (&now, before, [EventKind::ContactBegin, EventKind::TriggerEnter]),
        ];
        for (with, without, kinds) in changes {
            for (key, [body, other]) in with.iter().filter(|(key, _)| !without.contains_key(key)) {
                let (kind, body, other) = (kinds[usize::from(key.0)].into(), body.name.clone(), other.name.clone());
                self.push(Event { kind, body, other, ..when() });
            }
        }
        self.pairs = Some(now);
    }
}

fn pairs(physics: &Physics, before: &Pairs) -> Pairs {
    let contacts = physics
        .contact_points()
        .filter(|point| point.is_touching() || point.depth > -PARTED_M && before.contains_key(&(false, point.bodies)));
    let mut pairs = Pairs::new();
    let welded_inside = before.keys().copied().filter(|&(is_trigger, it)| is_trigger && physics.is_fixed_inside(it));
    let triggered = physics.triggered().map(|bodies| (true, bodies)).chain(welded_inside);
    for key in contacts.map(|point| (false, point.bodies)).chain(triggered) {
        pairs.entry(key).or_insert_with(|| key.1.map(|body| physics.layout().bodies[body].clone()));
    }
    pairs
}
