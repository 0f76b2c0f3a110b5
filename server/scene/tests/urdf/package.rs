//! A robot's files, in memory.

use std::cell::RefCell;
use std::collections::HashMap;

use tickd_proto::v1::{Body, Joint, SceneSource, Shape, Vec3, asset, scene_source::Source, shape};
use tickd_proto::{Fault, MeshData};
use tickd_scene::{File, Files, Missing, Purpose, Reading};

pub const INERTIAL: &str = r#"<inertial><mass value="2"/><inertia ixx="1" iyy="1" izz="1"/></inertial>"#;
pub const BALL: &str = r#"<collision><geometry><sphere radius="0.1"/></geometry></collision>"#;

#[derive(Default)]
pub struct Package {
    pub files: HashMap<String, Vec<u8>>,
    pub options: SceneSource,
    pub is_listing: bool,
    pub requests: RefCell<Vec<String>>,
}

impl Files for Package {
    fn open(&self, referrer: &str, name: &str) -> Result<File, Missing> {
        self.requests.borrow_mut().push(format!("{referrer} > {name}"));
        match self.files.get(name) {
            Some(bytes) => Ok(File { path: name.into(), bytes: bytes.clone().into() }),
            None => Err(Missing { tried: vec![format!("/here/{name}"), format!("/{name}")] }),
        }
    }

    fn is_listing(&self) -> bool {
        self.is_listing
    }
}

impl Package {
    pub fn of(files: &[(&str, &[u8])]) -> Self {
        Self { files: files.iter().map(|&(name, bytes)| (name.into(), bytes.into())).collect(), ..Self::default() }
    }

    pub fn read_as(&self, file_name: &str, content: impl Into<Vec<u8>>, purpose: Purpose) -> Result<Robot, Fault> {
        let source = Some(Source::Content(content.into()));
        tickd_scene::read(SceneSource { source, file_name: file_name.into(), ..self.options.clone() }, self, purpose)
            .map(Robot)
    }

    /// The robot with these elements, where its file puts it.
    pub fn read(&self, elements: &str) -> Result<Robot, Fault> {
        self.read_as("r.urdf", urdf(elements), Purpose::Spawn)
    }

    /// A link called "a" that has this mesh as a `role`, which is "visual" or "collision".
    pub fn read_mesh(&self, role: &str, name: &str) -> Result<Robot, Fault> {
        self.read(&link("a", &mesh(role, name)))
    }
}

#[derive(Debug)]
pub struct Robot(pub Reading);

impl Robot {
    pub fn body(&self, name: &str) -> &Body {
        self.0.scene.bodies.iter().find(|body| body.name == name).unwrap()
    }

    pub fn joint(&self, name: &str) -> &Joint {
        self.0.scene.joints.iter().find(|joint| joint.name == name).unwrap()
    }

    pub fn asset(&self, id: &str) -> &asset::Kind {
        self.0.scene.assets.iter().find(|asset| asset.id == id).unwrap().kind.as_ref().unwrap()
    }

    pub fn mesh(&self, shape: &Option<Shape>) -> MeshData {
        let Some(Shape { kind: Some(shape::Kind::Mesh(mesh)) }) = shape else { panic!("{shape:?} is not a mesh") };
        let asset::Kind::Mesh(mesh) = self.asset(&mesh.asset) else { panic!("an image is used as a mesh") };
        MeshData::unpack(mesh).unwrap()
    }

    /// The mesh of one of the first body's visuals.
    pub fn part(&self, index: usize) -> MeshData {
        self.mesh(&self.0.scene.bodies[0].visuals[index].shape)
    }

    pub fn colors(&self) -> Vec<Option<[u8; 4]>> {
        self.0.scene.bodies[0].visuals.iter().map(|visual| Some(visual.color?.to_rgba())).collect()
    }

    /// Each warning holds the text in its place, and there are no others.
    #[track_caller]
    pub fn assert_warns(&self, expected: &[&str]) {
        let said: Vec<_> = self.0.warnings.iter().map(Fault::to_string).collect();
        let agree = said.len() == expected.len() && said.iter().zip(expected).all(|(said, text)| said.contains(text));
        assert!(agree, "{said:#?} is not {expected:#?}");
    }
}

pub fn urdf(elements: &str) -> String {
    format!("<robot name=\"r\">\n{elements}\n</robot>\n")
}

pub fn read(elements: &str) -> Robot {
    Package::default().read(elements).unwrap()
}

#[track_caller]
pub fn assert_refused(result: Result<Robot, Fault>, expected: &str) {
    let said = result.unwrap_err().to_string();
    assert!(said.contains(expected), "{said:?} lacks {expected:?}");
}

/// One that has a mass.
pub fn link(name: &str, inside: &str) -> String {
    format!("<link name=\"{name}\">{INERTIAL}{inside}</link>\n")
}

pub fn joint(name: &str, kind: &str, [parent, child]: [&str; 2], inside: &str) -> String {
    format!(
        "<joint name=\"{name}\" type=\"{kind}\"><parent link=\"{parent}\"/><child link=\"{child}\"/>{inside}</joint>\n"
    )
}

pub fn mesh(role: &str, name: &str) -> String {
    format!("<{role}><geometry><mesh filename=\"{name}\"/></geometry></{role}>")
}

pub fn image(format: image::ImageFormat) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::RgbImage::from_pixel(3, 2, [10, 20, 30].into()).write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

#[track_caller]
pub fn assert_at(point: Option<Vec3>, expected: [f64; 3]) {
    let distance = glam::DVec3::from(point.unwrap().to_array()).distance(expected.into());
    assert!(distance < 1e-6, "{point:?} is not {expected:?}");
}

/// The corners of each triangle, to a micrometre.
pub fn corners(mesh: &MeshData) -> Vec<[[f32; 3]; 3]> {
    let corner = |index: u32| mesh.positions[index as usize].map(|part| (part * 1e6).round() / 1e6);
    mesh.triangles.iter().map(|triangle| triangle.map(corner)).collect()
}
