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
    /// The sum of the lists' digests. Every state is hashed, so it is kept up as they come and go.
    digest: u64,
}

impl Scheduled {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn add(&mut self, schedule: Schedule) {
        self.bytes += size_of_list(&schedule);
        let list = self.lists.get(&schedule.tick).cloned().unwrap_or_default();
        self.digest = self.digest.wrapping_add(digest_of_list((list.len(), &schedule)));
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
        self.digest = due.iter().enumerate().map(digest_of_list).fold(self.digest, u64::wrapping_sub);
        due.iter().map(|schedule| schedule.commands.clone()).collect()
    }

    pub fn write_bytes(&self, bytes: &mut Vec<u8>) {
        if !self.lists.is_empty() {
            bytes.extend(self.digest.to_le_bytes());
        }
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

/// Its place among the lists of its tick counts, as it does in a run.
fn digest_of_list((place, schedule): (usize, &Schedule)) -> u64 {
    xxh3_64_with_seed(&schedule.encode_to_vec(), place as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hashed(lists: &[(u64, usize)], due: Option<u64>) -> Vec<u8> {
        let list = |&(tick, length)| Schedule { tick, commands: vec![Command::default(); length] };
        let (mut scheduled, mut bytes): (Scheduled, _) = (lists.iter().map(list).collect(), Vec::new());
        due.into_iter().for_each(|tick| drop(scheduled.take_due(tick)));
        scheduled.write_bytes(&mut bytes);
        bytes
    }

    #[test]
    fn the_digest_is_of_what_waits_and_of_its_order_within_a_tick() {
        let waiting = hashed(&[(5, 1), (5, 2), (7, 1)], None);
        assert_eq!(hashed(&[(7, 1), (3, 1), (5, 1), (3, 2), (5, 2)], Some(3)), waiting);
        assert_ne!(hashed(&[(5, 2), (5, 1), (7, 1)], None), waiting);
        assert_ne!(hashed(&[(5, 1), (5, 2), (8, 1)], None), waiting);
        assert_eq!(hashed(&[(3, 1)], Some(3)), hashed(&[], None));
    }
}
