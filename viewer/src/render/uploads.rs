//! The graphics device's copies of a picture's meshes and images. Each is made once, and kept while it is drawn.

use std::collections::{HashMap, HashSet};

use eframe::wgpu::util::{BufferInitDescriptor, DeviceExt, TextureBlitter, TextureBlitterBuilder};
use eframe::wgpu::{self, AddressMode, BufferUsages, FilterMode, TextureUsages};

use super::target::COLOR_FORMAT;
use super::{Gpu, Handle, Mesh, Picture, Texture, bind_group};

/// Keeps a floor's texture sharp into the distance.
const ANISOTROPY: u16 = 8;

pub struct Uploads {
    meshes: HashMap<Handle<Mesh>, UploadedMesh>,
    textures: HashMap<Handle<Texture>, wgpu::BindGroup>,
    /// Stands for no texture.
    white: Handle<Texture>,
    layout: wgpu::BindGroupLayout,
    sampler: wgpu::Sampler,
    halver: TextureBlitter,
}

pub struct UploadedMesh {
    pub vertices: wgpu::Buffer,
    pub indices: wgpu::Buffer,
}

impl Uploads {
    pub fn new(gpu: &Gpu, layout: wgpu::BindGroupLayout) -> Self {
        let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u: AddressMode::Repeat,
            address_mode_v: AddressMode::Repeat,
            mag_filter: FilterMode::Linear,
            min_filter: FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            // Mesa's software renderer speckles an image with it.
            anisotropy_clamp: if gpu.is_software { 1 } else { ANISOTROPY },
            ..Default::default()
        });
        let halver = TextureBlitterBuilder::new(&gpu.device, COLOR_FORMAT).sample_type(FilterMode::Linear).build();
        let white = Handle::new(Texture::white());
        Self { meshes: HashMap::new(), textures: HashMap::new(), white, layout, sampler, halver }
    }

    /// Uploads what is new in this picture, and lets go of what is not in it.
    pub fn follow(&mut self, gpu: &Gpu, picture: &Picture, letters: Option<&Handle<Texture>>) {
        let keys = || picture.solids.batches.iter().chain(&picture.wires.batches).map(|batch| &batch.key);
        let meshes: HashSet<_> = keys().map(|key| &key.mesh).collect();
        self.meshes.retain(|mesh, _| meshes.contains(mesh));
        for mesh in meshes {
            self.meshes.entry(mesh.clone()).or_insert_with(|| UploadedMesh::new(gpu, mesh));
        }

        let textures = keys().filter_map(|key| key.texture.as_ref()).chain(picture.backdrop()).chain(letters);
        let textures: HashSet<_> = textures.chain([&self.white]).collect();
        self.textures.retain(|texture, _| textures.contains(texture));
        for texture in textures {
            if !self.textures.contains_key(texture) {
                if texture != &self.white && Some(texture) != letters {
                    tracing::debug!(size = ?texture.pixels.dimensions(), "uploading an image");
                }
                let group = self.upload_texture(gpu, texture);
                self.textures.insert(texture.clone(), group);
            }
        }
    }

    /// One of the last picture's.
    pub fn mesh(&self, mesh: &Handle<Mesh>) -> &UploadedMesh {
        &self.meshes[mesh]
    }

    /// One of the last picture's.
    pub fn texture(&self, texture: Option<&Handle<Texture>>) -> &wgpu::BindGroup {
        &self.textures[texture.unwrap_or(&self.white)]
    }

    fn upload_texture(&self, gpu: &Gpu, Texture { pixels, .. }: &Texture) -> wgpu::BindGroup {
        let size = wgpu::Extent3d { width: pixels.width(), height: pixels.height(), depth_or_array_layers: 1 };
        let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("image"),
            size,
            mip_level_count: size.max_mips(wgpu::TextureDimension::D2),
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: COLOR_FORMAT,
            usage: TextureUsages::COPY_DST | TextureUsages::TEXTURE_BINDING | TextureUsages::RENDER_ATTACHMENT,
            view_formats: &[],
        });
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * size.width), ..Default::default() };
        gpu.queue.write_texture(texture.as_image_copy(), pixels, layout, size);

        let level = |base_mip_level| {
            let descriptor =
                wgpu::TextureViewDescriptor { base_mip_level, mip_level_count: Some(1), ..Default::default() };
            texture.create_view(&descriptor)
        };
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        for smaller in 1..texture.mip_level_count() {
            self.halver.copy(&gpu.device, &mut encoder, &level(smaller - 1), &level(smaller));
        }
        gpu.queue.submit([encoder.finish()]);

        self.bind(gpu, &texture.create_view(&Default::default()))
    }

    /// Makes any texture the shaders' `image`.
    pub fn bind(&self, gpu: &Gpu, view: &wgpu::TextureView) -> wgpu::BindGroup {
        let bindings = [wgpu::BindingResource::TextureView(view), wgpu::BindingResource::Sampler(&self.sampler)];
        bind_group(gpu, &self.layout, bindings)
    }
}

impl UploadedMesh {
    fn new(gpu: &Gpu, mesh: &Mesh) -> Self {
        let upload = |contents: &[u8], usage: BufferUsages| {
            gpu.device.create_buffer_init(&BufferInitDescriptor { label: Some("mesh"), contents, usage })
        };
        Self {
            vertices: upload(bytemuck::cast_slice(&mesh.vertices), BufferUsages::VERTEX),
            indices: upload(bytemuck::cast_slice(&mesh.indices), BufferUsages::INDEX),
        }
    }
}
