//! What acts on a joint for one step, in a form that rapier integrates implicitly, and so stably at any gain.

use std::ops::Add;

use serde::{Deserialize, Serialize};
use tickd_proto::v1::Range;

/// A drive eases off over this share of its velocity limit.
const VELOCITY_BAND: f64 = 0.02;

/// effort - stiffness x the change of position - damping x the change of velocity, since the step began.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Law {
    pub effort: f64,
    pub stiffness: f64,
    pub damping: f64,
}

impl Law {
    pub const NONE: Self = Self { effort: 0.0, stiffness: 0.0, damping: 0.0 };

    pub fn after(self, position_change: f64, velocity_change: f64) -> f64 {
        self.effort - self.stiffness * position_change - self.damping * velocity_change
    }

    /// Scaling all three keeps a saturated drive stable, where a constant effort would chatter about its target.
    /// `travel` is how far the joint will go in this step at its present velocity.
    pub fn within_effort(self, max: f64, travel: f64) -> Self {
        let peak = self.effort.abs().max(self.after(travel, 0.0).abs());
        if peak > max { self.scaled(max / peak) } else { self }
    }

    pub fn within_range(self, Range { lower, upper }: Range) -> Self {
        let effort = self.effort.clamp(lower, upper);
        if effort == self.effort {
            self
        } else {
            Self { effort, ..self.scaled((effort / self.effort).clamp(0.0, 1.0)) }
        }
    }

    /// Where a step could pass the limit, adds the damping that brings the effort to nothing there. That leaves the
    /// effort at rest as it was. `step_gain` is the most velocity that a unit of effort adds in a step.
    pub fn within_velocity(self, max: f64, velocity: f64, step_gain: f64) -> Self {
        let room = max - self.effort.signum() * velocity;
        if self.effort.abs() * step_gain < room / 2.0 {
            return self;
        }
        let damping = self.effort.abs() / room.max(VELOCITY_BAND * max);
        match room {
            // A servo brakes a load that runs away with it. A bare effort only stops pushing.
            ..0.0 if self.damping == 0.0 => Self::NONE,
            _ => Self { effort: self.effort.signum() * damping * room, damping: self.damping.max(damping), ..self },
        }
    }

    fn scaled(self, factor: f64) -> Self {
        Self { effort: self.effort * factor, stiffness: self.stiffness * factor, damping: self.damping * factor }
    }
}

impl Add for Law {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let (stiffness, damping) = (self.stiffness + other.stiffness, self.damping + other.damping);
        Self { effort: self.effort + other.effort, stiffness, damping }
    }
}
