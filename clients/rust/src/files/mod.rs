//! Finds the files that a scene names, and gives a server those and no others.

mod candidates;
mod finder;
mod letter_case;
mod mentions;
mod scene_file;
mod upload;

pub use candidates::Environment;
pub use finder::FileFinder;
pub use scene_file::scene_source;
pub(crate) use upload::pieces;
