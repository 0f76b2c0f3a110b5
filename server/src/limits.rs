//! The bounds on what the server holds. Those on a world's contents are in `tickd_engine::limits`.

use std::time::Duration;

/// Each has a thread.
pub const MAX_WORLDS: usize = 1024;
pub const MAX_WORLD_NAME_BYTES: usize = 100;
pub const MAX_WATCHERS_PER_WORLD: usize = 1024;
/// Calls waiting for one world's thread.
pub const MAX_QUEUED_CALLS: usize = 4096;
/// Steps that one world has accepted and not finished.
pub const MAX_QUEUED_STEPS: usize = 4096;
/// Calls answered between two ticks, so that a flood of them cannot stop time.
pub const MAX_CALLS_BETWEEN_TICKS: usize = 64;
pub const MAX_REQUEST_BYTES: usize = 64 << 20;
pub const MAX_FILE_BYTES: usize = 256 << 20;
/// Past either of these, the uploaded files that have gone longest unused are forgotten.
pub const MAX_UPLOADED_BYTES: usize = 1 << 30;
pub const MAX_UPLOADED_FILES: usize = 20_000;
/// Warnings in one reply or load report. The rest are counted.
pub const MAX_WARNINGS: usize = 100;
/// How long a client that does not read can delay the server's exit.
pub const SHUTDOWN_GRACE: Duration = Duration::from_millis(300);
