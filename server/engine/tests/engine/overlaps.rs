use tickd_engine::{Opener, Worker, World};
use tickd_proto::v1::{Command, Remove, Reset, Schedule, SetBody};
use tickd_proto::{Fault, FaultKind};

use crate::rig::{Rig, add, scene, set, spawn, vec3};

/// The most boxes that fit at one point: the k-th has k - 32 beyond its allowance.
const MOST_AT_A_POINT: usize = 232;

fn boxes(count: usize, keys: impl Fn(usize) -> String) -> String {
    let body = |index| format!("- {{name: box{index}, shape: {{box: [1, 1, 1]}}, {}}}\n", keys(index));
    format!("bodies:\n{}", (0..count).map(body).collect::<String>())
}

fn grid(count: [usize; 3], spacing: f64, shape: &str) -> String {
    format!("{{name: it, shape: {shape}, repeat: {{count: {count:?}, spacing: {:?}}}}}", [spacing; 3])
}

fn load(text: &str) -> Result<(), Fault> {
    World::new(scene(text), &Worker::new().unwrap()).map(drop)
}

fn teleport(index: usize, x: f64) -> Command {
    SetBody { position: vec3(x, 0.0, 0.0), ..set(&format!("box{index}")) }.into()
}

fn row(count: usize) -> Rig {
    Rig::new(&boxes(count, |index| format!("position: [{}, 9, 0]", 2 * index)))
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(outcome: Result<T, Fault>) {
    let fault = outcome.unwrap_err();
    assert!(fault.kind() == FaultKind::ResourceExhausted && fault.problem().contains("overlaps="), "{fault}");
}

#[test]
fn boxes_at_one_point_meet_the_same_limit_all_at_once_and_one_by_one() {
    load(&boxes(MOST_AT_A_POINT, |_| String::new())).unwrap();
    assert_refused(load(&boxes(MOST_AT_A_POINT + 1, |_| String::new())));

    let mut rig = Rig::new(&boxes(MOST_AT_A_POINT - 2, |_| String::new()));
    // Each is larger than all before it, so the pairs are charged to the old ones.
    let larger = |size| spawn(&format!("{{name: size{size}, shape: {{box: [{size}, 1, 1]}}}}"));
    rig.apply(larger(2)).apply(larger(3));
    let hash = rig.hash();
    assert_refused(rig.try_apply(larger(4)));
    assert_eq!(rig.hash(), hash);
    rig.apply(spawn("{name: aside, shape: {sphere: 1}, position: [9, 0, 0]}"));
    rig.0.apply(vec![Remove { body: Some("box0".into()) }.into(), larger(4)]).unwrap();
}

#[test]
fn crowds_in_different_places_add_up() {
    let mut rig = Rig::new(&boxes(200, |_| String::new()));
    assert_refused(
        rig.try_apply(add(&boxes(200, |_| "position: [50, 0, 0]".into()).replace("name: box", "name: far"))),
    );
}

#[test]
fn teleports_count_where_their_list_leaves_things() {
    let (mut rig, gather) = (row(300), || (0..300).map(|index| teleport(index, 0.0)));
    rig.ticks(1);
    assert_refused(rig.0.apply(gather().collect()));
    assert_refused(rig.0.apply([Reset {}.into()].into_iter().chain(gather()).collect()));
    rig.0.apply(gather().chain((0..300).map(|index| teleport(index, 2.0 * index as f64))).collect()).unwrap();

    rig.0.apply(gather().skip(1).take(MOST_AT_A_POINT - 1).collect()).unwrap();
    assert_refused(rig.try_apply(teleport(299, 0.0)));
    rig.0.apply(vec![Reset {}.into(), teleport(299, 0.0)]).unwrap();
}

#[test]
fn many_shapes_in_a_few_bodies_count_too() {
    let body = |name, count| format!("{{name: {name}, colliders: [{}]}}", "{shape: {sphere: 1}},".repeat(count));
    load(&format!("bodies: [{}]", body("alone", 600))).unwrap();
    assert_refused(load(&format!("bodies: [{}, {}]", body("one", 300), body("two", 300))));
    assert_refused(load(&format!("bodies: [{}]", body("alone", 5000))));
}

#[test]
fn links_count_where_their_joints_start_them() {
    let sliders = |described: fn(usize) -> f64, slid: fn(usize) -> f64| {
        let joint = |n| {
            format!(
                "- {{name: j{n}, kind: prismatic, parent: world, child: box{n}, axis: [1, 0, 0], position: {}}}\n",
                slid(n)
            )
        };
        let bodies = boxes(300, |n| format!("position: [{}, 0, 0]", described(n)));
        load(&format!("{bodies}joints:\n{}", (0..300).map(joint).collect::<String>()))
    };
    sliders(|_| 0.0, |n| 2.0 * n as f64).unwrap();
    assert_refused(sliders(|n| 2.0 * n as f64, |n| -2.0 * n as f64));
}

#[test]
fn shapes_that_pass_through_each_other_count_for_little() {
    for keys in ["collides_with: []", "groups: [1], collides_with: [0]", "kind: fixed", "trigger: true", "model: m"] {
        load(&format!("models: [{{name: m}}]\n{}", boxes(600, |_| keys.into()))).unwrap();
    }
    assert_refused(load(&format!(
        "models: [{{name: m, self_collision: true}}]\n{}",
        boxes(600, |_| "model: m".into())
    )));
    assert_refused(load(&boxes(5000, |_| "collides_with: []".into())));
}

#[test]
fn a_held_thing_counts_against_what_is_welded_to_its_holder_unless_they_are_one_model() {
    let gripper = |model: &str| {
        let crowd = "{shape: {sphere: 1}},".repeat(300);
        load(&format!(
            "models: [{{name: hand, self_collision: true}}, {{name: cargo}}]
bodies:
- {{name: palm, model: hand, shape: {{sphere: 1}}, position: [9, 0, 0]}}
- {{name: finger, model: hand, colliders: [{crowd}]}}
- {{name: held, model: {model}, colliders: [{crowd}]}}
joints:
- {{name: weld, kind: fixed, parent: palm, child: finger}}
- {{name: hold, kind: revolute, parent: palm, child: held}}"
        ))
    };
    gripper("hand").unwrap();
    assert_refused(gripper("cargo"));
}

#[test]
fn dense_piles_are_admitted_and_so_is_what_they_sink_into() {
    let tray = "{name: tray, shape: {box: [100, 100, 100]}}, {name: floor, shape: plane}";
    for (spacing, shape) in [(1.0, "{box: [1, 1, 1]}"), (0.9, "{box: [1, 1, 1]}"), (0.02, "{sphere: 0.01}")] {
        load(&format!("bodies: [{tray}, {}]", grid([16; 3], spacing, shape))).unwrap();
    }
}

#[test]
fn a_scheduled_pile_is_refused_when_it_falls_due_and_in_every_replay() {
    let mut rig = row(300);
    let commands = (0..300).map(|index| teleport(index, 0.0)).collect();
    rig.apply(Schedule { tick: 2, commands }).apply(Schedule { tick: 2, commands: vec![teleport(7, -5.0)] }).ticks(4);
    assert_eq!([rig.body("box6").position[0], rig.body("box7").position[0]], [12.0, -5.0]);
    assert_eq!(rig.replayed().hash(), rig.hash());
}

#[test]
fn a_pile_that_a_run_makes_is_kept_by_a_portable_checkpoint() {
    let bounds = "bounds: {min: [0, 0, 0], max: [0, 0, 0]}\ntiming: {physics_hz: 60}";
    let mut rig = Rig::new(&format!("{bounds}\n{}", boxes(300, |index| format!("position: [{}, 0, 0]", 2 * index))));
    assert_eq!(rig.ticks(1).body("box299").position, [0.0; 3]);

    let (mut saved, _) = rig.0.checkpoint().unwrap().to_message();
    saved.exact = None;
    let mut opened = Rig::from_checkpoint(&Opener::default().open(saved, &Worker::new().unwrap()).unwrap());
    assert_eq!(opened.body("box299").position, [0.0; 3]);
    opened.apply(teleport(0, 50.0));
    assert_refused(opened.try_apply(teleport(0, 0.0)));
}
