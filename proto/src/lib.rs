//! tickd's one vocabulary: the messages that describe scenes, commands and states, on the wire and inside the server.
//!
//! A program uses them through `tickd-client`. What that crate does not export again is internal to tickd, and any
//! release may change it.

mod asset;
pub mod chunk;
#[cfg(feature = "grpc")]
#[doc(hidden)]
pub mod codec;
pub mod column;
pub mod compact;
mod convert;
mod fault;
#[cfg(feature = "grpc")]
mod grpc_status;
pub mod limits;
pub mod packed;

pub use asset::{MeshData, sha256};
pub use fault::{Fault, FaultKind, Location, brief, did_you_mean, printable, shortened};

/// The `tickd.v1` package.
///
/// A release may add a field to a message, or a variant to an enum or a oneof. So build a message with
/// `..Default::default()`, and match with `..` and `_`.
#[allow(clippy::large_enum_variant, reason = "generated code")]
pub mod v1 {
    include!(concat!(env!("OUT_DIR"), "/tickd.v1.rs"));
}

/// The schema, as an encoded `FileDescriptorSet`.
pub const FILE_DESCRIPTOR_SET: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.binpb"));

/// Where the server listens, and clients look, unless told otherwise.
pub const DEFAULT_ADDRESS: &str = "127.0.0.1:50051";

/// What a joint or a sensor calls the world's own frame. No body has this name.
pub const WORLD_FRAME: &str = "world";

/// The world that `tickd serve` makes, and that a request with no world's name means.
pub const DEFAULT_WORLD: &str = "default";
