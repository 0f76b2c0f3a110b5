//! The solver preset of a file that is a whole world. Its timestep was chosen for an integrator that has no substeps.

use std::collections::HashSet;

use tickd_proto::v1::{BodyKind, JointKind, Scene, Solver};

/// With longer substeps a stack of boxes sways. A lone robot needs none: it keeps to its limits as well as in MuJoCo.
const STACKING_SUBSTEP_HZ: f64 = 480.0;

pub fn choose(scene: &mut Scene) {
    let is_alone = moving_things(scene) <= 1;
    let timing = scene.timing.get_or_insert_default();
    timing.set_solver(match STACKING_SUBSTEP_HZ / timing.physics_hz() {
        _ if is_alone => Solver::Fastest,
        ..=1.0 => Solver::Fastest,
        ..=2.0 => Solver::Fast,
        _ => Solver::Balanced,
    });
}

/// The dynamic bodies that hang from no other.
fn moving_things(scene: &Scene) -> usize {
    let dynamic: HashSet<_> =
        scene.bodies.iter().filter(|it| it.kind() == BodyKind::Dynamic).map(|it| &it.name).collect();
    let tree = scene.joints.iter().filter(|joint| !joint.constraint && joint.kind() != JointKind::Spring);
    let carried: HashSet<_> = tree.filter(|joint| dynamic.contains(&joint.parent)).map(|joint| &joint.child).collect();
    dynamic.difference(&carried).count()
}
