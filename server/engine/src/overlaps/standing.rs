//! Which colliders push each other, from their descriptions alone. `physics::filter` decides it for the steps.

use tickd_proto::v1::{Body, BodyKind, Collider, JointKind};

use crate::layout::{Layout, passes_mujoco_filter};

pub struct Standing<'a> {
    body: &'a Body,
    collider: &'a Collider,
    /// The topmost of the bodies that are welded to its own.
    part: u32,
    /// The part that its own hangs from, unless their joint lets them collide.
    shuns: Option<u32>,
    can_be_pushed: bool,
    collides_with_own_model: bool,
}

impl<'a> Standing<'a> {
    pub fn of((id, index): (u32, usize), layout: &'a Layout) -> Self {
        let (body, part) = (&*layout.bodies[id], part_of(id, layout));
        let joint = layout.joints_above(part).last().filter(|&joint| !layout.joints[joint].collide());
        let is_free = !layout.is_grounded(id) && layout.bodies[part].kind() == BodyKind::Dynamic;
        Self {
            body,
            collider: &body.colliders[index],
            part,
            shuns: joint.and(layout.parent_of(part)).map(|parent| part_of(parent, layout)),
            can_be_pushed: is_free || layout.moving_joint_above(id).is_some(),
            collides_with_own_model: layout.models.id_of(&body.model).is_none_or(|it| layout.models[it].self_collision),
        }
    }

    pub fn pushes(&self, other: &Self) -> bool {
        self.part != other.part
            && (self.can_be_pushed || other.can_be_pushed)
            && self.lets_in(other)
            && other.lets_in(self)
            && passes_mujoco_filter(self.collider.mujoco_filter, other.collider.mujoco_filter)
    }

    fn lets_in(&self, other: &Self) -> bool {
        !self.collider.trigger
            && self.collider.collides_with() & other.collider.groups() != 0
            && self.shuns != Some(other.part)
            && (self.collides_with_own_model || self.body.model != other.body.model)
            && !self.body.ignore.contains(&other.body.name)
    }
}

fn part_of(body: u32, layout: &Layout) -> u32 {
    let moves = |&body: &u32| layout.joints_above(body).any(|joint| layout.joints[joint].kind() != JointKind::Fixed);
    layout.lineage(body).find(moves).unwrap_or_else(|| layout.top_of(body))
}
