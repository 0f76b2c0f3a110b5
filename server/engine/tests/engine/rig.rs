//! A world, with short ways to poke it.

use tickd_engine::time::Span;
use tickd_engine::{Applied, Checkpoint, Query, Worker, World};
use tickd_proto::Fault;
use tickd_proto::packed::{BodyRow, JointRow};
use tickd_proto::v1::{Command, Description, JointTarget, JointValues, Scene, SceneSource, SetBody, SetJointState};
use tickd_proto::v1::{Contact, GetContactsRequest, ReadSensorsRequest, SensorReading, SetTargets, Spawn, Vec3};
use tickd_scene::{NoFiles, Purpose};

pub struct Rig(pub World);

pub fn scene(text: &str) -> Scene {
    tickd_scene::read(SceneSource::text(text), &NoFiles, Purpose::World).unwrap().scene
}

pub fn builtin(name: &str) -> Scene {
    tickd_scene::read(SceneSource::builtin(name), &NoFiles, Purpose::World).unwrap().scene
}

pub fn spawn(body: &str) -> Command {
    add(&format!("bodies: [{body}]"))
}

pub fn add(text: &str) -> Command {
    Spawn { source: Some(scene(text).into()) }.into()
}

pub fn target(joint: &str) -> JointTarget {
    JointTarget { joint: joint.into(), ..Default::default() }
}

pub fn aim(target: JointTarget) -> Command {
    SetTargets { joints: vec![target], ..Default::default() }.into()
}

pub fn place(joint: &str, position: f64, velocity: f64) -> Command {
    let values =
        JointValues { joint: joint.into(), position: Some(position), velocity: Some(velocity), ..Default::default() };
    SetJointState { joints: vec![values] }.into()
}

pub fn set(body: &str) -> SetBody {
    SetBody { body: Some(body.into()), ..Default::default() }
}

pub fn vec3(x: f64, y: f64, z: f64) -> Option<Vec3> {
    Some(Vec3 { x, y, z })
}

#[track_caller]
pub fn assert_near(actual: impl Into<f64>, expected: f64, tolerance: f64) {
    let actual = actual.into();
    assert!((actual - expected).abs() <= tolerance, "{actual} is not within {tolerance} of {expected}");
}

#[track_caller]
pub fn assert_all_near<T: Into<f64> + Copy + std::fmt::Debug, const N: usize>(
    actual: [T; N],
    expected: [f64; N],
    tolerance: f64,
) {
    let is_near = actual.iter().zip(expected).all(|(&actual, expected)| (actual.into() - expected).abs() <= tolerance);
    assert!(is_near, "{actual:?} is not within {tolerance} of {expected:?}");
}

impl Rig {
    pub fn new(text: &str) -> Self {
        Self::of(scene(text))
    }

    pub fn builtin(name: &str) -> Self {
        Self::of(builtin(name))
    }

    pub fn of(scene: Scene) -> Self {
        let mut world = World::new(scene, &Worker::new().unwrap()).unwrap().0;
        world.keep_journal(true);
        Self(world)
    }

    pub fn from_checkpoint(checkpoint: &Checkpoint) -> Self {
        Self(checkpoint.world(&Worker::new().unwrap()))
    }

    /// Another world of its scene, which has been through its journal and has written the same one.
    pub fn replayed(&mut self) -> Self {
        let (mut again, journal) = (self.0.sibling(&Worker::new().unwrap()), self.0.take_journal());
        again.keep_journal(true);
        journal.iter().for_each(|entry| again.replay(entry.clone()).unwrap());
        assert_eq!(again.take_journal(), journal);
        Self(again)
    }

    pub fn ticks(&mut self, ticks: u64) -> &mut Self {
        self.0.run(Span::ticks(ticks)).unwrap();
        self
    }

    pub fn advance(&mut self, seconds: f64) -> &mut Self {
        self.0.run(self.0.timeline().span(seconds)).unwrap();
        self
    }

    pub fn try_apply(&mut self, command: impl Into<Command>) -> Result<Applied, Fault> {
        self.0.apply(vec![command.into()])
    }

    pub fn apply(&mut self, command: impl Into<Command>) -> &mut Self {
        self.try_apply(command).unwrap();
        self
    }

    /// Applies a command, and gives its warnings.
    pub fn warnings(&mut self, command: impl Into<Command>) -> Vec<String> {
        self.try_apply(command).unwrap().warnings.iter().map(Fault::to_string).collect()
    }

    pub fn body(&mut self, name: &str) -> BodyRow {
        *self.0.snapshot().bodies().find(|(candidate, _)| *candidate == name).unwrap().1
    }

    pub fn joint(&mut self, name: &str) -> JointRow {
        *self.0.snapshot().joints().find(|(candidate, _)| *candidate == name).unwrap().1
    }

    pub fn ask<Q: Query>(&self, query: Q) -> Q::Answer {
        self.0.query(&query).unwrap()
    }

    pub fn describe(&mut self) -> Description {
        self.0.snapshot().contents.describe(Vec::new())
    }

    /// Of every body, under Earth's gravity if the world has any.
    pub fn energy(&mut self) -> f64 {
        let description = self.describe();
        let gravity = description.gravity.unwrap().z;
        let energy = |(row, body): (&BodyRow, tickd_proto::v1::BodyDescription)| {
            let (body, turn) = (body.body.unwrap(), glamx::Quat::from_array(row.rotation).as_dquat());
            let [position, velocity, spin] =
                [row.position, row.velocity, row.angular_velocity].map(|it| glamx::Vec3::from(it).as_dvec3());
            let height = (position + turn * glamx::DVec3::from(body.center_of_mass.unwrap().to_array())).z;
            let (w, i) = (turn.inverse() * spin, body.inertia.unwrap());
            let turning = (i.xx * w.x * w.x + i.yy * w.y * w.y + i.zz * w.z * w.z) / 2.0
                + i.xy * w.x * w.y
                + i.xz * w.x * w.z
                + i.yz * w.y * w.z;
            body.mass() * (velocity.length_squared() / 2.0 - gravity * height) + turning
        };
        self.0.snapshot().rows.iter().zip(description.bodies).map(energy).sum()
    }

    /// All that its sensors read, and every contact.
    pub fn senses(&self) -> (Vec<SensorReading>, Vec<Contact>) {
        (self.ask(ReadSensorsRequest::default()).readings, self.ask(GetContactsRequest::default()).contacts)
    }

    pub fn hash(&mut self) -> String {
        self.0.snapshot().hash()
    }
}
