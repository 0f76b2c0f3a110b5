//! rapier's hooks: which pairs touch, and what their contacts may do.

use std::collections::BTreeMap;

use rapier3d::prelude::{ContactModificationContext, ModifiableContacts, PairFilterContext, PhysicsHooks, SolverFlags};

use super::creep::let_creep;
use super::members::{Member, body_of, index_of};
use super::mobility::drop_immovable;
use crate::layout::Side;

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
            let (id, collider) = (body_of(&pair.colliders[handle]), index_of(&pair.colliders[handle]));
            let Member { ref body, part, hangs_from, is_top_of_part, collides_with_own_model, .. } = self.0[&id];
            Side { id, body, collider, part, hangs_from, is_top_of_part, collides_with_own_model }
        };
        side(pair.collider1).may_touch(&side(pair.collider2))
    }
}

impl PhysicsHooks for Filter<'_> {
    fn filter_contact_pair(&self, pair: &PairFilterContext) -> Option<SolverFlags> {
        self.may_touch(pair).then(SolverFlags::default)
    }

    fn modify_solver_contacts(&self, context: &mut ContactModificationContext) {
        if matches!(&context.contacts, ModifiableContacts::Rigid(it) if it.solver_contacts.is_empty()) {
            return;
        }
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
