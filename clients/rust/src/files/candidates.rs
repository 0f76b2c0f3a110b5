//! The paths that a name in a robot file may stand for, best first. Nothing here touches the disk.

use std::path::{Component, Path, PathBuf};
use std::{env, ffi::OsString, iter};

/// What a search takes from the process.
#[derive(Clone, Debug, Default)]
pub struct Environment {
    pub working_directory: PathBuf,
    pub ros_package_path: Option<OsString>,
    pub ament_prefix_path: Option<OsString>,
}

impl Environment {
    pub fn of_process() -> Self {
        Self {
            working_directory: env::current_dir().unwrap_or_default(),
            ros_package_path: env::var_os("ROS_PACKAGE_PATH"),
            ament_prefix_path: env::var_os("AMENT_PREFIX_PATH"),
        }
    }

    pub(super) fn absolute(&self, path: impl AsRef<Path>) -> PathBuf {
        normalised(&self.working_directory.join(path))
    }

    /// The folders that hold packages, in the order in which they are searched.
    pub(super) fn package_folders(&self, package_path: &[PathBuf]) -> Vec<PathBuf> {
        let folders = |list: &Option<OsString>| -> Vec<PathBuf> {
            list.iter().flat_map(env::split_paths).filter(|folder| !folder.as_os_str().is_empty()).collect()
        };
        let shares = folders(&self.ament_prefix_path).into_iter().map(|prefix| prefix.join("share"));
        let all = package_path.iter().cloned().chain(folders(&self.ros_package_path)).chain(shares);
        all.map(|folder| self.absolute(folder)).collect()
    }
}

pub(super) fn last_component(name: &str) -> &str {
    name.rsplit(['/', '\\']).next().unwrap_or(name)
}

/// Where to look for `name`, which a file in `folder` names. No path comes twice.
pub(super) fn candidates(name: &str, folder: &Path, package_folders: &[PathBuf]) -> Vec<PathBuf> {
    let name = name.replace('\\', "/");
    let path = without_prefix(&name, "file://").unwrap_or(&name);
    let mut paths = match package_and_rest(path) {
        Some((package, rest)) => in_package(package, rest.trim_start_matches('/'), folder, package_folders),
        None if is_absolute(path) => iter::once(PathBuf::from(path)).chain(tails(path, folder)).collect(),
        None => folder.ancestors().map(|above| above.join(path)).collect(),
    };
    paths.push(folder.join(last_component(path)));

    let mut distinct = Vec::new();
    // Another system's absolute path would be relative on this one.
    for path in paths.iter().filter(|path| path.is_absolute()).map(|path| normalised(path)) {
        if !distinct.contains(&path) {
            distinct.push(path);
        }
    }
    distinct
}

fn package_and_rest(name: &str) -> Option<(&str, &str)> {
    match without_prefix(name, "package://").or_else(|| without_prefix(name, "model://")) {
        Some(url) => url.trim_start_matches('/').split_once('/'),
        None => name.strip_prefix("$(find ")?.split_once(')').map(|(package, rest)| (package.trim(), rest)),
    }
}

fn in_package(package: &str, rest: &str, folder: &Path, package_folders: &[PathBuf]) -> Vec<PathBuf> {
    let mut roots = Vec::new();
    for listed in package_folders {
        roots.push(listed.join(package));
        if listed.file_name().is_some_and(|name| name.eq_ignore_ascii_case(package)) {
            roots.push(listed.clone());
        }
    }
    roots.extend(folder.ancestors().map(|above| above.join(package)));
    // A download or a clone often has another name than the package in it.
    roots.extend(folder.ancestors().map(Path::to_owned));
    roots.iter().map(|root| root.join(rest)).collect()
}

fn is_absolute(path: &str) -> bool {
    matches!(path.as_bytes(), [b'/', ..] | [b'a'..=b'z' | b'A'..=b'Z', b':', b'/', ..])
}

/// An absolute path from the author's machine usually ends as the path on this one does.
fn tails<'a>(path: &'a str, folder: &'a Path) -> impl Iterator<Item = PathBuf> + 'a {
    let tails = path.match_indices('/').map(|(slash, _)| path[slash..].trim_start_matches('/'));
    tails.flat_map(move |tail| folder.ancestors().take(2).map(move |near| near.join(tail)))
}

fn without_prefix<'a>(name: &'a str, prefix: &str) -> Option<&'a str> {
    name.split_at_checked(prefix.len()).filter(|(start, _)| start.eq_ignore_ascii_case(prefix)).map(|(_, rest)| rest)
}

/// Drops `.` and `..` by the letter, so that a path keeps the symlinks that its user wrote.
fn normalised(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => _ = normal.pop(),
            other => normal.push(other),
        }
    }
    normal
}
