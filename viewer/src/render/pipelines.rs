//! The render pipelines, and the layout of what they read.

use eframe::wgpu::{self, CompareFunction, RenderPipeline};

use super::target::{COLOR_FORMAT, DEPTH_FORMAT, SAMPLES};
use super::{BatchKey, Instance, Layer, mesh::Vertex};

const MESH_BUFFERS: [Option<wgpu::VertexBufferLayout>; 2] = [
    Some(wgpu::VertexBufferLayout {
        array_stride: size_of::<Vertex>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x2, 3 => Float32],
    }),
    Some(wgpu::VertexBufferLayout {
        array_stride: size_of::<Instance>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![
            4 => Float32x3, 5 => Float32x4, 6 => Float32x3, 7 => Float32, 8 => Unorm8x4, 9 => Uint8x4,
            10 => Float32x4, 11 => Float32x4
        ],
    }),
];

/// Which faces are left out, for a mesh that is one-sided and for one that is two-sided.
const CULLING: [Option<wgpu::Face>; 2] = [Some(wgpu::Face::Back), None];

#[derive(Debug)]
pub struct Pipelines {
    pub globals_layout: wgpu::BindGroupLayout,
    pub shadow_map_layout: wgpu::BindGroupLayout,
    pub texture_layout: wgpu::BindGroupLayout,
    pub sky: RenderPipeline,
    shadow: [RenderPipeline; CULLING.len()],
    solid: [RenderPipeline; CULLING.len()],
    ground: RenderPipeline,
    clear_ground: RenderPipeline,
    clear_solid: [RenderPipeline; CULLING.len()],
}

/// What sets one colour pipeline apart.
#[derive(Clone, Copy)]
struct Recipe<'a> {
    /// The names of the shader's entry points.
    vertex: &'a str,
    fragment: &'a str,
    buffers: &'a [Option<wgpu::VertexBufferLayout<'a>>],
    /// Whether it writes depth, and so hides what is drawn later.
    hides: bool,
    cull_mode: Option<wgpu::Face>,
}

impl Pipelines {
    pub fn new(device: &wgpu::Device) -> Self {
        let uniform = wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let texture = |sample_type| wgpu::BindingType::Texture {
            sample_type,
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let depth_texture = texture(wgpu::TextureSampleType::Depth);
        let image = texture(wgpu::TextureSampleType::Float { filterable: true });
        let filtering = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
        let comparison = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Comparison);
        let globals_layout = bind_group_layout(device, wgpu::ShaderStages::VERTEX_FRAGMENT, &[uniform]);
        let shadow_map_layout = bind_group_layout(device, wgpu::ShaderStages::FRAGMENT, &[depth_texture, comparison]);
        let texture_layout = bind_group_layout(device, wgpu::ShaderStages::FRAGMENT, &[image, filtering]);

        let shader = device.create_shader_module(wgpu::include_wgsl!("scene.wgsl"));
        let layouts = [Some(&globals_layout), Some(&shadow_map_layout), Some(&texture_layout)];
        let (shadow_layout, color_layout) = (pipeline_layout(device, &layouts[..1]), pipeline_layout(device, &layouts));
        let color = |recipe| color_pipeline(device, &shader, &color_layout, recipe);
        let cull_mode = CULLING[0];
        let solid = Recipe {
            vertex: "solid_vertex",
            fragment: "solid_fragment",
            buffers: &MESH_BUFFERS,
            hides: true,
            cull_mode,
        };
        let ground = Recipe { vertex: "ground_vertex", fragment: "ground_fragment", ..solid };
        let clear = Recipe { fragment: "clear_fragment", hides: false, ..solid };
        Self {
            shadow: CULLING.map(|cull_mode| shadow_pipeline(device, &shader, &shadow_layout, cull_mode)),
            sky: color(Recipe {
                vertex: "sky_vertex",
                fragment: "sky_fragment",
                buffers: &[],
                hides: false,
                cull_mode,
            }),
            solid: CULLING.map(|cull_mode| color(Recipe { cull_mode, ..solid })),
            ground: color(ground),
            clear_ground: color(Recipe { hides: false, ..ground }),
            clear_solid: CULLING.map(|cull_mode| color(Recipe { cull_mode, ..clear })),
            globals_layout,
            shadow_map_layout,
            texture_layout,
        }
    }

    pub fn of(&self, key: &BatchKey) -> &RenderPipeline {
        match key.layer {
            Layer::Solid => &self.solid[usize::from(key.mesh.two_sided)],
            Layer::Ground => &self.ground,
            Layer::ClearGround => &self.clear_ground,
            Layer::ClearSolid => &self.clear_solid[usize::from(key.mesh.two_sided)],
        }
    }

    pub fn shadow_of(&self, key: &BatchKey) -> &RenderPipeline {
        &self.shadow[usize::from(key.mesh.two_sided)]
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

fn color_pipeline(
    device: &wgpu::Device,
    module: &wgpu::ShaderModule,
    layout: &wgpu::PipelineLayout,
    Recipe { vertex, fragment, buffers, hides, cull_mode }: Recipe,
) -> RenderPipeline {
    let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some(fragment),
        layout: Some(layout),
        vertex: wgpu::VertexState {
            module,
            entry_point: Some(vertex),
            compilation_options: Default::default(),
            buffers,
        },
        primitive: wgpu::PrimitiveState { cull_mode, ..Default::default() },
        depth_stencil: Some(depth(hides, CompareFunction::GreaterEqual)),
        multisample: wgpu::MultisampleState { count: SAMPLES, ..Default::default() },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: Some(fragment),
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
    cull_mode: Option<wgpu::Face>,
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
        primitive: wgpu::PrimitiveState { cull_mode, ..Default::default() },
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
