//! A snapshot as a `State` message.

use std::sync::Arc;

use tickd_engine::Snapshot;
use tickd_proto::v1::{Encoding, State, StateFormat};
use tickd_proto::{Fault, packed};

pub fn checked_encoding(value: i32) -> Result<Encoding, Fault> {
    let unknown = |_| Fault::invalid("encoding", "is not a value that this server knows").with_value(value);
    Encoding::try_from(value).map_err(unknown)
}

/// Checked before a step runs, so that a bad format changes nothing.
pub fn checked_format(format: Option<StateFormat>) -> Result<StateFormat, Fault> {
    let format = format.unwrap_or_default();
    checked_encoding(format.encoding).map(|_| format).map_err(|fault| fault.within("format"))
}

pub async fn state_message(snapshot: Arc<Snapshot>, format: StateFormat) -> Result<Option<State>, Fault> {
    super::encode(snapshot.rows.len(), move || Some(build_state(&snapshot, format))).await
}

pub fn build_state(snapshot: &Snapshot, format: StateFormat) -> State {
    let mut state = State {
        epoch: snapshot.name.epoch,
        tick: snapshot.name.tick,
        revision: snapshot.name.revision,
        time: snapshot.time,
        physics_steps: snapshot.physics_steps,
        hash: snapshot.hash(),
        ..Default::default()
    };
    match format.encoding() {
        Encoding::Unspecified | Encoding::Plain => {
            state.bodies = snapshot.bodies().map(|(name, row)| row.to_message(name, true)).collect();
            state.joints = snapshot.joints().map(|(name, row)| row.to_message(name)).collect();
        }
        Encoding::Packed => {
            state.columns = Some(packed::pack(&snapshot.rows, true));
            state.joint_columns = Some(packed::pack_joints(&snapshot.joint_rows));
            state.names_key = snapshot.contents.names_key();
            if state.names_key != format.known_names_key {
                state.names = snapshot.contents.names().map(str::to_owned).collect();
                state.joint_names = snapshot.contents.joint_names().map(str::to_owned).collect();
            }
        }
        Encoding::None => {}
    }
    state
}
