//! Which colliders will push each other, from their descriptions alone.

use tickd_proto::v1::{BodyKind, JointKind};

use crate::layout::{Layout, Side};

pub struct Standing<'a> {
    /// A part is named by its topmost body.
    side: Side<'a, u32>,
    can_be_pushed: bool,
}

impl<'a> Standing<'a> {
    pub fn of((id, collider): (u32, usize), layout: &'a Layout) -> Self {
        let (body, part) = (&*layout.bodies[id], part_of(id, layout));
        let joint = layout.joints_above(part).last().filter(|&joint| !layout.joints[joint].collide());
        let side = Side {
            id,
            body,
            collider,
            part,
            hangs_from: joint.and(layout.parent_of(part)).map(|parent| (parent, part_of(parent, layout))),
            is_top_of_part: id == part,
            collides_with_own_model: layout.models.id_of(&body.model).is_none_or(|it| layout.models[it].self_collision),
        };
        let is_free = !layout.is_grounded(id) && layout.bodies[part].kind() == BodyKind::Dynamic;
        Self { side, can_be_pushed: is_free || layout.moving_joint_above(id).is_some() }
    }

    /// All but the last of these tests are rapier's own.
    pub fn pushes(&self, other: &Self) -> bool {
        let [one, two] = [self, other].map(|it| &it.side.body.colliders[it.side.collider]);
        self.side.part != other.side.part
            && (self.can_be_pushed || other.can_be_pushed)
            && !(one.trigger || two.trigger)
            && one.collides_with() & two.groups() != 0
            && two.collides_with() & one.groups() != 0
            && self.side.may_touch(&other.side)
    }
}

fn part_of(body: u32, layout: &Layout) -> u32 {
    let moves = |&body: &u32| layout.joints_above(body).any(|joint| layout.joints[joint].kind() != JointKind::Fixed);
    layout.lineage(body).find(moves).unwrap_or_else(|| layout.top_of(body))
}
