//! The render pipelines, and the layout of what they read.

use std::cell::RefCell;
use std::collections::HashMap;

use eframe::wgpu::{self, CompareFunction, PrimitiveTopology, RenderPipeline, TextureFormat, VertexStepMode};

use super::target::{COLOR_FORMAT, DEPTH_FORMAT, FOOTPRINT_FORMAT, MASK_FORMAT, SAMPLES};
use super::{BatchKey, Instance, Layer, Stroke, lettering::Glyph, mesh::Vertex};

const SHADERS: &str = concat!(
    include_str!("shaders/frame.wgsl"),
    include_str!("shaders/light.wgsl"),
    include_str!("shaders/solids.wgsl"),
    include_str!("shaders/surroundings.wgsl"),
    include_str!("shaders/overlays.wgsl"),
);

type Buffers = &'static [Option<wgpu::VertexBufferLayout<'static>>];

const MESH_BUFFERS: Buffers = &[
    buffer_of::<Vertex>(
        VertexStepMode::Vertex,
        &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x2, 3 => Float32],
    ),
    buffer_of::<Instance>(
        VertexStepMode::Instance,
        &wgpu::vertex_attr_array![
            4 => Float32x3, 5 => Float32x4, 6 => Float32x3, 7 => Float32, 8 => Unorm8x4, 9 => Uint8x4,
            10 => Float32x4, 11 => Float32x4
        ],
    ),
];
const STROKE_BUFFERS: Buffers = &[buffer_of::<Stroke>(
    VertexStepMode::Instance,
    &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32, 3 => Unorm8x4, 4 => Uint8x4],
)];
const GLYPH_BUFFERS: Buffers = &[buffer_of::<Glyph>(
    VertexStepMode::Instance,
    &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x4, 2 => Float32x4, 3 => Unorm8x4],
)];

const BRIGHTEST: wgpu::BlendComponent = wgpu::BlendComponent {
    src_factor: wgpu::BlendFactor::One,
    dst_factor: wgpu::BlendFactor::One,
    operation: wgpu::BlendOperation::Max,
};

/// What a pipeline draws. `hidden` is the part that is behind a solid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Job {
    Shadow { two_sided: bool },
    Footprint,
    Blur { across: bool },
    Mask,
    Sky,
    Solid { layer: Layer, two_sided: bool },
    Wire { hidden: bool },
    Halo,
    Stroke { hidden: bool },
    Glyph,
}

#[derive(Debug)]
pub struct Pipelines {
    device: wgpu::Device,
    shaders: wgpu::ShaderModule,
    pub globals_layout: wgpu::BindGroupLayout,
    pub texture_layout: wgpu::BindGroupLayout,
    pub light_layout: wgpu::BindGroupLayout,
    /// Each is compiled when it is first needed, since most pictures use few of them.
    compiled: RefCell<HashMap<Job, RenderPipeline>>,
}

/// What sets one pipeline apart.
#[derive(Clone, Copy)]
struct Recipe {
    /// The names of the shaders' entry points: vertex and fragment.
    entries: [&'static str; 2],
    buffers: Buffers,
    /// How many of the globals, the texture and the light it reads.
    groups: usize,
    topology: PrimitiveTopology,
    two_sided: bool,
    /// The test, and whether it writes depth and so hides what is drawn later.
    depth: Option<(CompareFunction, bool)>,
    color: Option<(TextureFormat, Option<wgpu::BlendState>)>,
    samples: u32,
}

impl Job {
    pub fn solid(key: &BatchKey) -> Self {
        Self::Solid { layer: key.layer, two_sided: key.mesh.two_sided }
    }

    fn recipe(self) -> Recipe {
        let mesh = Recipe {
            entries: ["plain_vertex", "plain_fragment"],
            buffers: MESH_BUFFERS,
            groups: 3,
            topology: PrimitiveTopology::TriangleList,
            two_sided: true,
            depth: Some((CompareFunction::Always, false)),
            color: Some((COLOR_FORMAT, Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING))),
            samples: SAMPLES,
        };
        let screen = |fragment| Recipe { entries: ["screen_vertex", fragment], buffers: &[], ..mesh };
        let strip = |entries, buffers| Recipe { entries, buffers, topology: PrimitiveTopology::TriangleStrip, ..mesh };
        let map = |format, samples, recipe| {
            let color = Some((format, Some(wgpu::BlendState { color: BRIGHTEST, alpha: BRIGHTEST })));
            Recipe { groups: 1, depth: None, color, samples, ..recipe }
        };
        let seen = |hidden| Some((if hidden { CompareFunction::Less } else { CompareFunction::GreaterEqual }, false));
        let opaque = Some((COLOR_FORMAT, None));
        match self {
            Self::Shadow { two_sided } => {
                let (entries, depth) = (["shadow_vertex", ""], Some((CompareFunction::Less, true)));
                Recipe { entries, groups: 1, two_sided, depth, color: None, samples: 1, ..mesh }
            }
            Self::Footprint => {
                map(FOOTPRINT_FORMAT, 1, Recipe { entries: ["footprint_vertex", "footprint_fragment"], ..mesh })
            }
            Self::Blur { across } => {
                let fragment = if across { "blur_across_fragment" } else { "blur_down_fragment" };
                Recipe { groups: 2, ..map(FOOTPRINT_FORMAT, 1, screen(fragment)) }
            }
            Self::Mask => map(MASK_FORMAT, SAMPLES, mesh),
            Self::Sky => Recipe { color: opaque, ..screen("sky_fragment") },
            Self::Solid { layer, two_sided } => {
                let entries = match layer {
                    Layer::Solid => ["solid_vertex", "solid_fragment"],
                    Layer::Ground | Layer::ClearGround => ["ground_vertex", "ground_fragment"],
                    Layer::ClearSolid => ["solid_vertex", "clear_fragment"],
                };
                let depth = Some((CompareFunction::GreaterEqual, layer <= Layer::Solid));
                Recipe {
                    entries,
                    two_sided,
                    depth,
                    color: if layer == Layer::Solid { opaque } else { mesh.color },
                    ..mesh
                }
            }
            Self::Wire { hidden } => {
                let entries = ["plain_vertex", if hidden { "hidden_wire_fragment" } else { "plain_fragment" }];
                Recipe { entries, topology: PrimitiveTopology::LineList, depth: seen(hidden), ..mesh }
            }
            Self::Halo => screen("halo_fragment"),
            Self::Stroke { hidden } => {
                let entries = ["stroke_vertex", if hidden { "hidden_stroke_fragment" } else { "stroke_fragment" }];
                Recipe { depth: seen(hidden), ..strip(entries, STROKE_BUFFERS) }
            }
            Self::Glyph => strip(["glyph_vertex", "glyph_fragment"], GLYPH_BUFFERS),
        }
    }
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
        let [numbers, image] = [false, true].map(|filterable| texture(wgpu::TextureSampleType::Float { filterable }));
        let filtering = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
        let comparison = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Comparison);
        let light = [texture(wgpu::TextureSampleType::Depth), comparison, numbers, image];
        let source = wgpu::ShaderSource::Wgsl(SHADERS.into());
        Self {
            device: device.clone(),
            shaders: device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("scene"), source }),
            globals_layout: bind_group_layout(device, wgpu::ShaderStages::VERTEX_FRAGMENT, &[uniform]),
            texture_layout: bind_group_layout(device, wgpu::ShaderStages::FRAGMENT, &[image, filtering]),
            light_layout: bind_group_layout(device, wgpu::ShaderStages::FRAGMENT, &light),
            compiled: RefCell::default(),
        }
    }

    pub fn get(&self, job: Job) -> RenderPipeline {
        self.compiled.borrow_mut().entry(job).or_insert_with(|| self.compile(job.recipe())).clone()
    }

    fn compile(&self, recipe: Recipe) -> RenderPipeline {
        let Recipe { entries: [vertex, fragment], buffers, groups, topology, two_sided, depth, color, samples } =
            recipe;
        let bind_group_layouts = &[&self.globals_layout, &self.texture_layout, &self.light_layout].map(Some)[..groups];
        let layout = wgpu::PipelineLayoutDescriptor { bind_group_layouts, ..Default::default() };
        let targets = [color.map(|(format, blend)| wgpu::ColorTargetState { blend, ..format.into() })];
        let (module, cull_mode) = (&self.shaders, (!two_sided).then_some(wgpu::Face::Back));
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(vertex),
            layout: Some(&self.device.create_pipeline_layout(&layout)),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(vertex),
                compilation_options: Default::default(),
                buffers,
            },
            primitive: wgpu::PrimitiveState { topology, cull_mode, ..Default::default() },
            depth_stencil: depth.map(|(compare, write)| wgpu::DepthStencilState {
                format: DEPTH_FORMAT,
                depth_write_enabled: Some(write),
                depth_compare: Some(compare),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState { count: samples, ..Default::default() },
            fragment: color.map(|_| wgpu::FragmentState {
                module,
                entry_point: Some(fragment),
                compilation_options: Default::default(),
                targets: &targets,
            }),
            multiview_mask: None,
            cache: None,
        })
    }
}

const fn buffer_of<T>(
    step_mode: VertexStepMode,
    attributes: &'static [wgpu::VertexAttribute],
) -> Option<wgpu::VertexBufferLayout<'static>> {
    Some(wgpu::VertexBufferLayout { array_stride: size_of::<T>() as u64, step_mode, attributes })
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
