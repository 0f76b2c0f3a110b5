//! What the writer and the reader of a recording agree on.

use tickd_engine::motion_bytes;
use tickd_proto::packed::BodyRow;
use tickd_proto::v1::{Command, JournalEntry, command, journal_entry::Kind};
use xxhash_rust::xxh3::xxh3_64;

pub const FORMAT_VERSION: u32 = 1;

pub const HEADER: &str = "/tickd/header";
pub const ASSETS: &str = "/tickd/assets";
pub const CHECKPOINTS: &str = "/tickd/checkpoints";
pub const JOURNAL: &str = "/tickd/journal";
pub const STATES: &str = "/tickd/states";

pub const DIGEST_BYTES: usize = 2;

pub fn body_digests(rows: &[BodyRow]) -> Vec<[u8; DIGEST_BYTES]> {
    rows.iter().map(body_digest).collect()
}

fn body_digest(row: &BodyRow) -> [u8; DIGEST_BYTES] {
    let mut bytes = [[0; 4]; 15];
    bytes[..13].copy_from_slice(&motion_bytes(row));
    (bytes[13], bytes[14]) = (row.id.to_le_bytes(), u32::from(row.sleeping).to_le_bytes());
    (xxh3_64(bytes.as_flattened()) as u16).to_le_bytes()
}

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
