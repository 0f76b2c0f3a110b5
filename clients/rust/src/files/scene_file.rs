use std::{fs, io, path::Path};

use tickd_proto::v1::{SceneSource, scene_source::Source};

use crate::Error;

/// The scene that a user means by `scene`: a file if there is one, else a built-in scene's name.
pub fn scene_source(scene: impl AsRef<Path>) -> Result<SceneSource, Error> {
    let path = scene.as_ref();
    let bare_name = path.to_str().filter(|name| !name.contains(['.', '/', '\\']));
    let source = match (fs::read(path), bare_name) {
        (Ok(content), _) => Source::Content(content),
        (Err(reason), Some(name)) if reason.kind() == io::ErrorKind::NotFound || path.is_dir() => {
            return Ok(SceneSource::builtin(name));
        }
        (Err(reason), _) => return Err(Error::File { path: path.to_owned(), reason }),
    };
    Ok(SceneSource { source: Some(source), file_name: path.display().to_string(), ..Default::default() })
}
