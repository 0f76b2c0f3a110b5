//! glTF has Y up, but robots that were made for SAPIEN or Pinocchio have glTF meshes with Z up.

use std::collections::HashSet;
use std::f64::consts::FRAC_PI_2;

use glam::DQuat;
use tickd_proto::v1::{Asset, Body, Quaternion, Shape, Visual, shape::Kind};

use crate::poses::pose;
use crate::robot::extent::Extent;

/// How many times better the visuals must fit before the standard is overruled.
const MARGIN: f64 = 2.0;

/// Turns a robot's glTF meshes back if its visuals then fit the colliders that are not glTF, and says whether it did.
/// `gltf` has the ids of their assets.
pub fn mend(bodies: &mut [Body], assets: &[Asset], gltf: &HashSet<String>) -> bool {
    let is_gltf =
        |shape: &Option<Shape>| matches!(shape, Some(Shape { kind: Some(Kind::Mesh(it)) }) if gltf.contains(&it.asset));
    let is_witness = |body: &&Body| {
        let are_independent = !body.colliders.is_empty() && !body.colliders.iter().any(|it| is_gltf(&it.shape));
        are_independent && !body.visuals.is_empty() && body.visuals.iter().all(|it| is_gltf(&it.shape))
    };
    let (mut as_y_up, mut as_z_up) = (0.0, 0.0);
    for body in bodies.iter().filter(is_witness) {
        let colliders = body.colliders.iter().map(|it| Extent::of(&it.shape, pose(it.position, it.rotation), assets));
        let solid = colliders.fold(Extent::EMPTY, Extent::with);
        let misfit = |visuals: &[Visual]| {
            let visuals = visuals.iter().map(|it| Extent::of(&it.shape, pose(it.position, it.rotation), assets));
            let drawn = visuals.fold(Extent::EMPTY, Extent::with);
            drawn.min.distance(solid.min) + drawn.max.distance(solid.max)
        };
        let mut turned = body.visuals.clone();
        turned.iter_mut().for_each(|it| turn_back(&mut it.shape, &mut it.rotation));
        // The micrometre keeps rounding from deciding for a shape that fits both ways.
        as_z_up += misfit(&turned) + 1e-6;
        as_y_up += misfit(&body.visuals);
    }
    let is_z_up = as_y_up > MARGIN * as_z_up;
    for body in bodies.iter_mut().filter(|_| is_z_up) {
        let colliders = body.colliders.iter_mut().map(|it| (&mut it.shape, &mut it.rotation));
        let shapes = colliders.chain(body.visuals.iter_mut().map(|it| (&mut it.shape, &mut it.rotation)));
        shapes.filter(|(shape, _)| is_gltf(shape)).for_each(|(shape, rotation)| turn_back(shape, rotation));
    }
    is_z_up
}

fn turn_back(shape: &mut Option<Shape>, rotation: &mut Option<Quaternion>) {
    *rotation = Some((pose(None, *rotation).rotation * DQuat::from_rotation_x(-FRAC_PI_2)).to_array().into());
    if let Some(Shape { kind: Some(Kind::Mesh(mesh)) }) = shape {
        mesh.scale = mesh.scale.map(|scale| [scale.x, scale.z, scale.y].into());
    }
}
