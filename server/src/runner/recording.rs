//! A world's side of being recorded.

use std::sync::Arc;

use tickd_proto::v1::{CheckpointCause, JournalEntry};
use tickd_proto::{Fault, FaultKind};

use super::Runner;
use super::jumps::Jump;
use crate::recording::{Recorder, Recording};

impl Runner {
    pub fn check_recordable(&self) -> Result<(), Fault> {
        self.check_live()?;
        self.world.check_sound()?;
        let Some(status) = self.status().recording.filter(|it| it.active) else { return Ok(()) };
        let problem = format!("the world is being recorded already, as {:?}", status.recording);
        Err(Fault::new(FaultKind::FailedPrecondition, problem).with_remedy("stop that recording first"))
    }

    pub fn start_recording(&mut self, recording: Arc<Recording>) -> Result<(), Fault> {
        self.check_recordable()?;
        self.recorder = Some(Recorder::start(recording.clone(), &self.world));
        self.board.swap_recording(Some(recording));
        self.publish();
        Ok(())
    }

    /// The caller waits for the file, so that the world need not.
    pub fn stop_recording(&mut self) -> Result<Arc<Recording>, Fault> {
        let none = || Fault::new(FaultKind::FailedPrecondition, "the world is not being recorded");
        let recording = self.board.swap_recording(None).ok_or_else(none)?;
        self.recorder = None;
        self.publish();
        Ok(recording)
    }

    pub(super) fn record(&mut self, entries: Vec<JournalEntry>) {
        self.recorder.take_if(|it| !it.is_active());
        if self.recorder.is_some() && !entries.is_empty() {
            let snapshot = self.world.failure().is_none().then(|| self.snapshot());
            if let Some(recorder) = &mut self.recorder {
                recorder.write(entries, &self.world, snapshot);
            }
        }
    }

    pub(super) fn record_jump(&mut self, jump: Jump) {
        let cause = if jump == Jump::Back { CheckpointCause::Rewound } else { CheckpointCause::Replaced };
        if let Some(recorder) = &mut self.recorder {
            recorder.write_checkpoint(cause, &self.world);
        }
    }
}
