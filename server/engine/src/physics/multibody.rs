//! Joins a mechanism's parts into one of rapier's multibodies.

use rapier3d::math::Pose;
use rapier3d::prelude::{GenericJoint, JointAxesMask, JointAxis, Multibody, MultibodyDofCoupling, PhysicsWorld};
use rapier3d::prelude::{MultibodyJointSet, RigidBodyBuilder, RigidBodyHandle, RigidBodySet};
use serde::{Deserialize, Serialize};
use tickd_proto::v1::{JointKind, Range};

use super::Physics;
use super::joints::{Seat, axis_of};
use super::members::refresh_colliders;
use super::parts::{Assembly, Part, Role};
use crate::kinematics::Link;
use crate::layout::any_may_touch;
use crate::math::{DPose3, DQuat, DVec3, normalized, rotation_vector};

/// A joint that moves no mass would make the mass matrix singular. In kg m^2 or kg.
const IDLE_ARMATURE: f64 = 1e-4;
/// So would two joints that line up about a massless link. As a share of the inertia that they carry.
const MASSLESS_LINK_ARMATURE_SHARE: f64 = 1e-5;
/// Near gimbal lock, three hinges in a row turn faster than a step can follow, and gain energy. For the first of them.
const GIMBAL_ARMATURE_SHARE: f64 = 1e-3;
/// Of the hidden slide, for each kg on it. Under its own weight it gives by 2 um in a step at 120 Hz.
const SLIDE_ARMATURE_PER_KG: f32 = 200.0;
/// rapier's one iteration lets a heavy follower or a loop weaken the joint that drives it, and a constraint's drive lag.
const ITERATIONS_FOR_COUPLINGS: usize = 15;
/// With longer substeps, a gripper whose hinges mimic each other spits out what it squeezes hard. With shorter ones its
/// pads sink further.
const LINKAGE_SUBSTEP_HZ: f64 = 960.0;
const MOST_SUBSTEPS: usize = 16;

/// A hidden joint that holds up a mechanism.
///
/// Where a link cannot move at all along a contact's tangent, rapier divides by nothing and loses the friction along
/// the other. So a mechanism that keeps to a plane stands on a very heavy slide across it, which is put back after
/// every step. A spring would not do: it feeds the friction's own sideways part, and the mechanism creeps.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Slide {
    link: RigidBodyHandle,
    axis: usize,
}

impl Slide {
    /// False if its mechanism is gone.
    pub fn put_back(&self, rapier: &mut PhysicsWorld) -> bool {
        let Some((multibody, place)) = multibody_of(&mut rapier.multibody_joints, self.link) else { return false };
        let first = first_coordinate(multibody, place);
        multibody.generalized_velocity_mut()[first + self.axis] = 0.0;
        if let Some(link) = multibody.link_mut(place) {
            let mut back = [0.0; 4];
            back[self.axis] = -link.joint.coords()[self.axis];
            link.joint.apply_displacement(&back);
        }
        true
    }
}

/// The multibody that a part is a link of, and its place there.
pub fn multibody_of(all: &mut MultibodyJointSet, part: RigidBodyHandle) -> Option<(&mut Multibody, usize)> {
    let link = *all.rigid_body_link(part)?;
    Some((all.get_multibody_mut(link.multibody)?, link.id))
}

impl Physics {
    pub(super) fn articulate(&mut self, assembly: &Assembly) {
        let Assembly { tree, frames, parts, part_of } = assembly;
        let (root, slide, mut scaffolding) = self.insert_root(assembly);
        scaffolding.extend(parts.iter().filter(|part| tree.links[part.top].body.is_none()).map(|part| part.handle));
        if let Some(owner) = tree.links.iter().find_map(|link| link.body).and_then(|id| self.members.get_mut(&id)) {
            owner.scaffolding = scaffolding;
        }
        let linked = || parts.iter().filter(|part| part.role == Role::Link);
        for part in linked() {
            let link = &tree.links[part.top];
            let parent = link.parent.map(|parent| &parts[part_of[parent]]).filter(|it| it.role != Role::Fixed);
            let (parent, world_from_parent) =
                parent.map_or((root, DPose3::IDENTITY), |it| (it.handle, it.world_from_part));
            let parent_from_joint = normalized(world_from_parent).inv_mul(&normalized(frames[part.top].joint));
            self.rapier.insert_multibody_joint(parent, part.handle, tree_joint(link, parent_from_joint));
        }

        let carried = tree.carried(frames);
        let places: Vec<_> = parts.iter().map(|part| link_index(&self.rapier, part.handle)).collect();
        self.slides.extend(slide);
        let slide = slide.map(|slide| (link_index(&self.rapier, slide.link), slide.axis));
        let members = tree.links.iter().filter_map(|link| self.members.get(&link.body?));
        let members: Vec<_> = members.map(|it| (&*it.body, it.collides_with_own_model)).collect();
        let PhysicsWorld { multibody_joints, bodies, .. } = &mut self.rapier;
        let Some((multibody, _)) = multibody_of(multibody_joints, root) else { return };
        // The hook would refuse those pairs too, but at every step.
        multibody.set_self_contacts_enabled(any_may_touch(&members));
        // Until this is called, a fixed base has six coordinates too.
        multibody.forward_kinematics(bodies, true);
        // Every turning coordinate comes with a damping of its own.
        multibody.damping_mut().fill(0.0);
        if let Some((link, axis)) = slide {
            let kg = tree.links.iter().map(|link| link.mass.kg).sum::<f64>().max(1.0) as f32;
            let first = first_coordinate(multibody, link);
            multibody.armature_mut()[first + axis] = SLIDE_ARMATURE_PER_KG * kg;
        }
        if parts[0].role == Role::FloatingBase {
            let (linear, angular) = (parts[0].twist.linear.as_vec3(), parts[0].twist.angular.as_vec3());
            let angular = angular.to_array();
            let turning = if self.planar { &angular[1..2] } else { &angular };
            multibody.generalized_velocity_mut().as_mut_slice()[..3 + turning.len()]
                .copy_from_slice(&[&linear.to_array(), turning].concat());
        }

        for (part, &place) in parts.iter().zip(&places).filter(|(part, _)| part.role == Role::Link) {
            let link = &tree.links[part.top];
            let Some(live) = link.joint.and_then(|id| self.joints.get_mut(&id)) else { continue };
            let felt = tree.felt_inertia(frames, part.top, &carried[part.top]);
            let first = first_coordinate(multibody, place);
            for coordinate in first..first + if link.has_position() { 1 } else { 3 } {
                multibody.armature_mut()[coordinate] = link.armature.max(least_armature(assembly, part, felt)) as f32;
                multibody.damping_mut()[coordinate] = live.joint.damping as f32;
                multibody.frictions_mut()[coordinate] = live.joint.friction as f32;
            }
            let is_coupled =
                link.mimic.is_some() || tree.links.iter().any(|it| it.mimic.is_some_and(|it| it.link == part.top));
            let wraps = link.kind == JointKind::Revolute && link.limits.is_none() && !is_coupled;
            live.seat = Seat::Link { part: part.handle, origin: link.reference, wraps };
            live.placement = link.placement;
            live.write_state(multibody, place);
            if link.kind == JointKind::Spherical {
                let turn = rotation_vector(link.placement.ball_rotation).as_vec3().to_array();
                multibody.links_mut().nth(place).into_iter().for_each(|it| it.joint.apply_displacement(&turn));
                let velocity = link.placement.ball_velocity.as_vec3().to_array();
                multibody.generalized_velocity_mut().as_mut_slice()[first..first + 3].copy_from_slice(&velocity);
            }
            if let Some(mimic) = link.mimic {
                let leader = &tree.links[mimic.link];
                multibody.add_dof_coupling(MultibodyDofCoupling {
                    link1: places[part_of[mimic.link]],
                    dof1: 0,
                    axis1: axis_of(leader.kind) as usize,
                    link2: place,
                    dof2: 0,
                    axis2: axis_of(link.kind) as usize,
                    coeff: mimic.multiplier as f32,
                    offset: (mimic.multiplier * leader.reference + mimic.offset - link.reference) as f32,
                });
            }
        }

        multibody.forward_kinematics(bodies, false);
        multibody.update_rigid_bodies(bodies, true);
        let mobility = multibody.dof_inverse_inertia(bodies);
        let has_couplings = !multibody.couplings().is_empty();
        for (part, &place) in parts.iter().zip(&places).filter(|(part, _)| part.role == Role::Link) {
            if let Some(live) = tree.links[part.top].joint.and_then(|id| self.joints.get_mut(&id)) {
                live.least_inertia = f64::from(mobility[first_coordinate(multibody, place)]).recip();
                live.read_link(multibody, place);
            }
            if has_couplings {
                stiffen(bodies, part.handle);
            }
        }
    }

    /// What the first moving joints hang from, the hidden slide if there is one, and the bodies made for them.
    fn insert_root(&mut self, assembly: &Assembly) -> (RigidBodyHandle, Option<Slide>, Vec<RigidBodyHandle>) {
        let base = &assembly.parts[0];
        if base.role == Role::FloatingBase && !self.planar {
            return (base.handle, None, Vec::new());
        }
        let anchor = self.rapier.insert_body(RigidBodyBuilder::fixed());
        if base.role == Role::FloatingBase {
            let mut in_plane = GenericJoint::new(JointAxesMask::ANG_X | JointAxesMask::ANG_Z);
            in_plane.set_local_anchor1(base.world_from_part.translation.as_vec3());
            in_plane.set_local_frame2(Pose::from_rotation(base.world_from_part.rotation.inverse().as_quat()));
            self.rapier.insert_multibody_joint(anchor, base.handle, in_plane);
            return (anchor, Some(Slide { link: base.handle, axis: JointAxis::LinY as usize }), vec![anchor]);
        }
        let can_touch = assembly
            .parts
            .iter()
            .any(|it| it.role == Role::Link && !self.rapier.bodies[it.handle].colliders().is_empty());
        let Some(normal) = plane_of_motion(assembly).filter(|_| can_touch) else { return (anchor, None, vec![anchor]) };
        let carrier = self.rapier.insert_body(RigidBodyBuilder::dynamic().can_sleep(false));
        let mut across = GenericJoint::new(JointAxesMask::LOCKED_PRISMATIC_AXES);
        let frame = Pose::from_rotation(DQuat::from_rotation_arc(DVec3::X, normal).as_quat());
        across.set_local_frame1(frame).set_local_frame2(frame);
        self.rapier.insert_multibody_joint(anchor, carrier, across);
        (carrier, Some(Slide { link: carrier, axis: JointAxis::LinX as usize }), vec![anchor, carrier])
    }

    /// The links of mechanisms in which a hinge mimics another joint.
    pub(super) fn linkages(&self) -> Vec<RigidBodyHandle> {
        let turns = |coupling: &MultibodyDofCoupling| coupling.axis2 == JointAxis::AngX as usize;
        let linkages = self.rapier.multibody_joints.multibodies().filter(|it| it.couplings().iter().any(turns));
        linkages.flat_map(|it| it.links()).map(|link| link.rigid_body_handle()).collect()
    }

    /// How many substeps they take in the present step.
    pub(super) fn linkage_substeps(&self) -> usize {
        let parameters = &self.rapier.integration_parameters;
        ((LINKAGE_SUBSTEP_HZ * f64::from(parameters.dt)).round() as usize)
            .clamp(parameters.num_solver_iterations, MOST_SUBSTEPS)
    }

    pub(super) fn substep_linkages(&mut self) {
        let extra = self.linkage_substeps() - self.rapier.integration_parameters.num_solver_iterations;
        for link in self.linkages() {
            if self.rapier.bodies[link].additional_solver_iterations() != extra {
                self.rapier.bodies[link].set_additional_solver_iterations(extra);
            }
        }
    }

    /// Moves the links of the multibody that holds `part` to where its coordinates say.
    pub(super) fn settle_links(&mut self, part: RigidBodyHandle) {
        let PhysicsWorld { multibody_joints, bodies, .. } = &mut self.rapier;
        let Some((multibody, _)) = multibody_of(multibody_joints, part) else { return };
        multibody.forward_kinematics(bodies, false);
        multibody.update_rigid_bodies(bodies, true);
        let links: Vec<_> = multibody.links().map(|link| link.rigid_body_handle()).collect();
        links.into_iter().for_each(|link| refresh_colliders(&mut self.rapier, link));
    }
}

pub fn stiffen(bodies: &mut RigidBodySet, part: RigidBodyHandle) {
    if bodies[part].additional_pgs_iterations() == 0 {
        bodies[part].set_additional_pgs_iterations(ITERATIONS_FOR_COUPLINGS);
    }
}

pub fn first_coordinate(multibody: &Multibody, link: usize) -> usize {
    multibody.link(link).map_or(0, |link| link.assembly_id())
}

fn link_index(rapier: &PhysicsWorld, part: RigidBodyHandle) -> usize {
    rapier.multibody_joints.rigid_body_link(part).map_or(0, |link| link.id)
}

fn least_armature(assembly: &Assembly, part: &Part, felt_inertia: f64) -> f64 {
    match felt_inertia {
        ..1e-12 => IDLE_ARMATURE,
        _ if starts_gimbal(assembly, part, felt_inertia) => GIMBAL_ARMATURE_SHARE * felt_inertia,
        _ if part.mass.is_negligible() => MASSLESS_LINK_ARMATURE_SHARE * felt_inertia,
        _ => 0.0,
    }
}

/// Whether a part's joint is the first of three hinges with next to no inertia between them, as where a URDF spells a
/// ball joint with two dummy links of a token mass.
fn starts_gimbal(Assembly { tree, frames, parts, part_of }: &Assembly, first: &Part, felt_inertia: f64) -> bool {
    let is_hinged = |part: &&Part| tree.links[part.top].kind == JointKind::Revolute;
    let is_slight =
        |part: &Part| tree.felt_inertia(frames, part.top, &part.mass) < GIMBAL_ARMATURE_SHARE * felt_inertia;
    let above =
        |part: &Part| Some(&parts[part_of[tree.links[part.top].parent?]]).filter(|it| is_hinged(it) && is_slight(it));
    parts.iter().filter(is_hinged).filter_map(|third| above(above(third)?)).any(|it| it.top == first.top)
}

fn tree_joint(link: &Link, parent_from_joint: DPose3) -> GenericJoint {
    let mut joint = GenericJoint::new(locked_axes(link.kind));
    joint.set_local_frame1(parent_from_joint.into()).set_local_frame2(link.placement.child_from_joint.into());
    if let Some(Range { lower, upper }) = link.limits {
        joint
            .set_limits(axis_of(link.kind), [lower, upper].map(|end| (end - link.reference).clamp(-1e30, 1e30) as f32));
    }
    joint
}

pub fn locked_axes(kind: JointKind) -> JointAxesMask {
    match kind {
        JointKind::Revolute => JointAxesMask::LOCKED_REVOLUTE_AXES,
        JointKind::Prismatic => JointAxesMask::LOCKED_PRISMATIC_AXES,
        JointKind::Spherical => JointAxesMask::LOCKED_SPHERICAL_AXES,
        _ => JointAxesMask::LOCKED_FIXED_AXES,
    }
}

/// The normal of a plane that no joint can take a link out of.
fn plane_of_motion(Assembly { tree, frames, .. }: &Assembly) -> Option<DVec3> {
    let axes = |kind| tree.links.iter().zip(frames).filter(move |(link, _)| link.kind == kind).map(|(_, it)| it.axis());
    let across_slides = || {
        let first = axes(JointKind::Prismatic).next()?;
        let others = axes(JointKind::Prismatic).chain([DVec3::Z, DVec3::X]);
        others.map(|other| first.cross(other)).find(|normal| normal.length() > 1e-2)
    };
    let normal = axes(JointKind::Revolute).next().or_else(across_slides)?.normalize();
    let is_planar = axes(JointKind::Spherical).next().is_none()
        && axes(JointKind::Revolute).all(|axis| axis.cross(normal).length() < 1e-2)
        && axes(JointKind::Prismatic).all(|axis| axis.dot(normal).abs() < 1e-2);
    is_planar.then_some(normal)
}
