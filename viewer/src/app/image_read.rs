//! Reads a background image on a thread of its own, since a photograph or a slow disk would freeze the window.

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};
use std::thread;

use crate::render::Background;

/// Dropping it discards the image.
pub struct ImageRead {
    pub path: PathBuf,
    outcome: Receiver<Result<Background, String>>,
}

impl ImageRead {
    /// `wake` is called once it has ended.
    pub fn start(path: PathBuf, wake: impl FnOnce() + Send + 'static) -> Result<Self, String> {
        let ((report, outcome), file) = (mpsc::sync_channel(1), path.clone());
        let read = move || {
            _ = report.send(Background::read(&file));
            wake();
        };
        match thread::Builder::new().name("background".into()).spawn(read) {
            Ok(_) => Ok(Self { path, outcome }),
            Err(error) => Err(format!("cannot read the image {}: {error}", path.display())),
        }
    }

    /// It never waits, and gives the outcome only once.
    pub fn outcome(&self) -> Option<Result<Background, String>> {
        self.outcome.try_recv().ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(image: &str) -> Result<Background, String> {
        let (wake, woken) = mpsc::channel();
        let path = format!("{}/../scenes/images/{image}", env!("CARGO_MANIFEST_DIR"));
        let read = ImageRead::start(path.into(), move || wake.send(thread::current().id()).unwrap()).unwrap();
        assert_ne!(woken.recv().unwrap(), thread::current().id());
        read.outcome().unwrap()
    }

    #[test]
    fn an_image_or_the_reason_for_none_is_ready_when_another_thread_wakes_the_window() {
        assert!(matches!(read("crate.png"), Ok(Background::Image(_))));
        assert!(read("none.png").unwrap_err().starts_with("cannot read the image"));
    }
}
