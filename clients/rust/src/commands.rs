//! One call for each command. [`World::apply`] and [`World::step_with`] take several at once.

use tickd_proto::v1::{self, ApplyResponse, Command};

use crate::{Error, World};

/// Methods that take a whole command, whose optional fields are many.
macro_rules! commands {
    ($($(#[$doc:meta])* $method:ident($command:ident);)*) => {$(
        $(#[$doc])*
        pub async fn $method(&self, command: v1::$command) -> Result<ApplyResponse, Error> {
            self.apply_one(command).await
        }
    )*};
}

/// Commands. Each reply holds the status, and what was clamped or ignored.
impl World {
    /// Adds a scene or a robot to the world, and uploads the files that it names.
    pub async fn spawn(&self, source: v1::SceneSource) -> Result<ApplyResponse, Error> {
        self.apply_one(v1::Spawn { source: Some(self.client().upload(source).await?) }).await
    }

    /// Removes a body, given by name or id, with its joints and sensors.
    pub async fn remove(&self, body: impl Into<v1::BodyRef>) -> Result<ApplyResponse, Error> {
        self.apply_one(v1::Remove { body: Some(body.into()) }).await
    }

    /// Removes a joint, with its actuators.
    pub async fn remove_joint(&self, joint: &str) -> Result<ApplyResponse, Error> {
        self.apply_one(v1::RemoveJoint { joint: joint.to_owned() }).await
    }

    pub async fn remove_sensor(&self, sensor: &str) -> Result<ApplyResponse, Error> {
        self.apply_one(v1::RemoveSensor { sensor: sensor.to_owned() }).await
    }

    /// Removes all of a model's bodies, with their joints and sensors.
    pub async fn remove_model(&self, model: &str) -> Result<ApplyResponse, Error> {
        self.apply_one(v1::RemoveModel { model: model.to_owned() }).await
    }

    /// Changes gravity, in m/s², until the next reset.
    pub async fn set_gravity(&self, gravity: [f64; 3]) -> Result<ApplyResponse, Error> {
        self.apply_one(v1::SetGravity { gravity: Some(gravity.into()) }).await
    }

    /// Keeps commands for when the world has reached a tick. If they are refused then, a warning event says why.
    pub async fn schedule(&self, tick: u64, commands: Vec<Command>) -> Result<ApplyResponse, Error> {
        self.apply_one(v1::Schedule { tick, commands }).await
    }

    commands! {
        /// Sets a body's pose or velocity.
        set_body(SetBody);
        /// Moves a kinematic body to a pose at a steady speed.
        move_body(MoveBody);
        /// Pushes a body for a while.
        apply_force(ApplyForce);
        /// Strikes a body.
        apply_impulse(ApplyImpulse);
        /// Pulls a point of a body towards a target with a spring, as a mouse does. No target lets it go.
        drag(Drag);
        /// Sets joints' targets and actuators' controls, which last until they are changed or expire.
        set_targets(SetTargets);
        /// Changes joints' gains and limits until the next reset.
        set_gains(SetGains);
        /// Teleports joints.
        set_joint_state(SetJointState);
        /// Changes masses, friction, damping and armature until the next reset.
        set_parameters(SetParameters);
    }

    async fn apply_one(&self, command: impl Into<Command>) -> Result<ApplyResponse, Error> {
        self.apply(vec![command.into()]).await
    }
}
