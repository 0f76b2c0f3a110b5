//! YAML as a tree that knows its lines and columns, and typed ways to read it.

mod tree;
mod value;

pub use tree::parse;
pub use value::{Document, Value};
