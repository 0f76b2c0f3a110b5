use std::collections::BTreeMap;

use tickd_engine::{History, Worker, World};
use tickd_proto::FaultKind;
use tickd_proto::v1::{ApplyImpulse, Reset, Scene};

use crate::rig::{Rig, builtin, place, vec3};
use crate::workshop::{Mischief, workshop};

/// A world with a history, and the hash that it had as each tick ended.
struct Remembered {
    rig: Rig,
    history: History,
    hashes: BTreeMap<u64, String>,
    worker: Worker,
}

impl Remembered {
    fn new(mut rig: Rig, budget_bytes: usize) -> Self {
        let (history, hashes) = (History::new(budget_bytes, &rig.0), [(0, rig.hash())].into());
        Self { rig, history, hashes, worker: Worker::new().unwrap() }
    }

    fn after(&mut self, change: impl FnOnce(&mut Rig)) {
        let before = self.rig.0.name();
        change(&mut self.rig);
        self.history.write(&self.rig.0.take_journal(), &self.rig.0);
        let name = self.rig.0.name();
        if name.epoch != before.epoch {
            self.hashes.clear();
        }
        if name.revision == 0 {
            self.hashes.insert(name.tick, self.rig.hash());
        }
    }

    fn stir(&mut self, ticks: u64) {
        for tick in 0..ticks {
            if tick % 20 == 0 {
                let impulse = vec3(0.0, 0.5, 3.0);
                self.after(|rig| {
                    _ = rig.apply(ApplyImpulse { body: Some("ball.0".into()), impulse, ..Default::default() })
                });
            }
            self.after(|rig| _ = rig.ticks(1));
        }
    }

    #[track_caller]
    fn visit(&self, tick: u64, near: Option<World>) -> World {
        let world = self.history.route(tick).unwrap().follow(near, &self.worker, 1).unwrap();
        assert_eq!((world.name().tick, &world.snapshot().hash()), (tick, &self.hashes[&tick]));
        world
    }
}

#[test]
fn any_tick_is_read_exactly_through_commands_resets_and_rewinds() {
    for seed in 0..6 {
        let (mut run, mut mischief) = (Remembered::new(workshop(), 1 << 26), Mischief::new(seed));
        let (mut random, mut near) = (fastrand::Rng::with_seed(seed), None);
        for turn in 0..200 {
            run.after(|rig| mischief.meddle(rig));
            if turn % 10 != 0 {
                continue;
            }
            let tick = *random.choice(run.hashes.keys()).unwrap();
            let past = run.visit(tick, near.take());
            if turn % 70 == 0 {
                run.rig.0.restore(&past.checkpoint().unwrap());
                run.history.cut_back(&run.rig.0);
                run.hashes.split_off(&(tick + 1));
                assert_eq!(run.history.status().last_tick, tick);
            }
            near = Some(past);
        }
    }
}

#[test]
fn a_history_stays_in_its_budget_and_what_is_left_is_exact() {
    let wakeful = || Rig::of(Scene { sleeping: Some(false), ..builtin("pile") });
    let budget_bytes = 5 * wakeful().ticks(200).0.bytes_of_checkpoint();
    let mut run = Remembered::new(wakeful(), budget_bytes);
    for _ in 0..30 {
        run.stir(100);
        assert!(run.history.status().bytes <= budget_bytes as u64);
    }
    let status = run.history.status();
    assert!(0 < status.first_tick && status.first_tick < 2800 && status.last_tick == 3000, "{status:?}");
    for tick in [status.first_tick, (status.first_tick + 3000) / 2, 3000] {
        run.visit(tick, None);
    }
    for tick in [status.first_tick - 1, 3001] {
        let fault = run.history.route(tick).err().unwrap();
        assert_eq!(fault.kind(), FaultKind::OutOfRange);
        assert!(fault.to_string().contains(&format!("ticks {} to 3000", status.first_tick)), "{fault}");
    }
}

#[test]
fn a_budget_too_small_for_one_state_says_so_until_it_is_raised() {
    let mut run = Remembered::new(Rig::builtin("pile"), 1000);
    run.stir(10);
    assert!(run.history.route(5).err().unwrap().to_string().contains("raise history_bytes"));
    run.history.set_budget(1 << 26, &run.rig.0);
    run.stir(10);
    run.visit(15, None);
}

#[test]
fn a_reset_begins_the_history_again() {
    let mut run = Remembered::new(Rig::builtin("pile"), 1 << 26);
    run.stir(30);
    run.after(|rig| _ = rig.apply(Reset {}));
    run.stir(5);
    assert_eq!(run.history.status().last_tick, 5);
    run.visit(0, None);
    run.visit(3, None);
}

#[test]
fn commands_that_came_with_a_reset_are_part_of_tick_0() {
    let mut run = Remembered::new(Rig::builtin("cartpole"), 1 << 26);
    run.after(|rig| _ = rig.0.apply(vec![Reset {}.into(), place("hinge", 0.3, 0.0)]).unwrap());
    run.hashes.insert(0, run.rig.hash());
    (0..3).for_each(|_| run.after(|rig| _ = rig.ticks(1)));
    (0..=3).for_each(|tick| _ = run.visit(tick, None));
}
