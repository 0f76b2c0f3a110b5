//! What every draw call of a frame shares: the camera, the sun and the background.

use bytemuck::{Pod, Zeroable};
use glam::camera::rh::{proj::directx::orthographic, view::look_to_mat4};
use glam::{Mat4, Vec3, Vec4};

use super::{Picture, Target};
use crate::camera::Camera;

pub const SHADOW_MAP_SIZE: u32 = 2048;
/// Shadows reach this many camera spans from its target, so they are as sharp close up as far off.
const SHADOW_REACH: f32 = 1.0;
/// High, and over the default camera's left shoulder, so that the three faces of a box all differ.
const TOWARD_SUN: Vec3 = Vec3::new(-0.48, -0.45, 0.75);
/// From the front, so that a planar scene shows its own colours.
const PLANAR_TOWARD_SUN: Vec3 = Vec3::new(-0.3, -0.8, 0.52);
const HORIZON: [u8; 4] = [206, 217, 230, 255];
const ZENITH: [u8; 4] = [84, 132, 200, 255];

/// `Globals` in the shader reads it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Globals {
    clip_from_world: Mat4,
    shadow_from_world: Mat4,
    eye: Vec3,
    camera_distance: f32,
    toward_sun: Vec3,
    /// In m.
    shadow_texel: f32,
    rays: [Vec4; 3],
    horizon: Vec4,
    zenith: Vec4,
    camera_span: f32,
    has_backdrop: u32,
    /// The height of a pixel at the camera's target, in m.
    pixel: f32,
    padding: u32,
}

impl Globals {
    pub fn new(camera: &Camera, target: &Target, picture: &Picture) -> Self {
        let aspect = target.aspect();
        let toward_sun = if picture.planar { PLANAR_TOWARD_SUN } else { TOWARD_SUN }.normalize();
        let reach = SHADOW_REACH * camera.span();
        let shadow_texel = 2.0 * reach / SHADOW_MAP_SIZE as f32;
        let sun_from_world = look_to_mat4(Vec3::ZERO, -toward_sun, Vec3::Z);
        // The map moves by whole texels, or the edges of shadows would crawl during a pan.
        let Vec3 { x, y, z } = (sun_from_world.transform_point3(camera.target) / shadow_texel).round() * shadow_texel;
        let shadow_from_sun =
            orthographic(x - reach, x + reach, y - reach, y + reach, -z - 8.0 * reach, -z + 8.0 * reach);
        let color = |sky: [u8; 4]| Vec4::from(picture.background.unwrap_or(sky).map(f32::from)) / 255.0;
        Self {
            clip_from_world: camera.clip_from_world(aspect),
            shadow_from_world: shadow_from_sun * sun_from_world,
            eye: camera.eye(),
            camera_distance: camera.distance,
            toward_sun,
            shadow_texel,
            rays: camera.rays(aspect).map(|ray| ray.extend(0.0)),
            horizon: color(HORIZON),
            zenith: color(ZENITH),
            camera_span: camera.span(),
            has_backdrop: picture.backdrop.is_some().into(),
            pixel: 2.0 * camera.rays(aspect)[2].length() * camera.distance / target.size().y as f32,
            padding: 0,
        }
    }
}
