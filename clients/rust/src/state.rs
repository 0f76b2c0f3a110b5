use std::sync::Arc;

use tickd_proto::packed::{self, BodyRow};
use tickd_proto::v1;

use crate::Error;
use crate::error::required;

/// A world at one moment.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct State {
    pub epoch: u64,
    pub tick: u64,
    /// Commands applied since the tick.
    pub revision: u64,
    /// In simulated seconds.
    pub time: f64,
    pub physics_steps: u64,
    pub hash: String,
    /// In rising order of id.
    pub bodies: Vec<BodyRow>,
    /// The name of each of `bodies`.
    pub names: Arc<[String]>,
    /// What the step's commands had clamped or ignored.
    pub warnings: Vec<String>,
}

/// The names that the server last sent, which it need not send again.
#[derive(Clone, Debug, Default)]
pub(crate) struct KnownNames {
    key: u64,
    names: Arc<[String]>,
}

impl KnownNames {
    pub fn format(&self) -> Option<v1::StateFormat> {
        Some(v1::StateFormat { encoding: v1::Encoding::Packed.into(), known_names_key: self.key })
    }

    /// Reads the reply to a request that was made with [`Self::format`].
    pub fn read(&mut self, state: Option<v1::State>, warnings: Vec<String>) -> Result<State, Error> {
        let state = required(state, "state")?;
        if state.names_key != self.key {
            *self = Self { key: state.names_key, names: state.names.into() };
        }
        let bodies = packed::unpack(&required(state.columns, "columns")?).map_err(Error::protocol)?;
        if bodies.len() != self.names.len() {
            return Err(Error::protocol("the names do not match the bodies"));
        }
        let v1::State { epoch, tick, revision, time, physics_steps, hash, .. } = state;
        Ok(State { epoch, tick, revision, time, physics_steps, hash, bodies, names: self.names.clone(), warnings })
    }
}

impl State {
    pub fn body(&self, name: &str) -> Option<&BodyRow> {
        self.bodies.get(self.names.iter().position(|candidate| candidate == name)?)
    }
}
