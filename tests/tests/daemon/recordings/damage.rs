use std::fs;

use serde_json::{Value, json};
use tickd_client::v1::{RecordedChange, RecordingHeader, journal_entry};
use tickd_tests::Folder;
use tickd_tests::scenes::BALL;

use super::{record_run, replay, rewrite};
use crate::cli::{fail, json_of};

#[test]
fn a_file_cut_anywhere_verifies_up_to_the_cut() {
    let folder = Folder::empty();
    let whole = fs::read(record_run(&folder, BALL, 100)).unwrap();
    let chunks = mcap::Summary::read(&whole).unwrap().unwrap().chunk_indexes;
    let ends: Vec<_> = chunks.iter().map(|it| (it.chunk_start_offset + it.chunk_length) as usize).collect();
    let mut random = fastrand::Rng::with_seed(0);
    let near_ends = ends.iter().flat_map(|end| [end - 1, *end, end + 1, end + 9]);
    let anywhere = (0..24).map(|_| random.usize(..ends[ends.len() - 1]));
    for cut in near_ends.chain(anywhere).chain([0, 3, 8, 20]).chain([1, 8, 30, 999].map(|it| whole.len() - it)) {
        let output = replay(&folder.write("cut.mcap", &whole[..cut]), "--verify --json").output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        if cut < ends[0] {
            assert_eq!(output.status.code(), Some(1), "at {cut}: {message}");
            assert!(message.contains("cut off before its first state"), "at {cut}: {message}");
            continue;
        }
        assert!(output.status.success() && message.contains("cut off after tick"), "at {cut}: {message}");
        // The log time is the simulated time.
        let last = &chunks[ends.partition_point(|&end| end <= cut) - 1];
        let verdict: Value = serde_json::from_slice(&output.stdout).unwrap();
        let ticks = (last.message_end_time as f64 * 60e-9).round() as u64;
        assert_eq!((&verdict["ticks"], &verdict["complete"]), (&json!(ticks), &json!(false)), "at {cut}");
    }

    let zeros_after = folder.write("zeros.mcap", [&whole[..ends[ends.len() - 1]], &[0; 4096]].concat());
    assert_eq!(json_of(&mut replay(&zeros_after, "--verify"))["ticks"], 100);
}

#[test]
fn a_flipped_bit_is_an_error() {
    let folder = Folder::empty();
    let whole = fs::read(record_run(&folder, BALL, 40)).unwrap();
    let chunks = mcap::Summary::read(&whole).unwrap().unwrap().chunk_indexes;
    let (second, mut random) = (chunks[1].chunk_start_offset as usize, fastrand::Rng::with_seed(0));
    // A chunk's opcode, its length and its checksum; then anywhere but the closing magic, whose loss reads as a cut.
    let places = [0, second, second + 1, second + 6, second + 33];
    for place in places.into_iter().chain((0..40).map(|_| random.usize(..whole.len() - 8))) {
        let mut bytes = whole.clone();
        bytes[place] ^= 1 << (place % 8);
        let message = fail(&mut replay(&folder.write("flipped.mcap", bytes), "--verify"));
        assert!(message.contains(if place < 8 { "not an MCAP file" } else { "is damaged" }), "at {place}: {message}");
    }
}

#[test]
fn what_is_not_a_recording_of_this_version_is_refused_by_name() {
    let folder = Folder::empty();
    let mut foreign = mcap::Writer::new(fs::File::create(folder.path("foreign.mcap")).unwrap()).unwrap();
    foreign.finish().unwrap();
    for (file, cause) in [
        (folder.path("foreign.mcap"), "not one that tickd recorded"),
        (folder.write("scene.yaml", BALL), "is not an MCAP file"),
        (folder.write("saved.tickd", "TICKDCKP...."), "it is a checkpoint"),
        (folder.path("missing.mcap"), "missing.mcap: cannot read the recording: No such file"),
        (folder.path(""), "it is not a file"),
    ] {
        let message = fail(&mut replay(&file, ""));
        assert!(message.contains(cause), "{message}");
    }

    let file = record_run(&folder, BALL, 3);
    rewrite(&file, "/tickd/journal", |change: &mut RecordedChange| {
        change.entries[0].kind = Some(journal_entry::Kind::Ticks(u64::MAX));
    });
    assert!(fail(&mut replay(&file, "--verify")).contains("one change has several ticks"));
    rewrite(&file, "/tickd/header", |header: &mut RecordingHeader| header.format_version = 2);
    let message = fail(&mut replay(&file, "--verify"));
    assert!(message.contains("has format version 2") && message.contains("upgrade tickd"), "{message}");
}
