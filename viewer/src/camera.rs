//! A camera that orbits a point, with Z up.
//!
//! A place in the picture is in shares of its width and height, from (0, 0) at the top left to (1, 1).

use std::f32::consts::{FRAC_PI_2, PI};

use glam::camera::rh::proj::directx::{orthographic, perspective_infinite_reverse};
use glam::camera::rh::view::look_to_mat4;
use glam::{Mat4, Vec2, Vec3};

/// Half the picture's height, one metre from the eye: a vertical field of view of 40 degrees.
const HALF_HEIGHT: f32 = 0.364;
/// An orbit stops short of straight up or down, where it would be unclear which way it had come.
const MAX_PITCH: f32 = 89_f32.to_radians();
/// From a fingertip to a landscape, in m.
const MIN_DISTANCE: f32 = 0.01;
const MAX_DISTANCE: f32 = 1e5;
/// Radians turned by a drag over the picture's whole height.
const ORBIT_RATE: f32 = 4.0;
/// How far an orthographic view reaches before and behind its target, in camera distances, and the least in m.
const ORTHOGRAPHIC_DEPTH: f32 = 20.0;
const MIN_ORTHOGRAPHIC_DEPTH: f32 = 5.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub target: Vec3,
    /// Of the eye from the target. It sets the size of an orthographic view too, so that the two agree at the target.
    pub distance: f32,
    pub orthographic: bool,
    /// Of the eye about the target, from +X toward +Y.
    pub yaw: f32,
    /// Of the eye above the target.
    pub pitch: f32,
}

/// Where an axis view is seen from. The front is -Y, and from there X runs to the right.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Side {
    Front,
    Back,
    Left,
    Right,
    Top,
    Bottom,
}

impl Side {
    pub const ALL: [Self; 6] = [Self::Front, Self::Back, Self::Left, Self::Right, Self::Top, Self::Bottom];

    pub fn label(self) -> &'static str {
        ["Front", "Back", "Left", "Right", "Top", "Bottom"][self as usize]
    }

    /// The camera's yaw and pitch there.
    pub fn bearing(self) -> [f32; 2] {
        match self {
            Self::Front => [-FRAC_PI_2, 0.0],
            Self::Back => [FRAC_PI_2, 0.0],
            Self::Left => [PI, 0.0],
            Self::Right => [0.0, 0.0],
            Self::Top => [-FRAC_PI_2, FRAC_PI_2],
            Self::Bottom => [-FRAC_PI_2, -FRAC_PI_2],
        }
    }
}

/// A half line in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    pub origin: Vec3,
    pub direction: Vec3,
}

impl Ray {
    pub fn at(self, distance: f32) -> Vec3 {
        self.origin + self.direction * distance
    }
}

/// It looks down by about half its field of view, so that the ground fades out at the top of the picture.
impl Default for Camera {
    fn default() -> Self {
        let (yaw, pitch) = (-60_f32.to_radians(), 18_f32.to_radians());
        Self { target: Vec3::new(0.0, 0.0, 0.5), distance: 6.0, orthographic: false, yaw, pitch }
    }
}

impl Camera {
    /// The first view of a scene. A planar one is seen from the front, without perspective.
    pub fn first(planar: bool) -> Self {
        let mut camera = Self { orthographic: planar, ..Self::default() };
        if planar {
            camera.look_from(Side::Front);
        }
        camera
    }

    pub fn look_from(&mut self, side: Side) {
        [self.yaw, self.pitch] = side.bearing();
    }

    /// Pixels to the metre at the target, in a picture of this height.
    pub fn scale(&self, height_pixels: f32) -> f32 {
        height_pixels / (2.0 * HALF_HEIGHT * self.distance)
    }

    pub fn set_scale(&mut self, pixels_per_metre: f32, height_pixels: f32) {
        self.zoom(pixels_per_metre / self.scale(height_pixels));
    }

    /// For an orthographic view, the middle of its near side.
    pub fn eye(&self) -> Vec3 {
        self.target + self.backward() * self.target_depth()
    }

    /// How far ahead of the eye the target is.
    fn target_depth(&self) -> f32 {
        if self.orthographic { MIN_ORTHOGRAPHIC_DEPTH.max(ORTHOGRAPHIC_DEPTH * self.distance) } else { self.distance }
    }

    /// Depth is reversed. With perspective there is no far plane, which keeps it precise at every scale.
    fn clip_from_view(&self, aspect: f32) -> Mat4 {
        if self.orthographic {
            let (right, top) = (HALF_HEIGHT * self.distance * aspect, HALF_HEIGHT * self.distance);
            orthographic(-right, right, -top, top, 2.0 * self.target_depth(), 0.0)
        } else {
            perspective_infinite_reverse(2.0 * HALF_HEIGHT.atan(), aspect, 0.01 * self.distance)
        }
    }

    pub fn clip_from_world(&self, aspect: f32) -> Mat4 {
        self.clip_from_view(aspect) * look_to_mat4(self.eye(), -self.backward(), self.up())
    }

    /// From the eye: the way ahead, and from its end to the middle of the picture's right and top edges.
    pub fn rays(&self, aspect: f32) -> [Vec3; 3] {
        [-self.backward(), self.right() * HALF_HEIGHT * aspect, self.up() * HALF_HEIGHT]
    }

    /// What lies under this place in the picture. Its direction is a unit vector.
    pub fn ray(&self, place: Vec2, aspect: f32) -> Ray {
        let [ahead, right, up] = self.rays(aspect);
        let aside = right * (2.0 * place.x - 1.0) + up * (1.0 - 2.0 * place.y);
        if self.orthographic {
            Ray { origin: self.eye() + aside * self.distance, direction: ahead }
        } else {
            Ray { origin: self.eye(), direction: (ahead + aside).normalize() }
        }
    }

    /// The point under this place that is as far ahead of the eye as `level_with`.
    pub fn unproject(&self, place: Vec2, aspect: f32, level_with: Vec3) -> Vec3 {
        let ray = self.ray(place, aspect);
        ray.at((level_with - ray.origin).dot(self.backward()) / ray.direction.dot(self.backward()))
    }

    /// `drag` is in heights of the picture, with Y down.
    pub fn orbit(&mut self, drag: Vec2) {
        self.yaw -= drag.x * ORBIT_RATE;
        self.pitch = (self.pitch + drag.y * ORBIT_RATE).clamp(-MAX_PITCH, MAX_PITCH);
    }

    /// `drag` is in heights of the picture, with Y down. Whatever is at the target's depth follows the pointer.
    pub fn pan(&mut self, drag: Vec2) {
        self.target += (self.up() * drag.y - self.right() * drag.x) * 2.0 * HALF_HEIGHT * self.distance;
    }

    /// Makes the scene look `factor` times as large.
    fn zoom(&mut self, factor: f32) {
        self.distance = (self.distance / factor).clamp(MIN_DISTANCE, MAX_DISTANCE);
    }

    /// The same, and whatever is at the target's depth under this place stays there.
    pub fn zoom_at(&mut self, factor: f32, place: Vec2, aspect: f32) {
        let ([_, right, up], before) = (self.rays(aspect), self.distance);
        self.zoom(factor);
        self.target += (right * (2.0 * place.x - 1.0) + up * (1.0 - 2.0 * place.y)) * (before - self.distance);
    }

    /// Keeps its direction, and moves to where these spheres (centre and radius) fill this share of the picture.
    pub fn frame(&mut self, spheres: &[(Vec3, f32)], aspect: f32, share: f32) {
        let Some([low, high]) = corners(spheres) else { return };
        self.target = low.midpoint(high);
        let slope = HALF_HEIGHT * share;
        let perspective = if self.orthographic { 0.0 } else { 1.0 };
        let distance_for = |&(centre, radius): &(Vec3, f32)| {
            let offset = centre - self.target;
            let to_fit =
                |axis: Vec3, slope: f32| (offset.dot(axis).abs() + radius * (perspective * slope).hypot(1.0)) / slope;
            let across = to_fit(self.right(), slope * aspect).max(to_fit(self.up(), slope));
            across + perspective * offset.dot(self.backward())
        };
        self.distance = spheres.iter().map(distance_for).fold(MIN_DISTANCE, f32::max).min(MAX_DISTANCE);
    }

    fn backward(&self) -> Vec3 {
        (Vec2::from_angle(self.yaw) * self.pitch.cos()).extend(self.pitch.sin())
    }

    fn right(&self) -> Vec3 {
        Vec2::from_angle(self.yaw).perp().extend(0.0)
    }

    fn up(&self) -> Vec3 {
        self.backward().cross(self.right())
    }
}

/// The lowest and the highest corner of a box that holds these spheres.
pub fn corners(spheres: &[(Vec3, f32)]) -> Option<[Vec3; 2]> {
    let boxes = spheres.iter().map(|&(centre, radius)| [centre - radius, centre + radius]);
    boxes.reduce(|[low, high], [other_low, other_high]| [low.min(other_low), high.max(other_high)])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn on_screen(camera: &Camera, point: Vec3, aspect: f32) -> Vec2 {
        camera.clip_from_world(aspect).project_point3(point).truncate()
    }

    fn place_of(camera: &Camera, point: Vec3, aspect: f32) -> Vec2 {
        0.5 + on_screen(camera, point, aspect) * Vec2::new(0.5, -0.5)
    }

    #[test]
    fn a_framed_scene_fills_the_picture_at_any_scale_and_shape() {
        for (scale, aspect) in [(0.01, 1.8), (1.0, 0.5), (500.0, 1.8)] {
            let centres = [Vec3::new(10.0, 0.0, 0.0), Vec3::new(14.0, 3.0, 0.0), Vec3::new(11.0, -2.0, 4.0)];
            let spheres = centres.map(|centre| (centre * scale, 0.1 * scale));
            let mut camera = Camera::default();
            camera.frame(&spheres, aspect, 0.8);
            let reach = spheres.map(|(centre, _)| on_screen(&camera, centre, aspect).abs().max_element());
            let furthest = reach.into_iter().fold(0.0, f32::max);
            assert!((0.7..0.8).contains(&furthest), "{furthest} at a scale of {scale}");
        }
    }

    #[test]
    fn a_place_a_ray_and_a_point_agree_through_either_lens_even_after_a_zoom_there() {
        let point = Vec3::new(1.0, 0.5, 1.5);
        for orthographic in [false, true] {
            let mut camera = Camera { orthographic, ..Camera::default() };
            let place = place_of(&camera, point, 1.5);
            let ray = camera.ray(place, 1.5);
            assert!(ray.at(ray.origin.distance(point)).abs_diff_eq(point, 1e-3));
            assert!(camera.unproject(place, 1.5, point).abs_diff_eq(point, 1e-3));

            let held = camera.unproject(place, 1.5, camera.target);
            camera.zoom_at(3.0, place, 1.5);
            assert!(place_of(&camera, held, 1.5).abs_diff_eq(place, 1e-3));
        }
    }

    #[test]
    fn each_side_has_its_axes_to_the_right_and_up_at_the_scale_asked_for() {
        let [x, y, z] = Vec3::AXES;
        for (side, (right, up)) in Side::ALL.into_iter().zip([(x, z), (-x, z), (-y, z), (y, z), (x, y), (x, -y)]) {
            let mut camera = Camera::first(true);
            camera.look_from(side);
            camera.set_scale(100.0, 1000.0);
            let point = camera.target + right + 2.0 * up + 3.0 * right.cross(up);
            let pixel = place_of(&camera, point, 2.0) * Vec2::new(2000.0, 1000.0);
            assert!(pixel.abs_diff_eq(Vec2::new(1100.0, 300.0), 0.01), "{side:?}: {pixel}");
        }
    }

    #[test]
    fn a_pan_keeps_the_scene_under_the_pointer() {
        let mut camera = Camera::default();
        let grabbed = camera.target;
        camera.pan(Vec2::new(0.25, 0.1));
        assert!(on_screen(&camera, grabbed, 1.0).abs_diff_eq(Vec2::new(0.5, -0.2), 1e-4));
    }

    #[test]
    fn z_stays_up_however_far_it_is_dragged_and_zoomed() {
        for amount in [-1e3_f32, 1e3] {
            let mut camera = Camera::default();
            camera.orbit(Vec2::splat(amount));
            camera.zoom(amount.exp());
            assert!(on_screen(&camera, camera.target + Vec3::Z * 0.1 * camera.distance, 1.0).y > 0.0);
        }
    }
}
