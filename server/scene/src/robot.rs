//! Robot files, of either format.

use tickd_proto::Fault;

use crate::{Context, File, Purpose, Reading, mjcf, urdf, xml};

/// A URDF or MJCF file as it is written: one model, its names unprefixed, with no floor added.
pub fn read(file: &File, context: &Context, keyframe: Option<&str>) -> Result<Reading, Fault> {
    let text = file.text()?;
    match xml::parse(&text, file)?.root_element().tag_name().name() {
        "mujoco" => mjcf::read(file, context, keyframe),
        _ => urdf::read(file, context),
    }
}

/// A robot file that was given where a scene was asked for.
pub fn read_bare(file: &File, context: &Context, _fixed_base: bool, _purpose: Purpose) -> Result<Reading, Fault> {
    read(file, context, None)
}
