//! The passes of one frame: the maps that light and halos need, and then the picture.

use std::ops::Range;

use eframe::wgpu::{self, LoadOp, StoreOp, TextureView};

use super::plan::{self, Call, Plan};
use super::{Layer, Picture, Renderer, Target, pipelines::Job};

pub(super) struct Passes<'a> {
    pub renderer: &'a Renderer,
    pub picture: &'a Picture,
    pub plan: &'a Plan<'a>,
    pub glyph_count: usize,
    pub target: &'a Target,
}

/// A render pass that counts its draw calls.
struct Pass<'a> {
    inner: wgpu::RenderPass<'a>,
    renderer: &'a Renderer,
    calls: usize,
}

impl Passes<'_> {
    /// Gives the number of draw calls.
    pub fn encode(&self, encoder: &mut wgpu::CommandEncoder) -> usize {
        // A planar scene is lit flatly.
        let light = if self.picture.planar { 0 } else { self.shadows(encoder) + self.footprints(encoder) };
        light + self.mask(encoder) + self.scene(encoder)
    }

    fn casters(&self) -> impl Iterator<Item = &Call<'_>> {
        self.plan.solids.iter().filter(|(key, _)| key.layer == Layer::Solid)
    }

    fn shadows(&self, encoder: &mut wgpu::CommandEncoder) -> usize {
        let mut pass = self.begin(encoder, None, Some((&self.renderer.light.shadows, 1.0, StoreOp::Store)));
        for call @ (key, _) in self.casters() {
            pass.meshes(Job::Shadow { two_sided: key.mesh.two_sided }, &self.renderer.solids.buffer, call);
        }
        pass.calls
    }

    /// How near to the floor things come, seen from below and blurred.
    fn footprints(&self, encoder: &mut wgpu::CommandEncoder) -> usize {
        let [map, spare] = &self.renderer.light.footprints;
        let mut pass = self.begin(encoder, Some((map, None)), None);
        if self.picture.floor().is_none() {
            return 0;
        }
        self.casters().for_each(|call| pass.meshes(Job::Footprint, &self.renderer.solids.buffer, call));
        let mut calls = pass.calls;
        drop(pass);
        for (from, to, across) in [(map, spare, true), (spare, map, false)] {
            let mut pass = self.begin(encoder, Some((to, None)), None);
            pass.screen(Job::Blur { across }, &self.renderer.uploads.bind(&self.renderer.gpu, from));
            calls += pass.calls;
        }
        calls
    }

    fn mask(&self, encoder: &mut wgpu::CommandEncoder) -> usize {
        if self.plan.halos.is_empty() {
            return 0;
        }
        let [samples, mask] = self.target.mask(&self.renderer.gpu);
        let mut pass = self.begin(encoder, Some((samples, Some(mask))), None);
        self.plan.halos.iter().for_each(|call| pass.meshes(Job::Mask, &self.renderer.solids.buffer, call));
        pass.calls
    }

    fn scene(&self, encoder: &mut wgpu::CommandEncoder) -> usize {
        let Self { renderer, picture, plan, glyph_count, target } = *self;
        let Renderer { uploads, gpu, .. } = renderer;
        let depth = (&target.depth, 0.0, StoreOp::Discard);
        let mut pass = self.begin(encoder, Some((&target.color, Some(&target.resolved))), Some(depth));
        pass.inner.set_bind_group(2, &renderer.light.group, &[]);
        pass.screen(Job::Sky, uploads.texture(picture.backdrop()));
        for call @ (key, _) in &plan.solids {
            pass.inner.set_bind_group(1, uploads.texture(key.texture.as_ref()), &[]);
            pass.meshes(Job::solid(key), &renderer.solids.buffer, call);
        }
        for hidden in [true, false] {
            for call in plan::calls(&picture.wires.batches) {
                pass.meshes(Job::Wire { hidden }, &renderer.wires.buffer, &call);
            }
        }
        if !plan.halos.is_empty() {
            pass.screen(Job::Halo, &uploads.bind(gpu, &target.mask(gpu)[1]));
        }
        for hidden in [true, false] {
            pass.rectangles(Job::Stroke { hidden }, &renderer.strokes.buffer, picture.strokes.len());
        }
        pass.inner.set_bind_group(1, uploads.texture(renderer.lettering.atlas.as_ref()), &[]);
        pass.rectangles(Job::Glyph, &renderer.glyphs.buffer, glyph_count);
        pass.calls
    }

    /// `color` is what is drawn into and what that is resolved to. `depth` comes with its furthest value.
    fn begin<'a>(
        &'a self,
        encoder: &'a mut wgpu::CommandEncoder,
        color: Option<(&TextureView, Option<&TextureView>)>,
        depth: Option<(&TextureView, f32, StoreOp)>,
    ) -> Pass<'a> {
        let attachment = color.map(|(view, resolve_target)| {
            let store = if resolve_target.is_some() { StoreOp::Discard } else { StoreOp::Store };
            let ops = wgpu::Operations { load: LoadOp::Clear(wgpu::Color::TRANSPARENT), store };
            wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target, ops }
        });
        let mut inner = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[attachment][..usize::from(color.is_some())],
            depth_stencil_attachment: depth.map(|(view, furthest, store)| {
                let depth_ops = Some(wgpu::Operations { load: LoadOp::Clear(furthest), store });
                wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None }
            }),
            ..Default::default()
        });
        inner.set_bind_group(0, &self.renderer.globals_group, &[]);
        Pass { inner, renderer: self.renderer, calls: 0 }
    }
}

impl Pass<'_> {
    fn meshes(&mut self, job: Job, instances: &wgpu::Buffer, (key, run): &Call) {
        let mesh = self.renderer.uploads.mesh(&key.mesh);
        self.inner.set_pipeline(&self.renderer.pipelines.get(job));
        self.inner.set_vertex_buffer(0, mesh.vertices.slice(..));
        self.inner.set_vertex_buffer(1, instances.slice(..));
        self.inner.set_index_buffer(mesh.indices.slice(..), wgpu::IndexFormat::Uint32);
        self.inner.draw_indexed(0..key.mesh.indices.len() as u32, 0, run.clone());
        self.calls += 1;
    }

    fn screen(&mut self, job: Job, texture: &wgpu::BindGroup) {
        self.inner.set_bind_group(1, texture, &[]);
        self.corners(job, 0..3, 1);
    }

    fn rectangles(&mut self, job: Job, instances: &wgpu::Buffer, count: usize) {
        if count > 0 {
            self.inner.set_vertex_buffer(0, instances.slice(..));
            self.corners(job, 0..4, count as u32);
        }
    }

    fn corners(&mut self, job: Job, corners: Range<u32>, count: u32) {
        self.inner.set_pipeline(&self.renderer.pipelines.get(job));
        self.inner.draw(corners, 0..count);
        self.calls += 1;
    }
}
