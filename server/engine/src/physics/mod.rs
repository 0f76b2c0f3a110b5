//! Carries out commands that have passed the door, on rapier.

mod closures;
mod constraints;
mod contacts;
mod control;
mod creep;
mod drags;
mod exact;
mod expiry;
mod filter;
mod imus;
mod joint_state;
mod joints;
mod law;
mod members;
mod mobility;
mod momentum;
mod motor;
mod moves;
mod multibody;
mod parts;
mod portable;
mod pushes;
mod rebuild;
mod report;
mod size;
mod stale_pairs;
mod targets;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use rapier3d::math::Vector;
use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::prelude::{Collider, ColliderHandle, PhysicsWorld, QueryFilter, QueryPipeline, RigidBodyHandle};
use rayon::ThreadPool;
use serde::{Deserialize, Serialize};
use tickd_proto::v1::{self, BodyRef, Scene, body_ref::Key};

pub use self::contacts::ContactPoint;
use self::control::LiveActuator;
use self::drags::Drags;
pub use self::exact::Stripped;
use self::expiry::Expiries;
use self::filter::Filter;
use self::imus::Imus;
use self::joints::LiveJoint;
use self::members::{Member, refresh_colliders};
pub use self::members::{Motion, body_of, index_of};
use self::moves::Moves;
use self::multibody::Slide;
use self::pushes::Pushes;
use crate::kinematics::{Placement, Tree};
use crate::layout::Layout;
use crate::limits::VELOCITY;
use crate::mass::Mass;
use crate::math::{self, DVec3};
use crate::snapshot::Contents;
use crate::tuning;

/// Its serialized form is part of the engine's fingerprint.
#[derive(Serialize, Deserialize)]
pub struct Physics {
    rapier: PhysicsWorld,
    #[serde(skip)]
    layout: Layout,
    members: BTreeMap<u32, Member>,
    joints: BTreeMap<u32, LiveJoint>,
    actuators: BTreeMap<u32, LiveActuator>,
    expiries: Expiries,
    imus: Imus,
    pushes: Pushes,
    drags: Drags,
    moves: Moves,
    slides: Vec<Slide>,
    /// The bodies that commands have moved since the last step, whose contacts are out of date.
    teleported: BTreeSet<u32>,
    ground: Option<RigidBodyHandle>,
    /// As it was given, where rapier holds it as f32.
    gravity: DVec3,
    sleeping: bool,
    planar: bool,
    bounds: Option<[Vector; 2]>,
    #[serde(skip)]
    removals_since_sweep: usize,
    /// Dropped by whatever changes it.
    #[serde(skip)]
    contents: OnceLock<Arc<Contents>>,
}

/// One physics step.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    /// When it starts, in simulated seconds.
    pub time: f64,
    pub dt: f64,
    /// This one included.
    pub left_in_tick: u64,
}

impl Physics {
    /// An empty world with a scene's settings.
    pub fn new(settings: &Scene) -> Self {
        let (layout, members, joints, actuators, imus, pushes, moves) = Default::default();
        let rapier = tuning::empty_world(settings.timing.unwrap_or_default().solver());
        Self {
            rapier: PhysicsWorld { gravity: math::vector(settings.gravity).as_vec3(), ..rapier },
            layout,
            members,
            joints,
            actuators,
            expiries: Expiries::default(),
            drags: Drags::default(),
            imus,
            pushes,
            moves,
            slides: Vec::new(),
            teleported: BTreeSet::new(),
            ground: None,
            gravity: math::vector(settings.gravity),
            sleeping: settings.sleeping(),
            planar: settings.planar,
            bounds: settings.bounds.map(|it| [it.min, it.max].map(|corner| math::vector(corner).as_vec3())),
            removals_since_sweep: 0,
            contents: OnceLock::new(),
        }
    }

    pub fn set_pool(&mut self, pool: Arc<ThreadPool>) {
        self.rapier.physics_pipeline.set_thread_pool(Some(pool));
    }

    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    pub fn gravity(&self) -> DVec3 {
        self.gravity
    }

    pub fn set_gravity(&mut self, set: &v1::SetGravity) {
        self.gravity = math::vector(set.gravity);
        self.rapier.gravity = self.gravity().as_vec3();
        self.rapier.wake_up_all(true);
        self.contents.take();
    }

    /// A body that has not been built yet is as it is described.
    pub fn motion(&self, body: u32) -> Motion {
        self.members.get(&body).map_or_else(|| Motion::of(&self.layout.bodies[body]), |it| it.motion(&self.rapier))
    }

    /// A mechanism as it stands.
    pub fn tree(&self, mechanism: &BTreeSet<u32>) -> Tree {
        Tree::new(&self.layout, mechanism, |body| self.motion(body).pose, |joint| self.placement(joint))
    }

    pub fn placement(&self, joint: u32) -> Placement {
        self.joints[&joint].placement
    }

    pub fn colliders(&self) -> impl Iterator<Item = &Collider> {
        self.rapier.colliders.iter().map(|(_, collider)| collider)
    }

    /// Every one that reaches into these bounds, and perhaps others.
    pub fn colliders_near(&self, bounds: Aabb) -> Vec<&Collider> {
        let queries = self.rapier.query_pipeline();
        queries.intersect_aabb_conservative(bounds).map(|(handle, _)| &self.rapier.colliders[handle]).collect()
    }

    pub fn acceleration(&self, imu: u32) -> DVec3 {
        self.imus.acceleration(imu)
    }

    pub fn colliders_of(&self, body: u32) -> impl Iterator<Item = (ColliderHandle, &Collider)> {
        let handles = self.rapier.bodies[self.members[&body].part].colliders().iter();
        handles.map(|&handle| (handle, &self.rapier.colliders[handle])).filter(move |(_, it)| body_of(it) == body)
    }

    /// The rigid body that holds a body, and those welded to it.
    pub fn part_of(&self, body: u32) -> RigidBodyHandle {
        self.members[&body].part
    }

    pub fn queries<'a>(&'a self, filter: QueryFilter<'a>) -> QueryPipeline<'a> {
        self.rapier.query_pipeline_with_filter(filter.exclude_sensors())
    }

    /// The error is why the world cannot go on.
    pub fn step(&mut self, step: Step) -> Result<(), String> {
        self.rapier.integration_parameters.dt = step.dt as f32;
        self.imus.begin_step(&self.members, &self.rapier);
        self.pushes.begin_step(&self.members, &mut self.rapier);
        self.drags.begin_step(&self.members, &mut self.rapier, step.dt);
        self.moves.begin_step(&self.members, &mut self.rapier, step);
        self.substep_linkages();
        self.drive_joints(step.dt);
        self.rapier.step_with_events(&Filter(&self.members), &());
        self.teleported.clear();
        self.check_finite()?;
        self.sweep_stale_pairs();
        self.slides.retain(|slide| slide.put_back(&mut self.rapier));
        self.pushes.end_step(&self.members, &mut self.rapier, step.time + step.dt, step.dt);
        self.drags.end_step(&self.members, &mut self.rapier, step.time + step.dt, step.dt);
        self.imus.end_step(&self.members, &self.rapier, step.dt);
        self.moves.end_step(&self.members, &mut self.rapier, step);
        self.keep_in_bounds();
        self.read_joints();
        self.release_lapsed(step.time + step.dt, step.dt);
        Ok(())
    }

    /// In place of a step that ended at `time`.
    pub fn let_inputs_lapse(&mut self, time: f64, dt: f64) {
        self.pushes.end_step(&self.members, &mut self.rapier, time, dt);
        self.drags.end_step(&self.members, &mut self.rapier, time, dt);
        self.moves.forget_ended(time + dt / 2.0);
        self.release_lapsed(time, dt);
    }

    pub fn begin_tick(&mut self, seconds: f64) {
        self.pushes.begin_tick(seconds);
    }

    pub fn end_tick(&mut self) {
        self.pushes.end_tick();
    }

    /// rapier lists a body that went non-finite for one step only, then carries on without it. It caps the speed of a
    /// free body, but lets a multibody reach any finite one.
    fn check_finite(&self) -> Result<(), String> {
        let is_sane = |rate: &f32| VELOCITY.contains(&f64::from(*rate));
        let wild = self.rapier.multibody_joints.multibodies().find(|it| !it.generalized_velocity().iter().all(is_sane));
        let quarantine = self.rapier.quarantine();
        if quarantine.is_empty() && wild.is_none() {
            return Ok(());
        }
        let is_lost = |part: RigidBodyHandle| {
            quarantine.bodies().contains(&part)
                || wild.is_some_and(|it| it.links().any(|it| it.rigid_body_handle() == part))
        };
        let lost = self.members.values().find(|member| is_lost(member.part));
        let name = lost.map_or("a body".to_owned(), |member| format!("body {:?}", member.body.name));
        let how =
            if quarantine.is_empty() { "its joints move impossibly fast" } else { "its state is no longer finite" };
        Err(format!("{name} blew up: {how}"))
    }

    fn keep_in_bounds(&mut self) {
        let Some([min, max]) = self.bounds else { return };
        let is_free = |handle| self.rapier.multibody_joints.rigid_body_link(handle).is_none();
        let outside =
            self.rapier.active_bodies().filter(|(_, part)| part.translation().clamp(min, max) != part.translation());
        let strays: Vec<_> = outside.map(|(handle, _)| handle).filter(|&handle| is_free(handle)).collect();
        for handle in strays {
            let part = &mut self.rapier.bodies[handle];
            let inside = part.translation().clamp(min, max);
            part.set_linvel(Vector::select(inside.cmpeq(part.translation()), part.linvel(), Vector::ZERO), false);
            part.set_translation(inside, false);
            refresh_colliders(&mut self.rapier, handle);
        }
    }

    fn count_teleport(&mut self, body: u32) {
        self.teleported.insert(body);
        self.members.entry(body).and_modify(|member| member.teleports = member.teleports.wrapping_add(1));
    }
}

/// Where a new joint is on its bodies.
pub fn start_placement(joint: Arc<v1::Joint>, parent: Option<Motion>, child: Motion) -> Placement {
    LiveJoint::new(joint, parent, child, Mass::NONE).placement
}

/// The door has turned every name into an id.
pub fn id(body: &Option<BodyRef>) -> u32 {
    match body {
        Some(BodyRef { key: Some(Key::Id(id)) }) => *id,
        _ => unreachable!("a command reached the physics without passing the door"),
    }
}
