//! What a description looks like: its bodies' visuals and its springs, in batches that each take one draw call.

mod annotations;
mod batcher;
mod border;
mod colliders;
mod form;
mod inline_meshes;
mod landmarks;
mod paint;
mod picking;
mod springs;
mod wire;

use glam::Vec3;
use tickd_client::v1::{self, BodyKind, background, shape::Kind};

pub use self::picking::Hit;
use self::{batcher::Batcher, form::Form, inline_meshes::InlineMeshes, landmarks::Landmarks, springs::Spring};
use crate::assets::{Assets, texture_id};
use crate::item::bodies;
use crate::pose::Pose;
use crate::render::{Background, Batches, Look, Mapping, Marking, Picture, Primitive};

const SPRING_COLOR: [u8; 4] = [176, 184, 198, 255];

/// A scene, ready to draw once it has been given poses.
#[derive(Debug, Default)]
pub struct Stage {
    picture: Picture,
    /// One for each of the picture's instances.
    pieces: Vec<Piece>,
    inline_meshes: InlineMeshes,
    assets: Assets,
    scene_background: Option<Background>,
    /// The user's, which outlasts the scene.
    chosen_background: Option<Background>,
    /// These two are worked out when an overlay first needs them.
    landmarks: Option<Landmarks>,
    wire_pieces: Option<Vec<Piece>>,
    shows_sleep: bool,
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
    /// Its body's index.
    pub body: usize,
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
        let inline_meshes = std::mem::take(&mut self.inline_meshes).next(description.planar);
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
        let scene_background =
            description.background.as_ref().and_then(|background| match background.kind.as_ref()? {
                background::Kind::Color(color) => Some(Background::Color(color.to_rgba())),
                background::Kind::Image(id) => assets.image(id).cloned().map(Background::Image),
            });
        let pieces = setter.batcher.fill(&mut picture.solids);
        let (inline_meshes, chosen) = (setter.inline_meshes, self.chosen_background.take());
        *self = Self { picture, pieces, inline_meshes, assets: assets.clone(), scene_background, ..Self::default() };
        self.set_background(chosen);
    }

    /// In place of the scene's, until it is set to `None`.
    pub fn set_background(&mut self, background: Option<Background>) {
        self.picture.background = background.clone().or_else(|| self.scene_background.clone());
        self.chosen_background = background;
    }

    /// `poses` has one for each of the description's bodies.
    pub fn place(&mut self, poses: &[Pose]) {
        place(&mut self.picture.solids, &self.pieces, poses);
    }

    pub fn picture(&self) -> &Picture {
        &self.picture
    }

    /// Of every body's visuals, at these poses.
    pub fn extents(&self, poses: &[Pose]) -> Vec<Extent> {
        let extent = |piece: &Piece| {
            let Carrier::Body { index, body_from_shape, .. } = piece.carrier else { return None };
            piece.extent(Pose::of_body(poses, Some(index)) * body_from_shape)
        };
        self.pieces.iter().filter_map(extent).collect()
    }

    /// The same, where they were last placed.
    pub fn placed_extents(&self) -> Vec<Extent> {
        self.pieces
            .iter()
            .zip(&self.picture.solids.instances)
            .filter_map(|(piece, it)| piece.extent(it.pose()))
            .collect()
    }
}

impl Piece {
    fn body(&self) -> Option<usize> {
        if let Carrier::Body { index, .. } = self.carrier { Some(index) } else { None }
    }

    fn moving_body(&self) -> Option<usize> {
        if let Carrier::Body { index, is_fixed: false, .. } = self.carrier { Some(index) } else { None }
    }

    fn extent(&self, pose: Pose) -> Option<Extent> {
        let Carrier::Body { index, is_fixed, .. } = self.carrier else { return None };
        let spheres = self.form.spheres().into_iter().map(|(at, radius)| (pose.transform_point(at), radius));
        pose.position.is_finite().then(|| Extent { body: index, pose, is_fixed, spheres: spheres.collect() })
    }
}

fn place(batches: &mut Batches, pieces: &[Piece], poses: &[Pose]) {
    for (instance, piece) in batches.instances.iter_mut().zip(pieces) {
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

        let color = visual.color.or(body.color).map_or(plain, v1::Color::to_rgba);
        let is_convex = !matches!(shape, Kind::Plane(_) | Kind::Mesh(_) | Kind::Heightfield(_));
        if self.planar
            && is_convex
            && let Some((color, width)) = paint::outline(body, visual, color)
            && let Some(band) = self.inline_meshes.border(&form, toward_viewer)
        {
            let look = Look::new(band.scale, band.stretch, color, Marking::Border, Mapping::Band { width });
            self.batcher.add(Piece { form: band, carrier: carrier() }, look.with_rank(rank + 1), None);
        }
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
    let visuals = bodies(description).flat_map(|body| &body.visuals);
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
        stage.picture.solids.batches.iter().map(|batch| (batch.key.mesh.clone(), batch.instances.len())).collect()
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
        assert!(batches(&stage) == [(plane, 1), (sphere, 250), (cube, 250)]);
        assert!(stage.picture.solids.instances.iter().all(|instance| instance.position[0] == instance.look.scale[0]));
    }

    #[test]
    fn the_outlines_of_a_planar_scene_share_a_mesh_whatever_their_sizes() {
        let mut view =
            view_of((1..=50).map(|size| body("box", Kind::Box([f64::from(size), 1.0, 2.0].into()), [0.0; 3])));
        Arc::get_mut(&mut view.description).unwrap().planar = true;
        assert_eq!(batches(&staged(&view)).iter().map(|(_, count)| *count).collect::<Vec<_>>(), [50, 50]);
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
        let [ball, coil, _grid] = stage.picture.solids.instances[..] else {
            panic!("{:?}", stage.picture.solids.instances)
        };
        assert!(Vec3::from(ball.position).abs_diff_eq(Vec3::new(0.0, 1.0, 1.0), 1e-5));
        assert!(Vec3::from(coil.position).abs_diff_eq(Vec3::new(0.0, 1.0, 3.0), 1e-5));
        assert!((coil.look.stretch - 2.0).abs() < 1e-5);
    }
}
