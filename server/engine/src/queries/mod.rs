//! Reads. They hold the world by shared reference, so none can change a run.

mod arms;
mod rays;
mod sensors;
mod shapes;

use tickd_proto::Fault;
use tickd_proto::v1::Moment;

use crate::layout::Layout;
use crate::physics::Physics;

/// A request that a world answers from its present state.
pub trait Query {
    type Answer;

    fn answer(&self, view: &View) -> Result<Self::Answer, Fault>;
}

/// A world, as a read sees it.
pub struct View<'a> {
    pub(crate) physics: &'a Physics,
    pub(crate) at: Option<Moment>,
}

impl View<'_> {
    fn layout(&self) -> &Layout {
        self.physics.layout()
    }

    fn find_body(&self, field: &str, name: &str) -> Result<u32, Fault> {
        self.layout().bodies.find(field, name)
    }

    fn find_bodies(&self, field: &str, names: &[String]) -> Result<Vec<u32>, Fault> {
        names.iter().enumerate().map(|(index, name)| self.find_body(&format!("{field}[{index}]"), name)).collect()
    }

    fn name(&self, body: u32) -> String {
        self.layout().bodies[body].name.clone()
    }
}
