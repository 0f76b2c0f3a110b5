//! The `<compiler>` settings, and the poses that depend on them.

use std::ops::RangeInclusive;

use glam::{DMat3, DQuat, DVec3};
use glamx::DPose3;
use tickd_proto::Fault;

use super::element::Element;

pub const ORIENTATIONS: [&str; 5] = ["quat", "axisangle", "euler", "xyaxes", "zaxis"];

#[derive(Clone, Debug, PartialEq)]
pub struct Compiler {
    /// The model's main file, which all of its paths start from.
    pub main_file: String,
    /// In rad.
    pub angle_unit: f64,
    pub euler_sequence: [u8; 3],
    /// Every pose is in the world frame. MuJoCo has dropped this, but files of that age are still about.
    pub is_global: bool,
    pub mesh_folder: String,
    pub texture_folder: String,
    pub strip_path: bool,
    pub auto_limits: bool,
    /// `None` is only for a body with no `<inertial>`.
    pub inertia_from_geoms: Option<bool>,
    pub inertia_groups: RangeInclusive<f64>,
    pub total_mass: f64,
    pub least_mass: f64,
    pub least_inertia: f64,
    pub balance_inertia: bool,
    pub fit_bounding_box: bool,
    pub discard_visuals: bool,
}

impl Default for Compiler {
    fn default() -> Self {
        Self {
            main_file: String::new(),
            angle_unit: 1f64.to_radians(),
            euler_sequence: *b"xyz",
            is_global: false,
            mesh_folder: String::new(),
            texture_folder: String::new(),
            strip_path: false,
            auto_limits: true,
            inertia_from_geoms: None,
            inertia_groups: 0.0..=5.0,
            total_mass: 0.0,
            least_mass: 0.0,
            least_inertia: 0.0,
            balance_inertia: false,
            fit_bounding_box: false,
            discard_visuals: false,
        }
    }
}

impl Compiler {
    /// Takes what one `<compiler>` element sets. A later one overrides an earlier one.
    pub fn update(&mut self, element: &Element) -> Result<(), Fault> {
        if let Some(folder) = element.attribute("assetdir") {
            (self.mesh_folder, self.texture_folder) = (folder.value.to_string(), folder.value.to_string());
        }
        for attribute in &element.attributes {
            match &*attribute.name {
                name @ "angle" => {
                    let is_degrees = element.choice(name, &["degree", "radian"])? == "degree";
                    self.angle_unit = if is_degrees { 1f64.to_radians() } else { 1.0 };
                }
                name @ "eulerseq" => {
                    let letters = <[u8; 3]>::try_from(attribute.value.trim().as_bytes()).ok();
                    let letters = letters.filter(|letters| letters.iter().all(|it| b"xyzXYZ".contains(it)));
                    self.euler_sequence = letters.ok_or_else(|| element.fault(name, "must be three of xyzXYZ"))?;
                }
                name @ "inertiafromgeom" => {
                    self.inertia_from_geoms = element.choice(name, &["auto", "true", "false"])?.parse().ok();
                }
                name @ "inertiagrouprange" => {
                    let [first, last] = element.padded(name, [0.0, 5.0])?;
                    self.inertia_groups = first..=last;
                }
                name @ "coordinate" => self.is_global = element.choice(name, &["local", "global"])? == "global",
                "meshdir" => self.mesh_folder = attribute.value.to_string(),
                "texturedir" => self.texture_folder = attribute.value.to_string(),
                name @ "strippath" => self.strip_path = element.flag(name)?,
                name @ "autolimits" => self.auto_limits = element.flag(name)?,
                name @ "settotalmass" => self.total_mass = element.number_or(name, 0.0)?,
                name @ "boundmass" => self.least_mass = element.number_or(name, 0.0)?,
                name @ "boundinertia" => self.least_inertia = element.number_or(name, 0.0)?,
                name @ "balanceinertia" => self.balance_inertia = element.flag(name)?,
                name @ "fitaabb" => self.fit_bounding_box = element.flag(name)?,
                name @ "discardvisual" => self.discard_visuals = element.flag(name)?,
                _ => {}
            }
        }
        Ok(())
    }

    /// A small letter turns about the moving axis, and a capital about the fixed one.
    pub fn euler(&self, angles: DVec3) -> DQuat {
        self.euler_sequence.iter().zip(angles.to_array()).fold(DQuat::IDENTITY, |so_far, (letter, angle)| {
            let axis = DVec3::AXES[usize::from(letter.to_ascii_lowercase() - b'x')];
            let turn = DQuat::from_axis_angle(axis, angle * self.angle_unit);
            if letter.is_ascii_lowercase() { so_far * turn } else { turn * so_far }
        })
    }
}

impl Element {
    /// As it is written: in the frame of what holds it.
    pub fn pose(&self) -> Result<DPose3, Fault> {
        Ok(DPose3::from_parts(self.vector("pos")?.unwrap_or_default(), self.orientation()?))
    }

    fn orientation(&self) -> Result<DQuat, Fault> {
        if let [first, second, ..] = ORIENTATIONS.into_iter().filter(|name| self.has(name)).collect::<Vec<_>>()[..] {
            return Err(self.fault(second, format!("the orientation is already given by {first}")));
        }
        if let Some([x, y, z, angle]) = self.array("axisangle")? {
            let axis = self.unit("axisangle", DVec3::new(x, y, z))?;
            return Ok(DQuat::from_axis_angle(axis, angle * self.compiler.angle_unit));
        }
        if let Some(angles) = self.vector("euler")? {
            return Ok(self.compiler.euler(angles));
        }
        if let Some(axes) = self.array::<6>("xyaxes")? {
            let x = self.unit("xyaxes", DVec3::from_slice(&axes))?;
            let y = self.unit("xyaxes", DVec3::from_slice(&axes[3..]).reject_from_normalized(x))?;
            return Ok(DQuat::from_mat3(&DMat3::from_cols(x, y, x.cross(y))).normalize());
        }
        if let Some(z) = self.vector("zaxis")? {
            return Ok(turn_z_to(self.unit("zaxis", z)?));
        }
        Ok(self.quaternion("quat")?.unwrap_or_default())
    }
}

/// The shortest turn that does it, and for -Z half a turn about X.
pub fn turn_z_to(direction: DVec3) -> DQuat {
    let half_way = glam::DVec4::new(-direction.y, direction.x, 0.0, 1.0 + direction.z);
    if half_way.length() < 1e-10 {
        DQuat::from_xyzw(1.0, 0.0, 0.0, 0.0)
    } else {
        DQuat::from_vec4(half_way.normalize())
    }
}
