//! The scene of `rows/box_scene.py`, with nothing round rapier.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};
use rapier3d::math::{Pose, Rotation, Vector};
use rapier3d::prelude::{ColliderBuilder, PhysicsWorld, RigidBodyBuilder, SharedShape};
use tickd_client::v1::Solver;
use tickd_engine::tuning;

const HALF_SIDE_M: f32 = 0.25;

pub fn run(poses: &Path, threads: usize, is_stock: bool) -> Result<()> {
    let mut world = build(serde_json::from_slice(&std::fs::read(poses)?)?, is_stock);
    let pool = Arc::new(rayon::ThreadPoolBuilder::new().num_threads(threads).build()?);
    world.physics_pipeline.set_thread_pool(Some(pool.clone()));
    crate::on_this_thread(crate::take_turns(async |steps| {
        pool.install(|| (0..steps).for_each(|_| world.step()));
        ensure!(world.islands.num_active_bodies() == world.bodies.len(), "a box has fallen asleep or blown up");
        Ok(())
    }))
}

fn build(poses: Vec<([f32; 3], [f32; 4])>, is_stock: bool) -> PhysicsWorld {
    let (mut world, floor) = match is_stock {
        true => (PhysicsWorld::new(), SharedShape::halfspace(Vector::Z)),
        false => (tuning::empty_world(Solver::Balanced), tuning::plane()),
    };
    (world.gravity, world.integration_parameters.dt) = (Vector::Z * -9.81, 1.0 / 240.0);
    world.insert_collider(ColliderBuilder::new(floor).friction(0.5), None);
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
