//! Lines, dots, arrows and text: things in the world whose thickness is set on the screen.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

/// `Stroke` in the shader reads it.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Stroke {
    pub start: [f32; 3],
    pub end: [f32; 3],
    width: f32,
    color: [u8; 4],
    figure: u8,
    /// The share of its alpha that is left behind a solid, of 255.
    through: u8,
    padding: [u8; 2],
}

/// How a stroke looks.
#[derive(Clone, Copy, Debug)]
pub struct Pen {
    /// In sRGB, with straight alpha.
    pub color: [u8; 4],
    /// Of a line, or across a dot, in points.
    pub width: f32,
    /// How strongly it shows through solids, from 0 to 1.
    pub through: f32,
}

impl Pen {
    pub fn line(self, start: Vec3, end: Vec3) -> Stroke {
        self.stroke(0, start, end)
    }

    pub fn dot(self, at: Vec3) -> Stroke {
        self.line(at, at)
    }

    pub fn arrow(self, tail: Vec3, tip: Vec3) -> Stroke {
        self.stroke(1, tail, tip)
    }

    /// A disc with two dark quarters, which is the sign for a centre of mass.
    pub fn quartered_dot(self, at: Vec3) -> Stroke {
        self.stroke(2, at, at)
    }

    fn stroke(self, figure: u8, start: Vec3, end: Vec3) -> Stroke {
        let (Self { color, width, .. }, through) = (self, (self.through * 255.0) as u8);
        Stroke { start: start.into(), end: end.into(), width, color, figure, through, padding: [0; 2] }
    }
}

/// Text that is centred on a point, faces the viewer and shows through everything.
#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    pub position: Vec3,
    pub text: String,
    /// In points.
    pub height: f32,
    pub color: [u8; 4],
}
