//! Friction that gives way slowly under a steady load.

use rapier3d::prelude::{ContactModificationContext, ModifiableContacts};

/// Has each point slip against the friction that held it in the last step, at `speed` times friction over load.
pub fn let_creep(context: &mut ContactModificationContext, speed: f32) {
    let ModifiableContacts::Rigid(patch) = &mut context.contacts else { return };
    if speed == 0.0 {
        return;
    }
    for contact in patch.solver_contacts.iter_mut() {
        let last = &patch.manifold.points[contact.contact_indices()[0] as usize].data;
        if last.warmstart_impulse > 0.0 {
            let ratio = (last.warmstart_tangent_world / last.warmstart_impulse).clamp_length_max(*patch.friction);
            contact.tangent_velocity = ratio * speed;
        }
    }
}
