//! The fixed bounds on what a world accepts. Each is far outside real use, and inside what rapier survives. Those that
//! can be set are in `tickd_proto::limits`.

use std::ops::RangeInclusive;

/// In one selector. Each is tried on every name.
pub const MAX_WILDCARD_PATTERNS: usize = 256;
pub const MAX_CONDITIONS: usize = 256;
/// Kept for those who have not read them yet.
pub const MAX_EVENTS: usize = 8192;
pub const MAX_NAME_BYTES: usize = 200;
/// Of commands since joints or meshes changed, with no physics step between. Past it a checkpoint's file is not exact.
pub const MAX_UNSETTLED_BYTES: usize = 256 << 20;
pub const MAX_MARKER_TEXT_BYTES: usize = 1000;
pub const MARKER_SIZE: RangeInclusive<f64> = 0.1..=200.0;
/// A scene of up to this many is kept as it was built, for its resets to copy.
pub const MAX_BODIES_KEPT_BUILT: usize = 256;
pub const MAX_THREADS: usize = 256;

/// What each shape may overlap before any counts against the limit. A box in a tight grid touches 26.
pub const FREE_OVERLAPS: usize = 32;
/// The same for shapes that are only near it, or that it passes through. They cost a step far less.
pub const FREE_NEIGHBOURS: usize = 256;
pub const NEIGHBOURS_PER_OVERLAP: u64 = 100;

pub const RATE_HZ: RangeInclusive<f64> = 0.01..=100_000.0;
/// A tick cannot be interrupted, so this bounds how long a call waits for one.
pub const MAX_STEPS_PER_TICK: f64 = 10_000.0;
pub const CATCH_UP_TICKS: RangeInclusive<f64> = 1.0..=10_000.0;
pub const FRAME_DELTA_S: RangeInclusive<f64> = 0.0..=86_400.0;
pub const DURATION_S: RangeInclusive<f64> = 0.0..=1e9;
pub const REAL_TIME_FACTOR: RangeInclusive<f64> = 0.01..=10.0;
pub const SCALED_STEP_S: RangeInclusive<f64> = 0.001..=0.06;

/// At this distance an f32 resolves 6 cm.
pub const COORDINATE_M: RangeInclusive<f64> = -1e6..=1e6;
pub const SIZE_M: RangeInclusive<f64> = 1e-5..=1e5;
pub const MASS_KG: RangeInclusive<f64> = f64::MIN_POSITIVE..=1e12;
pub const INERTIA_KG_M2: RangeInclusive<f64> = 0.0..=1e24;
pub const MESH_SCALE: RangeInclusive<f64> = 1e-9..=1e6;
pub const RANGE_M: RangeInclusive<f64> = 1e-5..=1e7;
pub const GRAVITY_SCALE: RangeInclusive<f64> = -1e3..=1e3;
/// For gains, damping, stiffness, armature, dry friction and density, in SI units.
pub const COEFFICIENT: RangeInclusive<f64> = 0.0..=1e12;
pub const GEAR: RangeInclusive<f64> = -1e6..=1e6;
/// In rad or m.
pub const JOINT_POSITION: RangeInclusive<f64> = -1e9..=1e9;
pub const FRICTION: RangeInclusive<f64> = 0.0..=1e6;
pub const ACCELERATION_M_S2: RangeInclusive<f64> = -1e6..=1e6;
/// For forces, torques and impulses, in SI units.
pub const EFFORT: RangeInclusive<f64> = -1e15..=1e15;
pub const VELOCITY: RangeInclusive<f64> = -1e6..=1e6;

/// rapier holds free bodies to these in silence, so the door warns of a velocity beyond them.
pub const SPEED_CAP_M_S: f64 = 400.0;
pub const TURN_CAP_RAD_PER_STEP: f64 = std::f64::consts::FRAC_PI_4;
