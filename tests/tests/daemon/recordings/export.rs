use std::fs;

use tickd_client::v1::Remove;
use tickd_tests::scenes::{rain, spawn};
use tickd_tests::{Folder, Server};

use super::{pretend_another_engine_wrote, record_run, record_yard, recorded_world, replay, stop_and_fetch};
use crate::cli::{fail, succeed};

fn table(text: &str) -> Vec<Vec<String>> {
    let reader = csv::ReaderBuilder::new().has_headers(false).from_reader(text.as_bytes());
    reader.into_records().map(|row| row.unwrap().iter().map(str::to_owned).collect()).collect()
}

#[tokio::test]
async fn chosen_bodies_and_joints_are_exported_to_the_bit() {
    let folder = Folder::empty();
    let (file, states) = record_yard(&folder, 50).await;
    let out = folder.write("out.csv", "an earlier file");
    assert!(fail(replay(&file, "--body bal --csv").arg(&out)).contains("did you mean \"ball\"?"));
    assert_eq!(fs::read_to_string(&out).unwrap(), "an earlier file");
    assert!(fail(replay(&file, "--csv").arg(&file)).contains("is the recording itself"));

    succeed(replay(&file, "--body late --body crate.* --body crate.2 --joint hinge --csv").arg(&out));
    let rows = table(&fs::read_to_string(&out).unwrap());
    assert_eq!((rows.len(), rows[0].len()), (1 + 51, 3 + 4 * 13 + 3));
    let column = |name: &str| rows[0].iter().position(|it| it == name).unwrap();
    for (row, state) in rows[1..].iter().zip(&states) {
        assert_eq!((row[column("tick")].parse(), row[column("time")].parse()), (Ok(state.tick), Ok(state.time)));
        assert_eq!(row[column("joint:hinge:velocity")].parse(), Ok(state.joint("hinge").unwrap().velocity));
        for name in ["late", "crate.2"] {
            let cell = |part: &str| row[column(&format!("body:{name}:{part}"))].parse::<f32>().ok();
            let body = state.body(name).map(|it| [it.position[2], it.rotation[3], it.angular_velocity[0]]);
            assert_eq!(["z", "qw", "wx"].map(cell), body.map_or([None; 3], |numbers| numbers.map(Some)));
        }
    }
}

#[test]
fn no_name_can_pass_for_a_formula_or_a_number() {
    let folder = Folder::empty();
    let names = ["=1+1", "@SUM(A1)", "-2", "007", "1e5", "a,\"b\"", "épaule"];
    let bodies = names.map(|name| serde_json::json!({ "name": name, "kind": "fixed", "shape": { "sphere": 1 } }));
    let file = record_run(&folder, &serde_json::json!({ "bodies": bodies }).to_string(), 1);
    let header = table(&succeed(&mut replay(&file, "--csv -"))).remove(0);
    assert_eq!(header[3..].iter().step_by(13).cloned().collect::<Vec<_>>(), names.map(|it| format!("body:{it}:x")));
}

#[test]
fn a_large_world_has_a_row_for_each_tick_unless_the_engine_has_changed() {
    let folder = Folder::empty();
    let file = record_run(&folder, &rain(24), 7);
    let every = table(&succeed(&mut replay(&file, "--csv - --body drop.575")));
    assert_eq!(every[1..].iter().map(|row| &row[1]).collect::<Vec<_>>(), ["0", "1", "2", "3", "4", "5", "6", "7"]);

    pretend_another_engine_wrote(&file);
    let output = replay(&file, "--csv - --body drop.575").output().unwrap();
    assert!(String::from_utf8(output.stderr).unwrap().contains("leave some ticks out"));
    assert_eq!(table(&String::from_utf8(output.stdout).unwrap()), [0, 1, 4, 7, 8].map(|row| every[row].clone()));
}

#[tokio::test]
async fn a_body_that_lasts_one_tick_in_a_large_world_is_exported() {
    let (server, folder) = (Server::start(&["--paused"]), Folder::empty());
    let world = recorded_world(&server, &rain(24)).await;
    world.step_with(1, vec![spawn("{name: brief, shape: {sphere: 0.1}, position: [-9, 0, 0]}")]).await.unwrap();
    world.step_with(4, vec![Remove { body: Some("brief".into()) }.into()]).await.unwrap();
    let rows = table(&succeed(&mut replay(&stop_and_fetch(&world, &folder).await, "--csv - --body brief")));
    assert_eq!(rows[1..].iter().map(|row| &row[3]).collect::<Vec<_>>(), ["", "-9.0", "", "", "", ""]);
}
