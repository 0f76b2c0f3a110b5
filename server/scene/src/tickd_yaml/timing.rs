use tickd_proto::Fault;
use tickd_proto::v1::{Solver, StepPolicy, Timing};

use crate::yaml::Value;

pub fn read(value: &Value) -> Result<Timing, Fault> {
    refuse_durations(value)?;
    let map = value.fields(&[
        "physics_hz",
        "fixed_update_hz",
        "render_hz",
        "max_catch_up_steps",
        "max_frame_delta",
        "step_policy",
        "solver",
    ])?;
    let policies = [("fixed", StepPolicy::Fixed), ("scaled", StepPolicy::Scaled)];
    let solvers = [
        ("fastest", Solver::Fastest),
        ("fast", Solver::Fast),
        ("balanced", Solver::Balanced),
        ("precise", Solver::Precise),
    ];
    Ok(Timing {
        physics_hz: map.optional("physics_hz", Value::number)?,
        fixed_update_hz: map.optional("fixed_update_hz", Value::number)?,
        render_hz: map.optional("render_hz", Value::number)?,
        max_catch_up_steps: map.optional("max_catch_up_steps", Value::whole_number)?,
        max_frame_delta: map.optional("max_frame_delta", Value::number)?,
        step_policy: map.optional("step_policy", |it| it.choice(&policies))?.unwrap_or_default().into(),
        solver: map.optional("solver", |it| it.choice(&solvers))?.unwrap_or_default().into(),
    })
}

/// Rates are the only input, so that a rate and a duration can never disagree.
pub fn refuse_durations(map: &Value) -> Result<(), Fault> {
    let derived = "is derived and cannot be set";
    let durations = ["dt", "physics_dt", "sim_dt", "timestep"].map(|key| (key, "physics_hz"));
    for (key, rate) in durations.into_iter().chain([("fixed_dt", "fixed_update_hz")]) {
        if let Some(value) = map.get(key) {
            let hz = value.number().ok().filter(|&dt| dt > 0.0).map(|dt| format!(": {}", (1e9 / dt).round() / 1e9));
            let remedy = format!("give a rate, `timing: {{{rate}{}}}`", hz.unwrap_or(": HZ".to_owned()));
            return Err(value.fault(derived).with_remedy(remedy));
        }
    }
    let remedy = "give the rates physics_hz and fixed_update_hz, whose ratio it is";
    map.get("decimation").map_or(Ok(()), |value| Err(value.fault(derived).with_remedy(remedy)))
}
