//! Builds the rigid bodies and colliders of one mechanism, or of one body by itself.

use std::collections::BTreeMap;
use std::sync::Arc;

use rapier3d::math::Vector;
use rapier3d::prelude::{ActiveCollisionTypes, ActiveHooks, CoefficientCombineRule, ColliderBuilder, GenericJoint};
use rapier3d::prelude::{Group, InteractionGroups, InteractionTestMode, JointAxesMask};
use rapier3d::prelude::{RigidBodyBuilder, RigidBodyHandle};
use tickd_proto::v1::{Body, BodyKind};

use super::Physics;
use super::members::{Member, Motion, refresh_colliders, tag};
use super::mobility::Freedom;
use crate::kinematics::{Frames, Tree};
use crate::mass::{Mass, principal_axes};
use crate::math::{DMat3, DPose3, DVec3, Twist, normalized};
use crate::solids::Solids;
use crate::tuning;

/// What a massless free part gets, as a share of its mechanism's mass. With none it could not be simulated.
const STAND_IN_MASS_SHARE: f64 = 1e-4;
const LEAST_STAND_IN_KG: f64 = 1e-3;
/// The least inertia of a floating base, as a share of its mechanism's. With less, the mass matrix is singular in f32.
const BASE_INERTIA_SHARE: f64 = 1e-4;

/// Links that are welded together.
pub struct Part {
    /// The first of them.
    pub top: usize,
    pub handle: RigidBodyHandle,
    pub world_from_part: DPose3,
    /// In the world frame.
    pub mass: Mass,
    pub twist: Twist,
    pub role: Role,
    freedom: Option<Arc<Freedom>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Fixed,
    Kinematic,
    /// Dynamic, with no moving tree joint.
    Free,
    FloatingBase,
    /// Below a moving joint.
    Link,
}

/// A mechanism while it is being built.
pub struct Assembly {
    pub tree: Tree,
    pub frames: Vec<Frames>,
    pub parts: Vec<Part>,
    /// For each link.
    pub part_of: Vec<usize>,
}

/// What is known of a body that is about to be built.
#[derive(Clone, Copy)]
pub struct Arrival {
    pub motion: Motion,
    /// Whether its velocity is its own. A new link that was given none just goes along with its base.
    pub has_momentum: bool,
    pub teleports: u32,
}

impl Physics {
    pub(super) fn assemble(&mut self, tree: Tree, arrivals: &BTreeMap<u32, Arrival>, solids: &mut Solids) {
        let frames = tree.frames(&tree.positions());
        let (mut groups, mut part_of) = (Vec::<Vec<usize>>::new(), Vec::with_capacity(tree.links.len()));
        for (index, link) in tree.links.iter().enumerate() {
            let part = link.parent.filter(|_| !link.moves()).map_or(groups.len(), |parent| part_of[parent]);
            groups.resize(groups.len().max(part + 1), Vec::new());
            groups[part].push(index);
            part_of.push(part);
        }
        let mut assembly = Assembly { tree, frames, parts: Vec::new(), part_of };
        for links in &groups {
            let part = self.insert_part(&assembly, links, arrivals);
            for &link in links {
                self.insert_member(&assembly, &part, link, links.len() == 1, arrivals, solids);
            }
            // Until this is called, a body's mass reads 0.
            self.rapier.bodies[part.handle].recompute_mass_properties_from_colliders(&self.rapier.colliders);
            assembly.parts.push(part);
        }
        if assembly.parts.iter().any(|part| part.role == Role::Link) {
            self.articulate(&assembly);
        }
        for part in &assembly.parts {
            refresh_colliders(&mut self.rapier, part.handle);
        }
    }

    fn insert_part(&mut self, assembly: &Assembly, links: &[usize], arrivals: &BTreeMap<u32, Arrival>) -> Part {
        let (Assembly { tree, frames, .. }, top) = (assembly, links[0]);
        let role = self.role(tree, top);
        let world_from_top = frames[top].link;
        let top_from = |link: usize| normalized(world_from_top).inv_mul(&frames[link].link);
        let welded = links[1..].iter().map(|&link| tree.links[link].mass.moved(top_from(link)));
        let mut mass: Mass = std::iter::once(tree.links[top].mass).chain(welded).sum();
        let weight =
            |link: &usize| tree.links[*link].mass.kg * self.body_at(tree, *link).map_or(0.0, Body::gravity_scale);
        let gravity_scale = if mass.kg > 0.0 { links.iter().map(weight).sum::<f64>() / mass.kg } else { 1.0 };
        if mass.is_negligible() && matches!(role, Role::Free | Role::FloatingBase) {
            mass = stand_in(assembly, mass.center);
        }
        if role == Role::FloatingBase {
            let carried = tree.carried(frames)[0].inertia_about(world_from_top * mass.center);
            let least = BASE_INERTIA_SHARE * principal_axes(carried).0.max_element();
            mass.inertia += DMat3::IDENTITY * (least - principal_axes(mass.inertia).0.min_element()).max(0.0);
        }

        let in_world = mass.moved(world_from_top);
        let moving = links.iter().filter_map(|&link| {
            let arrival = arrivals[&tree.links[link].body?];
            arrival.has_momentum.then(|| (tree.links[link].mass.moved(frames[link].link), arrival.motion.twist))
        });
        let twist = joint_twist(moving.collect(), in_world.center);
        // rapier moves a floating base's origin at the velocity of its centre of mass, so the two must be one point.
        let shift = if role == Role::FloatingBase { std::mem::take(&mut mass.center) } else { DVec3::ZERO };
        let world_from_part =
            if shift == DVec3::ZERO { world_from_top } else { world_from_top.prepend_translation(shift) };

        let bodies = || links.iter().filter_map(|&link| self.body_at(tree, link));
        let mut builder = match (role, bodies().next()) {
            (Role::Fixed, _) => RigidBodyBuilder::fixed(),
            (Role::Kinematic, _) => RigidBodyBuilder::kinematic_velocity_based().can_sleep(self.sleeping),
            (Role::Free, Some(body)) => self.free_body(body, &mass),
            // A joint that is driven slowly would fall asleep, and take no notice of its target.
            _ => RigidBodyBuilder::dynamic().can_sleep(false),
        };
        if matches!(role, Role::Free | Role::Kinematic) {
            builder = builder.linvel(twist.linear.as_vec3()).angvel(twist.angular.as_vec3());
        }
        let builder = builder
            .pose(world_from_part.into())
            .additional_mass_properties(mass.to_rapier(matches!(role, Role::Link | Role::FloatingBase)))
            .gravity_scale(gravity_scale as f32)
            .ccd_enabled(bodies().any(|body| body.ccd));
        let handle = self.rapier.insert_body(builder);
        tuning::set_sleep_speeds(self.rapier.bodies[handle].activation_mut());
        if role == Role::Kinematic
            && tree.links[top].body.is_some_and(|it| self.layout.bodies[it].gravity_scale() != 0.0)
        {
            self.moves.let_fall(tree.links[top].body);
        }
        if self.planar && role == Role::Free {
            self.hold_in_plane(handle, world_from_part, mass.center);
        }
        let link = &tree.links[top];
        let freedom = (!matches!(role, Role::Fixed | Role::Kinematic)).then(|| {
            let joint = link.moves().then(|| (link.kind.into(), link.placement.child_from_joint.into()));
            let above = link.parent.and_then(|parent| assembly.parts[assembly.part_of[parent]].freedom.clone());
            Arc::new(Freedom { part: handle, joint, above })
        });
        Part { top, handle, world_from_part, mass: in_world, twist, role, freedom }
    }

    fn role(&self, tree: &Tree, top: usize) -> Role {
        match tree.links[top].body.filter(|_| !tree.links[top].moves()) {
            None => Role::Link,
            Some(body) if self.layout.is_grounded(body) => Role::Fixed,
            Some(body) if self.layout.bodies[body].kind() == BodyKind::Kinematic => Role::Kinematic,
            Some(_) if tree.links.iter().any(|link| link.moves()) => Role::FloatingBase,
            Some(_) => Role::Free,
        }
    }

    fn body_at(&self, tree: &Tree, link: usize) -> Option<&Body> {
        tree.links[link].body.map(|id| &*self.layout.bodies[id])
    }

    fn free_body(&self, body: &Body, mass: &Mass) -> RigidBodyBuilder {
        // rapier's gyroscopic step rounds the spin a little each time, so a body that has no such force is spared it.
        let round = DMat3::IDENTITY * mass.inertia.x_axis.x;
        let is_round = mass.inertia.abs_diff_eq(round, 1e-6 * round.x_axis.x);
        let turns = !body.lock_rotation;
        RigidBodyBuilder::dynamic()
            .can_sleep(self.sleeping)
            .linear_damping(body.linear_damping as f32)
            .angular_damping(body.angular_damping as f32)
            .enabled_rotations(turns && !self.planar, turns, turns && !self.planar)
            .gyroscopic_forces_enabled(turns && !self.planar && !is_round)
    }

    /// A body whose translation is locked loses its friction, so a joint holds it instead.
    fn hold_in_plane(&mut self, part: RigidBodyHandle, world_from_part: DPose3, center: DVec3) {
        let mut hold = GenericJoint::new(JointAxesMask::LIN_Y);
        hold.set_local_anchor1(Vector::Y * (world_from_part * center).y as f32).set_local_anchor2(center.as_vec3());
        let ground = self.ground();
        self.rapier.insert_impulse_joint(ground, part, hold);
    }

    fn insert_member(
        &mut self,
        assembly: &Assembly,
        part: &Part,
        link: usize,
        is_alone: bool,
        arrivals: &BTreeMap<u32, Arrival>,
        solids: &mut Solids,
    ) {
        let Assembly { tree, frames, parts, part_of } = assembly;
        let Some(id) = tree.links[link].body else { return };
        let body = self.layout.bodies[id].clone();
        let is_plain = is_alone && !matches!(part.role, Role::Link | Role::FloatingBase);
        let part_from_body = normalized(part.world_from_part).inv_mul(&normalized(frames[link].link));
        let shuns_parent = tree.links[part.top].joint.is_some_and(|joint| !self.layout.joints[joint].collide());
        let parent = tree.lineage(part.top).skip(1).find_map(|above| Some((tree.links[above].body?, above)));
        let model = self.layout.models.id_of(&body.model).map(|model| &self.layout.models[model]);
        let member = Member {
            part: part.handle,
            part_from_body: (!is_plain).then(|| part_from_body.into()),
            scaffolding: Vec::new(),
            hangs_from: parent.filter(|_| shuns_parent).map(|(parent, above)| (parent, parts[part_of[above]].handle)),
            freedom: part.freedom.clone(),
            is_top_of_part: link == part.top,
            collides_with_own_model: model.is_none_or(|model| model.self_collision),
            teleports: arrivals[&id].teleports,
            body,
        };

        let hooks = ActiveHooks::FILTER_CONTACT_PAIRS | ActiveHooks::FILTER_INTERSECTION_PAIR;
        let mut hooks = if member.needs_filter() { hooks } else { ActiveHooks::empty() };
        hooks.set(ActiveHooks::MODIFY_SOLVER_CONTACTS, part.role == Role::Link);
        for (index, collider) in member.body.colliders.iter().enumerate() {
            let (solid, body_from_solid) = solids.of_collider(collider, &self.layout);
            let [groups, others] = [collider.groups(), collider.collides_with()].map(Group::from_bits_retain);
            let larger_wins = collider.larger_friction_wins;
            let mut builder = ColliderBuilder::new(solid)
                .position(member.part_from_body.map_or(body_from_solid, |it| it * body_from_solid))
                .density(0.0)
                .friction(collider.friction() as f32)
                .friction_combine_rule(if larger_wins {
                    CoefficientCombineRule::Max
                } else {
                    CoefficientCombineRule::Min
                })
                .restitution(collider.restitution() as f32)
                .restitution_combine_rule(CoefficientCombineRule::Max)
                .collision_groups(InteractionGroups::new(groups, others, InteractionTestMode::And))
                .active_hooks(hooks)
                .user_data(tag(id, index));
            if collider.trigger {
                let anything_that_moves = ActiveCollisionTypes::all() - ActiveCollisionTypes::FIXED_FIXED;
                builder = builder.sensor(true).active_collision_types(anything_that_moves);
            }
            tuning::insert_collider(&mut self.rapier, builder, part.handle);
        }
        self.members.insert(id, member);
    }
}

fn stand_in(Assembly { tree, frames, .. }: &Assembly, center: DVec3) -> Mass {
    let whole = tree.carried(frames)[0].moved(frames[0].link.inverse());
    let share = Mass { center, ..whole.scaled(STAND_IN_MASS_SHARE) };
    if share.is_negligible() { Mass::point(LEAST_STAND_IN_KG, center) } else { share }
}

/// The velocity at `center` of bodies that become one, which keeps their momentum.
fn joint_twist(bodies: Vec<(Mass, Twist)>, center: DVec3) -> Twist {
    let whole: Mass = bodies.iter().map(|(mass, _)| *mass).sum();
    let first = bodies.first().map_or(Twist::default(), |(_, twist)| *twist);
    if bodies.len() < 2 || whole.is_negligible() || whole.inertia.determinant() <= 0.0 {
        let is_same_point = first.point.abs_diff_eq(center, 1e-6);
        return Twist { point: center, linear: if is_same_point { first.linear } else { first.at(center) }, ..first };
    }
    let (mut linear, mut angular) = (DVec3::ZERO, DVec3::ZERO);
    for (mass, twist) in bodies {
        let momentum = mass.kg * twist.at(mass.center);
        linear += momentum;
        angular += mass.inertia * twist.angular + (mass.center - whole.center).cross(momentum);
    }
    let twist = Twist { point: whole.center, linear: linear / whole.kg, angular: whole.inertia.inverse() * angular };
    Twist { point: center, linear: twist.at(center), ..twist }
}
