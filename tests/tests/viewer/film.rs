//! `--video` and `--frames`, on a slider whose place in the picture tells the simulated time.

use std::io::{Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use image::RgbImage;
use rustix::process::Signal;
use tickd_tests::{Folder, Process, Server, eventually};

use crate::connection::refusal;
use crate::desktop::viewer_with_no_display;
use crate::scenes::{Patch, RED, serve_paused};

/// At 20 pixels to the metre, it moves 2 pixels a tick.
const SLIDER: &str = "
planar: true
gravity: [0, 0, 0]
background: '#000000'
bodies:
  - {name: post, kind: fixed, shape: {box: [0.1, 0.1, 0.1]}, position: [0, 5, 0]}
  - {name: slider, shape: {box: [1, 0.1, 1]}, velocity: [6, 0, 0], color: '#ff0000'}
";
const SIZE: [u32; 2] = [240, 40];

fn viewer(server: &Server) -> Command {
    let mut command = viewer_with_no_display();
    command.arg(&server.address).args(["--size", "240x40", "--scale", "20", "--follow", "post"]);
    command
}

fn tick_shown(pixels: &[u8]) -> u32 {
    let slider = Patch::find(&RgbImage::from_raw(SIZE[0], SIZE[1], pixels.to_vec()).unwrap(), RED).unwrap();
    (slider.left + slider.right + 3 - SIZE[0]) / 4
}

fn ticks_filmed(file: &Path) -> Vec<u32> {
    let mut ffmpeg = Command::new("ffmpeg");
    ffmpeg.args(["-loglevel", "error", "-i"]).arg(file).args(["-f", "rawvideo", "-pix_fmt", "rgb24", "pipe:"]);
    let frames = ffmpeg.output().expect("ffmpeg is installed").stdout;
    frames.chunks((3 * SIZE[0] * SIZE[1]) as usize).map(tick_shown).collect()
}

#[tokio::test]
async fn a_history_is_filmed_to_its_end_and_the_world_stays_put() {
    let (server, folder) = (serve_paused(SLIDER), Folder::empty());
    let world = server.default_world().await;
    let last = world.step(41).await.unwrap();
    let file = folder.path("a: film.mp4");
    let output = viewer(&server).arg("--video").arg(&file).args(["--tick", "10", "--fps", "8"]).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    // Every second frame is half way between two ticks, and is read as the later.
    assert_eq!(ticks_filmed(&file), [10, 18, 25, 33, 40]);
    assert_eq!(world.state().await.unwrap(), last);
}

#[tokio::test]
async fn a_live_film_keeps_simulated_time_and_is_whole_after_its_length_or_an_interrupt() {
    let (server, folder) = (serve_paused(SLIDER), Folder::empty());
    let world = server.default_world().await;
    let films = [("timed", &["--seconds", "0.3"][..]), ("open", &[])].map(|(name, flags)| {
        let (file, log) = (folder.path(&format!("{name}.mp4")), folder.path(&format!("{name}.log")));
        let mut command = viewer(&server);
        command
            .arg("--video")
            .arg(&file)
            .args(["--fps", "10"])
            .args(flags)
            .stderr(std::fs::File::create(&log).unwrap());
        (Process::spawn(&mut command), file, log)
    });
    for (.., log) in &films {
        eventually("it films", async || std::fs::read_to_string(log).unwrap().contains("filming").then_some(())).await;
    }
    let [(mut timed, timed_file, _), (mut open, open_file, _)] = films;
    open.signal(Signal::INT);
    assert!(open.exit().await.success());
    assert_eq!(ticks_filmed(&open_file), [0]);

    for ticks in [1, 16, 9] {
        world.step(ticks).await.unwrap();
    }
    assert!(timed.exit().await.success());
    assert_eq!(ticks_filmed(&timed_file), [0, 6, 12]);
}

#[tokio::test]
async fn a_film_that_cannot_be_made_says_why() {
    let (server, folder) = (serve_paused(SLIDER), Folder::empty());
    let film = |name: &str| {
        let mut command = viewer(&server);
        command.arg("--video").arg(folder.path(name)).args(["--tick", "0"]);
        command
    };
    let message = refusal(film("film.mp4").env("PATH", folder.path("nothing"))).await;
    assert!(message.contains("install ffmpeg"), "{message}");
    let message = refusal(&mut film("missing/film.mp4")).await;
    assert!(message.contains("could not write") && message.contains("missing/film.mp4"), "{message}");
}

#[tokio::test]
async fn each_line_gets_a_picture_of_its_world_as_the_last_reply_left_it() {
    let server = serve_paused(SLIDER);
    let world = server.default_world().await;
    world.fork("twin", Default::default()).await.unwrap().world.step(30).await.unwrap();
    let mut viewer = Process::spawn(viewer(&server).arg("--frames").stdin(Stdio::piped()).stdout(Stdio::piped()));
    let (mut stdin, mut stdout) = (viewer.0.stdin.take().unwrap(), viewer.0.stdout.take().unwrap());
    let mut ask = |line: &str| {
        writeln!(stdin, "{line}").unwrap();
        let header = b"P6\n240 40\n255\n";
        let mut file = vec![0; header.len() + (3 * SIZE[0] * SIZE[1]) as usize];
        stdout.read_exact(&mut file).unwrap();
        tick_shown(file.strip_prefix(header).unwrap())
    };
    for tick in 1..=5 {
        world.step(1).await.unwrap();
        assert_eq!([ask(""), ask("twin")], [tick, 30]);
    }
    world.reset().await.unwrap();
    assert_eq!(ask("default"), 0);
    drop(stdin);
    assert!(viewer.exit().await.success());
}
