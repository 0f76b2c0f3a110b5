//! Bindings and controllers.

use tickd_proto::v1::{Controller, Expectation, OpenBinding, Quantity, Selector};

use super::*;

impl Bench {
    fn headless() -> Self {
        Self::new(BALL, Driver::Client, RunMode::HeadlessFast)
    }

    /// An empty name is no controller.
    fn bind(&mut self, name: &str) -> Arc<Binding> {
        let controller =
            (!name.is_empty()).then(|| Controller { name: name.into(), timeout: Some(2.0), go_limp: false });
        self.runner.open_binding(name.into(), &OpenBinding { controller, ..Default::default() }).unwrap().0
    }

    fn turn(&mut self, binding: &Arc<Binding>, sequence: u64, ticks: u32) -> Pending<Observed> {
        let (reply, pending) = oneshot::channel();
        let turn = Turn { binding: binding.clone(), sequence, commands: Vec::new(), action: None, ticks, expect: None };
        self.runner.take_turn(self.now, turn, reply);
        pending
    }

    fn press_space(&mut self) -> Pending<Stepped> {
        let (reply, pending) = oneshot::channel();
        self.runner.single_step(self.now, reply);
        pending
    }
}

#[test]
fn controllers_may_step_by_different_numbers_of_ticks() {
    let mut bench = Bench::headless();
    let (fast, slow) = (bench.bind("fast"), bench.bind("slow"));
    let long = bench.turn(&slow, 1, 3);
    for tick in 1..=3 {
        assert_eq!(bench.pass(0.1).waiting_for, ["fast"]);
        let short = bench.turn(&fast, tick, 1);
        assert_eq!((bench.pass(0.0).tick, answer(short).unwrap().at.tick), (tick, tick));
    }
    assert_eq!(answer(long).unwrap().at.tick, 3);
}

#[test]
fn a_timeout_runs_only_while_someone_waits_and_the_world_is_not_paused() {
    let mut bench = Bench::headless();
    let (prompt, late) = (bench.bind("prompt"), bench.bind("late"));
    bench.pass(100.0);
    bench.set(RunPolicy { paused: Some(true), ..Default::default() });
    let waiting = bench.turn(&prompt, 1, 1);
    bench.pass(100.0);
    bench.set(RunPolicy { paused: Some(false), ..Default::default() });
    assert_eq!(bench.pass(1.999).controllers, ["late", "prompt"]);
    assert_eq!(bench.pass(0.001).dropped_controllers["late"], "it kept the world waiting for 2 s");
    assert_eq!(answer(waiting).unwrap().at.tick, 1);
    assert_eq!(answer(bench.turn(&late, 1, 1)).unwrap_err().kind(), FaultKind::Aborted);
}

#[test]
fn a_retry_adopts_a_turn_that_is_waiting_or_gets_the_reply_of_one_that_ran() {
    let mut bench = Bench::paced(Driver::Client);
    let binding = bench.bind("");
    let first = bench.turn(&binding, 1, 60);
    bench.pass(0.5);
    drop(first);
    let retry = bench.turn(&binding, 1, 60);
    bench.pass(5.0);
    let late_retry = bench.turn(&binding, 1, 60);
    assert_eq!([answer(retry).unwrap().at.tick, answer(late_retry).unwrap().at.tick, bench.pass(5.0).tick], [60; 3]);
}

#[test]
fn a_single_step_waits_for_a_bindings_next_turn_but_not_for_ever() {
    let mut bench = Bench::headless();
    let binding = bench.bind("");
    let _first = bench.turn(&binding, 1, 1);
    bench.pass(0.0);
    let pressed = bench.press_space();
    assert_eq!(bench.pass(4.0).tick, 1);
    let mut second = bench.turn(&binding, 2, 2);
    assert_eq!((bench.pass(60.0).tick, answer(pressed).unwrap().status.tick), (2, 2));
    assert!(second.try_recv().is_err());

    let _presses = [bench.press_space(), bench.press_space()];
    assert_eq!([bench.pass(4.9).tick, answer(second).unwrap().at.tick, bench.pass(0.1).tick], [3, 3, 4]);
}

#[test]
fn no_refusal_reconnection_or_pause_puts_off_a_timeout() {
    let mut bench = Bench::headless();
    let (prompt, late) = (bench.bind("prompt"), bench.bind("late"));
    let _waiting = bench.turn(&prompt, 1, 1);
    bench.pass(0.5);
    let (reply, refused) = oneshot::channel();
    let expect = Some(Expectation { epoch: 0, tick: 9 });
    let stale = Turn { binding: late, sequence: 1, commands: Vec::new(), action: None, ticks: 1, expect };
    bench.runner.take_turn(bench.now, stale, reply);
    bench.pass(0.5);
    assert_eq!(answer(refused).unwrap_err().field(), "expect");
    bench.bind("late");
    bench.pass(0.5);
    for (paused, seconds) in [(true, 9.0), (false, 0.499)] {
        bench.set(RunPolicy { paused: Some(paused), ..Default::default() });
        assert_eq!(bench.pass(seconds).tick, 0);
    }
    assert_eq!(bench.pass(0.001).tick, 1);
}

#[test]
fn a_single_step_never_drops_an_idle_controller() {
    let mut bench = Bench::headless();
    let _idle = bench.bind("idle");
    let pressed = bench.press_space();
    let status = bench.pass(60.0);
    assert_eq!((status.tick, status.controllers.len()), (0, 1));
    assert_eq!(answer(pressed).unwrap_err().kind(), FaultKind::FailedPrecondition);
}

#[test]
fn a_controller_that_joins_ends_a_plain_step() {
    let mut bench = Bench::paced(Driver::Client);
    let (running, queued) = (bench.step(Amount::Ticks(600)), bench.step(Amount::Ticks(1)));
    let tick = bench.pass(0.1).tick;
    let _joined = bench.bind("joined");
    assert_eq!(bench.pass(60.0).tick, tick);
    assert_eq!(
        [running, queued].map(|it| answer(it).unwrap_err().kind()),
        [FaultKind::Aborted, FaultKind::FailedPrecondition]
    );
}

#[test]
fn plain_steps_and_turns_alternate_and_never_interleave() {
    let mut bench = Bench::paced(Driver::Client);
    let binding = bench.bind("");
    let steps = [bench.step(Amount::Ticks(10)), bench.step(Amount::Ticks(10))];
    let turn = bench.turn(&binding, 1, 10);
    bench.pass(5.0);
    assert_eq!((steps.map(|it| answer(it).unwrap().status.tick), answer(turn).unwrap().at.tick), ([10, 30], 20));
}

#[test]
fn a_force_acts_once_in_a_tick_that_another_controllers_refusal_put_off() {
    let mut bench = Bench::headless();
    let act = vec![Selector { quantity: Quantity::BodyForce.into(), patterns: Vec::new() }];
    let controller = Some(Controller { name: "a".into(), ..Default::default() });
    let (pusher, _) =
        bench.runner.open_binding("a".into(), &OpenBinding { act, controller, ..Default::default() }).unwrap();
    let clumsy = bench.bind("b");
    let mut send = |binding: &Arc<Binding>, action, commands| {
        let (reply, pending) = oneshot::channel();
        let turn = Turn { binding: binding.clone(), sequence: 0, commands, action, ticks: 2, expect: None };
        bench.runner.take_turn(bench.now, turn, reply);
        bench.pass(0.0);
        pending
    };
    let _pushed = send(&pusher, Some(vec![30.0, 0.0, 0.0]), Vec::new());
    answer(send(&clumsy, None, vec![Command::default()])).unwrap_err();
    answer(send(&clumsy, None, Vec::new())).unwrap();
    assert!((bench.runner.snapshot().rows[0].velocity[0] - 1.0).abs() < 1e-5);
}
