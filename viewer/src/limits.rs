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

/// Signals that are plotted at once.
pub const MAX_PLOTTED_SIGNALS: usize = 24;

/// Points kept of each. That is 25 s at the default tick rate.
pub const MAX_TRACE_POINTS: usize = 1500;

/// Each way in a plot. The largest screen has room for fewer.
pub const MAX_GRID_LINES: u32 = 200;

/// Plot samples in a wall second. A world that ticks faster is sampled at every second tick, or fourth, and so on.
pub const MAX_SAMPLE_HZ: f64 = 250.0;

/// Numbers that plots take from a world in a wall second, so that a plot of a camera does not slow it.
pub const MAX_SAMPLED_NUMBERS_HZ: f64 = 100_000.0;

/// Between reads for the inspector, whose numbers nobody could follow faster.
pub const INSPECTOR_INTERVAL: Duration = Duration::from_millis(50);

/// Between reads for the overlays, which the eye follows more closely.
pub const PROBE_INTERVAL: Duration = Duration::from_millis(25);

/// How long the timeline rests on a tick before that tick's own description is fetched.
pub const SCRUB_REST: Duration = Duration::from_millis(150);

/// Between saves of the window's size and the panels' widths, while frames are being drawn.
pub const SAVE_INTERVAL: Duration = Duration::from_secs(5);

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

/// Draw calls for the translucent solids. When their order from far to near needs more, each batch is sorted alone.
pub const MAX_SORTED_CALLS: usize = 64;

/// Lines, dots and arrows in one picture.
pub const MAX_STROKES: usize = 1 << 21;

/// Pieces of text in one picture.
pub const MAX_LABELS: usize = 4096;

/// Letters in one picture.
pub const MAX_GLYPHS: usize = 1 << 17;

/// Faces round one vertex whose normals are blended. The work grows as its square.
pub const MAX_SMOOTHED_FACES: usize = 64;

/// The height of a piece of text, in pixels. Larger letters would not fit the font's texture.
pub const MAX_TEXT_PIXELS: f32 = 512.0;

/// Each side of a screenshot or a film, in pixels. Every graphics device takes it.
pub const MAX_PICTURE_SIDE: u32 = 8192;

/// Frames of a film that wait to be drawn, and the bodies in all of them, which take about 60 bytes each.
pub const MAX_WAITING_SHOTS: usize = 1 << 14;
pub const MAX_WAITING_BODIES: usize = 1 << 21;

/// States in a wall second that a film of a live world takes.
pub const MAX_FILMED_HZ: f64 = 1000.0;

/// Frames in a second, of the window or of a film.
pub const MAX_FPS: f64 = 1000.0;

/// A line that asks for a picture. It holds only a world's name.
pub const MAX_REQUEST_BYTES: u64 = 1024;
