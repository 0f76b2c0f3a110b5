//! The bounds on an MJCF model. Each is far outside real use.

/// In all of a model's files and copies together. A copy of a long element counts as several.
pub const MAX_ELEMENTS: usize = 500_000;
pub const MAX_FILES: usize = 1000;
pub const MAX_TEXT_BYTES: usize = 256 << 20;
/// Of elements within elements, across includes and attachments. Several passes recurse.
pub const MAX_DEPTH: usize = 300;
/// Of files within files.
pub const MAX_INCLUDE_DEPTH: usize = 32;
pub const MAX_HEIGHTFIELD_SAMPLES: usize = 4096 * 4096;
/// Triangles, heightfield samples and excluded bodies, over all of a model. Many things can name one large file.
pub const MAX_BULK: usize = 50_000_000;
/// Of an attribute of a default, which every element of its class then reads.
pub const MAX_DEFAULT_BYTES: usize = 1000;
/// In one class and its ancestors.
pub const MAX_DEFAULTS: usize = 300;
/// Of a mass matrix, which is only needed for damping ratios.
pub const MAX_MATRIX_ENTRIES: usize = 200_000;
/// Past this many kinds of surface, every pair simply takes the larger friction.
pub const MAX_SURFACES: usize = 200;
/// A world takes no smaller shape, in m. Files use far smaller ones as placeholders.
pub const LEAST_SIZE_M: f64 = 1e-5;
/// Each is a ray to cast.
pub const MAX_CAMERA_PIXELS: f64 = 640.0 * 480.0;
/// Names in one warning.
pub const MAX_LISTED: usize = 12;
/// Stands for an infinite end of a range.
pub const ENDLESS: f64 = 1e6;
