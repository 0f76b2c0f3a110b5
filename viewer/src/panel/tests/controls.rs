use std::path::{Path, PathBuf};

use tickd_client::v1::command::Kind as Command;

use super::*;
use crate::action::CameraMove;
use crate::camera::Side;
use crate::overlay::Overlay;
use crate::signal::Measure;

/// The commands of the last request.
fn commands(mut actions: Vec<Action>) -> Vec<Command> {
    let Some(Action::Send(Request::Apply { commands, .. })) = actions.pop() else { panic!("no commands") };
    commands.into_iter().filter_map(|command| command.kind).collect()
}

#[test]
fn the_play_button_shows_only_what_the_server_has_confirmed() {
    let mut window = open(robot_cell());
    assert_eq!(click(&mut window, "Pause"), [Action::Send(Request::Pause)]);
    assert!(shows(&window, "Playing") && !shows(&window, "Play"));
    change(&mut window, |bench| bench.view.status.paused = true);
    assert_eq!(click(&mut window, "Play"), [Action::Send(Request::Play)]);
}

#[test]
fn a_read_only_viewer_can_look_but_its_controls_only_say_why_not() {
    let mut window = open(robot_cell());
    change(&mut window, |bench| (bench.read_only, bench.past) = (true, Some(200)));
    for control in ["Pause", "Step", "Reset", "Speed slider", "Record", "Rewind here", "Fork here", "Gravity z"] {
        assert_eq!(click(&mut window, control), [], "{control}");
        assert!(shows(&window, "This viewer was started with --read-only."), "{control}");
    }
    assert_eq!(click(&mut window, "Look one tick back"), [Action::LookAt(Some(199))]);
}

#[test]
fn a_world_is_in_the_picker_as_soon_as_the_server_names_it() {
    let mut window = open(robot_cell());
    click(&mut window, "Worlds");
    change(&mut window, |bench| {
        bench.worlds.worlds.push("late".into());
        bench.worlds.batches.push(v1::BatchStatus { batch: "poles".into(), count: 64, ..Default::default() });
    });
    assert_eq!(click(&mut window, "Show late"), [Action::ShowWorld("late".into())]);
    click(&mut window, "Worlds");
    assert_eq!(click(&mut window, "Show poles"), [Action::ShowWorld("poles/0".into())]);
}

#[test]
fn the_inspector_asks_for_what_it_shows_and_each_value_can_be_plotted() {
    let mut window = open(robot_cell());
    let velocity = Measure::Velocity.of("ball");
    assert!(!window.state().signals.contains(&velocity));
    change(&mut window, |bench| bench.selection = Some(Item::new(Kind::Body, "ball")));
    assert!(window.state().signals.contains(&velocity));
    change(&mut window, |bench| bench.values = [(velocity.clone(), [1.5, -0.25, 1234.56])].into());
    assert!(["1.500", "-0.250", "1234.6"].iter().all(|number| shows(&window, number)));
    assert_eq!(click(&mut window, "Plot ball velocity"), [Action::TogglePlot(velocity.clone())]);

    change(&mut window, |bench| bench.traces.add(velocity.clone()).unwrap());
    press(&mut window, Key::P);
    assert!(shows(&window, "Close the plot of Achieved RTF") && shows(&window, "Close the plot of Step time"));
    assert_eq!(click(&mut window, "Close the plot of ball velocity"), [Action::TogglePlot(velocity)]);
}

#[test]
fn a_slider_spans_its_joints_limits_and_poses_it_too_while_paused() {
    let mut window = open(robot_cell());
    let [Command::SetTargets(targets)] = &commands(click_along(&mut window, "arm/elbow target slider", 0.5))[..] else {
        panic!("a playing world gets a target alone");
    };
    assert!(targets.joints[0].joint == "arm/elbow" && (targets.joints[0].position() - 1.0).abs() < 0.05, "{targets:?}");

    change(&mut window, |bench| bench.view.status.paused = true);
    let [Command::SetJointState(state), Command::SetTargets(targets)] =
        &commands(enter(&mut window, "arm/elbow target", "2.5"))[..]
    else {
        panic!("a paused world gets a state and a target");
    };
    assert_eq!((state.joints[0].position, targets.joints[0].position), (Some(2.5), Some(2.5)));
}

#[test]
fn a_wheels_slider_spans_the_turn_that_it_is_in() {
    let mut view = robot_cell();
    Arc::get_mut(&mut view.description).unwrap().joints[0].limits = None;
    let mut window = open(view);
    change(&mut window, |bench| bench.values = [(Measure::JointTarget.of("arm/elbow"), [190.0; 3])].into());
    let [Command::SetTargets(targets)] = &commands(click_along(&mut window, "arm/elbow target slider", 0.5))[..] else {
        panic!("a playing world gets a target alone");
    };
    assert!((targets.joints[0].position() - 30.0 * std::f64::consts::TAU).abs() < 0.1, "{targets:?}");
}

#[test]
fn gravity_changes_one_axis_at_a_time_and_a_word_is_refused() {
    let mut window = open(robot_cell());
    let gravity = Some([2.0, 0.0, -9.81].into());
    assert_eq!(commands(enter(&mut window, "Gravity x", "2")), [Command::SetGravity(v1::SetGravity { gravity })]);
    let refusal = Notice::Refusal("Gravity z: \"nan\" is not a number".into());
    assert_eq!(enter(&mut window, "Gravity z", "nan"), [Action::Notify(refusal)]);
}

#[test]
fn it_shows_the_controllers_the_load_report_and_a_failure() {
    let mut view = robot_cell();
    Arc::get_mut(&mut view.description).unwrap().warnings.push("link3 had no mass".into());
    let status = &mut view.status;
    (status.controllers, status.waiting_for) = (vec!["left".into(), "right".into()], vec!["right".into()]);
    status.dropped_controllers.insert("tool".into(), "it timed out".into());
    status.failure = "ball blew up".into();
    let mut window = open(view);
    click(&mut window, "Load report");
    let texts = ["Waiting for right", "joined", "awaited", "it timed out", "link3 had no mass"];
    for text in texts.into_iter().chain(["The world has failed: ball blew up"]) {
        assert!(shows(&window, text), "{text}");
    }
}

#[test]
fn a_warning_goes_by_itself_and_a_refusal_goes_with_its_scene() {
    let mut window = open(robot_cell());
    change(&mut window, |bench| {
        bench.panel.notify(Notice::Warning("gains were picked".into()));
        bench.panel.notify(Notice::Refusal("it is too far".into()));
    });
    assert!(shows(&window, "gains were picked"));
    // Each step is a quarter of a second.
    window.run_steps(40);
    assert!(!shows(&window, "gains were picked") && shows(&window, "it is too far"));
    change(&mut window, |bench| bench.panel.start_scene());
    assert!(!shows(&window, "it is too far"));
}

#[test]
fn keys_and_menus_work_the_camera_the_overlays_and_the_help() {
    let mut window = open(robot_cell());
    assert_eq!(press(&mut window, Key::Z), [Action::Camera(CameraMove::LookFrom(Side::Top))]);
    assert_eq!(press(&mut window, Key::Num2), [Action::ToggleOverlay(Overlay::Contacts)]);
    type_text(&mut window, "?");
    assert!(shows(&window, "Keys and mouse"));
    assert_eq!(press(&mut window, Key::Escape), []);
    assert!(!shows(&window, "Keys and mouse"));
    click(&mut window, "Overlays");
    assert_eq!(click(&mut window, "Colliders"), [Action::ToggleOverlay(Overlay::Colliders)]);
}

#[derive(Debug)]
struct Dropped(PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        Err("the window's thread must not read a scene".into())
    }
}

#[test]
fn a_dropped_robot_is_loaded_and_a_dropped_image_is_the_background() {
    let mut window = open(robot_cell());
    let mut drop = |path: &str| {
        window.input_mut().dropped_files.push(Arc::new(Dropped(path.into())));
        actions(&mut window)
    };
    assert_eq!(drop("/robots/arm.urdf"), [Action::Send(Request::Load("/robots/arm.urdf".into()))]);
    assert_eq!(drop("/sky.JPG"), [Action::SetBackground(Backdrop::Image("/sky.JPG".into()))]);
}
