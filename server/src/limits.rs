//! The server's fixed bounds: queues, periods and lengths. Those that can be set are in `tickd_proto::limits`.

use std::ops::RangeInclusive;
use std::time::Duration;

use tickd_proto::Fault;

/// Of a world, a batch, a checkpoint, a recording or a controller.
pub const MAX_NAME_BYTES: usize = 100;
/// Calls waiting for one world's thread.
pub const MAX_QUEUED_CALLS: usize = 4096;
/// Steps that one world has accepted and not finished.
pub const MAX_QUEUED_STEPS: usize = 4096;
/// Calls answered between two ticks, so that a flood of them cannot stop time.
pub const MAX_CALLS_BETWEEN_TICKS: usize = 64;
/// How long a world's thread stays awake for the next step of a tight control loop. A round trip from Python fits.
pub const MAX_SPIN: Duration = Duration::from_micros(500);
/// Past this, the uploaded files that have gone longest unused are forgotten.
pub const MAX_UPLOADED_FILES: usize = 20_000;
/// Warnings in one reply or load report. The rest are counted.
pub const MAX_WARNINGS: usize = 100;
/// How long a client that does not read can delay the server's exit.
pub const SHUTDOWN_GRACE: Duration = Duration::from_millis(300);
/// How long a connection may stay, TLS handshake included, without showing a token that the server wants.
pub const STRANGER_PATIENCE: Duration = Duration::from_secs(30);
/// Anyone may send one.
pub const MAX_HEALTH_REQUEST_BYTES: usize = 1024;
pub const ACCEPT_RETRY_INTERVAL: Duration = Duration::from_millis(250);

pub const CONTROLLER_TIMEOUT_S: RangeInclusive<f64> = 0.001..=1e7;
/// Of a binding's or a batch's step, which cannot be cancelled.
pub const MAX_TICKS_PER_TURN: u32 = 10_000;
/// For each subscriber.
pub const MAX_QUEUED_OBSERVATIONS: usize = 4096;
pub const MAX_QUEUED_OBSERVATION_BYTES: usize = 16 << 20;

pub const MAX_BATCH_WARNINGS: usize = 3;

/// How long `tickd save` waits for a server to delete the checkpoint that it made.
pub const CLEAN_UP_GRACE: Duration = Duration::from_secs(5);

/// Waiting for one recording's writer. Past it the world waits.
pub const MAX_RECORDING_QUEUE_BYTES: usize = 32 << 20;
/// A world that has waited this long for its recording's writer goes on without it.
pub const MAX_RECORDING_STALL: Duration = Duration::from_secs(30);
/// What has happened goes into a recording's file about this often, or sooner.
pub const RECORDING_FLUSH_INTERVAL: Duration = Duration::from_millis(500);
/// Of a recording that is read, compressed or not.
pub const MAX_RECORDING_CHUNK_BYTES: usize = 1 << 30;
/// Of triangles in one Foxglove scene update.
pub const MAX_RECORDED_SCENE_BYTES: usize = 64 << 20;
/// Left beside one file by recordings that never finished.
pub const MAX_PARTIAL_RECORDINGS: usize = 1000;

/// How often a stored world's files are synced to the disk, and a disk that has failed is tried again.
pub const SYNC_PERIOD: Duration = Duration::from_secs(1);
/// A stored world gets a new checkpoint when its log is this long, and longer than the last checkpoint.
pub const LEAST_LOG_BYTES: usize = 256 << 10;
/// Or when it would take this much of `World::work` to replay, which is about a second.
pub const LEAST_LOG_WORK: u64 = 200_000;
/// A large world waits for this many times the work of a checkpoint.
pub const LOG_WORK_IN_CHECKPOINTS: u64 = 1000;
/// A failed world has no checkpoint to end its log. Changes of policy past these wait for its next other record.
pub const MAX_POLICY_RECORDS_WHILE_FAILED: usize = 1000;
/// What one world's thread has yet to hear of its files.
pub const MAX_SCRIBE_REPORTS: usize = 16;
/// How long the last checkpoints can delay the server's exit.
pub const LAST_CHECKPOINT_GRACE: Duration = Duration::from_secs(30);

pub const MAX_ID_BYTES: usize = 100;
/// A retry is known for one until this many requests have come after it.
pub const MAX_REMEMBERED_REQUESTS: usize = 100_000;
/// Of small replies, and again of large ones.
pub const MAX_REMEMBERED_REPLY_BYTES: usize = 16 << 20;
pub const LARGE_REPLY_BYTES: usize = 64 << 10;
/// Closed bindings of one world whose last step's reply is kept.
pub const MAX_REMEMBERED_BINDINGS: usize = 1024;
/// How long a step that could be retried goes on after its client has gone.
pub const RETRY_GRACE: Duration = Duration::from_millis(500);

pub fn checked_ticks(ticks: Option<u32>) -> Result<u32, Fault> {
    match ticks.unwrap_or(1) {
        ticks @ ..=MAX_TICKS_PER_TURN => Ok(ticks),
        ticks => Err(Fault::invalid("ticks", format!("must be at most {MAX_TICKS_PER_TURN}")).with_value(ticks)),
    }
}
