//! The bound of every queue and wait in the viewer.

use std::time::Duration;

/// Control requests not yet sent. More than anyone presses during one slow round trip.
pub const MAX_QUEUED_REQUESTS: usize = 64;

/// How long later requests wait behind a step. One that takes longer is waiting for a script, which may never act.
pub const STEP_PATIENCE: Duration = Duration::from_millis(250);

/// Steps that wait on the server for a script. Each holds a stream of the connection.
pub const MAX_WAITING_STEPS: usize = 32;

/// Frames that wait for the window. Half a second at the default rate; the oldest go first.
pub const MAX_WAITING_VIEWS: usize = 32;

/// Frames held for interpolation. The playhead needs about five.
pub const MAX_SAMPLES: usize = 128;

/// Arrivals that the pace of a stream is fitted to.
pub const MAX_ARRIVALS: usize = 512;

/// Warnings and refusals kept for the panel.
pub const MAX_NOTICES: usize = 6;

/// Between attempts to reach the server. Short enough that a restart looks immediate.
pub const RETRY_INTERVAL: Duration = Duration::from_millis(300);

/// How long a screenshot waits for a server, which may be starting at the same moment.
pub const SCREENSHOT_ANSWER_TIMEOUT: Duration = Duration::from_secs(5);

/// How long a screenshot waits for the first frame of a server that has answered. A large scene takes a while.
pub const SCREENSHOT_FRAME_TIMEOUT: Duration = Duration::from_secs(60);

/// How long a screenshot waits for meshes and images.
pub const SCREENSHOT_ASSETS_TIMEOUT: Duration = Duration::from_secs(300);

/// Assets that are being fetched or decoded at once. It hides a slow link's round trips.
pub const MAX_ASSETS_IN_FLIGHT: usize = 4;

/// The largest buffer that every graphics device takes: about seven million vertices.
pub const MAX_MESH_BUFFER_BYTES: usize = 256 << 20;

/// In pixels. A larger image is shrunk to it.
pub const MAX_TEXTURE_SIDE: u32 = 4096;
