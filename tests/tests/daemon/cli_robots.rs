//! Robot files on the command line.

use serde_json::json;
use tickd_tests::robots::{PENDULUM, write_pendulum};
use tickd_tests::{Folder, Server};

use crate::cli::{fail, json_of, succeed, tickd};

#[test]
fn check_prints_links_joints_mass_and_each_repair() {
    let folder = Folder::empty();
    let urdf = write_pendulum(&folder);
    let report = json_of(tickd("check --strict").arg(&urdf));
    assert_eq!(report, json!({"bodies": 3, "joints": 1, "mass": 2.5, "warnings": []}));

    let text = succeed(tickd("check --fixed-base").arg(&urdf));
    let lines: Vec<_> = text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    assert!(lines[0].contains("3 bodies, 1 joint, 2.5 kg"), "{text}");
    for start in ["base fixed 2 kg 1", "arm dynamic 0.5 kg 0 1", "shoulder revolute base arm -3 to 3 40"] {
        assert!(lines.iter().any(|line| line.starts_with(start)), "{start:?} is not in:\n{text}");
    }

    let impossible = folder.write("pendulum/urdf/odd.urdf", PENDULUM.replacen(r#"ixx="0.01""#, r#"ixx="-1""#, 1));
    let repairs = fail(tickd("check --strict").arg(impossible));
    assert!(
        repairs.starts_with("warning: ") && repairs.contains("odd.urdf:") && repairs.contains("inertia"),
        "{repairs}"
    );
}

#[tokio::test]
async fn run_serve_and_load_make_the_same_world_of_a_robot() {
    let folder = Folder::empty();
    let urdf = write_pendulum(&folder);
    let ran = json_of(tickd("run --ticks 10 --fixed-base").arg(&urdf));
    assert!(ran["joints"]["shoulder"]["position"].as_f64().unwrap() > 0.1, "{ran}");
    assert_ne!(json_of(tickd("run --ticks 10").arg(&urdf))["hash"], ran["hash"]);

    let server = Server::start(&[urdf.to_str().unwrap(), "--fixed-base", "--paused"]);
    succeed(tickd("load --paused --fixed-base --world loaded --address").arg(&server.address).arg(&urdf));
    for world in ["default", "loaded"] {
        let state = server.client().await.world(world).step(10).await.unwrap();
        let shoulder = state.joint("shoulder").unwrap();
        let joints = json!({"shoulder": {"position": shoulder.position, "velocity": shoulder.velocity, "effort": 0.0}});
        // Through text, as the command's own numbers went.
        let joints: serde_json::Value = joints.to_string().parse().unwrap();
        assert_eq!((&ran["hash"], &ran["joints"]), (&json!(state.hash), &joints), "{world}");
    }
}

#[test]
fn a_package_elsewhere_needs_a_package_path_or_leave_to_go_without() {
    let (server, packages, elsewhere) = (Server::start(&["--paused"]), Folder::empty(), Folder::empty());
    write_pendulum(&packages);
    let urdf = elsewhere.write("pendulum.urdf", PENDULUM);
    for verb in ["check".to_owned(), format!("load --paused --address {}", server.address)] {
        let command = || {
            let mut command = tickd(&verb);
            command.arg(&urdf).env_remove("ROS_PACKAGE_PATH").env_remove("AMENT_PREFIX_PATH");
            command
        };
        assert!(fail(&mut command()).contains("épaule.stl"));
        succeed(command().arg("--allow-missing-meshes"));
        succeed(command().arg("--package-path").arg(packages.path("")));
        for variable in ["TICKD_PACKAGE_PATH", "ROS_PACKAGE_PATH"] {
            succeed(command().env(variable, format!(":{}", packages.path("").display())));
        }
    }
}

#[tokio::test]
async fn spawn_and_remove_change_a_live_world() {
    let folder = Folder::empty();
    let urdf = write_pendulum(&folder);
    let server = Server::start(&[folder.write("empty.yaml", "bodies: []").to_str().unwrap()]);
    let remote = |line: &str| tickd(&format!("{line} --address {}", server.address));

    let named = json_of(remote("spawn --name left --position -1 2 0 --rpy-deg 0 0 180 --fixed-base").arg(&urdf));
    assert_eq!(named["spawned"], json!({"bodies": ["left/base", "left/arm"], "models": ["left"]}));
    let base = *server.default_world().await.state().await.unwrap().body("left/base").unwrap();
    assert!(base.position == [-1.0, 2.0, 0.0] && base.rotation[2].abs() > 0.999, "{base:?}");
    assert!(succeed(remote("spawn").arg(&urdf)).contains("2 bodies, model \"pendulum\""));

    assert_eq!(json_of(&mut remote("remove --model left"))["body_count"], 2);
    assert!(fail(&mut remote("remove --model left")).contains("left"));
    succeed(&mut remote("remove --joint shoulder"));
    assert_eq!(json_of(&mut remote("remove arm"))["body_count"], 1);
    assert_eq!(json_of(&mut remote("spawn cartpole --name toy"))["spawned"]["models"], json!(["toy"]));
    assert!(fail(&mut remote("remove toy")).contains("give --model"));
    succeed(&mut remote("spawn pile"));
    assert!(fail(&mut remote("spawn pile")).contains("give --name"));
    assert!(fail(&mut remote("spawn cartpole --name toy")).starts_with("error: models[0].name = \"toy\""));
}

#[test]
fn a_bare_mjcf_file_starts_from_a_keyframe_and_keeps_its_timestep() {
    let folder = Folder::empty();
    let file = folder.write(
        "arm.xml",
        r#"<mujoco><option timestep="0.004" gravity="0 0 0"/>
          <worldbody><body><joint name="elbow"/><geom size="0.1"/></body></worldbody>
          <keyframe><key name="home" qpos="0.5"/></keyframe></mujoco>"#,
    );
    let ran = json_of(tickd("run --ticks 1 --keyframe home").arg(&file));
    assert_eq!((&ran["joints"]["elbow"]["position"], &ran["time"]), (&json!(0.5), &json!(0.004)));
    assert!(fail(tickd("check --keyframe hom").arg(&file)).contains("did you mean"));
    assert!(fail(tickd("check --keyframe home").arg(write_pendulum(&folder))).contains("a URDF has no keyframes"));
    assert!(fail(&mut tickd("check arm --keyframe home")).contains("only an MJCF file has keyframes"));

    let server = Server::start(&["cartpole", "--paused"]);
    let spawn = |key: &str| {
        let mut command = tickd("spawn --name arm --keyframe");
        command.args([key, "--address", &server.address]).arg(&file);
        command
    };
    assert!(fail(&mut spawn("away")).contains("no such keyframe"));
    succeed(&mut spawn("home"));
}
