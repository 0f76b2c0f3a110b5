//! The scene of `rows/box_scene.py`, with nothing round rapier.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};
use rapier3d::math::{Pose, Rotation, Vector};
use rapier3d::prelude::{ColliderBuilder, PhysicsWorld, RigidBodyBuilder, SharedShape};

const HALF_SIDE_M: f32 = 0.25;
/// As tickd has it. Softer contacts would make another pile.
const CONTACT_HZ: f32 = 120.0;

pub fn run(poses: &Path, threads: usize) -> Result<()> {
    let mut world = build(serde_json::from_slice(&std::fs::read(poses)?)?);
    let pool = Arc::new(rayon::ThreadPoolBuilder::new().num_threads(threads).build()?);
    world.physics_pipeline.set_thread_pool(Some(pool.clone()));
    crate::on_this_thread(crate::take_turns(async |steps| {
        pool.install(|| (0..steps).for_each(|_| world.step()));
        ensure!(world.islands.num_active_bodies() == world.bodies.len(), "a box has fallen asleep or blown up");
        Ok(())
    }))
}

fn build(poses: Vec<([f32; 3], [f32; 4])>) -> PhysicsWorld {
    let mut world = PhysicsWorld { gravity: Vector::Z * -9.81, ..PhysicsWorld::new() };
    let parameters = &mut world.integration_parameters;
    parameters.dt = 1.0 / 240.0;
    parameters.contact_softness.natural_frequency = CONTACT_HZ;
    parameters.static_contact_softness.natural_frequency = CONTACT_HZ;
    world.insert_collider(ColliderBuilder::new(SharedShape::halfspace(Vector::Z)).friction(0.5), None);
    for (position, rotation) in poses {
        let pose = Pose::from_parts(position.into(), Rotation::from_array(rotation));
        // A cube has no gyroscopic force, and tickd knows it.
        let body = RigidBodyBuilder::dynamic().pose(pose).can_sleep(false).gyroscopic_forces_enabled(false);
        let body = world.insert_body(body);
        let cube = ColliderBuilder::cuboid(HALF_SIDE_M, HALF_SIDE_M, HALF_SIDE_M).mass(1.0).friction(0.5);
        world.insert_collider(cube, Some(body));
    }
    world
}
