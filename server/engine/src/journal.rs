//! Journal entries: what they hold, and a list of them that is kept small.

use prost::Message;
use tickd_proto::v1::{Command, Journal, JournalEntry, command, journal_entry::Kind};

use crate::time::TickLength;

pub fn ticks_in(entries: &[JournalEntry]) -> u64 {
    let ticks = |entry: &JournalEntry| match entry.kind {
        Some(Kind::Ticks(ticks)) => ticks,
        Some(Kind::ShortTick(_)) => 1,
        _ => 0,
    };
    entries.iter().map(ticks).fold(0, u64::saturating_add)
}

pub fn is_reset(entry: &JournalEntry) -> bool {
    matches!(entry.kind, Some(Kind::Command(Command { kind: Some(command::Kind::Reset(_)) })))
}

pub fn commands_in(entries: &mut [JournalEntry]) -> impl Iterator<Item = &mut Command> {
    entries.iter_mut().filter_map(|entry| match &mut entry.kind {
        Some(Kind::Command(command)) => Some(command),
        _ => None,
    })
}

#[derive(Clone, Default)]
pub struct JournalWriter {
    /// Encoded `Journal` messages. Protobuf reads them, joined, as one.
    encoded: Vec<u8>,
    /// Whole ticks since the last entry. Counting them keeps an idle world's journal from growing.
    ticks: u64,
}

impl JournalWriter {
    pub fn push(&mut self, entry: &JournalEntry) {
        match entry.kind {
            Some(Kind::Ticks(ticks)) => self.ticks += ticks,
            _ => {
                self.end_ticks();
                prost::encoding::message::encode(1, entry, &mut self.encoded);
            }
        }
    }

    pub fn append(&mut self, later: Self) {
        self.end_ticks();
        self.encoded.extend(later.encoded);
        self.ticks = later.ticks;
    }

    pub fn bytes(&self) -> usize {
        self.encoded.capacity()
    }

    pub fn read(mut self) -> Journal {
        self.end_ticks();
        Journal::decode(self.encoded.as_slice()).unwrap_or_else(|error| unreachable!("it was encoded here: {error}"))
    }

    fn end_ticks(&mut self) {
        let ticks = std::mem::take(&mut self.ticks);
        if ticks > 0 {
            prost::encoding::message::encode(1, &JournalEntry { kind: Some(Kind::Ticks(ticks)) }, &mut self.encoded);
        }
    }
}

impl From<TickLength> for JournalEntry {
    fn from(length: TickLength) -> Self {
        let kind = match length {
            TickLength::Whole => Kind::Ticks(1),
            TickLength::Short(steps) => Kind::ShortTick(steps),
        };
        Self { kind: Some(kind) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_in_a_row_are_one_entry() {
        let mut writer = JournalWriter::default();
        let lengths = [TickLength::Whole, TickLength::Whole, TickLength::Short(0.5), TickLength::Whole];
        lengths.into_iter().for_each(|length| writer.push(&length.into()));
        let kinds: Vec<_> = writer.read().entries.into_iter().flat_map(|it| it.kind).collect();
        assert_eq!(kinds, [Kind::Ticks(2), Kind::ShortTick(0.5), Kind::Ticks(1)]);
    }
}
