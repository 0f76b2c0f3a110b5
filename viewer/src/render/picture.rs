//! What the renderer is given to draw.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::MeshId;
use crate::pose::Pose;

#[derive(Debug, Default)]
pub struct Picture {
    /// In sRGB. `None` is the sky.
    pub background: Option<[u8; 4]>,
    pub instances: Vec<Instance>,
    /// In the order of their keys.
    pub batches: Vec<Batch>,
}

/// Instances that one draw call draws.
#[derive(Debug)]
pub struct Batch {
    pub key: BatchKey,
    pub instances: Range<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct BatchKey {
    pub layer: Layer,
    pub mesh: MeshId,
}

/// In the order of drawing: whatever blends comes after what shows through it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Layer {
    Solid,
    Ground,
    ClearGround,
    ClearSolid,
}

impl BatchKey {
    pub fn new(mesh: MeshId, look: &Look) -> Self {
        let layer = match (mesh, look.color[3]) {
            (MeshId::Plane, u8::MAX) => Layer::Ground,
            (MeshId::Plane, _) => Layer::ClearGround,
            (_, u8::MAX) => Layer::Solid,
            (_, _) => Layer::ClearSolid,
        };
        Self { layer, mesh }
    }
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

    pub fn set_pose(&mut self, pose: Pose) {
        *self = Self::new(pose, self.look);
    }
}

/// The part of an instance that does not change as it moves.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Look {
    pub scale: [f32; 3],
    /// How far each end of a capsule moves out along Z, in m. With it, one mesh serves capsules of every proportion.
    stretch: f32,
    /// In sRGB, with straight alpha.
    color: [u8; 4],
    marking: u32,
}

impl Look {
    pub fn new(scale: Vec3, stretch: f32, color: [u8; 4], marking: Marking) -> Self {
        Self { scale: scale.into(), stretch, color, marking: marking as u32 }
    }
}

/// A faint pattern that shows what shading cannot: where one box ends, or that a ball spins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marking {
    None = 0,
    Edges = 1,
    Quadrants = 2,
    Octants = 3,
}
