//! Files that a server streams, taken into memory or onto the disk.

use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;
use tonic::{Response, Streaming};

use crate::client::Stub;
use crate::retry::Retries;
use crate::{Client, Error};

/// Where a download goes.
pub(crate) trait Sink: Sized {
    async fn append(self, piece: Vec<u8>) -> Result<Self, Error>;
    async fn emptied(self) -> Result<Self, Error>;
}

impl Client {
    /// Takes every piece of a file. A cut connection starts it again.
    pub(crate) async fn download<Request: Clone, Piece, Call, S: Sink>(
        &self,
        request: Request,
        call: impl Fn(Stub, Request) -> Call,
        data_of: impl Fn(Piece) -> Vec<u8>,
        mut sink: S,
    ) -> Result<S, Error>
    where
        Call: Future<Output = tonic::Result<Response<Streaming<Piece>>>>,
    {
        let mut retries = Retries::default();
        loop {
            let mut stream = self.retrying(request.clone(), &call).await?;
            let failure = loop {
                let next = stream.message().await;
                match next {
                    Ok(Some(piece)) => sink = sink.append(data_of(piece)).await?,
                    Ok(None) => return Ok(sink),
                    Err(failure) => break failure,
                }
            };
            retries.after(self, &failure).await?;
            sink = sink.emptied().await?;
        }
    }
}

impl Sink for Vec<u8> {
    async fn append(mut self, piece: Vec<u8>) -> Result<Self, Error> {
        self.extend(piece);
        Ok(self)
    }

    async fn emptied(self) -> Result<Self, Error> {
        Ok(Self::new())
    }
}

/// A file that is written beside its place, and takes that place only when it is whole. Dropping it leaves nothing.
pub(crate) struct PendingFile {
    /// As the user wrote it.
    path: PathBuf,
    /// Where any symbolic link leads.
    place: PathBuf,
    draft: NamedTempFile,
}

impl PendingFile {
    pub async fn create(path: &Path) -> Result<Self, Error> {
        let path = path.to_owned();
        on_disk(path.clone(), move || {
            let place = fs::canonicalize(&path).or_else(|_| std::path::absolute(&path))?;
            let earlier = fs::metadata(&place).ok();
            if earlier.as_ref().is_some_and(|earlier| !earlier.is_file()) {
                return Err(io::Error::other("it is not a plain file"));
            }
            let mut builder = tempfile::Builder::new();
            let draft = builder.prefix(".tickd-").make_in(folder_of(&place), |path| File::create_new(path))?;
            if let Some(earlier) = earlier {
                draft.as_file().set_permissions(earlier.permissions())?;
            }
            Ok(Self { path, place, draft })
        })
        .await
    }

    /// Puts the file in its place, where it then outlasts a power cut, and gives its size in bytes.
    pub async fn keep(self) -> Result<u64, Error> {
        let Self { path, place, mut draft } = self;
        on_disk(path, move || {
            let size = draft.stream_position()?;
            draft.as_file().sync_all()?;
            draft.persist(&place)?;
            // Not every file system can sync a folder, and the file is in place either way.
            let _ = File::open(folder_of(&place)).and_then(|folder| folder.sync_all());
            Ok(size)
        })
        .await
    }

    async fn changed(mut self, by: impl FnOnce(&mut File) -> io::Result<()> + Send + 'static) -> Result<Self, Error> {
        on_disk(self.path.clone(), move || by(self.draft.as_file_mut()).map(|()| self)).await
    }
}

impl Sink for PendingFile {
    async fn append(self, piece: Vec<u8>) -> Result<Self, Error> {
        self.changed(move |file| file.write_all(&piece)).await
    }

    async fn emptied(self) -> Result<Self, Error> {
        self.changed(|file| file.set_len(0).and_then(|()| file.rewind())).await
    }
}

fn folder_of(place: &Path) -> &Path {
    place.parent().unwrap_or(place)
}

/// Keeps a slow disk off the runtime's threads.
async fn on_disk<T: Send + 'static>(
    path: PathBuf,
    work: impl FnOnce() -> io::Result<T> + Send + 'static,
) -> Result<T, Error> {
    let outcome = tokio::task::spawn_blocking(work).await.unwrap_or_else(|cause| Err(cause.into()));
    outcome.map_err(|reason| Error::Save { path, reason })
}
