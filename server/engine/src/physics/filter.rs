//! The reasons, beyond collision groups, for two colliders to pass through each other.

use std::collections::BTreeMap;

use rapier3d::prelude::{ContactModificationContext, PairFilterContext, PhysicsHooks, SolverFlags};

use super::creep::let_creep;
use super::members::{Member, body_of, index_of};
use super::mobility::drop_immovable;
use crate::layout::passes_mujoco_filter;

pub struct Filter<'a>(pub &'a BTreeMap<u32, Member>);

impl Member {
    /// rapier cannot reuse the contacts of a collider that has a hook, so only those that need one get it.
    pub fn needs_filter(&self) -> bool {
        self.hangs_from.is_some()
            || !self.collides_with_own_model
            || !self.body.ignore.is_empty()
            || self.body.colliders.iter().any(|collider| collider.mujoco_filter.is_some())
    }
}

impl Filter<'_> {
    fn may_touch(&self, pair: &PairFilterContext) -> bool {
        let side = |handle| {
            let collider = &pair.colliders[handle];
            let member = &self.0[&body_of(collider)];
            (body_of(collider), member, member.body.colliders[index_of(collider)].mujoco_filter)
        };
        let ((id1, one, bits1), (id2, two, bits2)) = (side(pair.collider1), side(pair.collider2));
        if !passes_mujoco_filter(bits1, bits2) {
            return false;
        }
        let same_model = one.body.model == two.body.model;
        // Welded links of a model count as one. A thing that a gripper holds by a joint still meets its fingers.
        let shuns = |it: &Member, other: &Member, other_id: u32| {
            let is_parent =
                |(parent, part)| part == other.part && (same_model || it.is_top_of_part && parent == other_id);
            it.hangs_from.is_some_and(is_parent) || it.body.ignore.contains(&other.body.name)
        };
        !(same_model && !one.collides_with_own_model || shuns(one, two, id2) || shuns(two, one, id1))
    }
}

impl PhysicsHooks for Filter<'_> {
    fn filter_contact_pair(&self, pair: &PairFilterContext) -> Option<SolverFlags> {
        self.may_touch(pair).then(SolverFlags::default)
    }

    fn modify_solver_contacts(&self, context: &mut ContactModificationContext) {
        let sides = [context.collider1, context.collider2];
        drop_immovable(context, sides.map(|it| self.0[&body_of(&context.colliders[it])].freedom.as_deref()));
        let creep = |handle| {
            let collider = &context.colliders[handle];
            self.0[&body_of(collider)].body.colliders[index_of(collider)].creep
        };
        let_creep(context, creep(sides[0]).min(creep(sides[1])) as f32);
    }

    fn filter_intersection_pair(&self, pair: &PairFilterContext) -> bool {
        self.may_touch(pair)
    }
}
