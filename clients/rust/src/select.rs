//! Picks numbers out of a world, for bindings, subscriptions and batches.
//!
//! In a pattern `*` matches any text and `?` any one character. Matches come in the description's order.
//!
//! ```
//! use tickd_client::select::{bodies, joints};
//!
//! let arm = joints("arm/joint*").and("arm/finger");
//! let observe = vec![arm.position(), arm.velocity(), bodies("crate").contact_force()];
//! ```

use tickd_proto::v1::{Quantity, Selector};

macro_rules! things {
    ($(#[$doc:meta])* $function:ident -> $things:ident { $($(#[$what:meta])* $method:ident: $quantity:ident,)* }) => {
        $(#[$doc])*
        pub fn $function(pattern: impl Into<String>) -> $things {
            $things(vec![pattern.into()])
        }

        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq)]
        pub struct $things(Vec<String>);

        impl $things {
            /// These, and then the new matches of another pattern.
            #[must_use]
            pub fn and(mut self, pattern: impl Into<String>) -> Self {
                self.0.push(pattern.into());
                self
            }

            $(
                $(#[$what])*
                pub fn $method(&self) -> Selector {
                    Selector { quantity: Quantity::$quantity.into(), patterns: self.0.clone() }
                }
            )*
        }
    };
}

things! {
    /// The revolute and prismatic joints that match.
    joints -> Joints {
        /// In rad or m. Setting it teleports.
        position: JointPosition,
        /// In rad/s or m/s.
        velocity: JointVelocity,
        /// In N m or N. It sets the feed-forward effort, and reads as the whole effort.
        effort: JointEffort,
        target_position: JointTargetPosition,
        target_velocity: JointTargetVelocity,
        kp: JointKp,
        kd: JointKd,
        damping: JointDamping,
        friction: JointFriction,
        armature: JointArmature,
    }
}

things! {
    /// The actuators that match.
    actuators -> Actuators {
        /// In the actuator's own unit.
        control: ActuatorControl,
    }
}

things! {
    /// The bodies that match.
    bodies -> Bodies {
        /// x y z, in m.
        position: BodyPosition,
        /// x y z w.
        rotation: BodyRotation,
        /// Of the centre of mass, in the world frame.
        velocity: BodyVelocity,
        /// In the world frame.
        angular_velocity: BodyAngularVelocity,
        /// Along the body's own axes. Read only.
        local_velocity: BodyLocalVelocity,
        /// Along the body's own axes. Read only.
        local_angular_velocity: BodyLocalAngularVelocity,
        /// The sum of the last physics step's contact forces, in the world frame. Read only.
        contact_force: BodyContactForce,
        /// On the centre of mass, in the world frame, for one step. It cannot be read.
        force: BodyForce,
        /// In the world frame, for one step. It cannot be read.
        torque: BodyTorque,
        mass: BodyMass,
        /// x y z, in the body's frame.
        center_of_mass: BodyCenterOfMass,
        /// xx yy zz xy xz yz.
        inertia: BodyInertia,
        /// It sets every collider's, and reads as the first's.
        friction: BodyFriction,
    }
}

things! {
    /// The sensors that match.
    sensors -> Sensors {
        /// Read only. Its length depends on the sensor: see [`Quantity::SensorReading`].
        reading: SensorReading,
    }
}

/// x y z, in m/s².
pub fn gravity() -> Selector {
    Selector { quantity: Quantity::Gravity.into(), patterns: Vec::new() }
}

/// The pose and velocity of every free base, then all joints' positions, and then their velocities.
pub fn state() -> Selector {
    Selector { quantity: Quantity::State.into(), patterns: Vec::new() }
}
