//! Files in memory, round a scene called `a.yaml`.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use tickd_proto::Fault;
use tickd_proto::v1::{Scene, SceneSource, Vec3, scene_source::Source};
use tickd_scene::{File, Files, Missing, Purpose, Reading};

#[derive(Default)]
pub struct Folder {
    files: BTreeMap<String, Vec<u8>>,
    pub asked: RefCell<BTreeSet<String>>,
}

impl Files for Folder {
    fn open(&self, _: &str, name: &str) -> Result<File, Missing> {
        self.asked.borrow_mut().insert(name.to_owned());
        let bytes = self.files.get(name).ok_or_else(|| Missing { tried: vec![format!("/scenes/{name}")] })?;
        Ok(File { path: name.to_owned(), bytes: bytes.as_slice().into() })
    }
}

impl Folder {
    pub fn with(mut self, name: &str, bytes: impl AsRef<[u8]>) -> Self {
        self.files.insert(name.to_owned(), bytes.as_ref().to_vec());
        self
    }

    pub fn read(&self, bytes: impl AsRef<[u8]>) -> Result<Reading, Fault> {
        let source = Some(Source::Content(bytes.as_ref().to_vec()));
        tickd_scene::read(
            SceneSource { source, file_name: "a.yaml".into(), ..Default::default() },
            self,
            Purpose::World,
        )
    }

    pub fn refusal(&self, text: &str) -> String {
        self.read(text).unwrap_err().to_string()
    }
}

pub fn read(text: &str) -> Scene {
    Folder::default().read(text).unwrap().scene
}

pub fn warnings(reading: &Reading) -> Vec<String> {
    reading.warnings.iter().map(Fault::to_string).collect()
}

/// What a user is told when the engine refuses a field.
pub fn located(reading: &Reading, field: &str) -> String {
    reading.map.locate(Fault::invalid(field, "is wrong")).to_string()
}

/// 16-bit grey.
pub fn png(width: u32, pixels: &[u16]) -> Vec<u8> {
    let image = image::ImageBuffer::<image::Luma<u16>, _>::from_raw(width, pixels.len() as u32 / width, pixels);
    let mut file = std::io::Cursor::new(Vec::new());
    image.unwrap().write_to(&mut file, image::ImageFormat::Png).unwrap();
    file.into_inner()
}

#[track_caller]
pub fn assert_near(actual: Option<Vec3>, expected: [f64; 3]) {
    let actual = actual.unwrap().to_array();
    assert!(actual.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-9), "{actual:?} is not {expected:?}");
}
