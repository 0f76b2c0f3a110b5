//! Draws a [`Picture`] into a [`Target`]. It knows nothing of windows, egui or the server.

mod globals;
mod gpu;
mod handle;
mod mesh;
mod picture;
mod pipelines;
mod primitives;
mod target;
mod texture;
mod uploads;

use std::ops::Range;

use eframe::wgpu::{self, BufferUsages, TextureUsages};
use glam::{UVec2, Vec3};

use self::globals::{Globals, SHADOW_MAP_SIZE};
pub use self::gpu::{Gpu, NO_ADAPTER};
pub use self::handle::Handle;
pub use self::mesh::Mesh;
pub use self::picture::{Batch, BatchKey, Instance, Layer, Look, Mapping, Marking, Picture};
use self::pipelines::Pipelines;
pub use self::primitives::Primitive;
pub use self::target::Target;
pub use self::texture::Texture;
use self::uploads::Uploads;
use crate::camera::Camera;

pub struct Renderer {
    gpu: Gpu,
    pipelines: Pipelines,
    globals: wgpu::Buffer,
    globals_group: wgpu::BindGroup,
    shadow_map: wgpu::TextureView,
    shadow_map_group: wgpu::BindGroup,
    instances: wgpu::Buffer,
    uploads: Uploads,
}

/// One draw call: a run of the instance buffer.
type Call<'a> = (&'a BatchKey, Range<u32>);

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
            uploads: Uploads::new(&gpu, pipelines.texture_layout.clone()),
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
        let globals = Globals::new(camera, target, picture);
        self.gpu.queue.write_buffer(&self.globals, 0, bytemuck::bytes_of(&globals));
        self.uploads.follow(&self.gpu, picture);
        let calls = self.write_instances(picture, camera.eye());

        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        self.shadow_pass(&mut encoder, &calls);
        self.color_pass(&mut encoder, picture, &calls, target);
        let (resolved, encoded) = (target.resolved.texture(), target.encoded.texture());
        encoder.copy_texture_to_texture(resolved.as_image_copy(), encoded.as_image_copy(), encoded.size());
        self.gpu.queue.submit([encoder.finish()]);
    }

    /// Translucent solids come last, from far to near whatever their mesh.
    fn write_instances<'a>(&mut self, picture: &'a Picture, eye: Vec3) -> Vec<Call<'a>> {
        let bytes = size_of_val(picture.instances.as_slice());
        if bytes as u64 > self.instances.size() {
            self.instances = writable_buffer(&self.gpu, bytes.next_power_of_two(), BufferUsages::VERTEX);
        }
        let (clear, rest): (Vec<_>, Vec<_>) = picture.batches.iter().partition(|it| it.key.layer == Layer::ClearSolid);
        let mut calls: Vec<Call> = rest.iter().map(|batch| (&batch.key, batch.instances.clone())).collect();
        let mut instances = picture.instances[..calls.last().map_or(0, |(_, run)| run.end as usize)].to_vec();

        let members = clear.iter().flat_map(|batch| batch.instances.clone().map(|index| (&batch.key, index as usize)));
        let mut far_to_near: Vec<_> = members.map(|(key, index)| (key, picture.instances[index])).collect();
        let distance = |instance: &Instance| eye.distance_squared(instance.position.into());
        far_to_near.sort_by(|(_, a), (_, b)| distance(b).total_cmp(&distance(a)));
        for run in far_to_near.chunk_by(|(a, _), (b, _)| a == b) {
            let start = instances.len() as u32;
            instances.extend(run.iter().map(|&(_, instance)| instance));
            calls.push((run[0].0, start..instances.len() as u32));
        }
        self.gpu.queue.write_buffer(&self.instances, 0, bytemuck::cast_slice(&instances));
        calls
    }

    fn shadow_pass(&self, encoder: &mut wgpu::CommandEncoder, calls: &[Call]) {
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("shadows"),
            depth_stencil_attachment: Some(depth_attachment(&self.shadow_map, 1.0, wgpu::StoreOp::Store)),
            ..Default::default()
        });
        pass.set_bind_group(0, &self.globals_group, &[]);
        for call in calls.iter().filter(|(key, _)| key.layer == Layer::Solid) {
            pass.set_pipeline(self.pipelines.shadow_of(call.0));
            self.draw_call(&mut pass, call);
        }
    }

    fn color_pass(&self, encoder: &mut wgpu::CommandEncoder, picture: &Picture, calls: &[Call], target: &Target) {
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
        pass.set_bind_group(2, self.uploads.texture(picture.backdrop.as_ref()), &[]);
        pass.set_pipeline(&self.pipelines.sky);
        pass.draw(0..3, 0..1);
        for call @ (key, _) in calls {
            pass.set_bind_group(2, self.uploads.texture(key.texture.as_ref()), &[]);
            pass.set_pipeline(self.pipelines.of(key));
            self.draw_call(&mut pass, call);
        }
    }

    fn draw_call(&self, pass: &mut wgpu::RenderPass, (key, instances): &Call) {
        let mesh = self.uploads.mesh(&key.mesh);
        pass.set_vertex_buffer(0, mesh.vertices.slice(..));
        pass.set_vertex_buffer(1, self.instances.slice(..));
        pass.set_index_buffer(mesh.indices.slice(..), wgpu::IndexFormat::Uint32);
        pass.draw_indexed(0..key.mesh.indices.len() as u32, 0, instances.clone());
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
