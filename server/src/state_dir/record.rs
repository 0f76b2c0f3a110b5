//! What logs and checkpoint files are made of.

use prost::Message;
use tickd_engine::{Assets, Checkpoint, StateName, commands_in};
use tickd_proto::v1::{JournalEntry, RunPolicy, SavedWorld};
use tickd_proto::{Fault, FaultKind};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// One change to a world, which is kept whole or not at all.
#[derive(Clone, PartialEq, Message)]
pub struct Record {
    /// With the tick and the revision, the name of the state that it leaves.
    #[prost(uint64, tag = "1")]
    pub epoch: u64,
    #[prost(uint64, tag = "2")]
    pub tick: u64,
    #[prost(uint64, tag = "3")]
    pub revision: u64,
    /// The whole state, so that no earlier record is needed. `running` is then set too.
    #[prost(message, optional, boxed, tag = "4")]
    pub world: Option<Box<SavedWorld>>,
    #[prost(message, repeated, tag = "5")]
    pub entries: Vec<JournalEntry>,
    /// Unset if it is as it was.
    #[prost(message, optional, tag = "6")]
    pub running: Option<Running>,
    /// The digests of the assets that `world` and `entries` name.
    #[prost(string, repeated, tag = "7")]
    pub assets: Vec<String>,
}

/// What a runner knows of a world, and the engine does not.
#[derive(Clone, PartialEq, Message)]
pub struct Running {
    #[prost(message, optional, tag = "1")]
    pub policy: Option<RunPolicy>,
    #[prost(uint64, optional, tag = "2")]
    pub pause_at_tick: Option<u64>,
    #[prost(uint64, tag = "3")]
    pub scene_epoch: u64,
    /// Everyone that a tick needs, joined or not.
    #[prost(string, repeated, tag = "4")]
    pub controllers: Vec<String>,
}

/// Why bytes are not a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    /// Its writing did not finish.
    Torn,
    Changed,
}

impl Record {
    /// Gives the assets that it names too, which have to be stored beside it.
    pub fn of_checkpoint(checkpoint: &Checkpoint, running: Running) -> (Self, Assets) {
        let ((world, assets), at) = (checkpoint.to_message(), checkpoint.moment());
        let (epoch, tick, revision) = (at.epoch, at.tick, at.revision);
        (Self { epoch, tick, revision, world: Some(world.into()), running: Some(running), ..Self::default() }, assets)
    }

    /// Likewise.
    pub fn of_entries(mut entries: Vec<JournalEntry>, leave: StateName, running: Option<Running>) -> (Self, Assets) {
        let (StateName { epoch, tick, revision }, mut assets) = (leave, Assets::default());
        assets.take_from(commands_in(&mut entries));
        (Self { epoch, tick, revision, entries, running, ..Self::default() }, assets)
    }

    /// The number seeds the checksums, so a record is not taken for one in another place.
    pub fn frame(&self, number: u64) -> Result<Vec<u8>, Fault> {
        let body = self.encode_to_vec();
        let too_large = |_| Fault::new(FaultKind::ResourceExhausted, "the change is over 4 GiB");
        let length = u32::try_from(body.len()).map_err(too_large)?.to_le_bytes();
        Ok([&length[..], &length_check(length, number), &body, &checksum(&body, number)].concat())
    }

    /// Takes the first record off `bytes`.
    pub fn unframe(bytes: &mut &[u8], number: u64) -> Result<Self, Flaw> {
        let (length, rest) = bytes.split_first_chunk().ok_or(Flaw::Torn)?;
        let (check, rest) = rest.split_first_chunk().ok_or(Flaw::Torn)?;
        // Without a check of its own, a changed length would pass for a torn tail.
        if *check != length_check(*length, number) {
            // A power cut can leave a file its new length, with zeros for what was not written.
            return Err(if bytes.iter().all(|&byte| byte == 0) { Flaw::Torn } else { Flaw::Changed });
        }
        let (body, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize).ok_or(Flaw::Torn)?;
        let (sum, rest) = rest.split_first_chunk().ok_or(Flaw::Torn)?;
        if *sum != checksum(body, number) {
            return Err(Flaw::Changed);
        }
        *bytes = rest;
        Self::decode(body).map_err(|_| Flaw::Changed)
    }
}

fn checksum(bytes: &[u8], number: u64) -> [u8; 8] {
    xxh3_64_with_seed(bytes, number).to_le_bytes()
}

fn length_check(length: [u8; 4], number: u64) -> [u8; 4] {
    (xxh3_64_with_seed(&length, number) as u32).to_le_bytes()
}

#[cfg(test)]
mod tests {
    use tickd_proto::v1::journal_entry::Kind;

    use super::*;

    fn framed() -> (Record, Vec<u8>) {
        let record =
            Record { tick: 9, entries: vec![JournalEntry { kind: Some(Kind::Ticks(1)) }], ..Record::default() };
        (record.clone(), record.frame(7).unwrap())
    }

    #[test]
    fn a_record_is_read_only_in_its_own_place() {
        let (record, bytes) = framed();
        assert_eq!(Record::unframe(&mut &bytes[..], 7), Ok(record));
        assert_eq!(Record::unframe(&mut &bytes[..], 8), Err(Flaw::Changed));
    }

    #[test]
    fn every_cut_is_torn_and_every_flipped_bit_is_a_change() {
        let (_, bytes) = framed();
        for length in 0..bytes.len() {
            assert_eq!(Record::unframe(&mut &bytes[..length], 7), Err(Flaw::Torn), "cut at {length}");
        }
        assert_eq!(Record::unframe(&mut &[0; 64][..], 7), Err(Flaw::Torn));
        for bit in 0..bytes.len() * 8 {
            let mut flipped = bytes.clone();
            flipped[bit / 8] ^= 1 << (bit % 8);
            assert_eq!(Record::unframe(&mut &flipped[..], 7), Err(Flaw::Changed), "bit {bit}");
        }
    }
}
