//! Answers a server's questions about a scene's files, until it has them all.

use std::collections::HashMap;
use std::sync::Arc;

use tickd_proto::v1::{self, FileReference, FoundFile, SceneSource, scene_source::Source};
use tickd_proto::{chunk::CHUNK_BYTES, sha256, shortened};

use super::FileFinder;
use crate::client::Stub;
use crate::limits::MAX_LISTING_ROUNDS;
use crate::{Client, Error};

/// The answers given so far.
struct Offer {
    finder: FileFinder,
    source: SceneSource,
    bytes_by_hash: HashMap<String, Arc<[u8]>>,
    hash_by_path: HashMap<String, String>,
}

impl Client {
    /// Uploads the files that a scene names and the server lacks, and gives the source with an answer for each.
    ///
    /// Loading and spawning do this by themselves. Call it to build a `Spawn` command of your own.
    pub async fn upload(&self, source: SceneSource) -> Result<SceneSource, Error> {
        if !matches!(source.source, Some(Source::Text(_) | Source::Content(_))) {
            return Ok(source);
        }
        let finder = FileFinder::new(&source, self.package_path());
        let mut offer = Offer { finder, source, bytes_by_hash: HashMap::new(), hash_by_path: HashMap::new() };
        for _ in 0..MAX_LISTING_ROUNDS {
            let request = v1::ListReferencesRequest { source: Some(offer.source.clone()) };
            let v1::ListReferencesResponse { references, mut missing } = send!(self, list_references, request)?;
            if references.is_empty() && missing.is_empty() {
                return Ok(offer.source);
            }
            missing.sort();
            missing.dedup();
            for hash in missing {
                self.upload_file(offer.bytes(&hash)?, &hash).await?;
            }
            offer = tokio::task::spawn_blocking(|| offer.answering(references)).await.map_err(Error::protocol)?;
        }
        Err(Error::Protocol(format!("the server still asks for files after {MAX_LISTING_ROUNDS} rounds")))
    }

    async fn upload_file(&self, bytes: Arc<[u8]>, hash: &str) -> Result<(), Error> {
        let send = |mut stub: Stub, bytes: Arc<[u8]>| {
            let pieces = pieces(bytes).map(|data| v1::UploadFileRequest { data });
            async move { stub.upload_file(tokio_stream::iter(pieces)).await }
        };
        let reply = self.retrying(bytes, send).await?;
        if reply.sha256 == hash { Ok(()) } else { Err(Error::protocol("an uploaded file arrived with another hash")) }
    }
}

/// A file, cut to fit a stream's messages.
pub(crate) fn pieces(bytes: Arc<[u8]>) -> impl Iterator<Item = Vec<u8>> {
    (0..bytes.len()).step_by(CHUNK_BYTES).map(move |start| bytes[start..bytes.len().min(start + CHUNK_BYTES)].to_vec())
}

impl Offer {
    fn answering(mut self, references: Vec<FileReference>) -> Self {
        for reference in references {
            let answer = match self.finder.find(&reference.referrer, &reference.name) {
                Ok((path, bytes)) => {
                    let hash = self.hash_by_path.entry(path.clone()).or_insert_with(|| sha256(&bytes)).clone();
                    self.bytes_by_hash.insert(hash.clone(), bytes);
                    FoundFile { path, sha256: hash, ..Default::default() }
                }
                Err(tried) => FoundFile { tried, ..Default::default() },
            };
            self.source.files.push(FoundFile { reference: Some(reference), ..answer });
        }
        self
    }

    fn bytes(&self, hash: &str) -> Result<Arc<[u8]>, Error> {
        self.bytes_by_hash.get(hash).cloned().ok_or_else(|| {
            let hash = shortened(hash.to_owned());
            Error::Protocol(format!("the server asks for the file {hash:?}, which this client never offered"))
        })
    }
}
