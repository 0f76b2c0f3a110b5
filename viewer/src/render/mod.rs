//! Draws a [`Picture`] into a [`Target`]. It knows nothing of windows, egui or the server.

mod globals;
mod gpu;
mod mesh;
mod picture;
mod pipelines;
mod target;

use std::collections::HashMap;

use eframe::wgpu::{self, BufferUsages, TextureUsages, util::DeviceExt};
use glam::{UVec2, Vec3};

use self::globals::{Globals, SHADOW_MAP_SIZE};
pub use self::gpu::{Gpu, NO_ADAPTER};
use self::mesh::Mesh;
pub use self::mesh::MeshId;
pub use self::picture::{Batch, BatchKey, Instance, Layer, Look, Marking, Picture};
use self::pipelines::Pipelines;
pub use self::target::Target;
use crate::camera::Camera;

#[derive(Debug)]
pub struct Renderer {
    gpu: Gpu,
    pipelines: Pipelines,
    globals: wgpu::Buffer,
    globals_group: wgpu::BindGroup,
    shadow_map: wgpu::TextureView,
    shadow_map_group: wgpu::BindGroup,
    instances: wgpu::Buffer,
    /// Each is uploaded when it is first drawn.
    meshes: HashMap<MeshId, UploadedMesh>,
}

#[derive(Debug)]
struct UploadedMesh {
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
    index_count: u32,
}

impl Renderer {
    pub fn new(gpu: Gpu) -> Self {
        let pipelines = Pipelines::new(&gpu.device);
        let globals = writable_buffer(&gpu, size_of::<Globals>(), BufferUsages::UNIFORM);
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
        let shadow_map = target::texture(&gpu, UVec2::splat(SHADOW_MAP_SIZE), target::DEPTH_FORMAT, 1, usage);
        let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            compare: Some(wgpu::CompareFunction::LessEqual),
            ..Default::default()
        });
        let shadow_bindings =
            [wgpu::BindingResource::TextureView(&shadow_map), wgpu::BindingResource::Sampler(&sampler)];
        Self {
            globals_group: bind_group(&gpu, &pipelines.globals_layout, [globals.as_entire_binding()]),
            shadow_map_group: bind_group(&gpu, &pipelines.shadow_map_layout, shadow_bindings),
            instances: writable_buffer(&gpu, size_of::<Instance>(), BufferUsages::VERTEX),
            meshes: HashMap::new(),
            gpu,
            pipelines,
            globals,
            shadow_map,
        }
    }

    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    pub fn draw(&mut self, picture: &Picture, camera: &Camera, target: &Target) {
        let globals = Globals::new(camera, target.aspect(), picture.background);
        self.gpu.queue.write_buffer(&self.globals, 0, bytemuck::bytes_of(&globals));
        self.upload(picture, camera.eye());

        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        self.shadow_pass(&mut encoder, picture);
        self.color_pass(&mut encoder, picture, target);
        let (resolved, encoded) = (target.resolved.texture(), target.encoded.texture());
        encoder.copy_texture_to_texture(resolved.as_image_copy(), encoded.as_image_copy(), encoded.size());
        self.gpu.queue.submit([encoder.finish()]);
    }

    fn upload(&mut self, picture: &Picture, eye: Vec3) {
        let bytes = size_of_val(picture.instances.as_slice());
        if bytes as u64 > self.instances.size() {
            self.instances = writable_buffer(&self.gpu, bytes.next_power_of_two(), BufferUsages::VERTEX);
        }
        for Batch { key, instances: range } in &picture.batches {
            self.meshes.entry(key.mesh).or_insert_with(|| UploadedMesh::new(&self.gpu, &Mesh::of(key.mesh)));
            let offset = u64::from(range.start) * size_of::<Instance>() as u64;
            let write =
                |instances| self.gpu.queue.write_buffer(&self.instances, offset, bytemuck::cast_slice(instances));
            let instances = &picture.instances[range.start as usize..range.end as usize];
            let mut far_to_near;
            if key.layer == Layer::ClearSolid {
                let distance = |instance: &Instance| eye.distance_squared(instance.position.into());
                far_to_near = instances.to_vec();
                far_to_near.sort_by(|a, b| distance(b).total_cmp(&distance(a)));
                write(&far_to_near);
            } else {
                write(instances);
            }
        }
    }

    fn shadow_pass(&self, encoder: &mut wgpu::CommandEncoder, picture: &Picture) {
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("shadows"),
            depth_stencil_attachment: Some(depth_attachment(&self.shadow_map, 1.0, wgpu::StoreOp::Store)),
            ..Default::default()
        });
        pass.set_pipeline(&self.pipelines.shadow);
        pass.set_bind_group(0, &self.globals_group, &[]);
        for batch in picture.batches.iter().filter(|batch| batch.key.layer == Layer::Solid) {
            self.draw_batch(&mut pass, batch);
        }
    }

    fn color_pass(&self, encoder: &mut wgpu::CommandEncoder, picture: &Picture, target: &Target) {
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("scene"),
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &target.color,
                depth_slice: None,
                resolve_target: Some(&target.resolved),
                ops: wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLACK), store: wgpu::StoreOp::Discard },
            })],
            depth_stencil_attachment: Some(depth_attachment(&target.depth, 0.0, wgpu::StoreOp::Discard)),
            ..Default::default()
        });
        pass.set_bind_group(0, &self.globals_group, &[]);
        pass.set_bind_group(1, &self.shadow_map_group, &[]);
        pass.set_pipeline(&self.pipelines.sky);
        pass.draw(0..3, 0..1);
        for batch in &picture.batches {
            pass.set_pipeline(self.pipelines.of(batch.key.layer));
            self.draw_batch(&mut pass, batch);
        }
    }

    fn draw_batch(&self, pass: &mut wgpu::RenderPass, batch: &Batch) {
        let mesh = &self.meshes[&batch.key.mesh];
        pass.set_vertex_buffer(0, mesh.vertices.slice(..));
        pass.set_vertex_buffer(1, self.instances.slice(..));
        pass.set_index_buffer(mesh.indices.slice(..), wgpu::IndexFormat::Uint32);
        pass.draw_indexed(0..mesh.index_count, 0, batch.instances.clone());
    }
}

impl UploadedMesh {
    fn new(gpu: &Gpu, mesh: &Mesh) -> Self {
        let upload = |contents: &[u8], usage: BufferUsages| {
            gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: Some("mesh"), contents, usage })
        };
        Self {
            vertices: upload(bytemuck::cast_slice(&mesh.vertices), BufferUsages::VERTEX),
            indices: upload(bytemuck::cast_slice(&mesh.indices), BufferUsages::INDEX),
            index_count: mesh.indices.len() as u32,
        }
    }
}

fn writable_buffer(gpu: &Gpu, bytes: usize, usage: BufferUsages) -> wgpu::Buffer {
    let (size, usage) = (bytes as u64, usage | BufferUsages::COPY_DST);
    gpu.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
}

fn bind_group<'a>(
    gpu: &Gpu,
    layout: &wgpu::BindGroupLayout,
    resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
) -> wgpu::BindGroup {
    let entries: Vec<_> =
        (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
    gpu.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}

fn depth_attachment(
    view: &wgpu::TextureView,
    furthest: f32,
    store: wgpu::StoreOp,
) -> wgpu::RenderPassDepthStencilAttachment<'_> {
    let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(furthest), store });
    wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None }
}
