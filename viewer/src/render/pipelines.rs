//! The render pipelines, and the layout of what they read.

use eframe::wgpu::{self, CompareFunction, RenderPipeline};

use super::target::{COLOR_FORMAT, DEPTH_FORMAT, SAMPLES};
use super::{Instance, Layer, mesh::Vertex};

const MESH_BUFFERS: [Option<wgpu::VertexBufferLayout>; 2] = [
    Some(wgpu::VertexBufferLayout {
        array_stride: size_of::<Vertex>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32],
    }),
    Some(wgpu::VertexBufferLayout {
        array_stride: size_of::<Instance>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![
            3 => Float32x3, 4 => Float32x4, 5 => Float32x3, 6 => Float32, 7 => Unorm8x4, 8 => Uint32
        ],
    }),
];

#[derive(Debug)]
pub struct Pipelines {
    pub globals_layout: wgpu::BindGroupLayout,
    pub shadow_map_layout: wgpu::BindGroupLayout,
    pub shadow: RenderPipeline,
    pub sky: RenderPipeline,
    solid: RenderPipeline,
    ground: RenderPipeline,
    clear_ground: RenderPipeline,
    clear_solid: RenderPipeline,
}

impl Pipelines {
    pub fn new(device: &wgpu::Device) -> Self {
        let uniform = wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let depth_texture = wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Depth,
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let comparison = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Comparison);
        let globals_layout = bind_group_layout(device, wgpu::ShaderStages::VERTEX_FRAGMENT, &[uniform]);
        let shadow_map_layout = bind_group_layout(device, wgpu::ShaderStages::FRAGMENT, &[depth_texture, comparison]);

        let shader = device.create_shader_module(wgpu::include_wgsl!("scene.wgsl"));
        let layouts = [Some(&globals_layout), Some(&shadow_map_layout)];
        let color = |name: &str, buffers: &[Option<wgpu::VertexBufferLayout>], hides: bool| {
            color_pipeline(device, &shader, &pipeline_layout(device, &layouts), name, buffers, hides)
        };
        Self {
            shadow: shadow_pipeline(device, &shader, &pipeline_layout(device, &layouts[..1])),
            sky: color("sky", &[], false),
            solid: color("solid", &MESH_BUFFERS, true),
            ground: color("ground", &MESH_BUFFERS, true),
            clear_ground: color("ground", &MESH_BUFFERS, false),
            clear_solid: color("solid", &MESH_BUFFERS, false),
            globals_layout,
            shadow_map_layout,
        }
    }

    pub fn of(&self, layer: Layer) -> &RenderPipeline {
        match layer {
            Layer::Solid => &self.solid,
            Layer::Ground => &self.ground,
            Layer::ClearGround => &self.clear_ground,
            Layer::ClearSolid => &self.clear_solid,
        }
    }
}

fn bind_group_layout(
    device: &wgpu::Device,
    visibility: wgpu::ShaderStages,
    bindings: &[wgpu::BindingType],
) -> wgpu::BindGroupLayout {
    let entry = |(binding, &ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
    let entries: Vec<_> = (0..).zip(bindings).map(entry).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
}

fn pipeline_layout(device: &wgpu::Device, groups: &[Option<&wgpu::BindGroupLayout>]) -> wgpu::PipelineLayout {
    device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor { bind_group_layouts: groups, ..Default::default() })
}

/// Runs the shader's `NAME_vertex` and `NAME_fragment`. It writes depth if it `hides` what is drawn later.
fn color_pipeline(
    device: &wgpu::Device,
    module: &wgpu::ShaderModule,
    layout: &wgpu::PipelineLayout,
    name: &str,
    buffers: &[Option<wgpu::VertexBufferLayout>],
    hides: bool,
) -> RenderPipeline {
    let (vertex, fragment) = (format!("{name}_vertex"), format!("{name}_fragment"));
    let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some(name),
        layout: Some(layout),
        vertex: wgpu::VertexState {
            module,
            entry_point: Some(&vertex),
            compilation_options: Default::default(),
            buffers,
        },
        primitive: wgpu::PrimitiveState { cull_mode: Some(wgpu::Face::Back), ..Default::default() },
        depth_stencil: Some(depth(hides, CompareFunction::GreaterEqual)),
        multisample: wgpu::MultisampleState { count: SAMPLES, ..Default::default() },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: Some(&fragment),
            compilation_options: Default::default(),
            targets: &[Some(wgpu::ColorTargetState { blend, ..COLOR_FORMAT.into() })],
        }),
        multiview_mask: None,
        cache: None,
    })
}

fn shadow_pipeline(
    device: &wgpu::Device,
    module: &wgpu::ShaderModule,
    layout: &wgpu::PipelineLayout,
) -> RenderPipeline {
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("shadow"),
        layout: Some(layout),
        vertex: wgpu::VertexState {
            module,
            entry_point: Some("shadow_vertex"),
            compilation_options: Default::default(),
            buffers: &MESH_BUFFERS,
        },
        primitive: wgpu::PrimitiveState { cull_mode: Some(wgpu::Face::Back), ..Default::default() },
        depth_stencil: Some(depth(true, CompareFunction::Less)),
        multisample: Default::default(),
        fragment: None,
        multiview_mask: None,
        cache: None,
    })
}

fn depth(write: bool, compare: CompareFunction) -> wgpu::DepthStencilState {
    wgpu::DepthStencilState {
        format: DEPTH_FORMAT,
        depth_write_enabled: Some(write),
        depth_compare: Some(compare),
        stencil: Default::default(),
        bias: Default::default(),
    }
}
