use std::process::Command;

use serde_json::{Value, json};
use tickd_tests::scenes::BALL;
use tickd_tests::{Server, binary, eventually};

pub fn tickd(line: &str) -> Command {
    let mut command = binary("tickd");
    command.args(line.split(' '));
    command
}

#[track_caller]
pub fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
pub fn json_of(command: &mut Command) -> Value {
    serde_json::from_str(&succeed(command.arg("--json"))).unwrap()
}

#[track_caller]
pub fn fail(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(matches!(output.status.code(), Some(1 | 2)), "{command:?} exited with {}: {message}", output.status);
    message
}

fn file(text: &str) -> tempfile::NamedTempFile {
    let file = tempfile::Builder::new().prefix("scène ").suffix(".yaml").tempfile().unwrap();
    std::fs::write(&file, text).unwrap();
    file
}

#[test]
fn run_reports_where_every_body_ended() {
    let scene = file(BALL);
    let result = json_of(tickd("run --seconds 0.5").arg(scene.path()));
    assert_eq!((&result["tick"], &result["physics_steps"], &result["time"]), (&json!(30), &json!(60), &json!(0.5)));
    assert!((result["bodies"]["ball"]["position"][2].as_f64().unwrap() - (1.0 - 9.81 / 8.0)).abs() < 0.01);
    assert_eq!((&result["bodies"]["ball"]["rotation"], &result["joints"]), (&json!([0.0, 0.0, 0.0, 1.0]), &json!({})));
    assert!(result["engine"].as_str().unwrap().contains("rapier") && result["wall_seconds"].as_f64().unwrap() > 0.0);
    assert!(succeed(tickd("run --ticks 30").arg(scene.path())).contains(result["hash"].as_str().unwrap()));
}

#[test]
fn check_counts_and_warns_and_strict_fails_on_a_warning() {
    let scene = file("bodies:\n  - {name: shot, shape: {sphere: 0.1}, velocity: [900, 0, 0]}");
    let report = json_of(tickd("check").arg(scene.path()));
    let warning = format!("{}:2:50: bodies[0].velocity: will be capped at 400 m/s", scene.path().display());
    assert_eq!(report, json!({"bodies": 1, "joints": 0, "mass": 1.0, "warnings": [warning]}));
    assert!(fail(tickd("check --strict").arg(scene.path())).contains(&warning));

    let (_, unread) = std::io::pipe().unwrap();
    assert!(fail(tickd("check --strict").arg(scene.path()).stdout(unread)).contains(&warning));
}

#[test]
fn every_built_in_scene_is_free_of_warnings() {
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../scenes")).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_some_and(|extension| extension == "yaml") {
            succeed(tickd("check --strict").arg(path.file_stem().unwrap()));
        }
    }
}

#[test]
fn a_refusal_is_a_message_that_names_the_cause() {
    let scene = file("timing:\n  physics_hz: 0");
    let expected = format!("error: {}:2:15: timing.physics_hz = 0: must be positive\n", scene.path().display());
    for line in ["check", "run --ticks 1", "serve --listen 127.0.0.1:0"] {
        assert_eq!(fail(tickd(line).arg(scene.path())), expected);
    }
    for (line, cause) in [
        ("check missing.yaml", "cannot read missing.yaml"),
        ("check dmeo", "the built-in scenes are"),
        ("run demo", "--ticks"),
        ("run demo --seconds -1", "seconds = -1"),
        ("run demo --ticks 1 --threads 9999", "threads = 9999"),
        ("serve --listen 127.0.0.1:0 --rtf NaN", "real_time_factor = NaN"),
        ("serve --listen nonsense", "cannot listen on nonsense"),
        ("status --address nonsense", "give HOST:PORT"),
        ("stress --max-catch-up-steps 0", "max_catch_up_steps = 0"),
    ] {
        let message = fail(&mut tickd(line));
        assert!(message.contains(cause), "{line}: {message}");
    }
}

#[test]
fn stress_holds_every_stalled_frame_to_the_cap() {
    let table = succeed(&mut tickd("stress --num-envs 64 --frames 12 --stall-ms 200 --max-catch-up-steps 8"));
    let rows: Vec<Vec<_>> =
        table.lines().map(|row| row.split("  ").map(str::trim).filter(|it| !it.is_empty()).collect()).collect();
    assert_eq!(rows[0], ["Render delay", "Catch-up limit", "Fixed updates", "Dropped wall time", "Simulated time"]);
    assert_eq!([rows[1][0], rows[1][1], rows[1][2], rows[1][4]], ["200 ms x 11", "8", "88", "1.467 s"]);
    assert!(rows[1][3].trim_end_matches(" s").parse::<f64>().unwrap() >= 0.733);
}

#[tokio::test]
async fn the_client_verbs_control_a_server() {
    let mut server = Server::start(&["--paused"]);
    let address = server.address.clone();
    let remote = |line: &str| {
        let mut command = tickd(line);
        command.env("TICKD_ADDRESS", &address);
        command
    };
    assert_eq!(json_of(&mut remote("step"))["tick"], 1);
    assert_eq!(json_of(&mut remote("step 4"))["tick"], 5);
    assert_eq!(json_of(&mut remote("rtf 50"))["real_time_factor"], 10.0);
    assert_eq!(json_of(&mut remote("play --pause-at-tick 30"))["paused"], false);
    let paused =
        eventually("it pauses", async || Some(json_of(&mut remote("status"))).filter(|it| it["paused"] == true)).await;
    assert_eq!((&paused["tick"], &paused["time"]), (&json!(30), &json!(0.5)));
    assert_eq!(json_of(&mut remote("reset"))["epoch"], 1);

    let scene = file(BALL);
    let loaded = json_of(remote("load --world other").arg(scene.path()));
    assert_eq!(
        (&loaded["driver"], &loaded["run_mode"], &loaded["body_count"]),
        (&json!("server"), &json!("paced"), &json!(1))
    );
    assert!(succeed(&mut remote("pause --world other")).contains("other: paused"));
    assert_eq!(succeed(&mut remote("worlds")).lines().count(), 3);
    succeed(&mut remote("delete other"));
    assert!(fail(&mut remote("status --world other")).contains("no such world"));

    server.process.signal(rustix::process::Signal::TERM);
    server.process.exit().await;
    assert!(fail(&mut remote("status")).contains(&format!("cannot reach tickd at {address}")));
}

#[test]
fn every_server_flag_has_a_variable() {
    let help = succeed(&mut tickd("serve --help"));
    let flags =
        help.lines().filter(|line| line.trim_start().starts_with("--") || line.trim_start().starts_with("[SCENE]"));
    assert_eq!(flags.count(), help.matches("[env:").count(), "{help}");
}

#[test]
fn the_variables_of_a_servers_world_reach_no_other_verb() {
    let variables =
        [("TICKD_PAUSED", "1"), ("TICKD_CONTROLLERS", "arm"), ("TICKD_FIXED_BASE", "1"), ("TICKD_HISTORY", "0")];
    succeed(tickd("check cartpole --strict").envs(variables));

    let server = Server::start(&["cartpole"]);
    let loaded = json_of(tickd("load cartpole --world other --address").arg(&server.address).envs(variables));
    assert_eq!((&loaded["paused"], &loaded["driver"]), (&false.into(), &"server".into()));
    assert_eq!(loaded["history"]["budget_bytes"], 256 << 20);
}

#[test]
fn a_flag_or_a_key_that_has_no_effect_is_a_warning() {
    let scene = file("bodies: [{name: lift, kind: kinematic, shape: {sphere: 0.1}, linear_damping: 1}]");
    let warnings = json_of(tickd("check --fixed-base").arg(scene.path()))["warnings"].to_string();
    assert!(
        warnings.contains("fixed_base: is ignored") && warnings.contains("linear_damping: is ignored"),
        "{warnings}"
    );
    assert!(fail(&mut tickd("check --strict --fixed-base quadruped")).contains("fixed_base: is ignored"));
}
