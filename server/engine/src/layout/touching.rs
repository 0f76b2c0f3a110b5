//! The reasons, beyond collision groups, for two colliders to pass through each other.

use tickd_proto::v1::{Body, MujocoFilter};

/// A collider, and how its body is joined. `Part` names a set of bodies that are welded together.
pub struct Side<'a, Part> {
    pub id: u32,
    pub body: &'a Body,
    /// Its place among the body's.
    pub collider: usize,
    pub part: Part,
    /// The parent, and the parent's part, of a joint that this part must not collide across.
    pub hangs_from: Option<(u32, Part)>,
    pub is_top_of_part: bool,
    pub collides_with_own_model: bool,
}

impl<Part: Copy + PartialEq> Side<'_, Part> {
    pub fn may_touch(&self, other: &Self) -> bool {
        let [one, two] = [self, other].map(|it| it.body.colliders[it.collider].mujoco_filter);
        if !passes_mujoco_filter(one, two) {
            return false;
        }
        let same_model = self.body.model == other.body.model;
        // Welded links of a model count as one. A thing that a gripper holds by a joint still meets its fingers.
        let shuns = |it: &Self, other: &Self| {
            let is_parent =
                |(parent, part)| part == other.part && (same_model || it.is_top_of_part && parent == other.id);
            it.hangs_from.is_some_and(is_parent) || it.body.ignore.contains(&other.body.name)
        };
        !(same_model && !self.collides_with_own_model || shuns(self, other) || shuns(other, self))
    }
}

/// False where it is plain that no two of these bodies can touch. With each comes whether it collides with its own model.
pub fn any_may_touch(bodies: &[(&Body, bool)]) -> bool {
    let is_one_model_without_self_collision =
        bodies.iter().all(|(body, collides)| !collides && body.model == bodies[0].0.model);
    let mut filters = bodies.iter().flat_map(|(body, _)| &body.colliders).map(|it| it.mujoco_filter);
    let union = filters.try_fold(MujocoFilter { contype: 0, conaffinity: 0 }, |all, filter| {
        filter
            .map(|it| MujocoFilter { contype: all.contype | it.contype, conaffinity: all.conaffinity | it.conaffinity })
    });
    !is_one_model_without_self_collision && passes_mujoco_filter(union, union)
}

pub fn passes_mujoco_filter(one: Option<MujocoFilter>, two: Option<MujocoFilter>) -> bool {
    one.zip(two).is_none_or(|(one, two)| one.contype & two.conaffinity != 0 || two.contype & one.conaffinity != 0)
}
