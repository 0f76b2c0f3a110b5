//! The calls on recordings.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use tickd_proto::chunk::CHUNK_BYTES;
use tickd_proto::{Fault, FaultKind, v1};
use tokio::sync::mpsc;

use super::bind::Replies;
use super::offload;
use super::service::Service;

impl Service {
    pub async fn do_start_recording(
        self,
        request: v1::StartRecordingRequest,
    ) -> Result<v1::StartRecordingResponse, Fault> {
        let status = self.recordings.start(&self.worlds.get(&request.world)?, &request.recording).await?;
        Ok(v1::StartRecordingResponse { status: Some(status) })
    }

    pub async fn do_stop_recording(
        self,
        request: v1::StopRecordingRequest,
    ) -> Result<v1::StopRecordingResponse, Fault> {
        let recording = self.worlds.get(&request.world)?.call(|runner, _| runner.stop_recording()).await?;
        // The status tells of a failure.
        let _ = recording.finish().await;
        Ok(v1::StopRecordingResponse { status: Some(recording.status()) })
    }

    pub async fn do_delete_recording(
        self,
        request: v1::DeleteRecordingRequest,
    ) -> Result<v1::DeleteRecordingResponse, Fault> {
        offload(move || self.recordings.delete(&request.recording)).await?.map(|()| v1::DeleteRecordingResponse {})
    }

    /// Deletes a world or a batch by `delete`, and waits until its recordings are whole.
    pub async fn finishing_recordings(
        &self,
        owner: &str,
        delete: impl FnOnce() -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let recordings = self.recordings.active_of(owner);
        delete()?;
        for recording in recordings {
            let _ = recording.finish().await;
        }
        Ok(())
    }

    /// A piece is read only when the stream has room for it.
    pub async fn recording_file(&self, name: &str) -> Result<Replies<v1::DownloadRecordingResponse>, Fault> {
        let recording = self.recordings.get(name)?;
        // What a failed one holds is still wanted.
        let _ = recording.flush().await;
        let (path, bytes) = (recording.path(), recording.status().bytes);
        let mut file = offload(move || open(&path)).await??.take(bytes);
        let (pieces, stream) = mpsc::channel(1);
        tokio::spawn(async move {
            while let Some(room) = pieces.reserve().await.ok().filter(|_| file.limit() > 0) {
                let mut data = vec![0; file.limit().min(CHUNK_BYTES as u64) as usize];
                let read = offload(move || file.read_exact(&mut data).map(|()| (file, data)).map_err(unreadable)).await;
                match read.flatten() {
                    Ok((rest, data)) => {
                        room.send(Ok(v1::DownloadRecordingResponse { data }));
                        file = rest;
                    }
                    Err(fault) => return room.send(Err(fault.into())),
                }
            }
        });
        Ok(stream.into())
    }
}

/// Reading a pipe would take its bytes from whoever they are meant for.
fn open(path: &Path) -> Result<File, Fault> {
    let is_file = path.metadata().map_err(unreadable)?.is_file();
    if is_file { File::open(path) } else { Err(io::Error::other("it is not a file")) }.map_err(unreadable)
}

fn unreadable(error: io::Error) -> Fault {
    Fault::new(FaultKind::DataLoss, format!("the server cannot read the recording: {error}"))
}
