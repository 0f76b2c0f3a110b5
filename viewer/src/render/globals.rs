//! What every draw call of a frame shares: the camera, the sun, the floor and the background.

use bytemuck::{Pod, Zeroable};
use glam::camera::rh::{proj::directx::orthographic, view::look_to_mat4};
use glam::{Mat4, Vec2, Vec3, Vec4};

use super::light_maps::{FOOTPRINT_MAP_SIZE, shadow_map_size};
use super::{Background, Picture, Target};
use crate::{camera::Camera, pose::Pose};

/// Shadows reach this many camera distances from its target, so they are as sharp close up as far off.
const SHADOW_REACH: f32 = 1.2;
/// The shadow map's depth, in widths of it. light.wgsl has the same.
const SHADOW_DEPTH: f32 = 8.0;
/// The height above the floor from which a thing leaves no shade on it, in camera distances.
const FOOTPRINT_HEIGHT: f32 = 0.1;
/// High, and over the default camera's left shoulder, so that the three faces of a box all differ.
const TOWARD_SUN: Vec3 = Vec3::new(-0.42, -0.5, 0.76);

/// `Globals` in the shader reads it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Globals {
    clip_from_world: Mat4,
    shadow_from_world: Mat4,
    footprint_from_world: Mat4,
    focus: Vec3,
    camera_distance: f32,
    toward_sun: Vec3,
    /// In m.
    shadow_texel: f32,
    ray_ahead: Vec3,
    pixel: f32,
    ray_right: Vec3,
    pixels_per_point: f32,
    ray_up: Vec3,
    flags: u32,
    background: Vec4,
    floor: Vec4,
    floor_color: Vec4,
    size: Vec2,
    padding: Vec2,
}

impl Globals {
    pub fn new(camera: &Camera, target: &Target, picture: &Picture) -> Self {
        let (aspect, size) = (target.aspect(), target.size().as_vec2());
        let (toward_sun, reach) = (TOWARD_SUN.normalize(), SHADOW_REACH * camera.distance);
        let texels = shadow_map_size(target.size());
        let sun_from_world = look_to_mat4(Vec3::ZERO, -toward_sun, Vec3::Z);
        let Vec3 { x, y, z } = snapped(sun_from_world.transform_point3(camera.target), reach, texels);
        let shadow_from_sun = orthographic(
            x - reach,
            x + reach,
            y - reach,
            y + reach,
            -z - SHADOW_DEPTH * reach,
            -z + SHADOW_DEPTH * reach,
        );

        let floor = picture.floor().map_or(Pose::IDENTITY, |floor| floor.pose());
        let floor_from_world = Mat4::from_rotation_translation(floor.rotation, floor.position).inverse();
        let Vec3 { x, y, .. } = snapped(floor_from_world.transform_point3(camera.target), reach, FOOTPRINT_MAP_SIZE);
        let height = FOOTPRINT_HEIGHT * camera.distance;
        let footprint_from_floor = orthographic(x - reach, x + reach, y - reach, y + reach, height, -height);

        let color = if let Some(Background::Color(color)) = picture.background { Some(color) } else { None };
        let shares = |color: Option<[u8; 4]>| Vec4::from(color.unwrap_or_default().map(f32::from)) / 255.0;
        let flags = [camera.orthographic, picture.planar, color.is_some(), picture.backdrop().is_some()];
        let [ray_ahead, ray_right, ray_up] = camera.rays(aspect);
        Self {
            clip_from_world: camera.clip_from_world(aspect),
            shadow_from_world: shadow_from_sun * sun_from_world,
            footprint_from_world: footprint_from_floor * floor_from_world,
            focus: camera.target,
            camera_distance: camera.distance,
            toward_sun,
            shadow_texel: 2.0 * reach / texels as f32,
            ray_ahead,
            pixel: camera.scale(size.y).recip(),
            ray_right,
            pixels_per_point: target.pixels_per_point,
            ray_up,
            flags: (0..).zip(flags).map(|(bit, is_set)| u32::from(is_set) << bit).sum(),
            background: shares(color),
            floor: floor_from_world.row(2),
            floor_color: shares(picture.floor().map(|floor| floor.look.color)),
            size,
            padding: Vec2::ZERO,
        }
    }
}

/// A map moves by whole texels, or the edges in it would crawl during a pan.
fn snapped(centre: Vec3, reach: f32, texels: u32) -> Vec3 {
    let texel = 2.0 * reach / texels as f32;
    (centre / texel).round() * texel
}
