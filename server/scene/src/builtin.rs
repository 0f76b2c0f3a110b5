//! The scenes in `scenes/` and their images, built into the binary.

use tickd_proto::{Fault, FaultKind};

use crate::{File, Files, Missing};

macro_rules! files {
    ($extension:literal: $($name:literal),*) => {
        &[$(($name, include_bytes!(concat!("../../../scenes/", $name, $extension)))),*]
    };
}

const SCENES: &[(&str, &[u8])] = files!(".yaml": "demo", "pile", "cartpole", "arm", "rover", "quadruped", "planar");
const IMAGES: &[(&str, &[u8])] = files!("": "images/chevrons.png", "images/crate.png", "images/ground.png", "images/hills.png", "images/stripes.png");

pub fn scene(name: &str) -> Result<File, Fault> {
    find(SCENES, name).ok_or_else(|| {
        let names: Vec<_> = SCENES.iter().map(|&(name, _)| name).collect();
        Fault::new(FaultKind::NotFound, "no such file or built-in scene")
            .with_text(name)
            .with_remedy(format!("the built-in scenes are {}", names.join(", ")))
    })
}

/// The files that built-in scenes name, so that no client is asked for them.
pub struct Images;

impl Files for Images {
    fn open(&self, _: &str, name: &str) -> Result<File, Missing> {
        find(IMAGES, name).ok_or_else(Missing::default)
    }
}

fn find(files: &[(&str, &[u8])], name: &str) -> Option<File> {
    let &(_, bytes) = files.iter().find(|(candidate, _)| *candidate == name)?;
    Some(File { path: name.to_owned(), bytes: bytes.into() })
}
