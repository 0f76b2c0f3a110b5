//! A world's whole state, held by the server or kept in a file.

use std::io::{self, Read};
use std::{fs::File, path::Path, sync::Arc};

use tickd_proto::v1::{self, RunPolicy};

use crate::client::Stub;
use crate::download::{PendingFile, Sink};
use crate::error::required;
use crate::files::pieces;
use crate::limits::MAX_FILE_BYTES;
use crate::retry::fresh_id;
use crate::{Client, Error, Loaded, World};

/// A handle to a checkpoint. The checkpoint outlives its world, and stays on the server until it is deleted.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Checkpoint {
    pub info: v1::CheckpointInfo,
    /// Why an uploaded one is not exact, if it is not.
    pub warnings: Vec<String>,
    client: Client,
}

impl Client {
    /// The checkpoints that the server holds, in order of name.
    pub async fn checkpoints(&self) -> Result<Vec<Checkpoint>, Error> {
        let listed = send!(self, list_checkpoints, v1::ListCheckpointsRequest {})?.checkpoints;
        Ok(listed.into_iter().map(|info| Checkpoint::new(self, info)).collect())
    }

    /// Makes a checkpoint of the bytes that [`Checkpoint::download`] gave, on this server or another.
    pub async fn upload_checkpoint(&self, bytes: impl Into<Arc<[u8]>>) -> Result<Checkpoint, Error> {
        let send = |mut stub: Stub, bytes| {
            let lease = self.lease();
            let pieces = pieces(bytes).map(move |data| v1::UploadCheckpointRequest { data, lease: lease.clone() });
            async move { stub.upload_checkpoint(tokio_stream::iter(pieces)).await }
        };
        let v1::UploadCheckpointResponse { info, warnings } = self.retrying(bytes.into(), send).await?;
        Ok(Checkpoint { warnings, ..Checkpoint::new(self, required(info, "info")?) })
    }

    /// Makes a checkpoint of a file that [`Checkpoint::save`] wrote.
    pub async fn open_checkpoint(&self, path: impl AsRef<Path>) -> Result<Checkpoint, Error> {
        let path = path.as_ref().to_owned();
        let reading = || read_bounded(&path).map_err(|reason| Error::File { path, reason });
        self.upload_checkpoint(tokio::task::spawn_blocking(reading).await.map_err(Error::protocol)??).await
    }

    pub async fn delete_checkpoint(&self, name: &str) -> Result<(), Error> {
        let request = v1::DeleteCheckpointRequest { checkpoint: name.to_owned(), request_id: fresh_id()? };
        send_change!(self, delete_checkpoint, request).map(drop)
    }
}

fn read_bounded(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if File::open(path)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_FILE_BYTES {
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, format!("it is over {} MiB", MAX_FILE_BYTES >> 20)));
    }
    Ok(bytes)
}

impl World {
    /// Has the server keep the world's whole state. With an empty name the server picks one.
    pub async fn checkpoint(&self, name: &str) -> Result<Checkpoint, Error> {
        self.present().checkpoint(name).await
    }

    /// Writes the world's whole state to a file, as [`Checkpoint::save`] does, and leaves nothing on the server.
    pub async fn save(&self, path: impl AsRef<Path>) -> Result<v1::CheckpointInfo, Error> {
        self.present().save(path).await
    }

    /// Makes the world what the checkpoint holds, in a new epoch, or makes the world if there is none.
    pub async fn restore(&self, checkpoint: &Checkpoint) -> Result<Loaded, Error> {
        self.restore_with(checkpoint, RunPolicy::default()).await
    }

    /// Restores and changes the run policy at once, such as to arrive paused.
    pub async fn restore_with(&self, checkpoint: &Checkpoint, policy: RunPolicy) -> Result<Loaded, Error> {
        let (checkpoint, policy, request_id) = (checkpoint.name().to_owned(), Some(policy), fresh_id()?);
        let reply = call_change!(self.restore(RestoreRequest, checkpoint, policy, request_id))?;
        self.client().loaded(reply.status, reply.warnings)
    }

    /// Restores from a file, and leaves no checkpoint on the server.
    pub async fn restore_file(&self, path: impl AsRef<Path>, policy: RunPolicy) -> Result<Loaded, Error> {
        let checkpoint = self.client().open_checkpoint(path).await?;
        let restored = self.restore_with(&checkpoint, policy).await;
        checkpoint.discard().await;
        restored
    }
}

impl Checkpoint {
    pub(crate) fn new(client: &Client, info: v1::CheckpointInfo) -> Self {
        Self { info, warnings: Vec::new(), client: client.clone() }
    }

    pub fn name(&self) -> &str {
        &self.info.checkpoint
    }

    /// The tick of the state that it holds.
    pub fn tick(&self) -> u64 {
        self.info.at.unwrap_or_default().tick
    }

    /// Makes a new world of it, as [`World::fork`] does.
    pub async fn fork(&self, name: &str, policy: RunPolicy) -> Result<Loaded, Error> {
        let origin = v1::ForkRequest { checkpoint: self.name().to_owned(), ..Default::default() };
        self.client.fork(origin, name, policy).await
    }

    /// Its file's bytes, which need nothing else to be restored.
    pub async fn download(&self) -> Result<Vec<u8>, Error> {
        self.download_to(Vec::new()).await
    }

    /// Writes its file, by convention `*.tickd`, and gives the size in bytes. On any error an earlier file is kept.
    pub async fn save(&self, path: impl AsRef<Path>) -> Result<u64, Error> {
        self.download_to(PendingFile::create(path.as_ref()).await?).await?.keep().await
    }

    async fn download_to<S: Sink>(&self, sink: S) -> Result<S, Error> {
        let request = v1::DownloadCheckpointRequest { checkpoint: self.name().to_owned() };
        let call = |mut stub: Stub, request| async move { stub.download_checkpoint(request).await };
        self.client.download(request, call, |piece| piece.data, sink).await
    }

    pub async fn delete(&self) -> Result<(), Error> {
        self.client.delete_checkpoint(self.name()).await
    }

    /// Deletes one that was only the means to a save or a restore, whose own outcome is what the caller must hear.
    pub(crate) async fn discard(&self) {
        let _ = self.delete().await;
    }
}
