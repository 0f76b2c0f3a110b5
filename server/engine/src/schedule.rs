//! Commands that are waiting for their tick. They are part of the world's state.

use std::collections::BTreeMap;

use prost::Message;
use tickd_proto::v1::{Command, Schedule};
use xxhash_rust::xxh3::xxh3_64_with_seed;

#[derive(Default)]
pub struct Scheduled {
    /// In the order in which they were given, for each tick.
    lists: BTreeMap<u64, Vec<Schedule>>,
    bytes: usize,
}

impl Scheduled {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn add(&mut self, schedule: Schedule) {
        self.bytes += size_of_list(&schedule);
        self.lists.entry(schedule.tick).or_default().push(schedule);
    }

    pub fn take_due(&mut self, tick: u64) -> Vec<Vec<Command>> {
        let due = self.lists.remove(&tick).unwrap_or_default();
        self.bytes -= due.iter().map(size_of_list).sum::<usize>();
        due.into_iter().map(|schedule| schedule.commands).collect()
    }

    pub fn write_bytes(&self, bytes: &mut Vec<u8>) {
        let lists = self.lists.values().flatten();
        let digest = lists.fold(None, |seed, list| Some(xxh3_64_with_seed(&list.encode_to_vec(), seed.unwrap_or(0))));
        bytes.extend(digest.into_iter().flat_map(u64::to_le_bytes));
    }
}

/// Roughly what one takes in memory.
pub fn size_of_list(schedule: &Schedule) -> usize {
    schedule.encoded_len() + (1 + schedule.commands.len()) * size_of::<Command>()
}
