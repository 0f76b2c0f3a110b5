//! A model called `robots/a.xml`, with other files in memory round it.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

use glam::{DQuat, DVec3};
use tickd_proto::Fault;
use tickd_proto::v1::{Body, Joint, Quaternion, Scene, SceneSource, Vec3, scene_source::Source};
use tickd_scene::{File, Files, Missing, Purpose, Reading};

/// It finds a name from its referrer's folder, and nowhere else.
#[derive(Default)]
pub struct Disk {
    pub files: BTreeMap<String, Vec<u8>>,
    pub asked: RefCell<BTreeSet<String>>,
    pub is_listing: bool,
    pub allow_missing_meshes: bool,
}

impl Files for Disk {
    fn open(&self, referrer: &str, name: &str) -> Result<File, Missing> {
        let mut path = PathBuf::new();
        for part in Path::new(referrer).with_file_name(name).components() {
            if part == Component::ParentDir { _ = path.pop() } else { path.push(part) }
        }
        let path = path.display().to_string();
        self.asked.borrow_mut().insert(path.clone());
        let bytes = self.files.get(&path).ok_or_else(|| Missing { tried: vec![path.clone()] })?;
        Ok(File { path, bytes: bytes.as_slice().into() })
    }

    fn is_listing(&self) -> bool {
        self.is_listing
    }
}

impl Disk {
    pub fn holding(files: &[(&str, &[u8])]) -> Self {
        Self {
            files: files.iter().map(|&(path, bytes)| (path.to_owned(), bytes.to_vec())).collect(),
            ..Self::default()
        }
    }

    pub fn load(&self, bytes: &[u8]) -> Result<Reading, Fault> {
        let source = SceneSource {
            source: Some(Source::Content(bytes.to_vec())),
            file_name: "robots/a.xml".into(),
            allow_missing_meshes: self.allow_missing_meshes,
            ..Default::default()
        };
        tickd_scene::read(source, self, Purpose::World)
    }

    pub fn read(&self, sections: &str) -> Result<Reading, Fault> {
        self.load(wrapped(sections).as_bytes())
    }
}

pub fn wrapped(sections: &str) -> String {
    format!("<mujoco>{sections}</mujoco>")
}

pub fn read(sections: &str) -> Scene {
    Disk::default().read(sections).unwrap().scene
}

/// As the model `m` of a scene.
pub fn read_at_keyframe(sections: &str, keyframe: &str) -> Result<Scene, Fault> {
    let disk = Disk::holding(&[("robots/m.xml", wrapped(sections).as_bytes())]);
    Ok(disk.load(format!("models: [{{name: m, file: m.xml, keyframe: '{keyframe}'}}]").as_bytes())?.scene)
}

pub fn refusal(sections: &str) -> String {
    Disk::default().read(sections).unwrap_err().to_string()
}

/// Without their places.
pub fn report(sections: &str) -> Vec<String> {
    Disk::default().read(sections).unwrap().warnings.iter().map(|warning| warning.problem().to_owned()).collect()
}

#[track_caller]
pub fn body<'a>(scene: &'a Scene, name: &str) -> &'a Body {
    scene.bodies.iter().find(|body| body.name == name).unwrap()
}

#[track_caller]
pub fn joint<'a>(scene: &'a Scene, name: &str) -> &'a Joint {
    scene.joints.iter().find(|joint| joint.name == name).unwrap()
}

pub fn body_names(scene: &Scene) -> Vec<&str> {
    scene.bodies.iter().map(|body| body.name.as_str()).collect()
}

pub fn xyz(vector: Option<Vec3>) -> [f64; 3] {
    vector.unwrap().to_array()
}

/// Where a rotation takes a vector.
pub fn turned(rotation: Option<Quaternion>, vector: [f64; 3]) -> [f64; 3] {
    (DQuat::from_array(rotation.unwrap().to_array()) * DVec3::from(vector)).into()
}

#[track_caller]
pub fn close<const N: usize>(found: [f64; N], wanted: [f64; N]) {
    let is_close =
        found.iter().zip(wanted).all(|(found, wanted)| (found - wanted).abs() <= 1e-6 * wanted.abs().max(1.0));
    assert!(is_close, "found {found:?}, wanted {wanted:?}");
}

/// The corner of a unit cube.
pub const TETRAHEDRON: &[u8] = b"v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";
