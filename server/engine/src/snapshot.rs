//! A world's state, frozen so that other threads can read, hash and encode it.

use std::sync::{Arc, OnceLock};

use tickd_proto::packed::{self, BodyRow, JointRow};
use tickd_proto::v1::{Body, BodyDescription, Description, Encoding, Joint, Scene, State, StateFormat};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use crate::layout::{Layout, has_position};

/// Names a state. In one world it only ever rises.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct StateName {
    pub epoch: u64,
    pub tick: u64,
    /// Commands applied since the tick.
    pub revision: u64,
}

#[derive(Debug)]
pub struct Snapshot {
    pub name: StateName,
    /// In simulated seconds.
    pub time: f64,
    pub physics_steps: u64,
    /// The same `Arc` from one snapshot to the next, until it changes.
    pub contents: Arc<Contents>,
    /// One for each of the contents' bodies, in rising order of id.
    pub rows: Vec<BodyRow>,
    /// For each row, a count that changes when a command moves the body.
    pub teleports: Vec<u32>,
    /// One for each revolute and prismatic joint, in the description's order.
    pub joint_rows: Vec<JointRow>,
    pub(crate) input_bytes: Vec<u8>,
}

/// What a world holds, apart from its motion.
#[derive(Debug)]
pub struct Contents {
    pub(crate) settings: Scene,
    pub(crate) layout: Layout,
    pub(crate) bodies: Vec<(u32, Arc<Body>)>,
    /// With their present gains.
    pub(crate) joints: Vec<Joint>,
    pub(crate) names_key: OnceLock<u64>,
}

impl Snapshot {
    /// A digest of every bit of the poses, velocities, sleep, joint state, and all that acts on them.
    pub fn hash(&self) -> String {
        let mut bytes = Vec::with_capacity(self.rows.len() * size_of::<BodyRow>() + self.input_bytes.len() + 8);
        bytes.extend((self.rows.len() as u64).to_le_bytes());
        for row in &self.rows {
            bytes.extend_from_slice(motion_bytes(row).as_flattened());
            bytes.push(row.sleeping.into());
        }
        bytes.extend(self.joint_rows.iter().flat_map(|row| [row.position, row.velocity]).flat_map(f64::to_le_bytes));
        bytes.extend(&self.input_bytes);
        format!("{:016x}", xxh3_64(&bytes))
    }

    pub fn to_message(&self, format: StateFormat) -> State {
        let mut state = State {
            epoch: self.name.epoch,
            tick: self.name.tick,
            revision: self.name.revision,
            time: self.time,
            physics_steps: self.physics_steps,
            hash: self.hash(),
            ..Default::default()
        };
        match format.encoding() {
            Encoding::Unspecified | Encoding::Plain => {
                state.bodies = self.bodies().map(|(name, row)| row.to_message(name, true)).collect();
                state.joints = self.joints().map(|(name, row)| row.to_message(name)).collect();
            }
            Encoding::Packed => {
                state.columns = Some(packed::pack(&self.rows, true));
                state.joint_columns = Some(packed::pack_joints(&self.joint_rows));
                state.names_key = self.contents.names_key();
                if state.names_key != format.known_names_key {
                    state.names = self.contents.names().map(str::to_owned).collect();
                    state.joint_names = self.contents.joint_names().map(str::to_owned).collect();
                }
            }
            Encoding::None => {}
        }
        state
    }

    /// Each body's name and state.
    pub fn bodies(&self) -> impl Iterator<Item = (&str, &BodyRow)> {
        self.contents.names().zip(&self.rows)
    }

    /// Each revolute and prismatic joint's name and state.
    pub fn joints(&self) -> impl Iterator<Item = (&str, &JointRow)> {
        self.contents.joint_names().zip(&self.joint_rows)
    }
}

impl Contents {
    /// In rising order of id.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.bodies.iter().map(|(_, body)| body.name.as_str())
    }

    /// Of the joints that have a row.
    pub fn joint_names(&self) -> impl Iterator<Item = &str> {
        self.joints.iter().filter(|joint| has_position(joint)).map(|joint| joint.name.as_str())
    }

    /// A digest of the names, never 0. It comes from their text, so a client's copy stays good across worlds.
    pub fn names_key(&self) -> u64 {
        *self.names_key.get_or_init(|| {
            let mut hasher = Xxh3::new();
            for name in self.names().chain([""]).chain(self.joint_names()) {
                hasher.update(name.as_bytes());
                hasher.update(&[0]);
            }
            hasher.digest().max(1)
        })
    }

    pub fn describe(&self, warnings: Vec<String>) -> Description {
        let describe_body = |(id, body): &(u32, Arc<Body>)| BodyDescription { id: *id, body: Some(Body::clone(body)) };
        let Self { settings, layout, .. } = self;
        Description {
            timing: settings.timing,
            gravity: settings.gravity,
            sleeping: settings.sleeping(),
            background: settings.background.clone(),
            planar: settings.planar,
            bounds: settings.bounds,
            joints: self.joints.clone(),
            actuators: layout.actuators.copies_since(0),
            sensors: layout.sensors.copies_since(0),
            models: layout.models.copies_since(0),
            bodies: self.bodies.iter().map(describe_body).collect(),
            warnings,
        }
    }
}

/// A body's pose and velocities. A recording hashes them at every tick, so they are copied in one piece.
pub fn motion_bytes(row: &BodyRow) -> [[u8; 4]; 13] {
    let ([x, y, z], [i, j, k, w]) = (row.position, row.rotation);
    let ([vx, vy, vz], [wx, wy, wz]) = (row.velocity, row.angular_velocity);
    [x, y, z, i, j, k, w, vx, vy, vz, wx, wy, wz].map(f32::to_le_bytes)
}
