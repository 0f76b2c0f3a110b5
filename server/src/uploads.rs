//! The files that clients have uploaded, by hash. They are all that a scene can name: the server opens no path.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use parking_lot::Mutex;
use tickd_proto::limits::FILE_CACHE_BYTES;
use tickd_proto::v1::{FileReference, FoundFile, ListReferencesResponse, SceneSource};
use tickd_proto::{Fault, FaultKind};
use tickd_scene::{File, Files, Missing, Purpose};

use crate::input::SceneInput;
use crate::limits::MAX_UPLOADED_FILES;

#[derive(Default)]
pub struct Uploads(Mutex<Store>);

#[derive(Default)]
struct Store {
    /// With the value of `uses` when each was last wanted.
    files: HashMap<String, (Arc<[u8]>, u64)>,
    /// The sizes of files that had to go, to tell a scene that could never be held whole.
    forgotten: HashMap<String, usize>,
    bytes: usize,
    uses: u64,
}

impl Store {
    fn get(&mut self, sha256: &str) -> Option<Arc<[u8]>> {
        self.uses += 1;
        let (bytes, last_use) = self.files.get_mut(sha256)?;
        *last_use = self.uses;
        Some(bytes.clone())
    }

    /// Makes room by forgetting the files that have gone longest unused. A client uploads one again when it needs it.
    fn insert(&mut self, sha256: String, file: Arc<[u8]>, max_bytes: usize) {
        if self.get(&sha256).is_some() {
            return;
        }
        if file.len() > max_bytes {
            return self.note_forgotten(sha256, file.len());
        }
        self.bytes += file.len();
        while self.bytes > max_bytes || self.files.len() >= MAX_UPLOADED_FILES {
            let oldest = self.files.iter().min_by_key(|(_, (_, last_use))| *last_use).map(|(hash, _)| hash.clone());
            let Some((hash, (forgotten, _))) = oldest.and_then(|hash| self.files.remove_entry(&hash)) else { break };
            self.bytes -= forgotten.len();
            self.note_forgotten(hash, forgotten.len());
        }
        self.files.insert(sha256, (file, self.uses));
    }

    fn note_forgotten(&mut self, sha256: String, bytes: usize) {
        if self.forgotten.len() >= MAX_UPLOADED_FILES {
            self.forgotten.clear();
        }
        self.forgotten.insert(sha256, bytes);
    }

    /// Of the files that it has seen among these.
    fn bytes_of(&self, files: &[FoundFile]) -> usize {
        let size = |hash| self.files.get(hash).map(|(file, _)| file.len()).or(self.forgotten.get(hash).copied());
        BTreeSet::from_iter(files.iter().map(|it| &it.sha256)).into_iter().filter_map(size).sum()
    }
}

impl Uploads {
    /// Gives the file's hash.
    pub fn insert(&self, file: Vec<u8>) -> String {
        let (sha256, file) = (tickd_proto::sha256(&file), file.into());
        self.0.lock().insert(sha256.clone(), file, FILE_CACHE_BYTES.size());
        sha256
    }

    pub fn read(&self, mut source: SceneSource, purpose: Purpose) -> Result<SceneInput, Fault> {
        let answers = self.answers(&mut source, false)?;
        if let Some(sha256) = answers.not_uploaded.first() {
            let fault = Fault::new(FaultKind::FailedPrecondition, "names a file that the server does not hold");
            return Err(fault.within("files").with_text(sha256).with_remedy("upload it with UploadFile"));
        }
        SceneInput::read(source, &answers, purpose)
    }

    /// A reader fails for lack of the very files that this lists, so any fault is left for the load to report.
    pub fn list(&self, mut source: SceneSource) -> ListReferencesResponse {
        let Ok(answers) = self.answers(&mut source, true) else { return ListReferencesResponse::default() };
        drop(tickd_scene::read(source, &answers, Purpose::World));
        let references = answers.unanswered.take().into_iter().map(|(referrer, name)| FileReference { referrer, name });
        ListReferencesResponse { references: references.collect(), missing: answers.not_uploaded.into_iter().collect() }
    }

    fn answers(&self, source: &mut SceneSource, is_listing: bool) -> Result<Answers, Fault> {
        let (mut answers, mut store) = (Answers { is_listing, ..Default::default() }, self.0.lock());
        FILE_CACHE_BYTES.check(store.bytes_of(&source.files)).map_err(|fault| fault.within("files"))?;
        for FoundFile { reference, path, sha256, tried } in std::mem::take(&mut source.files) {
            let FileReference { referrer, name } = reference.unwrap_or_default();
            let bytes = store.get(&sha256);
            if bytes.is_none() && !sha256.is_empty() {
                answers.not_uploaded.insert(sha256);
            }
            answers.found.insert((referrer, name), bytes.map(|bytes| File { path, bytes }).ok_or(Missing { tried }));
        }
        Ok(answers)
    }
}

/// What one request says of the files that its scene names, by referrer and name.
#[derive(Default)]
struct Answers {
    found: HashMap<(String, String), Result<File, Missing>>,
    not_uploaded: BTreeSet<String>,
    unanswered: RefCell<BTreeSet<(String, String)>>,
    is_listing: bool,
}

impl Files for Answers {
    fn open(&self, referrer: &str, name: &str) -> Result<File, Missing> {
        let reference = (referrer.to_owned(), name.to_owned());
        self.found.get(&reference).cloned().unwrap_or_else(|| {
            self.unanswered.borrow_mut().insert(reference);
            Err(Missing { tried: vec!["nothing: the server reads only files that are uploaded to it".to_owned()] })
        })
    }

    fn is_listing(&self) -> bool {
        self.is_listing
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_store_forgets_the_file_that_has_gone_longest_unused() {
        let mut store = Store::default();
        for hash in ["a", "b", "a", "c"] {
            store.insert(hash.to_owned(), vec![0; 4].into(), 10);
        }
        assert_eq!((["a", "b", "c"].map(|hash| store.get(hash).is_some()), store.bytes), ([true, false, true], 8));
    }
}
