//! The wires that show what bodies touch things with.

use tickd_client::v1::{self, BodyKind, MeshCollision, shape::Kind};

use super::{Carrier, Piece, batcher::Batcher, form::Form, inline_meshes::InlineMeshes};
use crate::item::indexed_bodies;
use crate::render::{Batches, Look, Mapping, Marking};
use crate::{assets::Assets, pose::Pose};

const MOVING_COLOR: [u8; 4] = [96, 255, 128, 255];
const FIXED_COLOR: [u8; 4] = [120, 200, 255, 255];
const TRIGGER_COLOR: [u8; 4] = [255, 210, 80, 255];

/// Gives the piece of each of the wires. A plane has none, since it is endless and already shows.
pub(super) fn wires(
    description: &v1::Description,
    assets: &Assets,
    meshes: &mut InlineMeshes,
) -> (Batches, Vec<Piece>) {
    let mut batcher = Batcher::default();
    for (index, body) in indexed_bodies(description) {
        for collider in &body.colliders {
            let Some(shape) = collider.shape.as_ref().and_then(|shape| shape.kind.as_ref()) else { continue };
            let Some(solid) = Form::of(shape, assets, meshes).filter(|form| !form.is_plane()) else { continue };
            let as_hull = matches!(shape, Kind::Mesh(mesh) if matches!(mesh.collision(), MeshCollision::Hull | MeshCollision::Unspecified));
            let Some(mesh) = meshes.wire(&solid, as_hull) else { continue };
            let is_fixed = body.kind() == BodyKind::Fixed;
            let color = match is_fixed {
                _ if body.trigger || collider.trigger => TRIGGER_COLOR,
                true => FIXED_COLOR,
                false => MOVING_COLOR,
            };
            let look = Look::new(solid.scale, solid.stretch, color, Marking::None, Mapping::None);
            let body_from_shape = Pose::new(collider.position, collider.rotation);
            let carrier = Carrier::Body { index, body_from_shape, is_fixed };
            batcher.add(Piece { form: Form { primitive: None, mesh, ..solid }, carrier }, look, None);
        }
    }
    let mut wires = Batches::default();
    let pieces = batcher.fill(&mut wires);
    (wires, pieces)
}
