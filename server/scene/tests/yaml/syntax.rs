//! The settings, and what goes wrong with a file as text.

use tickd_proto::v1::{BodyKind, Color, Scene, SceneSource, Solver, StepPolicy, background, shape};
use tickd_proto::{Fault, FaultKind};
use tickd_scene::{NoFiles, Purpose};

use crate::folder::{Folder, read};

fn read_bytes(bytes: &[u8]) -> Result<Scene, Fault> {
    Folder::default().read(bytes).map(|reading| reading.scene)
}

const PLAIN: &str = "
version: 1
timing: {physics_hz: 240, fixed_update_hz: 50, render_hz: 0, max_catch_up_steps: 4, max_frame_delta: 0.2, step_policy: scaled, solver: fast}
gravity: [0, 0, -1.62]
sleeping: false
background: '#1e2f3c'
bodies:
  - name: caisse é
    kind: kinematic
    shape: {capsule: {radius: 0.1, length: 1}}
    position: [1, 2, 3]
    rotation: {quaternion: [0, 0, 1, 0]}
    velocity: [4, 5, 6]
    angular_velocity: [7, 8, 9]
    mass: 2.5
    friction: 0.3
    restitution: 1e-1
    color: [1, 2, 3, 4]
    repeat: {count: [2, 1, 1], spacing: [0.5, 0, 0]}
";

#[test]
fn settings_and_a_plain_body_reach_their_fields() {
    let scene = read(PLAIN);
    let timing = scene.timing.unwrap();
    assert_eq!((timing.physics_hz(), timing.fixed_update_hz(), timing.render_hz), (240.0, 50.0, Some(0.0)));
    assert_eq!((timing.max_catch_up_steps(), timing.max_frame_delta()), (4, 0.2));
    assert_eq!((timing.step_policy(), timing.solver()), (StepPolicy::Scaled, Solver::Fast));
    assert_eq!((scene.gravity.unwrap().z, scene.sleeping), (-1.62, Some(false)));
    let grey = Color { red: 0x1e, green: 0x2f, blue: 0x3c, alpha: None };
    assert_eq!(scene.background.unwrap().kind, Some(background::Kind::Color(grey)));

    let body = &scene.bodies[0];
    assert_eq!((body.name.as_str(), body.kind()), ("caisse é", BodyKind::Kinematic));
    assert!(
        matches!(body.shape.clone().unwrap().kind, Some(shape::Kind::Capsule(size)) if (size.radius, size.length) == (0.1, 1.0))
    );
    let vectors = [body.position, body.velocity, body.angular_velocity].map(|it| it.unwrap().to_array());
    assert_eq!(vectors, [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0], [7.0, 8.0, 9.0]]);
    assert_eq!(body.rotation.unwrap().to_array(), [0.0, 0.0, 1.0, 0.0]);
    assert_eq!((body.mass(), body.friction(), body.restitution()), (2.5, 0.3, 0.1));
    assert_eq!(body.color.unwrap().to_rgba(), [1, 2, 3, 4]);
    assert_eq!(body.repeat.as_ref().unwrap().count, [2, 1, 1]);
}

#[test]
fn roll_pitch_and_yaw_turn_about_the_fixed_axes_in_that_order() {
    let rotation = read("bodies: [{name: a, rotation: {rpy_deg: [90, 0, 90]}}]").bodies[0].rotation.unwrap();
    // That takes X to Y, Y to Z and Z to X.
    assert!(rotation.to_array().iter().all(|part| (part - 0.5).abs() < 1e-12), "{rotation:?}");
}

#[test]
fn however_an_editor_saved_it_the_scene_is_the_same() {
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    let marked = format!("\u{feff}{PLAIN}");
    let files = [
        PLAIN.replace('\n', "\r\n").into_bytes(),
        marked.clone().into_bytes(),
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        utf16(PLAIN, u16::to_le_bytes),
    ];
    for file in files {
        assert_eq!(read_bytes(&file).unwrap(), read(PLAIN));
    }
}

#[test]
fn a_slip_is_refused_with_its_field_line_and_column() {
    let cases = [
        (
            "bodies:\n  - name: a\n    postion: [0, 0, 1]",
            "3:5: bodies[0].postion: unknown key; did you mean \"position\"?",
        ),
        ("bodies:\n  - {name: a, kind: fixd}", "2:21: bodies[0].kind = \"fixd\": must be one of"),
        ("bodies:\n  - {name: a, shape: {shpere: 1}}", "2:23: bodies[0].shape.shpere: unknown key; did you mean"),
        ("bodies:\n  - {name: a, shape: box}", "2:22: bodies[0].shape = \"box\": is not a shape"),
        ("bodies:\n  - {name: a, mass: 1 kg}", "2:21: bodies[0].mass = \"1 kg\": must be a number"),
        ("bodies:\n  - {name: a, rotation: {rpy: [0, .nan, 0]}}", "2:35: bodies[0].rotation.rpy.pitch = NaN"),
        ("bodies:\n  - {mass: 1}", "2:5: bodies[0].name: is required"),
        ("bodies:\n  - {name: a, groups: 3}", "2:23: bodies[0].groups = 3: must be a list of groups"),
        ("bodies:\n  - {name: a, groups: [32]}", "2:24: bodies[0].groups[0] = 32: must be a group's number"),
        ("group_names: {robot: 1}\nbodies: [{name: a, groups: [robto]}]", "did you mean \"robot\"?"),
        (
            "bodies: [{name: a, shape: {heightfield: {size: [1, 1], heights: [[0, 0], [0]]}}}]",
            "heights[1]: has 1 heights",
        ),
        (
            "bodies: [{name: a, shape: {mesh: {positions: [[0, 0, 0]], triangles: [[0, 0, 1]]}}}]",
            "mesh.triangles: names",
        ),
        (
            "joints: [{name: j, kind: revolute, child: a, drive: {kpp: 1}}]",
            "drive.kpp: unknown key; did you mean \"kp\"",
        ),
        ("sensors: [{name: s, imu: {}, ray: {}}]", "sensors[0]: must have exactly one of contact, imu"),
        ("models: [{name: m, fixed_base: true}]", "fixed_base = true: is only for a model that has a `file`"),
        ("gravity: [0, -9.81]", "1:10: gravity: must be a list of 3 numbers"),
        ("sleeping: no", "1:11: sleeping = \"no\": must be true or false"),
        ("background: #112233", "background: is not a colour; write \"#rrggbb\" in quotes"),
        (
            "timing: {dt: 0.004}",
            "1:14: timing.dt = 0.004: is derived and cannot be set; give a rate, `timing: {physics_hz: 250}`",
        ),
        ("sleeping: true\nsleeping: false", "2:1: duplicate mapping key"),
        ("bodies:\n  - name:\u{a0}a\n    mass: 1", "line 2 has a no-break space"),
        ("bodies: [", "1:9: unclosed bracket"),
        ("", "this is not a scene"),
    ];
    for (text, expected) in cases {
        let message = read_bytes(text.as_bytes()).unwrap_err().to_string();
        assert!(message.starts_with("a.yaml:") && message.contains(expected), "{text:?} gave {message:?}");
    }
}

#[test]
fn a_written_null_is_the_default() {
    assert_eq!(read("{\"gravity\": null, \"bodies\": []}"), read("bodies:"));
}

#[test]
fn text_that_is_not_unicode_is_refused_where_it_goes_wrong() {
    let message = read_bytes(b"bodies:\n  - name: caf\xe9").unwrap_err().to_string();
    assert_eq!(message, "a.yaml:2:14: this is not UTF-8 text; save the file as UTF-8");
}

#[test]
fn twenty_thousand_bodies_may_share_one_anchor() {
    let copies: String = (0..20_000).map(|index| format!("  - {{<<: *box, name: b{index}}}\n")).collect();
    let scene = read(&format!("bodies:\n  - &box {{name: a, shape: {{box: [1, 1, 1]}}}}\n{copies}"));
    assert_eq!((scene.bodies.len(), &scene.bodies[20_000].shape), (20_001, &scene.bodies[0].shape));
}

#[test]
fn an_alias_bomb_and_deep_nesting_are_refused() {
    let levels: String = (1..12).map(|n| format!("k{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9))).collect();
    let bomb = read_bytes(format!("k0: &a0 [x]\n{levels}").as_bytes()).unwrap_err();
    // By the sixth line it has grown to 60,000 values.
    assert!(bomb.remedy().contains("alias") && bomb.location().unwrap().line <= 6, "{bomb}");
    let deep = read_bytes("[".repeat(100_000).as_bytes()).unwrap_err();
    assert!(deep.field().is_empty() && deep.location().is_some(), "{deep}");
}

#[test]
fn an_unknown_built_in_scene_lists_the_known_ones() {
    let fault = tickd_scene::read(SceneSource::builtin("nope"), &NoFiles, Purpose::World).unwrap_err();
    assert_eq!(fault.kind(), FaultKind::NotFound);
    assert!(fault.remedy().contains("demo"));
}

#[test]
fn a_built_in_scene_needs_no_file_and_no_repair() {
    for name in ["demo", "pile", "cartpole", "arm", "rover", "quadruped", "planar"] {
        let folder = Folder::default();
        let reading = tickd_scene::read(SceneSource::builtin(name), &folder, Purpose::World).unwrap();
        assert_eq!((reading.warnings, folder.asked.take()), Default::default(), "{name}");
    }
}
