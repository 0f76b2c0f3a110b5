//! Floors: the one that a bare URDF is given, and those that a model leaves behind.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use glam::{DQuat, DVec3};
use glamx::DPose3;
use tickd_proto::v1::{Body, BodyKind, Collider, Joint, JointKind, Plane, Scene, shape};
use tickd_proto::{Fault, WORLD_FRAME};

use super::extent::Extent;
use crate::Reading;
use crate::poses::{pose, vector};

/// A fixed base may reach this far under the floor, as an arm's mounting plate does, and still keep its origin.
const MOUNTING_DEPTH_M: f64 = 0.02;

/// Adds a floor and stands the robot on it. One that is jointed to the world stays put, and the floor drops to clear it.
pub fn add(reading: &mut Reading) {
    let scene = &mut reading.scene;
    let Depths { fixed, moving, has_free_base } = depths(scene);
    let is_placed = scene.joints.iter().any(|joint| joint.parent == WORLD_FRAME);
    let has_fixed_base = is_placed || scene.bodies.iter().any(|body| body.kind() == BodyKind::Fixed);
    let lowest = moving.min(if fixed < -MOUNTING_DEPTH_M { fixed } else { f64::INFINITY });
    let lowest = if has_fixed_base || lowest.is_infinite() { lowest.min(0.0) } else { lowest };
    if !is_placed && lowest != 0.0 {
        let anchors = scene.joints.iter_mut().map(|joint| &mut joint.anchor);
        for point in scene.bodies.iter_mut().map(|body| &mut body.position).chain(anchors) {
            point.get_or_insert_default().z -= lowest;
        }
    }
    if has_free_base && scene.bodies.iter().all(|body| body.colliders.is_empty()) {
        reading.warnings.push(collide_as_drawn(scene));
    }
    let mut name = "floor".to_owned();
    while scene.bodies.iter().any(|body| body.name == name) {
        name.push('_');
    }
    scene.bodies.push(Body {
        name,
        kind: BodyKind::Fixed.into(),
        shape: Some(shape::Kind::Plane(Plane {}).into()),
        position: (is_placed && lowest != 0.0).then(|| [0.0, 0.0, lowest].into()),
        ..Body::default()
    });
}

/// Gives a robot that was written only to be looked at something to stand on, and says what came of it.
fn collide_as_drawn(scene: &mut Scene) -> Fault {
    for body in &mut scene.bodies {
        body.colliders.extend(body.visuals.iter().map(|visual| Collider {
            shape: visual.shape.clone(),
            position: visual.position,
            rotation: visual.rotation,
            ..Collider::default()
        }));
    }
    if scene.bodies.iter().any(|body| !body.colliders.is_empty()) {
        return Fault::invalid("", "no link has a collider, so the visuals are used to stand the robot on the floor");
    }
    Fault::invalid("", "no link has a shape, so the robot will fall through the floor")
        .with_remedy("fix its base, with --fixed-base")
}

/// Takes away the floor that an MJCF file brings: each body that is only a plane, and that nothing hangs from.
pub fn remove(reading: &mut Reading) {
    let scene = &mut reading.scene;
    let bodies = std::mem::take(&mut scene.bodies).into_iter().enumerate();
    let needed = needed_bodies(scene);
    let (floors, kept): (Vec<_>, Vec<_>) = bodies.partition(|(_, it)| is_only_planes(it) && !needed.contains(&it.name));
    let original = Arc::new(std::mem::take(&mut reading.map));
    reading.map.import(String::new(), original.clone(), String::new());
    for (index, mut body) in kept {
        reading.map.import(format!("bodies[{}]", scene.bodies.len()), original.clone(), format!("bodies[{index}]"));
        body.ignore.retain(|name| floors.iter().all(|(_, floor)| floor.name != *name));
        scene.bodies.push(body);
    }
}

pub fn is_only_planes(body: &Body) -> bool {
    let mut shapes = body.shape.iter().chain(body.colliders.iter().flat_map(|it| &it.shape)).peekable();
    shapes.peek().is_some() && shapes.all(|it| matches!(it.kind, Some(shape::Kind::Plane(_))))
}

/// The names that joints and sensors refer to.
pub fn needed_bodies(scene: &Scene) -> HashSet<&String> {
    let joined = scene.joints.iter().flat_map(|joint| [&joint.parent, &joint.child]);
    joined.chain(scene.sensors.iter().map(|sensor| &sensor.body)).collect()
}

/// The heights of the lowest points of a robot as it starts.
struct Depths {
    /// Of the links that cannot move.
    fixed: f64,
    moving: f64,
    has_free_base: bool,
}

fn depths(scene: &Scene) -> Depths {
    let by_name: HashMap<_, _> = scene.joints.iter().map(|joint| (joint.name.as_str(), joint)).collect();
    let mut joints_to: HashMap<&str, Vec<&Joint>> = HashMap::new();
    scene.joints.iter().for_each(|joint| joints_to.entry(&joint.child).or_default().push(joint));
    let mut children: HashMap<&str, Vec<&Body>> = HashMap::new();
    for body in &scene.bodies {
        let parent = joints_to.get(body.name.as_str()).map_or(WORLD_FRAME, |joints| &joints[0].parent);
        children.entry(parent).or_default().push(body);
    }

    let has_colliders = scene.bodies.iter().any(|body| !body.colliders.is_empty());
    let mut depths = Depths { fixed: f64::INFINITY, moving: f64::INFINITY, has_free_base: false };
    let mut stack = vec![(WORLD_FRAME, DPose3::IDENTITY, true)];
    while let Some((parent, parent_motion, is_parent_fixed)) = stack.pop() {
        for body in children.remove(parent).unwrap_or_default() {
            let joints = joints_to.remove(body.name.as_str()).unwrap_or_default();
            let is_free = joints.is_empty() && body.kind() != BodyKind::Fixed;
            let is_fixed = is_parent_fixed && !is_free && joints.iter().all(|it| it.kind() == JointKind::Fixed);
            let motion = joints.iter().fold(parent_motion, |so_far, joint| so_far * start_motion(joint, &by_name));
            let world_from_body = motion * pose(body.position, body.rotation);
            let colliders = body.colliders.iter().map(|it| (&it.shape, pose(it.position, it.rotation)));
            let visuals = body.visuals.iter().map(|it| (&it.shape, pose(it.position, it.rotation)));
            let lowest = if is_fixed { &mut depths.fixed } else { &mut depths.moving };
            for (shape, body_from_shape) in colliders.chain(visuals.filter(|_| !has_colliders)) {
                *lowest = lowest.min(Extent::of(shape, world_from_body * body_from_shape, &scene.assets).min.z);
            }
            depths.has_free_base |= is_free;
            stack.push((&body.name, motion, is_fixed));
        }
    }
    depths
}

/// How a joint has moved its child at the start, when limits or a mimic keep it from zero.
fn start_motion(joint: &Joint, by_name: &HashMap<&str, &Joint>) -> DPose3 {
    let clamped =
        |joint: &Joint, position: f64| joint.limits.map_or(position, |it| position.max(it.lower).min(it.upper));
    let followed = joint.mimic.as_ref().and_then(|mimic| {
        Some(mimic.multiplier.unwrap_or(1.0) * clamped(by_name.get(mimic.joint.as_str())?, 0.0) + mimic.offset)
    });
    let position = followed.unwrap_or(clamped(joint, 0.0));
    let (anchor, axis) = (vector(joint.anchor), vector(joint.axis).normalize_or(DVec3::Z));
    match joint.kind() {
        JointKind::Prismatic => DPose3::from_translation(axis * position),
        JointKind::Revolute if position != 0.0 => {
            let turn = DPose3::from_rotation(DQuat::from_axis_angle(axis, position));
            DPose3::from_translation(anchor) * turn * DPose3::from_translation(-anchor)
        }
        _ => DPose3::IDENTITY,
    }
}
