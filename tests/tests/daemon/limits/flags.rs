//! `--limit`, `tickd limits`, and the manual's table.

use serde_json::json;
use tickd_proto::limits::{ALL, NO_CEILING};
use tickd_tests::Folder;

use super::{assert_names_limit, boxes_at_one_point};
use crate::cli::{fail, json_of, succeed, tickd};

#[test]
fn the_manual_has_the_table_of_the_code() {
    let manual = include_str!("../../../../docs/limits.md");
    let table = manual.split("\n## ").find(|section| section.starts_with("The limits\n")).unwrap();
    let rows: Vec<_> = table.lines().filter(|line| line.starts_with("| `")).collect();
    let expected = ALL.iter().map(|it| {
        let ceiling = if it.ceiling == NO_CEILING { "none".to_owned() } else { it.show(it.ceiling) };
        format!("| `{}` | {} | {ceiling} | {} |", it.name(), it.show(it.default), it.meaning)
    });
    assert_eq!(rows, expected.collect::<Vec<_>>());
}

#[test]
fn flags_add_to_the_variable_and_win_over_it() {
    let mut command = tickd("limits --limit file-bytes=1GiB,rays=7 --limit rays=8");
    let listed = json_of(command.env("TICKD_LIMITS", "bodies=5, rays=6,"));
    let entry = |name| listed.as_array().unwrap().iter().find(|it| it["name"] == name).unwrap();
    let values = ["bodies", "rays", "file-bytes", "worlds"].map(|name| &entry(name)["value"]);
    assert_eq!(values, [&json!(5), &json!(8), &json!(1 << 30), &json!(1024)]);
    assert_eq!((&entry("bodies")["default"], &entry("file-bytes")["unit"]), (&json!(50_000), &json!("bytes")));
    assert_eq!(succeed(&mut tickd("limits")).lines().count(), 1 + ALL.len());
}

#[test]
fn a_wrong_setting_is_refused_with_its_cause() {
    for (setting, cause) in [
        ("bodes=5", "did you mean \"bodies\"?"),
        ("bodies", "is not NAME=VALUE"),
        ("bodies=1MiB", "must be a whole number"),
        ("bodies=-1", "must be a whole number"),
        ("bodies=0", "must be from 1 to"),
        ("file-bytes=much", "must be a size"),
        ("file-bytes=-1MiB", "must be a size"),
        ("xml-nesting=401", "must be from 1 to 400"),
    ] {
        let message = fail(&mut tickd(&format!("check demo --limit {setting}")));
        assert!(message.contains("--limit") && message.contains(cause), "{message}");
    }
    assert!(fail(tickd("serve").env("TICKD_LIMITS", "nonsense=1")).contains("TICKD_LIMITS"));
}

#[test]
fn run_and_check_take_a_limit_that_is_above_its_default() {
    let folder = Folder::empty();
    let scene = folder.write("scene.yaml", boxes_at_one_point(300));
    for verb in ["check", "run --ticks 0"] {
        assert_names_limit("overlaps", &fail(tickd(verb).arg(&scene)));
        succeed(tickd(verb).arg(&scene).arg("--limit=overlaps=50000"));
    }
}
