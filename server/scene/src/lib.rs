//! tickd's scene readers: bytes in, a `Scene` and a map of where its fields came from out. Internal to tickd.
//!
//! A reader checks a file's form. The engine checks its values.

mod builtin;
mod source_map;
mod text;
mod tickd_yaml;
mod yaml;

use tickd_proto::Fault;
use tickd_proto::v1::{Scene, SceneSource, scene_source::Source};

pub use source_map::SourceMap;

/// A scene that has been read.
#[derive(Debug, Default)]
pub struct Reading {
    pub scene: Scene,
    pub map: SourceMap,
}

/// Reads a scene in any form. It never opens a file.
pub fn read(source: SceneSource) -> Result<Reading, Fault> {
    // The name is the client's, and goes into messages and logs.
    let file_name = text::printable(&source.file_name);
    match source.source {
        Some(Source::Scene(scene)) => Ok(Reading { scene, map: SourceMap::default() }),
        Some(Source::Text(text)) => tickd_yaml::read(&text, &file_name),
        Some(Source::Content(bytes)) => tickd_yaml::read(&text::decode(&bytes, &file_name)?, &file_name),
        Some(Source::Builtin(name)) => tickd_yaml::read(builtin::text(&name)?, &name),
        None => Err(Fault::invalid("source", "is required")),
    }
}
