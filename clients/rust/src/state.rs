use std::sync::Arc;

use tickd_proto::packed::{self, BodyRow, JointRow};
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
    /// Every revolute and prismatic joint, in the description's order.
    pub joints: Vec<JointRow>,
    /// The name of each of `joints`.
    pub joint_names: Arc<[String]>,
    /// What the step's commands had clamped or ignored.
    pub warnings: Vec<String>,
}

/// The names that the server last sent, which it need not send again.
#[derive(Clone, Debug, Default)]
pub(crate) struct KnownNames {
    key: u64,
    names: Arc<[String]>,
    joint_names: Arc<[String]>,
}

impl KnownNames {
    pub fn format(&self) -> Option<v1::StateFormat> {
        Some(v1::StateFormat { encoding: v1::Encoding::Packed.into(), known_names_key: self.key })
    }

    /// Reads the reply to a request that was made with [`Self::format`].
    pub fn read(&mut self, state: Option<v1::State>, warnings: Vec<String>) -> Result<State, Error> {
        let state = required(state, "state")?;
        if state.names_key != self.key {
            *self = Self { key: state.names_key, names: state.names.into(), joint_names: state.joint_names.into() };
        }
        let bodies = packed::unpack(&required(state.columns, "columns")?).map_err(Error::protocol)?;
        let joints = joint_rows(state.joint_columns.as_ref())?;
        let Self { names, joint_names, .. } = self.clone();
        if bodies.len() != names.len() || joints.len() != joint_names.len() {
            return Err(Error::protocol("the names do not match the bodies and joints"));
        }
        let v1::State { epoch, tick, revision, time, physics_steps, hash, .. } = state;
        Ok(State { epoch, tick, revision, time, physics_steps, hash, bodies, names, joints, joint_names, warnings })
    }
}

pub(crate) fn joint_rows(columns: Option<&v1::JointColumns>) -> Result<Vec<JointRow>, Error> {
    columns.map_or(Ok(Vec::new()), packed::unpack_joints).map_err(Error::protocol)
}

impl State {
    pub fn body(&self, name: &str) -> Option<&BodyRow> {
        self.bodies.get(self.names.iter().position(|candidate| candidate == name)?)
    }

    pub fn joint(&self, name: &str) -> Option<&JointRow> {
        self.joints.get(self.joint_names.iter().position(|candidate| candidate == name)?)
    }
}
