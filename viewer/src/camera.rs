//! A camera that orbits a point, with Z up.

use std::f32::consts::FRAC_PI_2;

use glam::camera::rh::{proj::directx::perspective_infinite_reverse, view::look_to_mat4};
use glam::{Mat4, Vec2, Vec3};

use crate::framing::corners;

const VERTICAL_FOV: f32 = 46_f32.to_radians();
/// A long lens, through which a planar scene looks flat.
const FRONT_FOV: f32 = 4_f32.to_radians();
/// Short of straight up or down, where "up" would mean nothing.
const MAX_PITCH: f32 = 89_f32.to_radians();
/// From a fingertip to a landscape, in m.
const MIN_DISTANCE: f32 = 0.01;
const MAX_DISTANCE: f32 = 1e5;
/// Radians turned by a drag over the picture's whole height.
const ORBIT_RATE: f32 = 4.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub target: Vec3,
    pub distance: f32,
    /// Of the eye about the target, from +X toward +Y.
    yaw: f32,
    /// Of the eye above the target.
    pitch: f32,
    /// Half the picture's height, one metre from the eye.
    half_height: f32,
}

/// It looks down by a little less than half its field of view, so that the horizon shows.
impl Default for Camera {
    fn default() -> Self {
        let (yaw, pitch) = (-60_f32.to_radians(), 20_f32.to_radians());
        Self { target: Vec3::new(0.0, 0.0, 0.5), distance: 6.0, yaw, pitch, half_height: half_height(VERTICAL_FOV) }
    }
}

impl Camera {
    /// The first view of a scene. A planar one is seen along +Y, with X to the right.
    pub fn first(planar: bool) -> Self {
        let front = Self { yaw: -FRAC_PI_2, pitch: 0.0, half_height: half_height(FRONT_FOV), ..Self::default() };
        if planar { front } else { Self::default() }
    }

    /// How large a stretch of the world shows, in m: the distance from which the usual lens would show as much.
    pub fn span(&self) -> f32 {
        self.distance * self.half_height / half_height(VERTICAL_FOV)
    }

    pub fn eye(&self) -> Vec3 {
        self.target + self.backward() * self.distance
    }

    /// Depth is reversed, with no far plane, which keeps it precise at every scale.
    pub fn clip_from_world(&self, aspect: f32) -> Mat4 {
        perspective_infinite_reverse(2.0 * self.half_height.atan(), aspect, 0.01 * self.distance)
            * look_to_mat4(self.eye(), -self.backward(), Vec3::Z)
    }

    /// From the eye: the way ahead, and from its end to the middle of the picture's right and top edges.
    pub fn rays(&self, aspect: f32) -> [Vec3; 3] {
        [-self.backward(), self.right() * self.half_height * aspect, self.up() * self.half_height]
    }

    /// `drag` is in heights of the picture, with Y down.
    pub fn orbit(&mut self, drag: Vec2) {
        self.yaw -= drag.x * ORBIT_RATE;
        self.pitch = (self.pitch + drag.y * ORBIT_RATE).clamp(-MAX_PITCH, MAX_PITCH);
    }

    /// `drag` is in heights of the picture, with Y down. Whatever is at the target's depth follows the pointer.
    pub fn pan(&mut self, drag: Vec2) {
        self.target += (self.up() * drag.y - self.right() * drag.x) * 2.0 * self.half_height * self.distance;
    }

    /// Makes the scene look `factor` times as large.
    pub fn zoom(&mut self, factor: f32) {
        self.distance = (self.distance / factor).clamp(MIN_DISTANCE, MAX_DISTANCE);
    }

    /// Keeps its direction, and moves to where these spheres (centre and radius) fill this share of the picture.
    pub fn frame(&mut self, spheres: &[(Vec3, f32)], aspect: f32, share: f32) {
        let Some([low, high]) = corners(spheres) else { return };
        self.target = low.midpoint(high);
        let slope = self.half_height * share;
        let distance_for = |&(centre, radius): &(Vec3, f32)| {
            let offset = centre - self.target;
            let to_fit = |axis: Vec3, slope: f32| (offset.dot(axis).abs() + radius * slope.hypot(1.0)) / slope;
            offset.dot(self.backward()) + to_fit(self.right(), slope * aspect).max(to_fit(self.up(), slope))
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

fn half_height(vertical_fov: f32) -> f32 {
    (0.5 * vertical_fov).tan()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn on_screen(camera: &Camera, point: Vec3, aspect: f32) -> Vec2 {
        camera.clip_from_world(aspect).project_point3(point).truncate()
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
