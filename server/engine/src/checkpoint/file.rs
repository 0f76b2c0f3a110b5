//! A checkpoint as the bytes of a file. `CheckpointFile` in the schema gives the format.

use std::sync::Arc;

use prost::Message;
use tickd_proto::v1::{Asset, CheckpointFile};
use tickd_proto::{Fault, FaultKind};
use xxhash_rust::xxh3::xxh3_128;

use super::{Checkpoint, Opener};
use crate::Worker;

const MAGIC: &[u8; 8] = b"TICKDCKP";
const FORMAT_VERSION: u32 = 1;

impl Checkpoint {
    pub fn to_file(&self) -> Vec<u8> {
        let (world, assets) = self.to_message();
        let body = CheckpointFile { world: Some(world), assets: assets.iter().map(|it| Asset::clone(it)).collect() };
        let mut file = [&MAGIC[..], &FORMAT_VERSION.to_le_bytes(), &body.encode_to_vec()].concat();
        file.extend(xxh3_128(&file).to_le_bytes());
        file
    }

    pub fn from_file(file: &[u8], worker: &Worker) -> Result<Self, Fault> {
        let damaged = |how: &str| Fault::new(FaultKind::DataLoss, format!("the checkpoint is damaged: {how}"));
        let Some(rest) = file.strip_prefix(MAGIC) else {
            let is_cut = !file.is_empty() && MAGIC.starts_with(file);
            return Err(if is_cut {
                damaged("it is cut off")
            } else {
                Fault::invalid("", "the file is not a tickd checkpoint")
            });
        };
        let (version, rest) = rest.split_first_chunk().ok_or_else(|| damaged("it is cut off"))?;
        let version = u32::from_le_bytes(*version);
        if version > FORMAT_VERSION {
            let problem =
                format!("the checkpoint has format version {version}, and this tickd reads up to {FORMAT_VERSION}");
            return Err(Fault::new(FaultKind::FailedPrecondition, problem).with_remedy("upgrade tickd"));
        }
        let (body, checksum) = rest.split_last_chunk().ok_or_else(|| damaged("it is cut off"))?;
        if u128::from_le_bytes(*checksum) != xxh3_128(&file[..file.len() - checksum.len()]) {
            return Err(damaged("it does not match its checksum, so it is cut off or has been changed"));
        }
        let CheckpointFile { world, assets } = CheckpointFile::decode(body).map_err(|it| damaged(&it.to_string()))?;
        let mut opener = Opener::default();
        assets.into_iter().for_each(|asset| drop(opener.assets.keep(Arc::new(asset))));
        opener.open(world.unwrap_or_default(), worker)
    }
}
