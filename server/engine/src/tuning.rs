//! Where a world departs from rapier's defaults. The benchmark gives bare rapier the same.

use rapier3d::prelude::{ColliderBuilder, IntegrationParameters, PhysicsWorld, RigidBodyActivation, RigidBodyHandle};
use tickd_proto::v1::Solver;

pub use crate::solids::plane;
use crate::solids::{Dispatcher, unwrapped};

/// A contact is a spring of this frequency on the mass that it moves. At rapier's 30 Hz a stack of ten boxes sinks by
/// 25 mm and light fingers go through what they grip; at 240 Hz stacks tremble.
const CONTACT_HZ: f32 = 120.0;

/// rapier pairs shapes that are up to 10 cm apart, and visits each pair at every step. Its unit of length is the only
/// way to that margin, so every other length is scaled back. This makes it 4 cm, and a power of two rounds nothing.
const LENGTH_UNIT_M: f32 = 0.25;

/// A pair keeps its contacts until it has moved this far. At rapier's 5 cm, an edge that a ball is about to pass turns
/// into a ramp, and throws it back.
const RECYCLE_M: f32 = 0.005;

/// Of the speeds below which rapier lets a body sleep, which makes them 0.2 mm/s and 0.001 rad/s. At its own, a ball
/// that rolls at 9 cm/s stops dead, as does a wheel at 0.3 rad/s.
const SLEEP_SPEED_SHARE: f32 = 0.002;

pub fn empty_world(solver: Solver) -> PhysicsWorld {
    let mut world = PhysicsWorld::new();
    world.narrow_phase.set_query_dispatcher(Dispatcher);
    let usual = world.integration_parameters;
    // With one substep and one pass over the contacts, a robot that stands on its joint limits trembles by 0.1 mm.
    let passes = if solver == Solver::Fastest { 2 } else { 1 };
    world.integration_parameters = IntegrationParameters {
        num_solver_iterations: substeps(solver),
        num_internal_pgs_iterations: passes,
        num_internal_stabilization_iterations: passes,
        max_ccd_substeps: 0,
        length_unit: LENGTH_UNIT_M,
        normalized_allowed_linear_error: usual.normalized_allowed_linear_error / LENGTH_UNIT_M,
        normalized_contact_recycle_distance: RECYCLE_M / LENGTH_UNIT_M,
        normalized_max_corrective_velocity: usual.normalized_max_corrective_velocity / LENGTH_UNIT_M,
        normalized_max_linear_velocity: usual.normalized_max_linear_velocity / LENGTH_UNIT_M,
        normalized_prediction_distance: usual.normalized_prediction_distance / LENGTH_UNIT_M,
        ..usual
    };
    world.integration_parameters.contact_softness.natural_frequency = CONTACT_HZ;
    world.integration_parameters.static_contact_softness.natural_frequency = CONTACT_HZ;
    world
}

/// Sweeps take a twentieth of a step even where they can hit nothing, so they are off until a collider needs them.
/// They are against fixed shapes other than planes, and for bodies that ask.
pub(crate) fn insert_collider(world: &mut PhysicsWorld, collider: ColliderBuilder, body: RigidBodyHandle) {
    let is_plane = unwrapped(&*collider.shape).as_halfspace().is_some();
    if world.bodies[body].is_ccd_enabled() || world.bodies[body].is_fixed() && !is_plane {
        world.integration_parameters.max_ccd_substeps = 1;
    }
    world.insert_collider(collider, Some(body));
}

/// A body that cannot sleep is left so.
pub(crate) fn set_sleep_speeds(activation: &mut RigidBodyActivation) {
    if activation.angular_threshold >= 0.0 {
        activation.normalized_linear_threshold *= SLEEP_SPEED_SHARE / LENGTH_UNIT_M;
        activation.angular_threshold *= SLEEP_SPEED_SHARE;
    }
}

fn substeps(solver: Solver) -> usize {
    match solver {
        Solver::Fastest => 1,
        Solver::Fast => 2,
        Solver::Unspecified | Solver::Balanced => 4,
        Solver::Precise => 8,
    }
}

#[cfg(test)]
mod tests {
    use rapier3d::math::Vector;
    use rapier3d::prelude::{RigidBodyBuilder, SharedShape};

    use super::*;

    #[test]
    fn the_unit_of_length_changes_no_other_length() {
        let lengths = |it: IntegrationParameters| {
            let speeds = [it.max_corrective_velocity(), it.max_linear_velocity()];
            ([it.allowed_linear_error(), it.prediction_distance()], speeds)
        };
        assert_eq!(lengths(empty_world(Solver::Balanced).integration_parameters), lengths(Default::default()));
    }

    #[test]
    fn sweeps_are_off_until_one_could_hit_something() {
        let sweeps = |body: RigidBodyBuilder, shape| {
            let mut world = empty_world(Solver::Balanced);
            let body = world.insert_body(body);
            insert_collider(&mut world, ColliderBuilder::new(shape), body);
            world.integration_parameters.max_ccd_substeps > 0
        };
        let (fixed, dynamic, ball) = (RigidBodyBuilder::fixed, RigidBodyBuilder::dynamic, || SharedShape::ball(1.0));
        assert_eq!([sweeps(fixed(), plane()), sweeps(dynamic(), ball())], [false; 2]);
        assert_eq!([sweeps(fixed(), ball()), sweeps(dynamic().ccd_enabled(true), ball())], [true; 2]);
    }

    #[test]
    fn shapes_6_cm_apart_and_a_distant_floor_are_not_paired() {
        let pairs = |mut world: PhysicsWorld, floor| {
            world.gravity = Vector::Z * -10.0;
            world.insert_collider(ColliderBuilder::new(floor), None);
            for height in [10.0, 11.06] {
                let ball = world.insert_body(RigidBodyBuilder::dynamic().translation(Vector::Z * height));
                world.insert_collider(ColliderBuilder::ball(0.5), Some(ball));
            }
            // A shape gets its margin once it has moved.
            (0..20).for_each(|_| world.step());
            world.narrow_phase.contact_pairs().count()
        };
        assert_eq!(pairs(PhysicsWorld::new(), SharedShape::halfspace(Vector::Z)), 3);
        assert_eq!(pairs(empty_world(Solver::Balanced), plane()), 0);
    }
}
