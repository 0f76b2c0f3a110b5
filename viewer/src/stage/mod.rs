//! What a description looks like: its bodies' visuals and its springs, in batches that each take one draw call.

mod form;
mod inline_meshes;
mod paint;
mod springs;

use std::collections::HashMap;

use glam::Vec3;
use tickd_client::v1::{self, BodyKind, background, shape::Kind};

use self::{form::Form, inline_meshes::InlineMeshes, springs::Spring};
use crate::assets::{Assets, texture_id};
use crate::pose::Pose;
use crate::render::{Batch, BatchKey, Handle, Instance, Layer, Look, Mapping, Marking, Picture, Primitive, Texture};

const SPRING_COLOR: [u8; 4] = [96, 104, 118, 255];

/// A scene, ready to draw once it has been given poses.
#[derive(Debug, Default)]
pub struct Stage {
    picture: Picture,
    /// One for each of the picture's instances.
    pieces: Vec<Piece>,
    inline_meshes: InlineMeshes,
}

#[derive(Debug)]
struct Piece {
    form: Form,
    carrier: Carrier,
}

#[derive(Debug)]
enum Carrier {
    /// The body at this index of the description.
    Body {
        index: usize,
        body_from_shape: Pose,
        is_fixed: bool,
    },
    Spring(Spring),
    World,
}

/// The room that one visual takes up.
#[derive(Debug)]
pub struct Extent {
    pub pose: Pose,
    pub is_fixed: bool,
    /// Spheres (centre and radius) in the world, whose hull holds it. None for a plane.
    pub spheres: Vec<(Vec3, f32)>,
}

/// Pieces by batch, in the order in which the batches first occur.
#[derive(Default)]
struct Batcher {
    batches: Vec<(BatchKey, Vec<(Piece, Look)>)>,
    index_of: HashMap<BatchKey, usize>,
}

impl Stage {
    /// Sets the stage anew. A visual whose mesh is not among `assets` is left out, and one whose texture is not is plain.
    pub fn set(&mut self, description: &v1::Description, assets: &Assets) {
        let mut inline_meshes = std::mem::take(&mut self.inline_meshes).next();
        let mut batcher = Batcher::default();
        for (index, entry) in description.bodies.iter().enumerate() {
            let Some(body) = &entry.body else { continue };
            for visual in &body.visuals {
                // A shape of no kind is one that only a newer viewer knows.
                let shape = visual.shape.as_ref().and_then(|shape| shape.kind.as_ref());
                let Some(form) = shape.and_then(|shape| Form::of(shape, assets, &mut inline_meshes)) else { continue };
                let texture = texture_id(body, visual).and_then(|id| assets.image(id));
                let body_from_shape = Pose::new(visual.position, visual.rotation);
                let (plain, marking, mapping) = match texture {
                    None => (paint::default_color(entry.id, body, &form), paint::marking(body, &form), Mapping::None),
                    Some(_) if description.planar => {
                        let world_from_body = Pose::new(body.position, body.rotation).rotation;
                        let mapping = paint::planar_mapping(&form, world_from_body, body_from_shape.rotation);
                        ([u8::MAX; 4], Marking::None, mapping)
                    }
                    Some(_) => ([u8::MAX; 4], Marking::None, paint::mapping(&form)),
                };
                let color = visual.color.or(body.color).map_or(plain, v1::Color::to_rgba);
                let mut look = Look::new(form.scale, form.stretch, color, marking, mapping);
                // The fronts of a planar scene's bodies all lie at one depth, and later ones are drawn over earlier.
                look.rank = if description.planar { index as u8 } else { 0 };
                let carrier = Carrier::Body { index, body_from_shape, is_fixed: body.kind() == BodyKind::Fixed };
                batcher.add(Piece { form, carrier }, look, texture);
            }
        }
        for spring in Spring::all_in(description) {
            let form = Form::simple(Primitive::Coil, Vec3::splat(spring.radius));
            batcher.add_plain(Piece { form, carrier: Carrier::Spring(spring) }, SPRING_COLOR);
        }
        if !description.planar && !has_ground(description) {
            // A clear plane is the grid alone.
            batcher
                .add_plain(Piece { form: Form::simple(Primitive::Plane, Vec3::ONE), carrier: Carrier::World }, [0; 4]);
        }

        let mut picture = Picture { planar: description.planar, ..Picture::default() };
        match description.background.as_ref().and_then(|background| background.kind.as_ref()) {
            Some(background::Kind::Color(color)) => picture.background = Some(color.to_rgba()),
            Some(background::Kind::Image(id)) => picture.backdrop = assets.image(id).cloned(),
            None => {}
        }
        let pieces = batcher.fill(&mut picture);
        *self = Self { picture, pieces, inline_meshes };
    }

    /// `poses` has one for each of the description's bodies.
    pub fn place(&mut self, poses: &[Pose]) {
        for (instance, piece) in self.picture.instances.iter_mut().zip(&self.pieces) {
            match &piece.carrier {
                Carrier::Body { index, body_from_shape, .. } => {
                    instance.set_pose(Pose::of_body(poses, Some(*index)) * *body_from_shape);
                }
                Carrier::Spring(spring) => {
                    let (pose, half_length) = spring.place(poses);
                    instance.set_pose(pose);
                    instance.look.stretch = half_length;
                }
                Carrier::World => {}
            }
        }
    }

    pub fn picture(&self) -> &Picture {
        &self.picture
    }

    /// Of every body's visuals, at these poses.
    pub fn extents(&self, poses: &[Pose]) -> Vec<Extent> {
        let extent = |piece: &Piece| {
            let Carrier::Body { index, body_from_shape, is_fixed } = piece.carrier else { return None };
            let pose = Pose::of_body(poses, Some(index)) * body_from_shape;
            let spheres = piece.form.outline().into_iter().map(|(at, radius)| (pose.transform_point(at), radius));
            pose.position.is_finite().then(|| Extent { pose, is_fixed, spheres: spheres.collect() })
        };
        self.pieces.iter().filter_map(extent).collect()
    }
}

impl Batcher {
    fn add(&mut self, piece: Piece, look: Look, texture: Option<&Handle<Texture>>) {
        let is_clear = look.color[3] < u8::MAX || texture.is_some_and(|texture| texture.is_translucent);
        let layer = match (piece.form.is_plane(), is_clear) {
            (true, false) => Layer::Ground,
            (true, true) => Layer::ClearGround,
            (false, false) => Layer::Solid,
            (false, true) => Layer::ClearSolid,
        };
        let key = BatchKey { layer, mesh: piece.form.mesh.clone(), texture: texture.cloned() };
        let index = *self.index_of.entry(key).or_insert_with_key(|key| {
            self.batches.push((key.clone(), Vec::new()));
            self.batches.len() - 1
        });
        self.batches[index].1.push((piece, look));
    }

    fn add_plain(&mut self, piece: Piece, color: [u8; 4]) {
        let look = Look::new(piece.form.scale, 0.0, color, Marking::None, Mapping::None);
        self.add(piece, look, None);
    }

    /// Gives the picture its instances and batches, and gives back the piece of each instance.
    fn fill(mut self, picture: &mut Picture) -> Vec<Piece> {
        self.batches.sort_by_key(|(key, _)| key.layer);
        let mut pieces = Vec::new();
        for (key, members) in self.batches {
            let start = pieces.len() as u32;
            for (piece, look) in members {
                pieces.push(piece);
                picture.instances.push(Instance::new(Pose::IDENTITY, look));
            }
            picture.batches.push(Batch { key, instances: start..pieces.len() as u32 });
        }
        pieces
    }
}

/// A grid would cut through the valleys of a terrain, so that counts too.
fn has_ground(description: &v1::Description) -> bool {
    let visuals = description.bodies.iter().flat_map(|entry| &entry.body).flat_map(|body| &body.visuals);
    let mut shapes = visuals.filter_map(|visual| visual.shape.as_ref()?.kind.as_ref());
    shapes.any(|shape| matches!(shape, Kind::Plane(_) | Kind::Heightfield(_)))
}

#[cfg(test)]
mod tests {
    use std::f64::consts::FRAC_1_SQRT_2;
    use std::sync::Arc;

    use super::*;
    use crate::test_views::{ball, body, staged, view_of};

    fn batches(stage: &Stage) -> Vec<(Handle<crate::render::Mesh>, usize)> {
        stage.picture.batches.iter().map(|batch| (batch.key.mesh.clone(), batch.instances.len())).collect()
    }

    #[test]
    fn batches_depend_on_the_meshes_and_each_instance_follows_its_own_body() {
        let bodies = (0..500).map(|index| {
            let size = f64::from(index + 1);
            let shape = if index % 2 == 0 { Kind::Sphere(size) } else { Kind::Box([2.0 * size; 3].into()) };
            body("body", shape, [size, 0.0, 0.0])
        });
        let stage =
            staged(&view_of([body("floor", Kind::Plane(v1::Plane {}), [1.0, 0.0, 0.0])].into_iter().chain(bodies)));
        let [sphere, cube, plane] = [Primitive::Sphere, Primitive::Box, Primitive::Plane].map(Primitive::mesh);
        assert!(batches(&stage) == [(sphere, 250), (cube, 250), (plane, 1)]);
        assert!(stage.picture.instances.iter().all(|instance| instance.position[0] == instance.look.scale[0]));
    }

    #[test]
    fn a_scene_with_no_plane_still_gets_a_grid() {
        let stage = staged(&view_of([ball("a", [0.0; 3])]));
        assert!(batches(&stage) == [(Primitive::Sphere.mesh(), 1), (Primitive::Plane.mesh(), 1)]);
    }

    #[test]
    fn a_visuals_offset_and_a_springs_anchor_turn_and_move_with_their_body() {
        let mut bob = ball("bob", [0.0, 0.0, 2.0]);
        bob.visuals[0].position = Some([1.0, 0.0, 0.0].into());
        let mut view = view_of([bob]);
        Arc::get_mut(&mut view.description).unwrap().joints.push(v1::Joint {
            kind: v1::JointKind::Spring.into(),
            parent: "world".into(),
            child: "bob".into(),
            anchor: Some([0.0, 1.0, 5.0].into()),
            child_anchor: Some([1.0, 0.0, 2.0].into()),
            ..Default::default()
        });
        view.bodies[0].position = [0.0, 0.0, 1.0];
        view.bodies[0].rotation = [0.0, 0.0, FRAC_1_SQRT_2 as f32, FRAC_1_SQRT_2 as f32];
        let stage = staged(&view);
        let [ball, coil, _grid] = stage.picture.instances[..] else { panic!("{:?}", stage.picture.instances) };
        assert!(Vec3::from(ball.position).abs_diff_eq(Vec3::new(0.0, 1.0, 1.0), 1e-5));
        assert!(Vec3::from(coil.position).abs_diff_eq(Vec3::new(0.0, 1.0, 3.0), 1e-5));
        assert!((coil.look.stretch - 2.0).abs() < 1e-5);
    }
}
