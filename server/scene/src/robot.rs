//! Robot files, of either format.

pub mod extent;
pub mod floor;

use std::collections::{HashMap, HashSet};

use tickd_proto::Fault;
use tickd_proto::v1::{BodyKind, JointKind, Scene, SceneSource};

use crate::{Context, File, Purpose, Reading, mjcf, urdf, xml};

#[derive(Clone, Copy)]
enum Format {
    Urdf,
    Mjcf,
}

/// A URDF or MJCF file as it is written: one model, its names unprefixed, with no floor added.
pub fn read(file: &File, context: &Context, keyframe: Option<&str>) -> Result<Reading, Fault> {
    read_as(format(file)?, file, context, keyframe)
}

fn read_as(format: Format, file: &File, context: &Context, keyframe: Option<&str>) -> Result<Reading, Fault> {
    match (format, keyframe) {
        (Format::Mjcf, _) => mjcf::read(file, context, keyframe),
        (Format::Urdf, None) => urdf::read(file, context),
        (Format::Urdf, Some(keyframe)) => {
            let fault = Fault::invalid("keyframe", "a URDF has no keyframes").with_text(keyframe);
            Err(fault.with_remedy("give joint_positions"))
        }
    }
}

/// A robot file that was given where a scene was asked for.
pub fn read_bare(file: &File, context: &Context, options: &SceneSource, purpose: Purpose) -> Result<Reading, Fault> {
    let format = format(file)?;
    let mut reading = read_as(format, file, context, Some(&*options.keyframe).filter(|it| !it.is_empty()))?;
    if options.fixed_base {
        fix_base(&mut reading.scene);
    }
    match (purpose, format) {
        (Purpose::World, Format::Urdf) => floor::add(&mut reading),
        (Purpose::Spawn, Format::Mjcf) => {
            let Scene { bodies, joints, actuators, sensors, models, assets, .. } = reading.scene;
            reading.scene = Scene { bodies, joints, actuators, sensors, models, assets, ..Scene::default() };
            floor::remove(&mut reading);
        }
        (Purpose::World, Format::Mjcf) | (Purpose::Spawn, Format::Urdf) => {}
    }
    Ok(reading)
}

/// Fixes a model's free base where it stands. Loose objects, which carry no movable joint, stay free beside a robot.
pub fn fix_base(scene: &mut Scene) {
    let joints = || scene.joints.iter().filter(|joint| joint.kind() != JointKind::Spring);
    let parents: HashMap<_, _> = joints().rev().map(|joint| (&joint.child, &joint.parent)).collect();
    let mut carriers = HashSet::new();
    for joint in joints().filter(|joint| joint.kind() != JointKind::Fixed) {
        let mut link = Some(&joint.parent);
        while let Some(name) = link.filter(|&name| carriers.insert(name)) {
            link = parents.get(name).copied();
        }
    }
    for body in scene.bodies.iter_mut().filter(|body| body.kind() != BodyKind::Kinematic) {
        if !parents.contains_key(&body.name) && (carriers.is_empty() || carriers.contains(&body.name)) {
            body.set_kind(BodyKind::Fixed);
            (body.velocity, body.angular_velocity) = (None, None);
        }
    }
}

fn format(file: &File) -> Result<Format, Fault> {
    xml::with_document(file, |document| {
        let root = document.root_element();
        let (problem, remedy) = match root.tag_name().name() {
            "robot" => return Ok(Format::Urdf),
            "mujoco" | "mujocoinclude" => return Ok(Format::Mjcf),
            "sdf" | "gazebo" => ("this is SDF, which is not read", "use the robot's URDF or MJCF file"),
            "COLLADA" => ("this is a mesh, not a scene", "name it in a scene, as a body's shape"),
            _ if file.path.ends_with(".xacro") => return Ok(Format::Urdf),
            _ => ("this XML is neither URDF nor MJCF", "the outermost element must be <robot> or <mujoco>"),
        };
        let fault = Fault::invalid("", problem).with_value(format_args!("<{}>", xml::written_name(root)));
        Err(fault.with_remedy(remedy).at(Some(xml::location(root, file))))
    })
}
