//! A state, in the format that a request asks for.

use std::sync::Arc;

use tickd_engine::{Snapshot, choice};
use tickd_proto::Fault;
use tickd_proto::v1::{Encoding, State, StateFormat};

pub fn checked_encoding(value: i32) -> Result<Encoding, Fault> {
    choice("encoding", value)
}

/// Checked before a step runs, so that a bad format changes nothing.
pub fn checked_format(format: Option<StateFormat>) -> Result<StateFormat, Fault> {
    let format = format.unwrap_or_default();
    checked_encoding(format.encoding).map(|_| format).map_err(|fault| fault.within("format"))
}

pub async fn state_message(snapshot: Arc<Snapshot>, format: StateFormat) -> Result<Option<State>, Fault> {
    super::encode(snapshot.rows.len(), move || Some(snapshot.to_message(format))).await
}
