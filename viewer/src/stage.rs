//! What a description looks like: its bodies as visuals, in batches that each take one draw call.

use std::collections::BTreeMap;

use glam::{Quat, Vec3};
use tickd_client::v1::{self, BodyKind, background, shape::Kind};

use crate::pose::Pose;
use crate::render::{Batch, BatchKey, Instance, Look, Marking, MeshId, Picture};

/// For moving bodies with no colour of their own, in turn. Neighbours differ in hue and in lightness.
const PALETTE: [[u8; 4]; 7] = [
    [235, 122, 84, 255],
    [72, 150, 220, 255],
    [244, 196, 84, 255],
    [78, 180, 150, 255],
    [160, 128, 214, 255],
    [232, 226, 212, 255],
    [224, 104, 136, 255],
];
const FIXED_COLOR: [u8; 4] = [176, 182, 192, 255];
const PLANE_COLOR: [u8; 4] = [156, 165, 178, 255];

/// A scene, ready to draw once it has been given poses.
#[derive(Debug)]
pub struct Stage {
    picture: Picture,
    /// For each of the picture's instances, the index of the body that carries it.
    carriers: Vec<Option<usize>>,
}

impl Stage {
    pub fn new(description: &v1::Description) -> Self {
        let mut groups: BTreeMap<BatchKey, Vec<(Option<usize>, Look)>> = BTreeMap::new();
        let mut add = |carrier: Option<usize>, (mesh, look): (MeshId, Look)| {
            groups.entry(BatchKey::new(mesh, &look)).or_default().push((carrier, look));
        };
        let mut has_plane = false;
        for (index, entry) in description.bodies.iter().enumerate() {
            if let Some(visual) = visual(entry) {
                has_plane |= visual.0 == MeshId::Plane;
                add(Some(index), visual);
            }
        }
        if !has_plane {
            // A clear plane is the grid alone.
            add(None, (MeshId::Plane, Look::new(Vec3::ONE, 0.0, [0; 4], Marking::None)));
        }

        let background = description.background.as_ref().and_then(|background| background.kind.as_ref());
        let background = background.map(|background::Kind::Color(color)| color.to_rgba());
        let mut stage = Self { picture: Picture { background, ..Picture::default() }, carriers: Vec::new() };
        for (key, visuals) in groups {
            let start = stage.carriers.len() as u32;
            for (carrier, look) in visuals {
                stage.carriers.push(carrier);
                stage
                    .picture
                    .instances
                    .push(Instance::new(Pose { position: Vec3::ZERO, rotation: Quat::IDENTITY }, look));
            }
            stage.picture.batches.push(Batch { key, instances: start..stage.carriers.len() as u32 });
        }
        stage
    }

    /// `poses` has one for each of the description's bodies.
    pub fn place(&mut self, poses: &[Pose]) {
        for (instance, carrier) in self.picture.instances.iter_mut().zip(&self.carriers) {
            if let Some(&pose) = carrier.and_then(|index| poses.get(index)) {
                instance.set_pose(pose);
            }
        }
    }

    pub fn picture(&self) -> &Picture {
        &self.picture
    }
}

impl Default for Stage {
    fn default() -> Self {
        Self::new(&v1::Description::default())
    }
}

/// `None` for a shape that only a newer viewer knows.
fn visual(entry: &v1::BodyDescription) -> Option<(MeshId, Look)> {
    let body = entry.body.as_ref()?;
    let (mesh, scale, stretch, marking) = match body.shape.as_ref()?.kind.as_ref()? {
        Kind::Box(size) => (MeshId::Box, size.to_array().map(|extent| 0.5 * extent), 0.0, Marking::Edges),
        Kind::Sphere(radius) => (MeshId::Sphere, [*radius; 3], 0.0, Marking::Octants),
        Kind::Capsule(round) => (MeshId::Capsule, [round.radius; 3], 0.5 * round.length, Marking::Quadrants),
        Kind::Cylinder(round) => {
            (MeshId::Cylinder, [round.radius, round.radius, 0.5 * round.length], 0.0, Marking::Quadrants)
        }
        Kind::Plane(_) => (MeshId::Plane, [1.0; 3], 0.0, Marking::None),
    };
    let fixed = body.kind() == BodyKind::Fixed;
    let color = match body.color {
        Some(color) => color.to_rgba(),
        None if mesh == MeshId::Plane => PLANE_COLOR,
        None if fixed => FIXED_COLOR,
        None => PALETTE[entry.id as usize % PALETTE.len()],
    };
    // A round body is marked to show its spin, and a fixed one has none.
    let marking = if fixed && marking != Marking::Edges { Marking::None } else { marking };
    Some((mesh, Look::new(scale.map(|metres| metres as f32).into(), stretch as f32, color, marking)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_views::{ball, body, view_of};

    fn meshes(stage: &Stage) -> Vec<(MeshId, usize)> {
        stage.picture.batches.iter().map(|batch| (batch.key.mesh, batch.instances.len())).collect()
    }

    #[test]
    fn batches_depend_on_the_meshes_and_each_instance_follows_its_own_body() {
        let bodies = (0..500).map(|index| {
            let size = f64::from(index + 1);
            let shape = if index % 2 == 0 { Kind::Sphere(size) } else { Kind::Box([2.0 * size; 3].into()) };
            body("body", shape, [size, 0.0, 0.0])
        });
        let view = view_of(bodies.chain([body("floor", Kind::Plane(v1::Plane {}), [1.0, 0.0, 0.0])]));
        let mut stage = Stage::new(&view.description);
        stage.place(&view.bodies.iter().map(Pose::from).collect::<Vec<_>>());
        assert_eq!(meshes(&stage), [(MeshId::Box, 250), (MeshId::Sphere, 250), (MeshId::Plane, 1)]);
        assert!(stage.picture.instances.iter().all(|instance| instance.position[0] == instance.look.scale[0]));
    }

    #[test]
    fn a_scene_with_no_plane_still_gets_a_grid() {
        let stage = Stage::new(&view_of([ball("a", [0.0; 3])]).description);
        assert_eq!(meshes(&stage), [(MeshId::Sphere, 1), (MeshId::Plane, 1)]);
    }
}
