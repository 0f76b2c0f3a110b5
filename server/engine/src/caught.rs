//! Panics as faults.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use tickd_proto::{Fault, FaultKind};

/// For work that changes no world, so that a panic in it need fail only the call.
pub fn caught<T>(work: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|panic| Err(Fault::new(FaultKind::Internal, panic_reason(&*panic))))
}

pub fn panic_reason(panic: &(dyn Any + Send)) -> String {
    let text = panic.downcast_ref::<&str>().copied().or(panic.downcast_ref::<String>().map(String::as_str));
    format!("the physics panicked: {}", text.unwrap_or("no reason given"))
}
