use proptest::prelude::*;

use super::*;
use crate::time::seeded;

const fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

fn speed(factor: f64) -> Speed {
    Speed::clamped(factor).unwrap().0
}

fn started(hz: f64, factor: f64, cap: u32, max_frame_delta: f64) -> Clock {
    let timing = Timing { max_catch_up_steps: Some(cap), max_frame_delta: Some(max_frame_delta), ..Default::default() };
    let mut clock = Clock::new(&timing, Rate::from_hz(hz), speed(factor));
    clock.start(Duration::ZERO);
    clock
}

fn ticks_at(clock: &mut Clock, now: Duration) -> u32 {
    clock.wake(now);
    std::iter::from_fn(|| clock.take_tick().then_some(1)).sum()
}

#[test]
fn slow_frames_catch_up_to_the_cap_and_drop_the_rest() {
    let table = [
        // frames, ms each, cap, ticks, dropped seconds
        (19, 54, 8, 61, 0.0),
        (11, 204, 4, 44, 1.5),
        (11, 207, 8, 88, 0.8),
        (11, 211, 16, 139, 0.0),
        (19, 50, 8, 57, 0.0),
        (11, 200, 4, 44, 88.0 / 60.0),
        (11, 200, 8, 88, 44.0 / 60.0),
        (11, 200, 16, 132, 0.0),
    ];
    for (frames, frame_ms, cap, expected_ticks, dropped) in table {
        let mut clock = started(60.0, 1.0, cap, 0.25);
        let ticks: u32 = (1..=frames).map(|frame| ticks_at(&mut clock, ms(frame * frame_ms))).sum();
        assert_eq!(ticks, expected_ticks, "{frames} x {frame_ms} ms, cap {cap}");
        assert!((clock.dropped_wall_time() - dropped).abs() < 1e-12, "{frames} x {frame_ms} ms, cap {cap}");
    }
}

#[test]
fn a_long_stall_is_clamped_and_counted_as_dropped() {
    let mut clock = started(60.0, 1.0, 100, 0.25);
    assert_eq!(ticks_at(&mut clock, ms(2000)), 16);
    assert!((clock.dropped_wall_time() - (2.0 - 16.0 / 60.0)).abs() < 1e-9);
}

#[test]
fn a_max_frame_delta_of_zero_is_no_clamp() {
    let mut clock = started(60.0, 1.0, 1000, 0.0);
    assert_eq!((ticks_at(&mut clock, ms(2000)), clock.dropped_wall_time()), (120, 0.0));
}

#[test]
fn the_wait_that_the_clock_asked_for_is_never_dropped() {
    let mut clock = started(60.0, 0.01, 8, 0.25);
    for _ in 0..60 {
        let wake = clock.next_wake().unwrap();
        assert_eq!(ticks_at(&mut clock, wake), 1);
    }
    assert_eq!((clock.last_wake, clock.dropped_wall_time()), (Some(ms(100_000)), 0.0));
}

#[test]
fn paused_time_is_not_dropped_and_resuming_starts_empty() {
    let mut clock = started(60.0, 1.0, 8, 0.25);
    assert_eq!(ticks_at(&mut clock, ms(30)), 1);
    clock.stop();
    assert_eq!((ticks_at(&mut clock, ms(5000)), clock.next_wake()), (0, None));
    clock.start(ms(9000));
    assert_eq!((ticks_at(&mut clock, ms(9016)), ticks_at(&mut clock, ms(9017))), (0, 1));
    assert_eq!(clock.dropped_wall_time(), 0.0);
}

#[test]
fn a_change_of_speed_settles_the_old_one_and_acts_at_once() {
    let mut clock = started(50.0, 0.01, 8, 0.25);
    // Half of a 2 s wait has passed. The other half takes 1 ms at the new speed.
    clock.retune(ms(1000), Rate::from_hz(50.0), speed(10.0));
    assert_eq!(clock.next_wake(), Some(ms(1001)));
    assert_eq!((ticks_at(&mut clock, ms(1001)), clock.dropped_wall_time()), (1, 0.0));
}

#[test]
fn a_shorter_tick_does_not_turn_the_fraction_into_a_burst() {
    let mut clock = started(1.0 / 0.06, 10.0, 8, 0.25);
    clock.retune(ms(3), Rate::from_hz(1000.0), speed(0.01));
    assert_eq!((clock.has_due_ticks(), clock.next_wake()), (false, Some(ms(53))));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn wall_time_is_conserved(
        hz in 1.0..1000.0_f64,
        factor in 0.01..10.0_f64,
        cap in 1..32_u32,
        max_frame_delta in prop_oneof![Just(0.0), 0.01..1.0_f64],
        gaps_ns in prop::collection::vec(prop_oneof![0..20_000_000_u64, 0..3_000_000_000_u64], 1..200),
    ) {
        let mut clock = started(hz, factor, cap, max_frame_delta);
        let (mut now, mut ticks) = (Duration::ZERO, 0);
        for gap in gaps_ns {
            now += Duration::from_nanos(gap);
            ticks += ticks_at(&mut clock, now);
        }
        let ticked_units = u128::from(ticks) * clock.tick_units();
        prop_assert_eq!(clock.units_in(now), ticked_units + clock.dropped_units + clock.accumulated_units);

        let wall_per_tick = 1.0 / (clock.rate.hz() * clock.speed.factor());
        let accumulated = now.as_secs_f64() - f64::from(ticks) * wall_per_tick - clock.dropped_wall_time();
        prop_assert!((-1e-9..wall_per_tick + 1e-9).contains(&accumulated));
    }

    #[test]
    fn no_wake_passes_the_cap_even_as_the_speed_changes(
        cap in 1..32_u32,
        events in prop::collection::vec((0..1000_u64, prop::option::of(0.01..10.0_f64)), 1..200),
    ) {
        let mut clock = started(60.0, 1.0, cap, 0.25);
        let mut now = Duration::ZERO;
        for (gap, factor) in events {
            now += ms(gap);
            match factor {
                Some(factor) => clock.retune(now, clock.rate, speed(factor)),
                None => prop_assert!(ticks_at(&mut clock, now) <= cap),
            }
        }
        prop_assert!(clock.most_ticks_in_a_wake() <= cap);
    }
}
