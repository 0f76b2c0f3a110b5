use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use tickd_proto::v1::{SceneSource, scene_source::Source};

use super::candidates::{Environment, candidates, last_component};
use super::letter_case;
use super::mentions::Mentions;
use crate::limits::{MAX_FILE_BYTES, MAX_NAME_BYTES, MAX_PATHS_TRIED};

const MODELS: [&str; 4] = ["urdf", "xacro", "xml", "mjcf"];
const MESHES: [&str; 7] = ["stl", "obj", "mtl", "dae", "gltf", "glb", "msh"];
const IMAGES: [&str; 5] = ["png", "jpg", "jpeg", "bmp", "tga"];

/// Finds the files of one scene on this machine.
///
/// The questions may come from a server that is not trusted. So it gives only models, meshes and images, and only those
/// that the scene names, itself or through files that it has already given.
#[derive(Debug)]
pub struct FileFinder {
    package_folders: Vec<PathBuf>,
    /// The scene by its `file_name`, and each file found by its path.
    given: HashMap<String, GivenFile>,
}

#[derive(Debug)]
struct GivenFile {
    folder: PathBuf,
    bytes: Arc<[u8]>,
    mentions: OnceLock<Mentions>,
}

impl FileFinder {
    /// `package_path` is searched for packages before `ROS_PACKAGE_PATH` and `AMENT_PREFIX_PATH`.
    pub fn new(source: &SceneSource, package_path: &[PathBuf]) -> Self {
        Self::with_environment(source, package_path, &Environment::of_process())
    }

    pub fn with_environment(source: &SceneSource, package_path: &[PathBuf], environment: &Environment) -> Self {
        let bytes = match &source.source {
            Some(Source::Text(text)) => text.as_bytes(),
            Some(Source::Content(content)) => content,
            _ => &[],
        };
        let folder = environment.absolute(Path::new(&source.file_name).parent().unwrap_or(Path::new("")));
        let scene = GivenFile { folder, bytes: bytes.into(), mentions: OnceLock::new() };
        let given = HashMap::from([(source.file_name.clone(), scene)]);
        Self { package_folders: environment.package_folders(package_path), given }
    }

    /// The path and bytes of the file that `referrer` calls `name`. The error is the paths tried, or why it is refused.
    pub fn find(&mut self, referrer: &str, name: &str) -> Result<(String, Arc<[u8]>), Vec<String>> {
        let refusal = |reason: String| vec![format!("not sent: {reason}")];
        let folder = self.permit(referrer, name).map_err(refusal)?;
        let candidates = candidates(name, folder, &self.package_folders);
        let Some(path) = candidates.iter().find_map(|candidate| letter_case::file_at(candidate)) else {
            return Err(candidates.iter().take(MAX_PATHS_TRIED).map(|path| path.display().to_string()).collect());
        };
        let bytes = self.read(referrer, &path).map_err(|problem| refusal(format!("{} {problem}", path.display())))?;
        Ok((path.display().to_string(), bytes))
    }

    /// The folder to search from, if `referrer` may ask for `name`. It is settled before the disk is touched.
    fn permit(&self, referrer: &str, name: &str) -> Result<&Path, String> {
        let file = self.given.get(referrer).ok_or("the file said to name it is not one of this scene's")?;
        if name.len() > MAX_NAME_BYTES {
            return Err(format!("its name is longer than {MAX_NAME_BYTES} bytes"));
        }
        if !is_sendable(name, referrer) {
            return Err("its extension is not that of a model, mesh or image".to_owned());
        }
        let file_name = last_component(name);
        let is_named = file.mentions().include(file_name)
            // MJCF's paths start from the main file, even those that an included one holds.
            || (has_plain_extension(name) && self.given.values().any(|given| given.mentions().include(file_name)));
        if !is_named {
            return Err(format!("{file_name:?} is not written in the scene's files"));
        }
        Ok(&file.folder)
    }

    fn read(&mut self, referrer: &str, path: &Path) -> Result<Arc<[u8]>, String> {
        let unreadable = |reason| format!("cannot be read: {reason}");
        let target = fs::canonicalize(path).map_err(unreadable)?;
        if !is_sendable(&target.to_string_lossy(), referrer) {
            return Err("is a link to a file that is no model, mesh or image".to_owned());
        }
        let key = path.display().to_string();
        if let Some(file) = self.given.get(&key) {
            return Ok(file.bytes.clone());
        }
        if fs::metadata(&target).map_err(unreadable)?.len() > MAX_FILE_BYTES {
            return Err(format!("is larger than {} MiB", MAX_FILE_BYTES >> 20));
        }
        let bytes: Arc<[u8]> = fs::read(&target).map_err(unreadable)?.into();
        let folder = path.parent().unwrap_or(path).to_owned();
        self.given.insert(key, GivenFile { folder, bytes: bytes.clone(), mentions: OnceLock::new() });
        Ok(bytes)
    }
}

impl GivenFile {
    fn mentions(&self) -> &Mentions {
        self.mentions.get_or_init(|| Mentions::of(&self.bytes))
    }
}

/// `.bin` and YAML files could hold anything, so only the formats that need them may ask for them.
fn is_sendable(name: &str, referrer: &str) -> bool {
    match extension(name).as_str() {
        "bin" => matches!(extension(referrer).as_str(), "gltf" | "glb"),
        "yaml" | "yml" => {
            referrer.is_empty() || matches!(extension(referrer).as_str(), "xacro" | "yaml" | "yml" | "json")
        }
        _ => has_plain_extension(name),
    }
}

fn has_plain_extension(name: &str) -> bool {
    [&MODELS[..], &MESHES, &IMAGES].concat().contains(&extension(name).as_str())
}

fn extension(name: &str) -> String {
    Path::new(last_component(name)).extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
