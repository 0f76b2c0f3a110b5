//! The readers' fixed bounds. Those that can be set are in `tickd_proto::limits`.

// Both kinds of robot file.

/// A world takes no smaller shape, in m. Files use far smaller ones as placeholders.
pub const LEAST_SIZE_M: f64 = 1e-5;
/// Stands for an infinite end of a range. A limit of this size, such as Gazebo's 1e16, is a way of writing "none".
pub const ENDLESS: f64 = 1e6;

// MJCF.

/// Of an attribute of a default, which every element of its class then reads.
pub const MAX_DEFAULT_BYTES: usize = 1000;
/// In one class and its ancestors.
pub const MAX_DEFAULTS: usize = 300;
/// Of a mass matrix, which is only needed for damping ratios.
pub const MAX_MATRIX_ENTRIES: usize = 200_000;
/// Past this many kinds of surface, every pair simply takes the larger friction.
pub const MAX_SURFACES: usize = 200;
/// Each is a ray to cast.
pub const MAX_CAMERA_PIXELS: f64 = 640.0 * 480.0;
/// Names in one warning.
pub const MAX_LISTED_IN_MJCF: usize = 12;

// URDF.

/// A longer chain of joints that mimic each other is taken for a cycle.
pub const MAX_MIMIC_CHAIN: usize = 100;
/// Names in one warning.
pub const MAX_LISTED_IN_URDF: usize = 24;
/// Gazebo files write huge numbers for "never slips".
pub const MOST_FRICTION: f64 = 1e6;

// Meshes and images.

/// What graphics cards take.
pub const MAX_SIDE_PIXELS: u32 = 16_384;
/// More objects than this in one OBJ are not a convex decomposition.
pub const MAX_PIECES: usize = 256;
/// Clipping ears is cubic at worst, so a face with more corners is made a fan.
pub const MAX_CLIPPED_CORNERS: usize = 100;
/// Bounds on the walk of a DAE's or glTF's nodes, which can instance each other.
pub const MAX_NODE_DEPTH: usize = 100;
pub const MAX_NODE_VISITS: usize = 100_000;
pub const MAX_PATHS_SHOWN: usize = 12;

// XML and YAML.

pub const MAX_ENTITIES: usize = 256;
pub const MAX_EXPANDED_BYTES: usize = 64 << 20;
/// roxmltree's own bound on the references under one reference.
pub const MAX_NESTED_REFERENCES: usize = 256;
/// The parser's nodes for each element, with the text and comments round it.
pub const XML_NODES_PER_ELEMENT: usize = 4;
/// What aliases may copy: this share of the limit on nodes in any file, and more for each byte of it. So a small bomb
/// stops at once.
pub const FREE_ALIAS_SHARE: usize = 100;
pub const ALIAS_EVENTS_PER_BYTE: usize = 20;
