//! Carries out commands that have passed the door, on rapier.

mod build;
mod pushes;

use std::sync::Arc;

use rapier3d::prelude::{PhysicsWorld, RigidBody};
use rayon::ThreadPool;
use tickd_proto::packed::BodyRow;
use tickd_proto::v1::{self, BodyRef, Scene, body_ref::Key};

use self::build::{rotation, vector};
use self::pushes::Pushes;
use crate::roster::{Member, Roster};

pub struct Physics {
    rapier: PhysicsWorld,
    roster: Roster,
    pushes: Pushes,
    /// As it was given, where rapier holds it as f32.
    gravity: v1::Vec3,
    sleeping: bool,
}

impl Physics {
    pub fn new(scene: &Scene, pool: Arc<ThreadPool>) -> Self {
        let gravity = scene.gravity.unwrap_or_default();
        let rapier = PhysicsWorld { gravity: vector(Some(gravity)), ..PhysicsWorld::new() };
        let (roster, pushes) = Default::default();
        let mut physics = Self { rapier, roster, pushes, gravity, sleeping: scene.sleeping() };
        physics.set_pool(pool);
        for body in &scene.bodies {
            physics.spawn(body.clone());
        }
        physics
    }

    pub fn set_pool(&mut self, pool: Arc<ThreadPool>) {
        self.rapier.physics_pipeline.set_thread_pool(Some(pool));
    }

    pub fn roster(&self) -> &Roster {
        &self.roster
    }

    pub fn gravity(&self) -> v1::Vec3 {
        self.gravity
    }

    pub fn spawn(&mut self, body: v1::Body) -> u32 {
        let (handle, collider) = self.rapier.insert(build::rigid_body(&body, self.sleeping), build::collider(&body));
        // rapier leaves a sleeping body asleep inside a new fixed one.
        let (bounds, queries) = (self.rapier.colliders[collider].compute_aabb(), self.rapier.query_pipeline());
        let neighbours: Vec<_> =
            queries.intersect_aabb_conservative(bounds).filter_map(|(_, it)| it.parent()).collect();
        for neighbour in neighbours {
            self.rapier.wake_up(neighbour, true);
        }
        self.roster.add(body, handle)
    }

    pub fn remove(&mut self, remove: &v1::Remove) {
        if let Some(member) = self.roster.remove(id(&remove.body)) {
            self.pushes.forget(member.handle);
            self.rapier.remove_body(member.handle);
        }
    }

    pub fn set_body(&mut self, set: &v1::SetBody) {
        let Some(member) = self.roster.get_mut(id(&set.body)) else { return };
        let body = &mut self.rapier.bodies[member.handle];
        if set.position.is_some() || set.rotation.is_some() {
            let mut pose = *body.position();
            pose.translation = set.position.map_or(pose.translation, |it| vector(Some(it)));
            pose.rotation = set.rotation.map_or(pose.rotation, |it| rotation(Some(it)));
            body.set_position(pose, true);
            member.teleports = member.teleports.wrapping_add(1);
        }
        if set.velocity.is_some() {
            body.set_linvel(vector(set.velocity), true);
        }
        if set.angular_velocity.is_some() {
            body.set_angvel(vector(set.angular_velocity), true);
        }
        self.rapier.wake_up(member.handle, true);
    }

    /// `time` is the simulated time now.
    pub fn apply_force(&mut self, push: &v1::ApplyForce, time: f64) {
        if let Some(&Member { handle, .. }) = self.roster.get(id(&push.body)) {
            self.pushes.add(id(&push.body), handle, self.rapier.bodies[handle].position(), push, time);
        }
    }

    pub fn apply_impulse(&mut self, strike: &v1::ApplyImpulse) {
        let Some(member) = self.roster.get(id(&strike.body)) else { return };
        let body = &mut self.rapier.bodies[member.handle];
        match strike.point {
            Some(_) => body.apply_impulse_at_point(vector(strike.impulse), vector(strike.point), true),
            None => body.apply_impulse(vector(strike.impulse), true),
        }
        body.apply_torque_impulse(vector(strike.angular_impulse), true);
    }

    pub fn set_gravity(&mut self, set: &v1::SetGravity) {
        self.gravity = set.gravity.unwrap_or_default();
        self.rapier.gravity = vector(set.gravity);
        self.rapier.wake_up_all(true);
    }

    /// Runs one physics step that starts at `time`. The error is why the world cannot go on.
    pub fn step(&mut self, time: f64, dt: f64) -> Result<(), String> {
        self.rapier.integration_parameters.dt = dt as f32;
        self.pushes.begin_step(&mut self.rapier.bodies);
        self.rapier.step();
        self.pushes.end_step(&mut self.rapier.bodies, time + dt, dt);

        // rapier lists a body that went non-finite for one step only, then carries on without it.
        let quarantine = self.rapier.quarantine();
        if quarantine.is_empty() {
            return Ok(());
        }
        let lost = self.roster.iter().find(|(_, member)| quarantine.bodies().contains(&member.handle));
        let name = lost.map_or("a body".to_owned(), |(_, member)| format!("body {:?}", member.body.name));
        Err(format!("{name} blew up: its state is no longer finite"))
    }

    pub fn end_tick(&mut self) {
        self.pushes.end_tick();
    }

    /// The state of every body, and its count of teleports, in rising order of id.
    pub fn rows(&self) -> (Vec<BodyRow>, Vec<u32>) {
        self.roster.iter().map(|(id, member)| (row(id, &self.rapier.bodies[member.handle]), member.teleports)).unzip()
    }

    /// The bits of whatever acts on bodies, for the state's hash.
    pub fn input_bytes(&self) -> Vec<u8> {
        let mut bytes: Vec<u8> = self.rapier.gravity.to_array().into_iter().flat_map(f32::to_le_bytes).collect();
        self.pushes.write_bytes(&mut bytes);
        bytes
    }
}

/// The door has turned every name into an id.
fn id(body: &Option<BodyRef>) -> u32 {
    match body {
        Some(BodyRef { key: Some(Key::Id(id)) }) => *id,
        _ => unreachable!("a command reached the physics without passing the door"),
    }
}

fn row(id: u32, body: &RigidBody) -> BodyRow {
    BodyRow {
        id,
        position: body.translation().to_array(),
        rotation: body.rotation().to_array(),
        velocity: body.linvel().to_array(),
        angular_velocity: body.angvel().to_array(),
        sleeping: body.is_sleeping(),
    }
}
