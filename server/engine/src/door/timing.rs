use tickd_proto::Fault;
use tickd_proto::v1::{Solver, StepPolicy, Timing};

use super::values::{choice, number};
use crate::limits::{CATCH_UP_TICKS, FRAME_DELTA_S, MAX_STEPS_PER_TICK, RATE_HZ};

/// Two steps to a tick keep stacks steady at little cost.
const DEFAULT_PHYSICS_HZ: f64 = 120.0;
/// One tick and one frame for each refresh of a common display.
const DEFAULT_TICK_HZ: f64 = 60.0;
const DEFAULT_RENDER_HZ: f64 = 60.0;
/// Recovers a 133 ms stall at 60 Hz. A longer one slows the world down instead of piling up work.
const DEFAULT_CATCH_UP_TICKS: u32 = 8;
/// A stop in a debugger must not end in a burst.
const DEFAULT_FRAME_DELTA_S: f64 = 0.25;

pub fn admit_timing(timing: Timing) -> Result<Timing, Fault> {
    let physics_hz = number("physics_hz", timing.physics_hz.unwrap_or(DEFAULT_PHYSICS_HZ), RATE_HZ)?;
    let tick_hz = number("fixed_update_hz", timing.fixed_update_hz.unwrap_or(DEFAULT_TICK_HZ), RATE_HZ)?;
    if physics_hz / tick_hz > MAX_STEPS_PER_TICK {
        return Err(Fault::invalid(
            "fixed_update_hz",
            format!("makes a tick of over {MAX_STEPS_PER_TICK} physics steps"),
        )
        .with_value(tick_hz)
        .with_remedy("raise it, or lower physics_hz"));
    }
    let render_hz = timing.render_hz.unwrap_or(DEFAULT_RENDER_HZ);
    if render_hz != 0.0 {
        number("render_hz", render_hz, RATE_HZ).map_err(|fault| fault.with_remedy("0 is unlimited"))?;
    }
    let catch_up = timing.max_catch_up_steps.unwrap_or(DEFAULT_CATCH_UP_TICKS);
    number("max_catch_up_steps", catch_up.into(), CATCH_UP_TICKS)?;
    let frame_delta =
        number("max_frame_delta", timing.max_frame_delta.unwrap_or(DEFAULT_FRAME_DELTA_S), FRAME_DELTA_S)?;
    let step_policy = match choice("step_policy", timing.step_policy)? {
        StepPolicy::Unspecified => StepPolicy::Fixed,
        policy => policy,
    };
    let solver = match choice("solver", timing.solver)? {
        Solver::Unspecified => Solver::Balanced,
        solver => solver,
    };
    Ok(Timing {
        physics_hz: Some(physics_hz),
        fixed_update_hz: Some(tick_hz),
        render_hz: Some(render_hz),
        max_catch_up_steps: Some(catch_up),
        max_frame_delta: Some(frame_delta),
        step_policy: step_policy.into(),
        solver: solver.into(),
    })
}
