//! The names of worlds, batches, checkpoints, recordings and controllers, and the faults of a wrong one.

use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};

use tickd_proto::{DEFAULT_WORLD, Fault, FaultKind, did_you_mean};

use crate::limits::MAX_NAME_BYTES;

/// Tells this run of the server from any other.
pub static INSTANCE: LazyLock<u64> = LazyLock::new(|| RandomState::new().hash_one(0));

/// Names go into logs and file names, so they are kept plain.
pub fn checked(field: &str, name: &str) -> Result<String, Fault> {
    let is_plain = name.chars().all(|it| it.is_ascii_alphanumeric() || "._-".contains(it));
    if is_plain && name.starts_with(|it: char| it.is_ascii_alphanumeric()) && name.len() <= MAX_NAME_BYTES {
        return Ok(name.to_owned());
    }
    let rule =
        format!("must be at most {MAX_NAME_BYTES} letters, digits, '.', '_' and '-', and start with a letter or digit");
    Err(Fault::invalid(field, rule).with_text(name))
}

/// One that is picked has a tag of this process, so that a name from before a restart never means another client's thing.
pub fn given_or_picked(noun: &str, given: &str) -> Result<String, Fault> {
    static PICKED: AtomicU64 = AtomicU64::new(0);
    if !given.is_empty() {
        return checked(noun, given);
    }
    Ok(format!("{noun}-{:08x}-{}", *INSTANCE as u32, PICKED.fetch_add(1, Ordering::Relaxed) + 1))
}

pub fn or_default_world(name: &str) -> &str {
    if name.is_empty() { DEFAULT_WORLD } else { name }
}

pub fn taken(noun: &str, name: &str) -> Fault {
    let remedy = if noun == "world" { "delete it, or load the scene into it" } else { "delete it first" };
    let fault = Fault::new(FaultKind::AlreadyExists, format!("another {noun} has this name"));
    fault.within(noun).with_text(name).with_remedy(remedy)
}

/// Its remedy is the nearest of `known`, if one is near.
pub fn not_found<'a>(noun: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Fault {
    let fault = Fault::new(FaultKind::NotFound, format!("no such {noun}")).within(noun).with_text(name);
    fault.with_remedy(did_you_mean(name, known).unwrap_or_default())
}
