//! The textures that say where light does not reach: the sun's shadows, and the shade that things leave on the floor.

use eframe::wgpu::{self, BindingResource, TextureUsages};
use glam::UVec2;

use super::{Gpu, bind_group, target};

pub const FOOTPRINT_MAP_SIZE: u32 = 256;

pub struct LightMaps {
    pub shadows: wgpu::TextureView,
    /// The map, and a spare one for blurring it.
    pub footprints: [wgpu::TextureView; 2],
    pub group: wgpu::BindGroup,
}

impl LightMaps {
    pub fn new(gpu: &Gpu, layout: &wgpu::BindGroupLayout, shadow_map_size: u32) -> Self {
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
        let map = |side, format| target::texture(gpu, UVec2::splat(side), format, 1, usage);
        let shadows = map(shadow_map_size, target::DEPTH_FORMAT);
        let footprints = [(); 2].map(|()| map(FOOTPRINT_MAP_SIZE, target::FOOTPRINT_FORMAT));
        let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            compare: Some(wgpu::CompareFunction::LessEqual),
            ..Default::default()
        });
        let view = BindingResource::TextureView;
        let bindings = [view(&shadows), BindingResource::Sampler(&sampler), view(&shadows), view(&footprints[0])];
        Self { group: bind_group(gpu, layout, bindings), shadows, footprints }
    }
}

/// A texel is then a pixel or two at the camera's target, so a small picture is cheap and a large one is sharp.
pub fn shadow_map_size(picture: UVec2) -> u32 {
    (2 * picture.y).next_power_of_two().clamp(1024, 4096)
}
