//! Keeps everything that has happened to a world in its epoch, within a budget.

use prost::Message;
use tickd_proto::v1::{Command, Journal, JournalEntry, Scene, journal_entry::Kind};

use crate::limits::MAX_JOURNAL_BYTES;
use crate::time::TickLength;

#[derive(Default)]
pub struct JournalWriter {
    /// Encoded `Journal` messages of one entry each. Protobuf reads them, joined, as one.
    encoded: Vec<u8>,
    /// Whole ticks since the last entry. Counting them keeps an idle world's journal from growing.
    ticks: u64,
    is_over_budget: bool,
    /// How many worlds share one budget with this one.
    sharers: usize,
}

impl JournalWriter {
    pub fn new(sharers: usize) -> Self {
        Self { sharers, ..Self::default() }
    }

    pub fn command(&mut self, command: Command) {
        self.append(Kind::Command(command));
    }

    pub fn tick(&mut self, length: TickLength) {
        match length {
            TickLength::Whole => self.ticks += 1,
            TickLength::Short(steps) => self.append(Kind::ShortTick(steps)),
        }
    }

    /// `None` once the budget has been passed: part of a journal replays nothing.
    pub fn read(&self, scene: Scene) -> Option<Journal> {
        let mut journal = Journal::decode(self.encoded.as_slice()).ok().filter(|_| !self.is_over_budget)?;
        journal.scene = Some(scene);
        journal.entries.extend(ticks_entry(self.ticks));
        Some(journal)
    }

    fn append(&mut self, kind: Kind) {
        if self.is_over_budget {
            return;
        }
        let ticks = ticks_entry(std::mem::take(&mut self.ticks));
        let entries = ticks.into_iter().chain([JournalEntry { kind: Some(kind) }]).collect();
        self.encoded.extend(Journal { scene: None, entries }.encode_to_vec());
        if self.encoded.len() > MAX_JOURNAL_BYTES / (1 + self.sharers) {
            *self = Self { is_over_budget: true, ..Self::default() };
        }
    }
}

fn ticks_entry(ticks: u64) -> Option<JournalEntry> {
    (ticks > 0).then_some(JournalEntry { kind: Some(Kind::Ticks(ticks)) })
}

#[cfg(test)]
mod tests {
    use tickd_proto::v1::{SceneSource, Spawn};

    use super::*;

    #[test]
    fn ticks_in_a_row_are_one_entry() {
        let mut writer = JournalWriter::default();
        let lengths = [TickLength::Whole, TickLength::Whole, TickLength::Short(0.5), TickLength::Whole];
        lengths.into_iter().for_each(|length| writer.tick(length));
        let kinds: Vec<_> = writer.read(Scene::default()).unwrap().entries.into_iter().flat_map(|it| it.kind).collect();
        assert_eq!(kinds, [Kind::Ticks(2), Kind::ShortTick(0.5), Kind::Ticks(1)]);
    }

    #[test]
    fn a_journal_over_budget_is_let_go() {
        let mut writer = JournalWriter::default();
        writer.command(Spawn { source: Some(SceneSource::text("x".repeat(MAX_JOURNAL_BYTES))) }.into());
        writer.tick(TickLength::Short(0.5));
        assert_eq!((writer.read(Scene::default()), writer.encoded.capacity()), (None, 0));
    }
}
