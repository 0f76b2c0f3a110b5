//! The calls that upload a file in pieces.

use std::time::Duration;

use tickd_engine::{Checkpoint, Worker};
use tickd_proto::limits::{CHECKPOINT_FILE_BYTES, FILE_BYTES, Limit, UPLOAD_IDLE_SECONDS, UPLOADING_BYTES};
use tickd_proto::{Fault, v1};
use tokio::time::timeout;
use tonic::Streaming;

use super::offload;
use super::service::Service;
use crate::tally::Share;

/// It counts as half finished until it has been dealt with.
struct Upload {
    bytes: Vec<u8>,
    share: Share,
}

impl Service {
    pub async fn do_upload_file(
        &self,
        pieces: Streaming<v1::UploadFileRequest>,
    ) -> tonic::Result<v1::UploadFileResponse> {
        let Upload { bytes, share: _share } = self.receive(pieces, &FILE_BYTES, |piece| piece.data).await?;
        let uploads = self.uploads.clone();
        Ok(v1::UploadFileResponse { sha256: offload(move || uploads.insert(bytes)).await? })
    }

    pub async fn do_upload_checkpoint(
        &self,
        pieces: Streaming<v1::UploadCheckpointRequest>,
    ) -> tonic::Result<v1::UploadCheckpointResponse> {
        let mut lease = None;
        let data = |piece: v1::UploadCheckpointRequest| {
            lease.get_or_insert(piece.lease);
            piece.data
        };
        let Upload { bytes, share: _share } = self.receive(pieces, &CHECKPOINT_FILE_BYTES, data).await?;
        let (hold, checkpoints) = (self.lease(&lease.unwrap_or_default())?, self.checkpoints.clone());
        let opening = offload(move || {
            let checkpoint = Checkpoint::from_file(&bytes, &Worker::new()?)?;
            let warnings = checkpoint.warnings();
            let info = checkpoints.add("", checkpoint, hold.number())?;
            Ok::<_, Fault>(v1::UploadCheckpointResponse { info: Some(info), warnings })
        });
        Ok(opening.await??)
    }

    async fn receive<T>(
        &self,
        mut pieces: Streaming<T>,
        size: &Limit,
        mut data: impl FnMut(T) -> Vec<u8>,
    ) -> tonic::Result<Upload> {
        let mut upload = Upload { bytes: Vec::new(), share: self.uploading.empty_share() };
        let patience = Duration::from_secs(UPLOAD_IDLE_SECONDS.get());
        while let Some(piece) =
            timeout(patience, pieces.message()).await.map_err(|_| UPLOAD_IDLE_SECONDS.exceeded())??
        {
            let data = data(piece);
            size.check(upload.bytes.len() + data.len())?;
            upload.share.grow(data.len() as u64, &UPLOADING_BYTES)?;
            upload.bytes.extend(data);
        }
        // tonic shows a cancelled upload as one that has ended. If it was cancelled, this call is dropped here.
        tokio::task::yield_now().await;
        Ok(upload)
    }
}
