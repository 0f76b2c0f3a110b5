//! A world, with short ways to poke it.

use tickd_engine::time::Span;
use tickd_engine::{Applied, Worker, World};
use tickd_proto::Fault;
use tickd_proto::packed::BodyRow;
use tickd_proto::v1::{Command, Scene, SceneSource, SetBody, Spawn, Vec3};

pub struct Rig(pub World);

pub fn scene(text: &str) -> Scene {
    tickd_scene::read(SceneSource::text(text)).unwrap().scene
}

pub fn spawn(body: &str) -> Command {
    Spawn { source: Some(scene(&format!("bodies: [{body}]")).into()) }.into()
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

impl Rig {
    pub fn new(text: &str) -> Self {
        Self::of(scene(text))
    }

    pub fn builtin(name: &str) -> Self {
        Self::of(tickd_scene::read(SceneSource::builtin(name)).unwrap().scene)
    }

    pub fn of(scene: Scene) -> Self {
        Self(World::new(scene, &Worker::new().unwrap()).unwrap().0)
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

    pub fn body(&mut self, name: &str) -> BodyRow {
        *self.0.snapshot().bodies().find(|(candidate, _)| *candidate == name).unwrap().1
    }

    pub fn hash(&mut self) -> String {
        self.0.snapshot().hash()
    }
}
