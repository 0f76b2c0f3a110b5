//! The runner with injected time.

mod lockstep;

use tickd_engine::Worker;
use tickd_proto::FaultKind;
use tickd_proto::v1::{Driver, Reset, RunMode, RunPolicy, SceneSource};
use tokio::sync::oneshot::Receiver;

use super::*;
use crate::input::SceneInput;

const BALL: &str = "bodies: [{name: ball, shape: {sphere: 1}}]";
const SCALED_BALL: &str = "{timing: {step_policy: scaled}, bodies: [{name: ball, shape: {sphere: 1}}]}";

struct Bench {
    runner: Runner,
    now: Duration,
}

type Pending<T> = Receiver<Result<T, Fault>>;

fn speed(factor: f64) -> RunPolicy {
    RunPolicy { real_time_factor: Some(factor), ..Default::default() }
}

impl Bench {
    fn new(scene: &str, driver: Driver, run_mode: RunMode) -> Self {
        let scene =
            SceneInput::read(SceneSource::text(scene), &tickd_scene::NoFiles, tickd_scene::Purpose::World).unwrap();
        let policy = RunPolicy { driver: driver.into(), run_mode: run_mode.into(), ..Default::default() };
        let now = Duration::ZERO;
        let (runner, _) =
            Runner::new(now, "w".into(), scene.into(), policy, &Worker::new().unwrap(), Arc::default()).unwrap();
        Self { runner, now }
    }

    fn paced(driver: Driver) -> Self {
        Self::new(BALL, driver, RunMode::Paced)
    }

    /// Lets wall time pass, waking the runner exactly when it asks. Ticks take no time.
    fn pass(&mut self, seconds: f64) -> WorldStatus {
        let end = self.now + Duration::from_secs_f64(seconds);
        loop {
            match self.runner.poll(self.now) {
                Next::Now => {}
                Next::At(wake) if wake <= end => self.now = wake,
                Next::At(_) | Next::OnCall => break,
            }
        }
        self.now = end;
        self.runner.status()
    }

    fn step(&mut self, amount: Amount) -> Pending<Stepped> {
        let (reply, pending) = oneshot::channel();
        self.runner.step(amount.into(), reply);
        pending
    }

    /// Steps, and gives the wall milliseconds that it took.
    fn wait_for_step(&mut self, ticks: u64) -> u128 {
        let (start, mut pending) = (self.now, self.step(Amount::Ticks(ticks)));
        while pending.try_recv().is_err() {
            if let Next::At(wake) = self.runner.poll(self.now) {
                self.now = wake;
            }
        }
        (self.now - start).as_millis()
    }

    fn set(&mut self, change: RunPolicy) -> Changed {
        self.runner.set_policy(self.now, change).unwrap()
    }

    fn watch(&mut self, seen: Option<u64>) -> Pending<fanout::Delivery> {
        let (reply, pending) = oneshot::channel();
        self.runner.watch(seen, None, reply);
        pending
    }
}

fn answer<T>(mut pending: Pending<T>) -> Result<T, Fault> {
    pending.try_recv().expect("an answer by now")
}

#[test]
fn either_step_policy_achieves_the_speed_asked_for() {
    for (scene, factor, ticks, dt) in [
        (BALL, 0.01, 6, 1.0 / 60.0),
        (BALL, 2.0, 1200, 1.0 / 60.0),
        (BALL, 10.0, 6000, 1.0 / 60.0),
        (SCALED_BALL, 0.01, 100, 0.001),
        (SCALED_BALL, 2.0, 600, 2.0 / 60.0),
        (SCALED_BALL, 10.0, 1666, 0.06),
    ] {
        let mut bench = Bench::new(scene, Driver::Server, RunMode::Paced);
        bench.set(speed(factor));
        let status = bench.pass(10.0);
        assert_eq!((status.tick, status.fixed_dt, status.dropped_wall_time), (ticks, dt, 0.0), "{scene} at {factor}");
        assert!((status.time - ticks as f64 * dt).abs() < 1e-9);
        assert!((status.achieved_real_time_factor / factor - 1.0).abs() < 1e-6, "{status:?}");
    }
}

#[test]
fn a_scaled_step_goes_through_the_journal_and_survives_a_reset() {
    let mut bench = Bench::new(SCALED_BALL, Driver::Server, RunMode::Paced);
    bench.set(RunPolicy { history_bytes: Some(1 << 20), ..Default::default() });
    bench.pass(1.0);
    bench.set(speed(3.0));
    let status = bench.pass(1.0);
    let Source::Physics(Some(history)) = &bench.runner.source else { panic!("it keeps no history") };
    let again = history.route(status.tick).unwrap().follow(None, &Worker::new().unwrap(), 1).unwrap();
    assert_eq!((again.snapshot().hash(), again.timeline().time()), (bench.runner.snapshot().hash(), status.time));

    bench.runner.apply(bench.now, vec![Reset {}.into()]).unwrap();
    assert_eq!(bench.runner.status().fixed_dt, 0.05);
}

#[test]
fn an_advance_keeps_its_duration_when_a_scaled_step_changes() {
    let mut bench = Bench::new(SCALED_BALL, Driver::Client, RunMode::Paced);
    let pending = bench.step(Amount::Seconds(1.0));
    bench.pass(0.24);
    bench.set(speed(3.0));
    bench.pass(1.0);
    assert!((answer(pending).unwrap().status.time - 1.0).abs() < 1e-9);
}

#[test]
fn speeds_out_of_range_clamp_and_warn_and_nan_changes_nothing() {
    let mut bench = Bench::paced(Driver::Server);
    for (asked, held) in [(0.0, 0.01), (50.0, 10.0)] {
        let changed = bench.set(speed(asked));
        assert_eq!(changed.status.real_time_factor, held);
        assert_eq!(changed.warnings, [format!("real_time_factor = {asked}: is outside [0.01, 10]; clamped to {held}")]);
    }
    bench.runner.set_policy(bench.now, RunPolicy { paused: Some(true), ..speed(f64::NAN) }).unwrap_err();
    assert_eq!((bench.runner.status().real_time_factor, bench.runner.status().paused), (10.0, false));
}

#[test]
fn a_pause_stops_time_without_dropping_any() {
    let mut bench = Bench::paced(Driver::Server);
    bench.pass(1.01);
    assert_eq!(bench.runner.pause(bench.now).unwrap().achieved_real_time_factor, 0.0);
    assert_eq!(bench.runner.poll(bench.now), Next::OnCall);
    assert_eq!(bench.pass(100.0).tick, 60);
    bench.runner.play(bench.now, None).unwrap();
    let status = bench.pass(0.999);
    assert_eq!((status.tick, status.dropped_wall_time), (119, 0.0));
}

#[test]
fn play_pauses_at_its_tick_even_in_the_middle_of_a_catch_up() {
    let mut bench = Bench::paced(Driver::Server);
    bench.runner.play(bench.now, Some(3)).unwrap();
    bench.now += Duration::from_millis(100);
    let status = bench.pass(1.0);
    assert_eq!((status.tick, status.paused, status.pause_at_tick), (3, true, None));
    assert!(bench.runner.play(bench.now, Some(3)).unwrap().paused);
    assert_eq!(bench.runner.play(bench.now, Some(2)).unwrap_err().field(), "pause_at_tick");
}

#[test]
fn ten_single_steps_are_ten_ticks() {
    let mut bench = Bench::paced(Driver::Server);
    let request = |_| {
        let (reply, pending) = oneshot::channel();
        bench.runner.single_step(bench.now, reply);
        pending
    };
    let pending: Vec<_> = (0..10).map(request).collect();
    assert!(bench.pass(5.0).paused);
    let ticks: Vec<_> = pending.into_iter().map(|pending| answer(pending).unwrap().status.tick).collect();
    assert_eq!(ticks, Vec::from_iter(1..=10));
}

#[test]
fn a_step_is_refused_while_the_clock_runs_and_never_held_by_a_pause() {
    let mut bench = Bench::paced(Driver::Server);
    let fault = answer(bench.step(Amount::Ticks(1))).unwrap_err();
    assert_eq!((fault.kind(), fault.remedy().contains("pause")), (FaultKind::FailedPrecondition, true));
    bench.runner.pause(bench.now).unwrap();
    assert_eq!((bench.wait_for_step(100), bench.runner.status().tick), (0, 100));
}

#[test]
fn a_client_paced_step_waits_only_when_ahead_and_never_bursts() {
    let mut bench = Bench::paced(Driver::Client);
    assert_eq!([bench.wait_for_step(1), bench.wait_for_step(1), bench.wait_for_step(6)], [0, 16, 100]);
    bench.pass(5.0);
    assert_eq!([bench.wait_for_step(1), bench.wait_for_step(1), bench.wait_for_step(1)], [0, 16, 16]);
    bench.pass(0.010);
    assert_eq!(bench.wait_for_step(1), 6);
    bench.set(RunPolicy { run_mode: RunMode::HeadlessFast.into(), ..Default::default() });
    assert_eq!(bench.wait_for_step(100), 0);
}

#[test]
fn a_faster_speed_cuts_short_the_wait_of_a_paced_step() {
    let mut bench = Bench::paced(Driver::Client);
    bench.set(speed(0.01));
    let _pending = bench.step(Amount::Ticks(100));
    assert_eq!(bench.pass(0.5).tick, 1);
    bench.set(speed(1.0));
    assert_eq!(bench.pass(0.02).tick, 3);
}

#[test]
fn the_achieved_speed_falls_to_zero_when_a_client_stops_stepping() {
    let mut bench = Bench::paced(Driver::Client);
    bench.wait_for_step(30);
    assert!((bench.pass(0.5).achieved_real_time_factor - 1.0).abs() < 1e-6);
    assert_eq!(bench.pass(1.0).achieved_real_time_factor, 0.0);
}

#[test]
fn a_cancelled_step_stops_and_a_reset_aborts_one() {
    let mut bench = Bench::paced(Driver::Client);
    let pending = bench.step(Amount::Ticks(1000));
    let tick = bench.pass(0.11).tick;
    drop(pending);
    assert_eq!(bench.pass(1.0).tick, tick);

    let pending = bench.step(Amount::Ticks(1000));
    bench.pass(0.1);
    bench.runner.apply(bench.now, vec![Reset {}.into()]).unwrap();
    assert_eq!(bench.pass(1.0).tick, 0);
    assert_eq!(answer(pending).unwrap_err().kind(), FaultKind::Aborted);
}

#[test]
fn play_during_a_step_starts_the_clock_after_it() {
    let mut bench = Bench::paced(Driver::Server);
    bench.runner.pause(bench.now).unwrap();
    let pending = bench.step(Amount::Ticks(3));
    bench.runner.play(bench.now, None).unwrap();
    for _ in 0..3 {
        bench.now += Duration::from_secs(1);
        bench.runner.poll(bench.now);
    }
    assert_eq!(answer(pending).unwrap().status.tick, 3);
    let status = bench.pass(1.0);
    assert_eq!((status.tick, status.dropped_wall_time), (63, 0.0));
}

#[test]
fn the_run_policy_survives_a_reset() {
    let mut bench = Bench::paced(Driver::Server);
    bench.set(speed(2.0));
    bench.pass(1.0);
    bench.runner.apply(bench.now, vec![Reset {}.into()]).unwrap();
    let status = bench.pass(0.5);
    assert_eq!((status.epoch, status.tick, status.real_time_factor), (1, 60, 2.0));
}

#[test]
fn watchers_share_a_snapshot_and_hear_of_a_change_of_status_alone() {
    let mut bench = Bench::paced(Driver::Client);
    let (first, _) = answer(bench.watch(None)).unwrap();
    let (mut one, other) = (bench.watch(Some(first.version)), bench.watch(Some(first.version)));
    bench.pass(1.0);
    assert!(one.try_recv().is_err());

    bench.set(speed(2.0));
    let (one, other) = (answer(one).unwrap().0, answer(other).unwrap().0);
    assert_eq!(one.status.real_time_factor, 2.0);
    assert!(Arc::ptr_eq(&one.snapshot, &other.snapshot) && Arc::ptr_eq(&one.snapshot, &first.snapshot));
}
