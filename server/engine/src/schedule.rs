//! Commands that are waiting for their tick. They are part of the world's state.

use prost::Message;
use rpds::{RedBlackTreeMapSync, VectorSync};
use tickd_proto::v1::{Command, Schedule};
use xxhash_rust::xxh3::xxh3_64_with_seed;

#[derive(Clone, Default)]
pub struct Scheduled {
    /// In the order in which they were given, for each tick. Checkpoints share them.
    lists: RedBlackTreeMapSync<u64, VectorSync<Schedule>>,
    bytes: usize,
}

impl Scheduled {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn add(&mut self, schedule: Schedule) {
        self.bytes += size_of_list(&schedule);
        let list = self.lists.get(&schedule.tick).cloned().unwrap_or_default();
        self.lists.insert_mut(schedule.tick, list.push_back(schedule));
    }

    pub fn iter(&self) -> impl Iterator<Item = &Schedule> {
        self.lists.values().flatten()
    }

    pub fn has_due(&self, tick: u64) -> bool {
        self.lists.contains_key(&tick)
    }

    pub fn take_due(&mut self, tick: u64) -> Vec<Vec<Command>> {
        let Some(due) = self.lists.get(&tick).cloned() else { return Vec::new() };
        self.lists.remove_mut(&tick);
        self.bytes -= due.iter().map(size_of_list).sum::<usize>();
        due.iter().map(|schedule| schedule.commands.clone()).collect()
    }

    pub fn write_bytes(&self, bytes: &mut Vec<u8>) {
        let digest =
            self.iter().fold(None, |seed, list| Some(xxh3_64_with_seed(&list.encode_to_vec(), seed.unwrap_or(0))));
        bytes.extend(digest.into_iter().flat_map(u64::to_le_bytes));
    }
}

impl FromIterator<Schedule> for Scheduled {
    fn from_iter<T: IntoIterator<Item = Schedule>>(lists: T) -> Self {
        let mut scheduled = Self::default();
        lists.into_iter().for_each(|list| scheduled.add(list));
        scheduled
    }
}

/// Roughly what one takes in memory.
pub fn size_of_list(schedule: &Schedule) -> usize {
    schedule.encoded_len() + (1 + schedule.commands.len()) * size_of::<Command>()
}
