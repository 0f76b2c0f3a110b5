//! Metrics, logs and completions.

use rustix::process::Signal;
use tickd_client::v1::SceneSource;
use tickd_tests::scenes::{BALL, spawn};
use tickd_tests::{Metrics, Server, binary};

use crate::watch::{stalled_watcher, stock_client};

#[tokio::test]
async fn metrics_give_a_worlds_speed_and_ticks_and_every_call_by_its_outcome() {
    let (server, metrics) = Metrics::serve(&["cartpole", "--rtf", "0.5"]);
    metrics.wait_for(r#"world_achieved_real_time_factor{world="default"}"#, |it| (0.25..0.75).contains(&it)).await;
    server.process.signal(Signal::STOP);
    // The stall itself, not a wait for something.
    tokio::time::sleep(std::time::Duration::from_secs(1)).await;
    server.process.signal(Signal::CONT);
    metrics.wait_for(r#"world_dropped_seconds_total{world="default"}"#, |seconds| seconds > 0.5).await;

    let client = server.client().await;
    let world = client.create_world("stepped", SceneSource::text(BALL), Default::default()).await.unwrap().world;
    for _ in 0..3 {
        world.step(10).await.unwrap();
    }
    client.world("nowhere").step(1).await.unwrap_err();
    metrics.wait_for(r#"world_tick_seconds_count{world="stepped"}"#, |ticks| ticks == 30.0).await;
    metrics.wait_for(r#"call_seconds_count{method="Step"}"#, |calls| calls == 4.0).await;
    metrics.wait_for(r#"calls_total{method="Step",code="NotFound"}"#, |calls| calls == 1.0).await;
    let samples = metrics.scrape().await;
    let names = [r#"calls_total{method="Step",code="Ok"}"#, r#"open_calls{method="Step"}"#, "worlds"];
    assert_eq!(names.map(|name| samples[name]), [3.0, 0.0, 2.0]);
    assert!(samples[r#"world_tick_seconds_sum{world="stepped"}"#] > 0.0);

    let manual = include_str!("../../../docs/monitoring.md");
    for name in samples.keys().filter_map(|name| name.split('{').next()) {
        let family = ["_bucket", "_sum", "_count"].iter().find_map(|end| name.strip_suffix(end)).unwrap_or(name);
        assert!(manual.contains(&format!("`tickd_{family}`")), "the manual lacks {family}");
    }
    world.delete().await.unwrap();
    assert!(!metrics.scrape().await.keys().any(|name| name.contains("stepped")));
}

#[tokio::test]
async fn the_frames_that_a_stalled_watcher_missed_are_counted_when_it_reads_again() {
    let (server, metrics) = Metrics::serve(&["--paused"]);
    let (mut stream, world) = stalled_watcher(&server).await;
    let name = format!("world_skipped_frames_total{{world={:?}}}", world.name());
    let (before, last_tick) = (metrics.scrape().await[&name], world.pause().await.unwrap().tick);
    loop {
        let Some(tickd_client::v1::watch_response::Part::Frame(frame)) = stream.message().await.unwrap().unwrap().part
        else {
            continue;
        };
        if frame.status.unwrap().tick == last_tick {
            break;
        }
    }
    assert!(metrics.scrape().await[&name] >= before + 1000.0);
}

const FORGERY: &str = "a\"} 1\nforged 1\r\u{1b}[2J\u{2028}forged";

/// Gives that name to everything that takes one. Some are refused, and some end in the log.
async fn name_everything(server: &Server) {
    let (client, quoted) = (server.client().await, serde_json::to_string(FORGERY).unwrap());
    let world = client.world("default");
    client.create_world(FORGERY, SceneSource::text(BALL), Default::default()).await.unwrap_err();
    client.create_batch(FORGERY, SceneSource::text(BALL), 1, Default::default()).await.unwrap_err();
    world.checkpoint(FORGERY).await.unwrap_err();
    world.start_recording(FORGERY).await.unwrap_err();
    world.evict(FORGERY).await.unwrap_err();
    let _ = world.apply(vec![spawn(&format!("{{name: {quoted}, shape: {{sphere: 1}}}}"))]).await;
    let name = "a&#10;forged 1&#13;&#x2028;forged";
    let robot = format!(
        r#"<robot name="r"><link name="a"><visual><geometry><mesh filename="{name}.stl"/></geometry></visual></link></robot>"#
    );
    let source = SceneSource { file_name: format!("{FORGERY}.urdf"), ..SceneSource::text(robot) };
    let request = tickd_client::v1::LoadSceneRequest { source: Some(source), ..Default::default() };
    assert!(!stock_client(server).await.load_scene(request).await.unwrap().into_inner().warnings.is_empty());
}

#[tokio::test]
async fn control_characters_in_names_are_structure_in_neither_logs_nor_metrics() {
    let (server, metrics) = Metrics::serve(&["--paused"]);
    name_everything(&server).await;
    let log = server.log();
    assert!(log.contains("forged"), "{log}");
    for line in log.split_terminator('\n') {
        assert!(line.starts_with("20") && !line.contains(|it: char| it.is_control() || it == '\u{2028}'), "{line:?}");
    }
    assert!(!metrics.scrape().await.keys().any(|name| name.contains("forged")));
}

#[tokio::test]
async fn a_json_log_is_one_object_to_a_line_to_its_last_words() {
    let server = Server::start(&["--paused", "--log-format", "json"]);
    name_everything(&server).await;
    let parse =
        |log: &str| -> Vec<serde_json::Value> { log.lines().map(|it| serde_json::from_str(it).unwrap()).collect() };
    let events = parse(&server.log());
    assert_eq!([&events[0]["level"], &events[0]["message"], &events[0]["world"]], ["INFO", "created", "default"]);
    assert!(events.iter().any(|it| it["level"] == "WARN" && it["message"].as_str().unwrap().contains("forged")));

    let output =
        binary("tickd").args(["serve", "--listen", &server.address]).env("TICKD_LOG_FORMAT", "json").output().unwrap();
    assert_eq!(parse(&String::from_utf8_lossy(&output.stderr))[0]["level"], "ERROR");
}

#[test]
fn bash_completes_a_verb_and_a_flag() {
    let complete = |words: &str| {
        let script = format!(
            r#"source <("$0" completions bash); COMP_WORDS=({words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _tickd tickd "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"; echo "${{COMPREPLY[@]}}""#
        );
        let output =
            std::process::Command::new("bash").arg("-c").arg(script).arg(binary("tickd").get_program()).output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    };
    assert_eq!([complete("tickd hea"), complete("tickd serve --allow-an")], ["health\n", "--allow-anonymous\n"]);
}
