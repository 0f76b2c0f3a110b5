//! The bound on every queue and loop in the client.

use std::time::Duration;

/// How long a call is tried again after its connection is cut. A server that has gone is then reported within 2 s.
pub const RETRY_WINDOW: Duration = Duration::from_millis(1500);
/// Between attempts to connect again. The first is made at once.
pub const RETRY_INTERVAL: Duration = Duration::from_millis(25);
/// Between attempts to hold a lease again, which must succeed within the server's grace.
pub const LEASE_RETRY_INTERVAL: Duration = Duration::from_millis(200);
/// Of one call. It ends one that the transport breaks every time, though the server is there.
pub const MAX_RETRIES: usize = 32;
/// A level of files that name files takes two rounds. This is room for the deepest that a server can allow.
pub const MAX_LISTING_ROUNDS: usize = 128;
/// Enough to show where a search went, in an error that must fit in a header.
pub const MAX_PATHS_TRIED: usize = 20;
/// The longest path that Linux opens. A search costs more than linear time in the length of a name.
pub const MAX_NAME_BYTES: usize = 4096;
/// Spellings of one path that are followed at once. Symlinks could double them at each component.
pub const MAX_SPELLINGS: usize = 16;
/// Files are held in memory, so that what is uploaded is what was hashed. No server can be set to take more.
pub const MAX_FILE_BYTES: u64 = 2 << 30;
/// Events that a watcher keeps for its reader: about 10 MB.
pub const MAX_QUEUED_EVENTS: usize = 1 << 16;
