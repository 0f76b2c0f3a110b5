//! What the fuzz targets do with an input. tickd-scene's tests compile this file too, so that it cannot rot.
//!
//! An input is a file. What follows `SEPARATOR` in it is the content of every file named that is not a specimen.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use tickd_proto::Fault;
use tickd_proto::v1::{Scene, SceneSource, scene_source::Source};
use tickd_scene::{File, Files, Missing, Purpose};

pub const SEPARATOR: &[u8] = b"\n@@@\n";

/// The files of `tests/specimens`, by name.
pub static SPECIMENS: LazyLock<HashMap<String, Arc<[u8]>>> = LazyLock::new(|| {
    let mut candidates = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().map(|it| it.join("tests/specimens"));
    let entries = candidates.find_map(|folder| fs::read_dir(folder).ok()).expect("the folder of specimens");
    let read = |entry: fs::DirEntry| Some((entry.file_name().into_string().ok()?, fs::read(entry.path()).ok()?.into()));
    entries.map(|entry| entry.ok().and_then(read).expect("a specimen can be read")).collect()
});

pub fn yaml(input: &[u8]) -> Result<Scene, Fault> {
    scene("input.yaml", input)
}

pub fn fx2d(input: &[u8]) -> Result<Scene, Fault> {
    scene("Scene.yml", input)
}

pub fn urdf(input: &[u8]) -> Result<Scene, Fault> {
    scene("input.urdf", input)
}

pub fn mjcf(input: &[u8]) -> Result<Scene, Fault> {
    scene("input.xml", input)
}

/// The first line is the extension of a mesh or an image, which then goes to each reader in each role that it can have.
pub fn mesh(input: &[u8]) -> Result<Scene, Fault> {
    let (extension, input) = split(input, b"\n");
    let name = format!("input.{}", String::from_utf8_lossy(extension));
    let scenes: &[&str] = match extension {
        b"stl" | b"obj" | b"dae" | b"gltf" | b"glb" => &[
            "<robot><link name='a'><visual><geometry><mesh filename='FILE'/></geometry></visual>
             <collision><geometry><mesh filename='FILE'/></geometry></collision></link></robot>",
            "<mujoco><asset><mesh name='m' file='FILE'/></asset>
             <worldbody><body><freejoint/><geom type='mesh' mesh='m'/></body></worldbody></mujoco>",
        ],
        b"png" | b"jpg" | b"bmp" | b"tga" => &[
            "background: FILE",
            "bodies: [{name: a, shape: {heightfield: {size: [1, 1], height: 1, image: FILE}}}]",
            "<mujoco><asset><hfield name='h' size='1 1 1 1' file='FILE'/></asset>
             <worldbody><geom type='hfield' hfield='h'/></worldbody></mujoco>",
        ],
        _ => return Err(Fault::invalid("", "the first line is not an extension")),
    };
    let folder = Folder::new(&name, input);
    let results = scenes.iter().map(|scene| {
        let source = SceneSource { source: Some(Source::Text(scene.replace("FILE", &name))), ..Default::default() };
        folder.load(source, Purpose::World)
    });
    results.reduce(Result::or).expect("there are scenes")
}

fn scene(name: &str, input: &[u8]) -> Result<Scene, Fault> {
    let folder = Folder::new(name, input);
    // The length picks the options, so that any file is a seed as it stands.
    let [is_spawn, fixed_base, allow_missing_meshes] = [1, 2, 4].map(|bit| input.len() & bit != 0);
    let (source, file_name) = (Some(Source::Content(folder.content.to_vec())), name.to_owned());
    let source = SceneSource { source, file_name, fixed_base, allow_missing_meshes, ..Default::default() };
    folder.load(source, if is_spawn { Purpose::Spawn } else { Purpose::World })
}

fn split<'a>(input: &'a [u8], mark: &[u8]) -> (&'a [u8], &'a [u8]) {
    let start = input.windows(mark.len()).position(|window| window == mark);
    start.map_or((input, &[]), |start| (&input[..start], &input[start + mark.len()..]))
}

struct Folder<'a> {
    name: &'a str,
    content: Arc<[u8]>,
    any_other: Arc<[u8]>,
}

impl<'a> Folder<'a> {
    fn new(name: &'a str, input: &[u8]) -> Self {
        let (content, any_other) = split(input, SEPARATOR);
        Self { name, content: content.into(), any_other: any_other.into() }
    }

    /// Lists a scene's files and then reads it, as the server does.
    fn load(&self, source: SceneSource, purpose: Purpose) -> Result<Scene, Fault> {
        let pass = |is_listing| {
            let pass = Pass { folder: self, is_listing, asked: RefCell::default() };
            (tickd_scene::read(source.clone(), &pass, purpose), pass.asked.take())
        };
        let ((_, listed), (reading, needed)) = (pass(true), pass(false));
        let reading = reading.inspect_err(|fault| assert!(!fault.to_string().is_empty()))?;
        assert!(needed.is_subset(&listed), "a client would not have sent {:?}", needed.difference(&listed));
        for field in ["bodies[0].colliders[0].shape", "joints[0].axis", "timing"] {
            assert!(reading.map.locate(Fault::invalid(field, "is wrong")).to_string().contains("is wrong"));
        }
        Ok(reading.scene)
    }
}

struct Pass<'a> {
    folder: &'a Folder<'a>,
    is_listing: bool,
    asked: RefCell<BTreeSet<String>>,
}

impl Files for Pass<'_> {
    fn open(&self, _: &str, name: &str) -> Result<File, Missing> {
        self.asked.borrow_mut().insert(name.to_owned());
        let (folder, path) = (self.folder, name.rsplit('/').next().unwrap_or_default());
        let own = (path == folder.name).then_some(&folder.content);
        let bytes = own.or(SPECIMENS.get(path)).or(Some(&folder.any_other).filter(|it| !it.is_empty()));
        Ok(File { path: path.to_owned(), bytes: bytes.ok_or_else(Missing::default)?.clone() })
    }

    fn is_listing(&self) -> bool {
        self.is_listing
    }
}
