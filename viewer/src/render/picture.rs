//! What the renderer is given to draw.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec3, Vec4};

use super::{Background, Handle, Label, Mesh, Stroke, Texture};
use crate::pose::Pose;

#[derive(Debug, Default)]
pub struct Picture {
    /// `None` is the sky.
    pub background: Option<Background>,
    /// Whether it is meant to be seen from the front, and so is lit flatly.
    pub planar: bool,
    pub solids: Batches,
    /// Their meshes are of lines. They are drawn over the solids, and faintly through them.
    pub wires: Batches,
    /// The solids that get a halo, by index, in rising order.
    pub halos: Vec<(u32, Halo)>,
    pub strokes: Vec<Stroke>,
    pub labels: Vec<Label>,
}

impl Picture {
    pub(super) fn backdrop(&self) -> Option<&Handle<Texture>> {
        self.background.as_ref()?.image()
    }

    /// The first plane that is not clear.
    pub(super) fn floor(&self) -> Option<&Instance> {
        let ground = self.solids.batches.iter().find(|batch| batch.key.layer == Layer::Ground)?;
        self.solids.instances.get(ground.instances.start as usize)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Batches {
    pub instances: Vec<Instance>,
    /// In the order of their layers.
    pub batches: Vec<Batch>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halo {
    Selected,
    Hovered,
}

/// Instances that one draw call can draw.
#[derive(Clone, Debug)]
pub struct Batch {
    pub key: BatchKey,
    pub instances: Range<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct BatchKey {
    pub layer: Layer,
    pub mesh: Handle<Mesh>,
    pub texture: Option<Handle<Texture>>,
}

/// In the order of drawing: whatever blends comes after what shows through it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Layer {
    /// It fades into the sky, and yet hides what is under it.
    Ground,
    Solid,
    ClearGround,
    ClearSolid,
}

/// One placed copy of a mesh. `Instance` in the shader reads it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Instance {
    pub position: [f32; 3],
    rotation: [f32; 4],
    pub look: Look,
}

impl Instance {
    pub fn new(pose: Pose, look: Look) -> Self {
        Self { position: pose.position.into(), rotation: pose.rotation.into(), look }
    }

    pub fn pose(&self) -> Pose {
        Pose { position: self.position.into(), rotation: Quat::from_array(self.rotation) }
    }

    pub fn set_pose(&mut self, pose: Pose) {
        (self.position, self.rotation) = (pose.position.into(), pose.rotation.into());
    }
}

/// The part of an instance that is not its pose.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Look {
    pub scale: [f32; 3],
    /// How far each end of a capsule or a coil moves out along Z, in m. With it, one mesh serves every proportion.
    pub stretch: f32,
    /// In sRGB, with straight alpha.
    pub color: [u8; 4],
    marking: u8,
    mapping: u8,
    rank: u8,
    asleep: u8,
    mapping_terms: [[f32; 4]; 2],
}

impl Look {
    pub fn new(scale: Vec3, stretch: f32, color: [u8; 4], marking: Marking, mapping: Mapping) -> Self {
        let (mapping, terms) = match mapping {
            Mapping::None => (0, [Vec4::ZERO; 2]),
            Mapping::Uvs => (1, [Vec4::ZERO; 2]),
            Mapping::Projected { u, v } => (2, [u, v]),
            Mapping::Boxed { centre, half_size } => (3, [centre.extend(0.0), half_size.extend(0.0)]),
            Mapping::Band { width } => (0, [Vec4::splat(width), Vec4::ZERO]),
        };
        let mapping_terms = terms.map(Into::into);
        Self { scale: scale.into(), stretch, color, marking: marking as u8, mapping, rank: 0, asleep: 0, mapping_terms }
    }

    /// A sleeping solid loses its colour.
    pub fn set_asleep(&mut self, asleep: bool) {
        self.asleep = asleep.into();
    }

    pub fn is_border(&self) -> bool {
        self.marking == Marking::Border as u8
    }

    /// Of two surfaces at the same depth, the one of higher rank shows.
    pub fn with_rank(self, rank: u8) -> Self {
        Self { rank, ..self }
    }
}

/// A faint pattern that shows what shading cannot: where one box ends, or that a ball spins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marking {
    None = 0,
    Edges = 1,
    Quadrants = 2,
    Octants = 3,
    /// The mesh is itself a line round another, and is not lit.
    Border = 4,
}

/// Where a point of a shape falls in its texture. Points are in the shape's frame, in m.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mapping {
    /// It has no texture.
    None,
    /// Where its vertices say.
    Uvs,
    /// Each coordinate is the dot product of its vector with the point and 1.
    Projected { u: Vec4, v: Vec4 },
    /// The whole image is on each side of this box, and a face takes the side that it most nearly faces.
    Boxed { centre: Vec3, half_size: Vec3 },
    /// It is a border, which has no texture but a width, in points.
    Band { width: f32 },
}
