//! How every verb gets at a scene file and the files that it names.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use anyhow::bail;
use clap::Args;
use clap::builder::BoolishValueParser;
use tickd_client::{Client, internal::FileFinder};
use tickd_proto::v1::{SceneSource, scene_source::Source};
use tickd_scene::{File, Files, Missing, Purpose};

use crate::input::SceneInput;

const PATH_SEPARATOR: char = if cfg!(windows) { ';' } else { ':' };

/// What else tickd writes, by how it begins.
const OTHER_FILES: [(&[u8], &str); 2] = [
    (b"TICKDCKP", "a checkpoint, which `tickd restore` puts into a running server"),
    (mcap::MAGIC, "a recording, which `tickd replay` opens"),
];

#[derive(Args)]
pub struct FileFlags {
    /// Fix the base of a URDF or MJCF robot to the world
    #[arg(long, env = "TICKD_FIXED_BASE", value_parser = BoolishValueParser::new())]
    fixed_base: bool,
    /// Start an MJCF file from this keyframe: its name, or its number from 0
    #[arg(long, env = "TICKD_KEYFRAME", value_name = "KEY")]
    keyframe: Option<String>,
    /// A folder that holds ROS packages, searched before ROS_PACKAGE_PATH. May be given more than once
    #[arg(long, env = "TICKD_PACKAGE_PATH", value_name = "DIR", value_delimiter = PATH_SEPARATOR)]
    package_path: Vec<String>,
    /// Make a collision mesh that is not found a warning, not an error
    #[arg(long, env = "TICKD_ALLOW_MISSING_MESHES", value_parser = BoolishValueParser::new())]
    allow_missing_meshes: bool,
}

impl FileFlags {
    /// A file, or a built-in scene.
    pub fn source(&self, scene: &Path) -> anyhow::Result<SceneSource> {
        let Self { fixed_base, allow_missing_meshes, .. } = *self;
        let source = tickd_client::scene_source(scene)?;
        if let Some(Source::Content(content)) = &source.source
            && let Some((_, what)) = OTHER_FILES.iter().find(|(magic, _)| content.starts_with(magic))
        {
            bail!("{} is not a scene; it is {what}", scene.display());
        }
        Ok(SceneSource {
            fixed_base,
            allow_missing_meshes,
            keyframe: self.keyframe.clone().unwrap_or_default(),
            ..source
        })
    }

    /// Reads a scene in this process, from this machine's disk.
    pub fn read(&self, scene: &Path) -> anyhow::Result<SceneInput> {
        let source = self.source(scene)?;
        let finder = FileFinder::new(&source, &self.package_path());
        Ok(SceneInput::read(source, &LocalFiles(RefCell::new(finder)), Purpose::World)?)
    }

    /// Has a client search the package path.
    pub fn searching(&self, client: Client) -> Client {
        client.with_package_path(self.package_path())
    }

    /// A variable that was extended from nothing has an empty entry.
    fn package_path(&self) -> Vec<PathBuf> {
        self.package_path.iter().filter(|folder| !folder.is_empty()).map(PathBuf::from).collect()
    }
}

/// The clients' own search, so that a scene means the same here as through a server.
struct LocalFiles(RefCell<FileFinder>);

impl Files for LocalFiles {
    fn open(&self, referrer: &str, name: &str) -> Result<File, Missing> {
        let (path, bytes) = self.0.borrow_mut().find(referrer, name).map_err(|tried| Missing { tried })?;
        Ok(File { path, bytes })
    }
}
