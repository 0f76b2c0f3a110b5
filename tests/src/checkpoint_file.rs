//! Checkpoint files as another tickd would have written them, from the format that the schema gives.

use prost::Message;
use tickd_client::v1::CheckpointFile;
use xxhash_rust::xxh3::xxh3_128;

/// The bytes that name the format, and then those of its version.
pub const MAGIC_BYTES: usize = 8;
pub const HEADER_BYTES: usize = MAGIC_BYTES + 4;
const CHECKSUM_BYTES: usize = 16;

pub fn contents(file: &[u8]) -> CheckpointFile {
    CheckpointFile::decode(&file[HEADER_BYTES..file.len() - CHECKSUM_BYTES]).expect("a checkpoint")
}

pub fn with_version(file: &[u8], version: u32) -> Vec<u8> {
    sealed(&[&file[..MAGIC_BYTES], &version.to_le_bytes()].concat(), &contents(file))
}

pub fn with_engine(file: &[u8], fingerprint: &str) -> Vec<u8> {
    let mut contents = contents(file);
    contents.world.as_mut().expect("a world").engine = fingerprint.to_owned();
    sealed(&file[..HEADER_BYTES], &contents)
}

fn sealed(header: &[u8], contents: &CheckpointFile) -> Vec<u8> {
    let mut file = [header, &contents.encode_to_vec()].concat();
    file.extend(xxh3_128(&file).to_le_bytes());
    file
}
