//! tickd's scene readers: bytes in, a `Scene` and a map of where its fields came from out.
//!
//! Internal to tickd: any release may change it.
//!
//! A reader checks a file's form, and reports what it repairs or leaves out. The engine checks the values.

mod budget;
mod builtin;
mod files;
mod fx2d;
mod given;
mod limits;
mod mesh;
mod mjcf;
mod poses;
mod resources;
mod robot;
mod source_map;
mod text;
mod tickd_yaml;
mod urdf;
mod xml;
mod yaml;

use tickd_proto::v1::{Scene, SceneSource, scene_source::Source};
use tickd_proto::{Fault, FaultKind};

use budget::Budget;
pub use files::{File, Files, Missing, NoFiles};
pub use source_map::SourceMap;
use tickd_yaml::Nesting;

/// A scene that has been read.
#[derive(Debug, Default)]
pub struct Reading {
    pub scene: Scene,
    pub map: SourceMap,
    /// What was repaired or left out, each with its place.
    pub warnings: Vec<Fault>,
}

/// What a scene is read for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// To be a whole world. A bare URDF gets a floor.
    World,
    /// To be added to one. A robot file brings no floor and no settings.
    Spawn,
}

/// What every reader needs beside its own file.
#[derive(Clone, Copy)]
struct Context<'a> {
    files: &'a dyn Files,
    budget: &'a Budget,
    /// Whether a collision mesh that was not found is only a warning.
    allow_missing_meshes: bool,
}

/// Reads a scene in any form. It opens nothing itself: `files` gives it the files that the scene names.
pub fn read(source: SceneSource, files: &dyn Files, purpose: Purpose) -> Result<Reading, Fault> {
    let budget = Budget::default();
    let context = Context { files, budget: &budget, allow_missing_meshes: source.allow_missing_meshes };
    match read_source(source, context, purpose) {
        Err(fault) if fault.kind() == FaultKind::ResourceExhausted => Err(fault),
        reading => budget.check().and(reading),
    }
}

fn read_source(mut source: SceneSource, context: Context, purpose: Purpose) -> Result<Reading, Fault> {
    let given = source.source.take();
    let file = |bytes: Vec<u8>| File { path: source.file_name.clone(), bytes: bytes.into() };
    let file = match given {
        Some(Source::Scene(scene)) => {
            return as_no_robot(Reading { scene: given::admit(scene)?, ..Reading::default() }, &source);
        }
        Some(Source::Builtin(name)) => {
            let context = Context { files: &builtin::Images, ..context };
            let reading = read_yaml(&builtin::scene(&name)?, &context, &Nesting::outermost(&name), purpose)?;
            return as_no_robot(reading, &source);
        }
        Some(Source::Text(text)) => file(text.into_bytes()),
        Some(Source::Content(bytes)) => file(bytes),
        None => return Err(Fault::invalid("source", "is required")),
    };
    context.budget.open(&file)?;
    if is_xml(&file) {
        return robot::read_bare(&file, &context, &source, purpose);
    }
    as_no_robot(read_yaml(&file, &context, &Nesting::outermost(&file.path), purpose)?, &source)
}

/// For a scene that is no robot file, and so has no keyframes and no one base to fix.
fn as_no_robot(mut reading: Reading, options: &SceneSource) -> Result<Reading, Fault> {
    if !options.keyframe.is_empty() {
        let fault = Fault::invalid("keyframe", "only an MJCF file has keyframes").with_text(&options.keyframe);
        return Err(fault.with_remedy("give it to one of the scene's `models`"));
    }
    if options.fixed_base {
        let ignored = Fault::invalid("fixed_base", "is ignored, as this is no URDF or MJCF file");
        reading.warnings.push(ignored.with_remedy("list the scene under `models`, with `fixed_base: true`"));
    }
    Ok(reading)
}

/// By its first character, in whatever encoding: old robot files are often Latin-1.
fn is_xml(file: &File) -> bool {
    file.bytes.iter().find(|byte| byte.is_ascii_graphic()).is_some_and(|&first| first == b'<')
}

fn read_yaml(file: &File, context: &Context, nesting: &Nesting, purpose: Purpose) -> Result<Reading, Fault> {
    let document = yaml::Document::new(yaml::parse(&file.text()?, &file.path)?, &file.path);
    if fx2d::is_fx2d(&document.root()) {
        return fx2d::read(document, &file.path, context, purpose);
    }
    tickd_yaml::read(document, &file.path, context, nesting)
}
