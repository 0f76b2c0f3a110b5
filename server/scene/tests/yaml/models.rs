use tickd_proto::FaultKind;
use tickd_proto::v1::{BodyKind, Model};

use crate::folder::{Folder, assert_near, located, read};

const URDF: &str = r#"<robot name="r">
  <link name="base"><collision><geometry><sphere radius="0.1"/></geometry></collision></link>
  <link name="tip"><collision><geometry><sphere radius="0.1"/></geometry></collision></link>
  <link name="twin"><collision><geometry><sphere radius="0.1"/></geometry></collision></link>
  <joint name="lead" type="continuous"><parent link="base"/><child link="tip"/><origin xyz="1 0 0"/></joint>
  <joint name="follow" type="continuous"><parent link="base"/><child link="twin"/><mimic joint="lead"/></joint>
</robot>"#;

const MJCF: &str = r#"<mujoco><worldbody><geom name="floor" type="plane" size="1 1 1"/>
  <body name="leg"><joint name="hip"/><geom size="0.1"/></body></worldbody>
  <actuator><motor name="m" joint="hip"/></actuator><keyframe><key name="home" qpos="0.5"/></keyframe></mujoco>"#;

const CELL: &str = "
bodies:
  - {name: floor, shape: plane}
  - {name: door, shape: {sphere: 1}, velocity: [1, 0, 0], ignore: [floor, robot/tip]}
joints: [{name: hinge, kind: revolute, parent: world, child: door, anchor: [0, 1, 0]}]
sensors: [{name: eye, position: [1, 0, 0], ray: {}}]
models: [{name: robot, file: r.urdf}]";

fn folder() -> Folder {
    Folder::default().with("r.urdf", URDF).with("r.xml", MJCF).with("cell.yaml", CELL)
}

#[test]
fn a_robot_is_renamed_moved_and_tuned() {
    let text = "
bodies: [{name: floor, shape: plane}]
models:
  - {name: one, file: r.urdf, position: [0, 0, 2], rotation: {rpy_deg: [0, 0, 90]}, fixed_base: true,
     joint_positions: {lead: -2}, joints: {'*': {drive: {kp: 5}}, 'l*a*': {damping: 3, drive: {kd: 6}}}}
  - {name: two, file: r.urdf, self_collision: true}";
    let scene = folder().read(text).unwrap().scene;
    let names: Vec<_> = scene.bodies.iter().map(|it| it.name.as_str()).collect();
    assert_eq!(names, ["floor", "one/base", "one/tip", "one/twin", "two/base", "two/tip", "two/twin"]);
    let model = |name: &str, self_collision| Model { name: name.into(), self_collision };
    assert_eq!(scene.models, [model("one", false), model("two", true)]);
    assert_eq!((scene.bodies[1].kind(), scene.bodies[5].model.as_str()), (BodyKind::Fixed, "two"));
    assert_ne!(scene.bodies[4].kind(), BodyKind::Fixed);
    assert_near(scene.bodies[2].position, [0.0, 1.0, 2.0]);

    let [lead, follow, untouched, _] = &scene.joints[..] else { panic!("{:?}", scene.joints) };
    assert_eq!([&lead.name, &lead.parent, &follow.mimic.as_ref().unwrap().joint], ["one/lead", "one/base", "one/lead"]);
    assert_near(lead.axis, [0.0, 1.0, 0.0]);
    let drive = lead.drive.unwrap();
    assert_eq!((lead.position, lead.damping, drive.kp, drive.kd), (Some(-2.0), 3.0, Some(5.0), Some(6.0)));
    assert_eq!((follow.drive, untouched.drive), (None, None));
}

#[test]
fn an_mjcf_model_starts_at_its_keyframe_and_brings_no_floor_or_settings() {
    let scene = folder().read("models: [{name: m, file: r.xml, keyframe: home}]").unwrap().scene;
    assert_eq!((scene.bodies.len(), scene.timing, scene.joints[0].position), (1, None, Some(0.5)));
    assert_eq!([&scene.actuators[0].name, &scene.actuators[0].joints[0].joint], ["m/m", "m/hip"]);
}

#[test]
fn a_scene_within_a_scene_is_moved_whole() {
    let text = "models: [{name: cell, file: cell.yaml, position: [5, 0, 0], rotation: {rpy_deg: [90, 0, 90]}}]";
    let scene = folder().read(text).unwrap().scene;
    let (door, hinge) = (&scene.bodies[0], &scene.joints[0]);
    assert_eq!(
        [&door.name, &door.model, &hinge.parent, &scene.bodies[1].model],
        ["cell/door", "cell", "world", "cell/robot"]
    );
    assert_eq!(door.ignore, ["cell/robot/tip"]);
    assert_eq!(scene.models.iter().map(|it| it.self_collision).collect::<Vec<_>>(), [true, false]);
    assert_near(door.velocity, [0.0, 1.0, 0.0]);
    assert_near(hinge.anchor, [5.0, 0.0, 1.0]);
    assert_near(hinge.axis, [1.0, 0.0, 0.0]);
    assert_near(scene.sensors[0].position, [5.0, 1.0, 0.0]);
}

#[test]
fn a_built_in_scene_gives_its_robot_alone() {
    let scene = read("models: [{name: r, file: rover}]");
    assert_eq!((scene.bodies.len(), scene.bodies[0].name.as_str(), scene.assets.len()), (5, "r/chassis", 0));
    assert_eq!(scene.models, [Model { name: "r".into(), self_collision: false }]);
}

#[test]
fn a_fault_points_into_the_file_that_gave_the_field() {
    let text = "bodies: [{name: a}]\nmodels: [{name: cell, file: cell.yaml, joint_positions: {robot/lead: 9}}]";
    let reading = folder().read(text).unwrap();
    assert_eq!(located(&reading, "bodies[0].mass"), "a.yaml:1:10: bodies[0].mass: is wrong");
    assert_eq!(located(&reading, "bodies[1].velocity"), "cell.yaml:4:48: bodies[1].velocity: is wrong");
    assert_eq!(located(&reading, "joints[1].position"), "a.yaml:2:70: models[0].joint_positions.robot/lead: is wrong");
    let in_link = located(&reading, "bodies[3].mass");
    assert!(in_link.starts_with("r.urdf:3:") && in_link.contains("tip"), "{in_link}");
}

#[test]
fn a_slip_in_an_entry_is_named() {
    let folder = folder().with("pile.yaml", "bodies: [{name: a, repeat: {count: [2, 1, 1], spacing: [1, 0, 0]}}]");
    let cases = [
        ("file: r.urdf, joint_positions: {laed: 1}", "joint_positions.laed: the model has no such joint; did you mean"),
        ("file: r.urdf, joints: {'x*': {}}", "its moving joints are [lead]"),
        ("file: r.urdf, joints: {lead: {kp: 1}}", "joints.lead.kp: unknown key"),
        ("file: r.urdf, rotation: {quaternion: [0, 0, 0, 0]}", "must be a unit quaternion"),
        ("file: quadraped", "the built-in scenes are demo"),
        ("file: r.urdf, keyframe: home", "no keyframes"),
        ("file: cell.yaml, keyframe: home", "no keyframes"),
        ("file: pile.yaml, rotation: {rpy: [0, 0, 1]}", "cannot turn a scene that uses `repeat`"),
    ];
    for (keys, expected) in cases {
        let message = folder.refusal(&format!("models: [{{name: m, {keys}}}]"));
        assert!(message.starts_with("a.yaml:1:") && message.contains(expected), "{keys} gave {message}");
    }
}

#[test]
fn a_loop_of_scenes_is_refused() {
    let naming = |file| format!("models: [{{name: m, file: {file}}}]");
    let folder = Folder::default().with("a.yaml", naming("b.yaml")).with("b.yaml", naming("a.yaml"));
    let expected = "b.yaml:1:26: models[0].file = \"a.yaml\": makes a loop of scenes: a.yaml -> b.yaml -> a.yaml";
    assert_eq!(folder.refusal(&naming("b.yaml")), expected);
}

#[test]
fn scenes_that_multiply_each_other_are_refused() {
    let forty = |level| format!("models: [{}]", format!("{{name: m, file: {level}.yaml}},").repeat(40));
    let folder = (1..7).fold(Folder::default(), |it, level| it.with(&format!("{level}.yaml"), forty(level + 1)));
    let fault = folder.with("7.yaml", "bodies: [{name: a}]").read(forty(1)).unwrap_err();
    assert_eq!(fault.kind(), FaultKind::ResourceExhausted, "{fault}");
}
