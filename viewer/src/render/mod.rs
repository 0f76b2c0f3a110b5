//! Draws a [`Picture`] into a [`Target`]. It knows nothing of windows or the server.

mod background;
mod globals;
mod gpu;
mod handle;
mod lettering;
mod light_maps;
mod mesh;
mod passes;
mod picture;
mod pipelines;
mod plan;
mod primitives;
mod smoothing;
mod stroke;
mod target;
mod texture;
mod uploads;

use bytemuck::Pod;
use eframe::wgpu::{self, BindingResource, BufferUsages};

pub use self::background::Background;
use self::globals::Globals;
pub use self::gpu::{Gpu, NO_ADAPTER};
pub use self::handle::Handle;
use self::light_maps::{LightMaps, shadow_map_size};
pub use self::mesh::{Mesh, Vertex};
pub use self::picture::{Batch, BatchKey, Batches, Halo, Instance, Layer, Look, Mapping, Marking, Picture};
pub use self::plan::Plan;
pub use self::primitives::Primitive;
pub use self::stroke::{Label, Pen, Stroke};
pub use self::target::Target;
pub use self::texture::Texture;
use self::{lettering::Lettering, passes::Passes, pipelines::Pipelines, uploads::Uploads};
use crate::camera::Camera;

pub struct Renderer {
    gpu: Gpu,
    pipelines: Pipelines,
    globals: wgpu::Buffer,
    globals_group: wgpu::BindGroup,
    light: LightMaps,
    solids: InstanceBuffer,
    wires: InstanceBuffer,
    strokes: InstanceBuffer,
    glyphs: InstanceBuffer,
    uploads: Uploads,
    lettering: Lettering,
}

impl Renderer {
    pub fn new(gpu: Gpu) -> Self {
        let pipelines = Pipelines::new(&gpu.device);
        let globals = writable_buffer(&gpu, size_of::<Globals>(), BufferUsages::UNIFORM);
        Self {
            globals_group: bind_group(&gpu, &pipelines.globals_layout, [globals.as_entire_binding()]),
            light: LightMaps::new(&gpu, &pipelines.light_layout, 1),
            solids: InstanceBuffer::new(&gpu, 0),
            wires: InstanceBuffer::new(&gpu, 0),
            strokes: InstanceBuffer::new(&gpu, 0),
            glyphs: InstanceBuffer::new(&gpu, 0),
            uploads: Uploads::new(&gpu, pipelines.texture_layout.clone()),
            lettering: Lettering::default(),
            gpu,
            pipelines,
            globals,
        }
    }

    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    pub fn draw(&mut self, picture: &Picture, camera: &Camera, target: &Target) {
        let (gpu, shadow_map_size) = (&self.gpu, shadow_map_size(target.size()));
        if self.light.shadows.texture().width() != shadow_map_size {
            self.light = LightMaps::new(gpu, &self.pipelines.light_layout, shadow_map_size);
        }
        gpu.queue.write_buffer(&self.globals, 0, bytemuck::bytes_of(&Globals::new(camera, target, picture)));
        let (plan, glyphs) =
            (Plan::new(picture, camera.eye()), self.lettering.set(&picture.labels, target.pixels_per_point));
        self.uploads.follow(gpu, picture, self.lettering.atlas.as_ref());
        self.solids.write(gpu, &[plan.in_place, &plan.arranged]);
        self.wires.write(gpu, &[&picture.wires.instances]);
        self.strokes.write(gpu, &[&picture.strokes]);
        self.glyphs.write(gpu, &[&glyphs]);

        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let calls =
            Passes { renderer: self, picture, plan: &plan, glyph_count: glyphs.len(), target }.encode(&mut encoder);
        let (resolved, encoded) = (target.resolved.texture(), target.encoded.texture());
        encoder.copy_texture_to_texture(resolved.as_image_copy(), encoded.as_image_copy(), encoded.size());
        self.gpu.queue.submit([encoder.finish()]);
        tracing::trace!(calls, "submitted a picture");
    }
}

/// It grows to fit, and never shrinks.
struct InstanceBuffer {
    buffer: wgpu::Buffer,
}

impl InstanceBuffer {
    fn new(gpu: &Gpu, bytes: usize) -> Self {
        Self { buffer: writable_buffer(gpu, bytes.next_power_of_two().max(1024), BufferUsages::VERTEX) }
    }

    fn write<T: Pod>(&mut self, gpu: &Gpu, parts: &[&[T]]) {
        let bytes = parts.iter().map(|&part| size_of_val(part)).sum();
        if bytes as u64 > self.buffer.size() {
            *self = Self::new(gpu, bytes);
        }
        let mut offset = 0;
        for &part in parts.iter().filter(|part| !part.is_empty()) {
            gpu.queue.write_buffer(&self.buffer, offset, bytemuck::cast_slice(part));
            offset += size_of_val(part) as u64;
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
    resources: impl IntoIterator<Item = BindingResource<'a>>,
) -> wgpu::BindGroup {
    let entries: Vec<_> =
        (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
    gpu.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}
