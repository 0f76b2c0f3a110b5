use std::time::Duration;

use glam::Quat;
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use tickd_client::v1::{Driver, RunMode};

use super::*;
use crate::test_views::{TICK, ball, view_of};

const SCREEN_INTERVAL: f64 = 1.0 / 144.0;
const JITTER: f64 = 0.008;
const SKIPPED: f64 = 0.05;
const SEEDS: u8 = 100;
const WARM_UP_FRAMES: u32 = 40;

/// Two bodies that move along X at 1 m/s, so that a position reads as a simulated time, watched on a 144 Hz screen.
struct Rig {
    first: View,
    interpolator: Interpolator,
    on_the_way: VecDeque<View>,
    screen_frames: u32,
}

impl Rig {
    fn new(configure: impl FnOnce(&mut View)) -> Self {
        let mut first = view_of([ball("a", [0.0; 3]), ball("b", [0.0; 3])]);
        configure(&mut first);
        let interpolator = Interpolator::new(Arc::new(first.clone()));
        Self { first, interpolator, on_the_way: VecDeque::new(), screen_frames: 0 }
    }

    /// A rig at tick 60 of a perfect stream.
    fn playing() -> Self {
        let mut rig = Self::new(|_| {});
        rig.send_ticks(1..=60, |_| {});
        rig.watch_until(1.001);
        rig
    }

    fn instant(&self, wall: f64) -> Instant {
        self.first.received_at + Duration::from_secs_f64(wall)
    }

    fn send(&mut self, wall: f64, time: f64) -> &mut View {
        let mut view = self.first.clone();
        view.received_at = self.instant(wall);
        view.status.time = time;
        view.bodies.iter_mut().for_each(|row| row.position[0] = time as f32);
        self.on_the_way.push_back(view);
        self.on_the_way.back_mut().unwrap()
    }

    fn send_ticks(&mut self, ticks: impl IntoIterator<Item = u32>, change: impl Fn(&mut View)) {
        for time in ticks.into_iter().map(|tick| f64::from(tick) * TICK) {
            change(self.send(time, time));
        }
    }

    fn draw(&mut self) -> Vec<Pose> {
        self.screen_frames += 1;
        let now = self.instant(f64::from(self.screen_frames) * SCREEN_INTERVAL);
        while let Some(view) = self.on_the_way.pop_front_if(|view| view.received_at <= now) {
            self.interpolator.push(Arc::new(view));
        }
        self.interpolator.advance(now);
        self.interpolator.poses().collect()
    }

    /// The first body's X in each frame drawn. Every test thereby checks that it is never ahead of the server.
    fn watch_until(&mut self, wall: f64) -> Vec<f64> {
        let mut track = Vec::new();
        while f64::from(self.screen_frames) * SCREEN_INTERVAL < wall {
            let x = self.draw()[0].position.x;
            assert!(x <= self.interpolator.newest().bodies[0].position[0], "extrapolated to {x}");
            track.push(f64::from(x));
        }
        track
    }

    fn server_poses(&self) -> Vec<Pose> {
        self.interpolator.newest().bodies.iter().map(Pose::from).collect()
    }
}

/// The furthest that a frame's movement is from the true step, as a fraction of it.
fn worst_step_error(track: &[f64], speed: f64) -> f64 {
    assert!(track.len() > 100, "too short a track to judge");
    track.windows(2).map(|pair| ((pair[1] - pair[0]) / (speed * SCREEN_INTERVAL) - 1.0).abs()).fold(0.0, f64::max)
}

/// For each frame, its jitter and whether it is skipped.
fn mishaps(seed: u8, frames: u32) -> Vec<(f64, bool)> {
    let random = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
    let strategy = proptest::collection::vec((-JITTER..=JITTER, proptest::bool::weighted(SKIPPED)), frames as usize);
    strategy.new_tree(&mut TestRunner::new_with_rng(Config::default(), random)).unwrap().current()
}

fn assert_smooth_on_a_bad_link(speed: f64, frames: u32, configure: impl Fn(&mut View)) {
    // A frame for each tick, but no more than 60 a second.
    let interval = (TICK / speed).max(TICK);
    let (mut worst, mut longest_lag) = (0.0_f64, 0.0_f64);
    for seed in 0..SEEDS {
        let mut rig = Rig::new(&configure);
        for (frame, (jitter, skipped)) in (1..).zip(mishaps(seed, frames)) {
            let wall = f64::from(frame) * interval;
            if !skipped {
                rig.send(wall + jitter, wall * speed);
            }
        }
        let end = f64::from(frames) * interval;
        let warm_up = rig.watch_until(f64::from(WARM_UP_FRAMES) * interval);
        let track = rig.watch_until(end);
        assert!(warm_up.iter().chain(&track).is_sorted(), "seed {seed} went backward");
        let error = worst_step_error(&track, speed);
        assert!(error <= 0.1, "seed {seed}: a step was off by {:.1}%", 100.0 * error);
        let lag = end - track.last().unwrap() / speed;
        assert!(lag < 9.0 * interval, "seed {seed}: {lag} s behind");
        (worst, longest_lag) = (worst.max(error), longest_lag.max(lag));
    }
    println!("speed {speed}: worst step error {:.2}%, longest lag {longest_lag:.3} s", 100.0 * worst);
}

#[test]
fn a_bad_link_is_smooth_at_a_hundredth_of_real_time() {
    assert_smooth_on_a_bad_link(0.01, 100, |view| view.status.real_time_factor = 0.01);
}

#[test]
fn a_bad_link_is_smooth_in_real_time() {
    assert_smooth_on_a_bad_link(1.0, 600, |_| {});
}

#[test]
fn a_bad_link_is_smooth_at_ten_times_real_time() {
    assert_smooth_on_a_bad_link(10.0, 600, |view| view.status.real_time_factor = 10.0);
}

#[test]
fn an_overloaded_world_is_smooth_at_the_speed_that_it_achieves() {
    assert_smooth_on_a_bad_link(3.0, 300, |view| view.status.real_time_factor = 10.0);
}

#[test]
fn a_world_that_is_not_paced_is_smooth_at_its_own_speed() {
    assert_smooth_on_a_bad_link(40.0, 300, |view| view.status.set_run_mode(RunMode::HeadlessFast));
}

#[test]
fn three_frames_lost_in_a_row_on_a_good_link_do_not_show() {
    let mut rig = Rig::playing();
    rig.send_ticks((61..=240).filter(|tick| !(150..153).contains(tick)), |_| {});
    assert!(worst_step_error(&rig.watch_until(4.0), 1.0) <= 0.1);
}

#[test]
fn a_good_link_is_shown_under_a_tenth_of_a_second_late() {
    let mut rig = Rig::playing();
    rig.send_ticks(61..=180, |_| {});
    let lag = 3.0 - rig.watch_until(3.0).last().unwrap();
    assert!((0.05..0.1).contains(&lag), "{lag}");
}

#[test]
fn a_pause_or_a_failure_shows_the_exact_pose_at_once() {
    let stops: [fn(&mut View); 2] = [|view| view.status.paused = true, |view| view.status.failure = "blew up".into()];
    for stop in stops {
        let mut rig = Rig::playing();
        assert_ne!(rig.draw(), rig.server_poses());
        let view = rig.send(1.015, 1.0 + TICK);
        view.bodies[0].rotation = Quat::from_rotation_y(0.3).to_array();
        stop(view);
        assert_eq!(rig.draw(), rig.server_poses());
        assert_eq!(rig.server_poses()[0].position.x, (1.0 + TICK) as f32);
        assert!(!rig.interpolator.is_moving());
    }
}

#[test]
fn a_reset_snaps_even_when_the_new_epoch_is_already_further_on() {
    for time in [0.0, 1.05] {
        let mut rig = Rig::playing();
        rig.send(1.01, time).status.epoch = 1;
        assert_eq!(rig.draw()[0].position.x, time as f32);
    }
}

#[test]
fn a_teleport_snaps_that_body_alone_and_it_never_goes_backward() {
    let mut rig = Rig::playing();
    rig.send_ticks(60..=120, |view| {
        view.teleports[1] = 1;
        view.bodies[1].position[1] = 5.0;
    });
    let frames: Vec<_> = (0..140).map(|_| rig.draw()).collect();
    let track = |body: usize| frames.iter().map(|poses| f64::from(poses[body].position.x)).collect::<Vec<_>>();
    assert_eq!(frames[0][1].position.to_array(), [1.0, 5.0, 0.0]);
    assert!(frames.iter().all(|poses| poses[1].position.y == 5.0));
    assert!(track(1).is_sorted());
    assert_eq!(track(0).last(), track(1).last());
    assert!(track(0)[0] < 0.99 && worst_step_error(&track(0), 1.0) <= 0.1);
}

#[test]
fn a_new_body_appears_where_it_is_and_a_removed_one_disturbs_no_other() {
    let mut rig = Rig::playing();
    let before = rig.draw()[1].position.x;
    let view = rig.send(1.015, 1.0 + TICK);
    view.description = Arc::default();
    (view.bodies[0].id, view.bodies[1].id) = (2, 3);
    view.bodies[1].position = [7.0, 8.0, 9.0];
    let poses = rig.draw();
    assert!(poses[0].position.x > before && poses[0].position.x < before + 0.01);
    assert_eq!(poses[1].position.to_array(), [7.0, 8.0, 9.0]);
}

#[test]
fn frames_with_no_new_time_leave_the_motion_alone() {
    let mut rig = Rig::new(|view| view.status.real_time_factor = 0.01);
    for frame in 1..=400 {
        rig.send(f64::from(frame) * 0.25 / 0.6, f64::from(frame / 4) * TICK).status.revision = frame as u64 % 4;
    }
    rig.watch_until(60.0);
    assert!(worst_step_error(&rig.watch_until(160.0), 0.01) <= 0.1);
}

#[test]
fn steps_of_a_client_end_at_their_exact_pose() {
    let mut rig = Rig::new(|view| view.status.set_driver(Driver::Client));
    rig.send(0.1, TICK);
    assert_eq!(*rig.watch_until(0.11).last().unwrap() as f32, TICK as f32);
    for step in 2..=20 {
        rig.send(5.0 + 0.05 * f64::from(step), f64::from(step) * TICK);
    }
    assert!(rig.watch_until(6.5).is_sorted());
    assert_eq!(rig.draw()[0].position.x, (20.0 * TICK) as f32);
    assert!(!rig.interpolator.is_moving());
}

#[test]
fn a_new_speed_is_taken_up_without_going_backward() {
    for speed in [0.1, 10.0] {
        let mut rig = Rig::playing();
        let interval = (TICK / speed).max(TICK);
        for wall in (0..=200).map(|frame| f64::from(frame) * interval) {
            rig.send(1.01 + wall, 1.0 + wall * speed).status.real_time_factor = speed;
        }
        assert!(rig.watch_until(1.0 + 40.0 * interval).is_sorted());
        assert!(worst_step_error(&rig.watch_until(1.0 + 200.0 * interval), speed) <= 0.1);
    }
}

#[test]
fn a_window_that_was_frozen_resumes_on_the_present_with_bounded_memory() {
    let mut rig = Rig::playing();
    rig.send_ticks(61..=600, |_| {});
    while let Some(view) = rig.on_the_way.pop_front() {
        rig.interpolator.push(Arc::new(view));
    }
    assert_eq!(rig.interpolator.samples.len(), MAX_SAMPLES);
    rig.screen_frames = 1440;
    assert!(rig.draw()[0].position.x > 9.85);
}

#[test]
fn a_turn_goes_the_short_way_whatever_the_quaternions_sign() {
    let turned = |rotation| Pose { position: glam::Vec3::ZERO, rotation };
    let halfway = turned(Quat::from_rotation_z(0.2)).blend(turned(-Quat::from_rotation_z(0.6)), 0.5);
    assert!(halfway.rotation.angle_between(Quat::from_rotation_z(0.4)) < 1e-3);
}
