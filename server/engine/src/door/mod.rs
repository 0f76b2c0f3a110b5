//! The door: every scene and command is checked here, once, and leaves with its defaults filled in.
//!
//! What has passed the door passes it again unchanged, so a journal replays through the same path.

mod actuator;
mod body;
mod commands;
mod contents;
mod control;
mod joint;
mod parameters;
mod repeat;
mod scene;
mod sensor;
mod shape;
mod timing;
pub mod values;

pub use commands::{Admitted, Present, admit_commands};
pub use control::find_movable;
pub use scene::{Start, admit_scene};
pub use shape::admit_shape;

use crate::layout::Layout;
use crate::solids::Solids;

/// The world as it will be after what has been checked so far.
struct Draft<'a> {
    layout: Layout,
    solids: &'a mut Solids,
    physics_dt: f64,
    planar: bool,
    /// The ids from which bodies and joints belong to the scene or spawn that is being checked.
    first_new_body: u32,
    first_new_joint: u32,
}

impl<'a> Draft<'a> {
    fn new(layout: Layout, solids: &'a mut Solids, physics_dt: f64, planar: bool) -> Self {
        Self { layout, solids, physics_dt, planar, first_new_body: 0, first_new_joint: 0 }
    }
}
