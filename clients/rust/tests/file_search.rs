//! Runs the table of search cases that every client shares.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use serde_json::Value;
use tickd_client::internal::{Environment, FileFinder};
use tickd_client::{scene_source, v1::SceneSource};

const TABLE: &str = include_str!("../../../tests/file_search_cases.json");

fn text(value: &Value) -> &str {
    value.as_str().expect("a string")
}

fn list(value: &Value) -> impl Iterator<Item = &str> {
    value.as_array().into_iter().flatten().map(text)
}

fn pairs(value: &Value) -> impl Iterator<Item = (&String, &str)> {
    value.as_object().into_iter().flatten().map(|(key, value)| (key, text(value)))
}

fn create_files(case: &Value, root: &Path) -> std::io::Result<()> {
    for (path, content) in pairs(&case["files"]) {
        let bytes: Vec<u8> = match case["encodings"][path].as_str() {
            Some("utf-16le") => content.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Some("utf-16be") => content.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            _ => content.into(),
        };
        fs::create_dir_all(root.join(path).parent().unwrap_or(root))?;
        fs::write(root.join(path), bytes)?;
    }
    list(&case["folders"]).try_for_each(|folder| fs::create_dir_all(root.join(folder)))?;
    pairs(&case["symlinks"]).try_for_each(|(link, target)| symlink(root.join(target), root.join(link)))
}

#[test]
fn every_case_of_the_shared_table_holds() {
    let table: Value = serde_json::from_str(TABLE).unwrap();
    let cases = table["cases"].as_array().unwrap();
    assert!(!cases.is_empty());
    for case in cases {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        let absolute = |path: &str| root.join(path).display().to_string();
        let case: Value = serde_json::from_str(&case.to_string().replace("{root}", root.to_str().unwrap())).unwrap();
        let title = text(&case["title"]);
        create_files(&case, &root).unwrap();

        let mut source = match case["scene"].as_str() {
            Some(scene) => scene_source(root.join(scene)).unwrap(),
            None => SceneSource::text(text(&case["text"])),
        };
        if let Some(file_name) = case["file_name"].as_str() {
            source.file_name = file_name.to_owned();
        }
        let environment = Environment {
            working_directory: root.join(case["working_directory"].as_str().unwrap_or_default()),
            ros_package_path: case["environment"]["ROS_PACKAGE_PATH"].as_str().map(Into::into),
            ament_prefix_path: case["environment"]["AMENT_PREFIX_PATH"].as_str().map(Into::into),
        };
        let package_path: Vec<PathBuf> = list(&case["package_path"]).map(|folder| root.join(folder)).collect();
        let mut finder = FileFinder::with_environment(&source, &package_path, &environment);
        for name in list(&case["earlier"]) {
            finder.find(&source.file_name, name).expect(title);
        }

        let referrer = case["referrer"].as_str().map_or(source.file_name, absolute);
        match (finder.find(&referrer, text(&case["name"])), case["expected"].as_str()) {
            (Ok((path, bytes)), Some(expected)) => {
                assert_eq!(path, absolute(expected), "{title}");
                assert_eq!(*bytes, fs::read(path).unwrap(), "{title}");
            }
            (Err(tried), None) => {
                assert!((1..=20).contains(&tried.len()), "{title}: {tried:?}");
                assert!(list(&case["tried"]).all(|path| tried.contains(&absolute(path))), "{title}: {tried:?}");
            }
            (answer, expected) => panic!("{title}: expected {expected:?}, got {answer:?}"),
        }
    }
}
