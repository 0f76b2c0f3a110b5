//! Bad input names its field and changes nothing.

use tickd_engine::{Worker, World};
use tickd_proto::FaultKind::{self, *};
use tickd_proto::v1::{ApplyForce, Command, Remove, SetBody, SetGravity, SetStepDuration, Spawn};

use crate::rig::{Rig, scene, set, spawn, vec3};

#[test]
fn a_bad_scene_names_its_field() {
    let ball = |keys: &str| format!("bodies: [{{name: a, shape: {{sphere: 1}}, {keys}}}]");
    let hinge = |keys: &str| format!("{}\njoints: [{{name: j, kind: revolute, child: a, {keys}}}]", ball(""));
    let cases = [
        (ball("mass: -1"), "bodies[0].mass = -1: must be positive"),
        (ball("mass: 0"), "bodies[0].mass = 0: must be positive; for a body that never moves, set kind to fixed"),
        (ball("friction: .nan"), "bodies[0].friction = NaN: must be a finite number"),
        (ball("restitution: 2"), "bodies[0].restitution = 2: must be from 0 to 1"),
        (ball("position: [0, .inf, 0]"), "bodies[0].position.y = inf: must be a finite number"),
        (ball("rotation: {quaternion: [0, 0, 0, 0]}"), "bodies[0].rotation = [0.0, 0.0, 0.0, 0.0]: must be a unit"),
        (ball("color: [300, 0, 0]"), "bodies[0].color.red = 300: must be from 0 to 255"),
        (ball("kind: fixed, velocity: [1, 0, 0]"), "bodies[0].velocity: must be zero for a fixed body"),
        (ball("repeat: {count: [0, 1, 1], spacing: [1, 1, 1]}"), "bodies[0].repeat.count = [0, 1, 1]: must be"),
        (ball("repeat: {count: [2, 1, 1], spacing: [0, 1, 1]}"), "bodies[0].repeat.spacing: is 0 along an axis"),
        (ball("repeat: {count: [4e9, 4e9, 4e9], spacing: [1, 1, 1]}"), "would pass the limit bodies=50000"),
        ("bodies: [{name: a, shape: {box: [1, -1, 1]}}]".into(), "bodies[0].shape.box.y = -1: must be positive"),
        (
            "bodies: [{name: a, shape: {capsule: {radius: 1e30, length: 1}}}]".into(),
            "capsule.radius = 1e30: must be from",
        ),
        ("bodies: [{name: a, shape: plane, kind: dynamic}]".into(), "bodies[0].kind: must be fixed for a plane"),
        ("bodies: [{name: a}]".into(), "bodies[0].shape: is required"),
        ("bodies: [{name: \"a\\nb\", shape: plane}]".into(), "bodies[0].name = \"a\\nb\": must not hold control"),
        ("bodies: [{name: a, shape: plane}, {name: a, shape: plane}]".into(), "bodies[1].name = \"a\": another body"),
        (ball("inertia: {xx: 1, yy: 1, zz: 1, xy: 2}"), "bodies[0].inertia = -1: has a negative principal moment"),
        (ball("ignore: [b]"), "bodies[0].ignore[0] = \"b\": no such body"),
        ("bodies: [{name: a, shape: {hull: [[0, 0, 0], [1, 0, 0]]}}]".into(), "shape.hull.points: must be at least"),
        (
            "bodies: [{name: a, shape: {heightfield: {size: [1, 1], heights: [[0]]}}}]".into(),
            "heightfield.columns = 1: must be from 2",
        ),
        (hinge("parent: a"), "joints[0].child = \"a\": is also the parent"),
        (hinge("parent: wrold"), "joints[0].parent = \"wrold\": no such body"),
        (hinge("axis: [0, 0, 0]"), "joints[0].axis: must not be zero"),
        (hinge("limits: [1, -1]"), "joints[0].limits = [1.0, -1.0]: must give the lower end first"),
        (hinge("damping: -1"), "joints[0].damping = -1: must not be negative"),
        (hinge("drive: {kp: .nan}"), "joints[0].drive.kp = NaN: must be a finite number"),
        (hinge("mimic: j"), "joints[0].mimic.joint = \"j\": leads back to this joint"),
        (hinge("in_series: true"), "joints[0].in_series: needs this joint and the one before it"),
        (hinge("axis: [1, 0, 0]") + "\nplanar: true", "joints[0].axis: must lie along Y in a planar scene"),
        (
            "sensors: [{name: s, camera: {width: 4000, height: 4000}}]".into(),
            "sensors[0].camera: would pass the limit rays=500000",
        ),
        ("sensors: [{name: s, contact: {}}]".into(), "sensors[0].body: is required"),
        ("timing: {physics_hz: 0}".into(), "timing.physics_hz = 0: must be positive"),
        ("timing: {fixed_update_hz: -60}".into(), "timing.fixed_update_hz = -60: must be positive"),
        ("timing: {max_catch_up_steps: 0}".into(), "timing.max_catch_up_steps = 0: must be positive"),
        ("timing: {physics_hz: 1e5, fixed_update_hz: 1}".into(), "timing.fixed_update_hz = 1: makes a tick of over"),
        ("{version: 2, new_key: 1}".into(), "version = 2: this tickd reads scene format 1; upgrade tickd"),
    ];
    let mut rig = Rig::builtin("pile");
    let before = (rig.ticks(3).0.name(), rig.hash());
    for (text, expected) in cases {
        let message = rig.0.load(scene(&text)).unwrap_err().to_string();
        assert!(message.contains(expected), "{text} gave {message}");
    }
    assert_eq!((rig.0.name(), rig.hash()), before);
}

#[test]
fn a_bad_command_names_its_field_and_takes_the_whole_list_with_it() {
    let push = |body: &str| ApplyForce { body: Some(body.into()), ..Default::default() };
    let cases: [(Command, FaultKind, &str); _] = [
        (set("crat.1").into(), NotFound, "set_body.body.name = \"crat.1\": no such body; did you mean \"crate.1\"?"),
        (Remove { body: Some(9999.into()) }.into(), NotFound, "remove.body.id = 9999: no such body"),
        (Remove { body: None }.into(), InvalidArgument, "remove.body: is required"),
        (SetBody { velocity: vec3(0.0, f64::NAN, 0.0), ..set("new") }.into(), InvalidArgument, "velocity.y = NaN"),
        (push("floor").into(), InvalidArgument, "apply_force.body: is not dynamic"),
        (ApplyForce { duration: Some(-1.0), ..push("new") }.into(), InvalidArgument, "duration = -1: must not be"),
        (SetGravity { gravity: None }.into(), InvalidArgument, "set_gravity.gravity: is required"),
        (spawn("{name: new, shape: plane}"), AlreadyExists, "bodies[0].name = \"new\": another body has this name"),
        (SetStepDuration { seconds: 0.01 }.into(), FailedPrecondition, "needs the scaled step policy"),
        (Command::default(), InvalidArgument, "is empty"),
    ];
    let mut rig = Rig::builtin("pile");
    let before = (rig.ticks(3).0.name(), rig.hash());
    rig.0.take_journal();
    for (command, kind, expected) in cases {
        let fault = rig.0.apply(vec![spawn("{name: new, shape: {sphere: 1}}"), command]).unwrap_err();
        assert_eq!(fault.kind(), kind, "{fault}");
        assert!(fault.field().starts_with("commands[1]") && fault.to_string().contains(expected), "{fault}");
    }
    assert_eq!((rig.0.name(), rig.hash()), before);
    assert_eq!(rig.0.take_journal(), []);
}

#[test]
fn what_will_not_happen_as_asked_is_a_warning() {
    let fast = scene("bodies: [{name: a, shape: {sphere: 1}, velocity: [500, 0, 0], angular_velocity: [0, 0, 200]}]");
    let (world, warnings) = World::new(fast, &Worker::new().unwrap()).unwrap();
    assert_eq!(
        warnings.iter().map(|it| it.problem()).collect::<Vec<_>>(),
        ["will be capped at 400 m/s", "will be capped at 94 rad/s"]
    );
    let mut rig = Rig(world);
    let body = rig.ticks(1).body("a");
    assert_eq!((body.velocity[0].round(), body.angular_velocity[2].round()), (400.0, 94.0));

    let applied = rig.try_apply(Spawn { source: Some(scene("gravity: [0, 0, 0]").into()) }).unwrap();
    assert!(applied.warnings[0].to_string().ends_with("gravity: is ignored: a spawn only adds bodies"));
}

#[test]
fn a_typed_quaternion_is_normalised() {
    let mut rig = Rig::new("bodies: [{name: a, shape: {sphere: 1}, rotation: {quaternion: [0, 0, 0.707, 0.707]}}]");
    assert_eq!(rig.body("a").rotation[2..], [std::f32::consts::FRAC_1_SQRT_2; 2]);
}

#[test]
fn a_part_that_could_do_nothing_brings_a_warning() {
    let warnings = |text: &str| {
        let bodies = "bodies: [{name: rail, kind: kinematic, shape: {sphere: 1}}, {name: post, kind: fixed}";
        let (_, warnings) = World::new(scene(&format!("{bodies}{text}")), &Worker::new().unwrap()).unwrap();
        Vec::from_iter(warnings.iter().map(|it| it.to_string()))
    };
    let cases = [
        (
            "]\njoints: [{name: j, kind: fixed, parent: rail, child: post}]",
            "joints[0].child = \"post\": is not dynamic",
        ),
        ("]\njoints: [{name: j, kind: revolute, child: rail}]", "so the joint does nothing"),
        (", {name: zone, shape: {sphere: 1}, trigger: true}]", "bodies[2].kind: is dynamic, so this trigger falls"),
        ("]\nsensors: [{name: s, body: post, contact: {}}]", "sensors[0].body = \"post\": has no collider"),
        ("]\nsensors: [{name: s, lidar: {rows: 3}}]", "sensors[0].lidar.vertical_fov: is 0"),
    ];
    for (text, expected) in cases {
        let warnings = warnings(text);
        assert!(matches!(&warnings[..], [only] if only.contains(expected)), "{warnings:?}");
    }
    assert_eq!(warnings("]\njoints: [{name: j, kind: fixed, child: post}]"), [""; 0]);
}
