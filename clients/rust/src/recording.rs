//! MCAP files that a server writes of its worlds.

use std::path::Path;

use tickd_proto::v1::{self, RecordingStatus};

use crate::client::Stub;
use crate::download::{PendingFile, Sink};
use crate::error::required;
use crate::retry::fresh_id;
use crate::{Client, Error, World};

impl World {
    /// Has the server record everything that happens to the world. With an empty name the server picks one.
    pub async fn start_recording(&self, name: &str) -> Result<RecordingStatus, Error> {
        let (recording, request_id) = (name.to_owned(), fresh_id()?);
        required(call_change!(self.start_recording(StartRecordingRequest, recording, request_id))?.status, "status")
    }

    /// Returns once the file is whole. It stays on the server until it is deleted.
    ///
    /// If writing had failed, the status says why, and the file holds what came before.
    pub async fn stop_recording(&self) -> Result<RecordingStatus, Error> {
        let request_id = fresh_id()?;
        required(call_change!(self.stop_recording(StopRecordingRequest, request_id))?.status, "status")
    }
}

impl Client {
    /// The recordings that the server holds, in order of name.
    pub async fn recordings(&self) -> Result<Vec<RecordingStatus>, Error> {
        Ok(send!(self, list_recordings, v1::ListRecordingsRequest {})?.recordings)
    }

    /// A recording's bytes. One that is still being written comes cut off, after every tick that had been run.
    pub async fn download_recording(&self, name: &str) -> Result<Vec<u8>, Error> {
        self.download_recording_to(name, Vec::new()).await
    }

    /// Writes a recording to a file, by convention `*.mcap`, and gives the size in bytes. On any error an earlier file
    /// is kept.
    pub async fn save_recording(&self, name: &str, path: impl AsRef<Path>) -> Result<u64, Error> {
        self.download_recording_to(name, PendingFile::create(path.as_ref()).await?).await?.keep().await
    }

    async fn download_recording_to<S: Sink>(&self, name: &str, sink: S) -> Result<S, Error> {
        let request = v1::DownloadRecordingRequest { recording: name.to_owned() };
        let call = |mut stub: Stub, request| async move { stub.download_recording(request).await };
        self.download(request, call, |piece| piece.data, sink).await
    }

    /// Deletes the server's file of a recording that has stopped.
    pub async fn delete_recording(&self, name: &str) -> Result<(), Error> {
        let request = v1::DeleteRecordingRequest { recording: name.to_owned(), request_id: fresh_id()? };
        send_change!(self, delete_recording, request).map(drop)
    }
}
