//! What a description looks like: its bodies' visuals and its springs, in batches that each take one draw call.

mod batcher;
mod border;
mod form;
mod inline_meshes;
mod paint;
mod springs;

use glam::Vec3;
use tickd_client::v1::{self, BodyKind, background, shape::Kind};

use self::{batcher::Batcher, form::Form, inline_meshes::InlineMeshes, springs::Spring};
use crate::assets::{Assets, texture_id};
use crate::pose::Pose;
use crate::render::{Look, Mapping, Marking, Picture, Primitive};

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

/// What setting a stage works with.
struct Setter<'a> {
    planar: bool,
    assets: &'a Assets,
    inline_meshes: InlineMeshes,
    batcher: Batcher,
    /// Even, which leaves the next one for a border.
    next_rank: u8,
}

impl Stage {
    /// Sets the stage anew. A visual whose mesh is not among `assets` is left out, and one whose texture is not is plain.
    pub fn set(&mut self, description: &v1::Description, assets: &Assets) {
        let inline_meshes = std::mem::take(&mut self.inline_meshes).next();
        let mut setter =
            Setter { planar: description.planar, assets, inline_meshes, batcher: Batcher::default(), next_rank: 0 };
        for (index, entry) in description.bodies.iter().enumerate() {
            let Some(body) = &entry.body else { continue };
            body.visuals.iter().for_each(|visual| setter.add_visual(index, entry.id, body, visual));
        }
        for spring in Spring::all_in(description) {
            setter.add_prop(Primitive::Coil, spring.radius, SPRING_COLOR, Carrier::Spring(spring));
        }
        if !description.planar && !has_ground(description) {
            // A clear plane is the grid alone.
            setter.add_prop(Primitive::Plane, 1.0, [0; 4], Carrier::World);
        }

        let mut picture = Picture { planar: description.planar, ..Picture::default() };
        match description.background.as_ref().and_then(|background| background.kind.as_ref()) {
            Some(background::Kind::Color(color)) => picture.background = Some(color.to_rgba()),
            Some(background::Kind::Image(id)) => picture.backdrop = assets.image(id).cloned(),
            None => {}
        }
        let pieces = setter.batcher.fill(&mut picture);
        *self = Self { picture, pieces, inline_meshes: setter.inline_meshes };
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
            let spheres = piece.form.spheres().into_iter().map(|(at, radius)| (pose.transform_point(at), radius));
            pose.position.is_finite().then(|| Extent { pose, is_fixed, spheres: spheres.collect() })
        };
        self.pieces.iter().filter_map(extent).collect()
    }
}

impl Setter<'_> {
    fn add_visual(&mut self, index: usize, id: u32, body: &v1::Body, visual: &v1::Visual) {
        // A shape of no kind is one that only a newer viewer knows.
        let Some(shape) = visual.shape.as_ref().and_then(|shape| shape.kind.as_ref()) else { return };
        let Some(form) = Form::of(shape, self.assets, &mut self.inline_meshes) else { return };
        let body_from_shape = Pose::new(visual.position, visual.rotation);
        let toward_viewer =
            (Pose::new(body.position, body.rotation) * body_from_shape).rotation.inverse() * Vec3::NEG_Y;
        let texture = texture_id(body, visual).and_then(|id| self.assets.image(id));
        let (plain, marking, mapping) = match texture {
            None => (paint::default_color(id, body, &form), paint::marking(body, &form), Mapping::None),
            Some(_) if self.planar => {
                ([u8::MAX; 4], Marking::None, paint::planar_mapping(&form, toward_viewer, body_from_shape.rotation))
            }
            Some(_) => ([u8::MAX; 4], Marking::None, paint::mapping(&form)),
        };
        let carrier = || Carrier::Body { index, body_from_shape, is_fixed: body.kind() == BodyKind::Fixed };
        // Surfaces at one depth would speckle: the fronts of a planar scene, or a part that two links both draw.
        let rank = self.next_rank;
        self.next_rank = rank.wrapping_add(2);

        let is_convex = !matches!(shape, Kind::Plane(_) | Kind::Mesh(_) | Kind::Heightfield(_));
        if let Some(outline) = visual.outline.filter(|outline| is_convex && self.planar && outline.width > 0.0)
            && let Some(mesh) = self.inline_meshes.border(&form, toward_viewer)
        {
            let color = outline.color.unwrap_or_default().to_rgba();
            let look = Look::new(Vec3::ONE, outline.width as f32, color, Marking::Border, Mapping::None);
            let piece = Piece { form: Form::own(mesh, Vec3::ONE), carrier: carrier() };
            self.batcher.add(piece, look.with_rank(rank + 1), None);
        }
        let color = visual.color.or(body.color).map_or(plain, v1::Color::to_rgba);
        let look = Look::new(form.scale, form.stretch, color, marking, mapping);
        self.batcher.add(Piece { form, carrier: carrier() }, look.with_rank(rank), texture);
    }

    /// Something that is no body's.
    fn add_prop(&mut self, primitive: Primitive, size: f32, color: [u8; 4], carrier: Carrier) {
        let form = Form::simple(primitive, Vec3::splat(size));
        let look = Look::new(form.scale, 0.0, color, Marking::None, Mapping::None);
        self.batcher.add(Piece { form, carrier }, look, None);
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
    use crate::render::{Handle, Mesh};
    use crate::test_views::{ball, body, staged, view_of};

    fn batches(stage: &Stage) -> Vec<(Handle<Mesh>, usize)> {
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
