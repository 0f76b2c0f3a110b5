//! What the writer and the reader of a recording agree on.

use tickd_engine::motion_bytes;
use tickd_proto::packed::BodyRow;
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
