use tickd_proto::v1::{self, BodyKind, BodyRef, Command, Scene, StepPolicy, command::Kind, scene_source::Source};
use tickd_proto::{Fault, FaultKind};

use super::body::{admit_bodies, check_motion};
use super::draft::Draft;
use super::scene::check_version;
use super::values::{number, required, rotation, vector, within};
use crate::limits::{ACCELERATION_M_S2, COORDINATE_M, DURATION_S, EFFORT, SCALED_STEP_S};
use crate::roster::Roster;

/// Checks a list of commands, each against the world as the ones before it will leave it. Bodies come out by id.
///
/// `scene` is what a reset goes back to.
pub fn admit_commands(
    commands: Vec<Command>,
    scene: &Scene,
    roster: &Roster,
    physics_dt: f64,
    warnings: &mut Vec<Fault>,
) -> Result<Vec<Kind>, Fault> {
    let mut door = Door { scene, draft: Draft::over(roster), physics_dt };
    let admit = |(index, command): (usize, Command)| {
        within(format_args!("commands[{index}]"), warnings, |warnings| {
            let empty = || Fault::invalid("", "is empty, or of a kind that this server does not know");
            door.admit(command.kind.ok_or_else(empty)?, warnings)
        })
    };
    commands.into_iter().enumerate().map(admit).collect()
}

struct Door<'a> {
    scene: &'a Scene,
    draft: Draft<'a>,
    physics_dt: f64,
}

impl Door<'_> {
    fn admit(&mut self, kind: Kind, warnings: &mut Vec<Fault>) -> Result<Kind, Fault> {
        match kind {
            Kind::Spawn(it) => within("spawn", warnings, |warnings| self.spawn(it, warnings)),
            Kind::Remove(it) => within("remove", warnings, |_| self.remove(it)),
            Kind::SetBody(it) => within("set_body", warnings, |warnings| self.set_body(it, warnings)),
            Kind::ApplyForce(it) => within("apply_force", warnings, |_| self.force(it)),
            Kind::ApplyImpulse(it) => within("apply_impulse", warnings, |_| self.impulse(it)),
            Kind::SetGravity(it) => within("set_gravity", warnings, |_| {
                required("gravity", vector("gravity", it.gravity, ACCELERATION_M_S2)?).map(|_| Kind::SetGravity(it))
            }),
            Kind::Reset(it) => {
                self.draft = Draft::empty();
                self.scene.bodies.iter().try_for_each(|body| self.draft.add(body)).map(|()| Kind::Reset(it))
            }
            Kind::SetStepDuration(it) => within("set_step_duration", warnings, |_| self.step_duration(it)),
        }
    }

    fn spawn(&mut self, spawn: v1::Spawn, warnings: &mut Vec<Fault>) -> Result<Kind, Fault> {
        let Source::Scene(scene) = required("source", spawn.source.and_then(|source| source.source))? else {
            return Err(Fault::invalid("source", "must be read into a scene before it reaches the world"));
        };
        within("source.scene", warnings, |warnings| {
            check_version(&scene)?;
            let settings = [
                ("timing", scene.timing.is_some()),
                ("gravity", scene.gravity.is_some()),
                ("sleeping", scene.sleeping.is_some()),
                ("background", scene.background.is_some()),
            ];
            let ignored = settings.into_iter().filter(|&(_, is_set)| is_set);
            warnings.extend(ignored.map(|(field, _)| Fault::invalid(field, "is ignored: a spawn only adds bodies")));
            let bodies = admit_bodies(scene.bodies, self.physics_dt, &mut self.draft, warnings)?;
            Ok(Kind::Spawn(v1::Spawn { source: Some(Scene { bodies, ..Default::default() }.into()) }))
        })
    }

    fn remove(&mut self, remove: v1::Remove) -> Result<Kind, Fault> {
        let (id, _) = self.draft.find(remove.body)?;
        self.draft.remove(id);
        Ok(Kind::Remove(v1::Remove { body: Some(id.into()) }))
    }

    fn set_body(&self, set: v1::SetBody, warnings: &mut Vec<Fault>) -> Result<Kind, Fault> {
        let (id, kind) = self.draft.find(set.body)?;
        check_motion(kind, set.velocity, set.angular_velocity, self.physics_dt, warnings)?;
        Ok(Kind::SetBody(v1::SetBody {
            body: Some(id.into()),
            position: vector("position", set.position, COORDINATE_M)?,
            rotation: rotation("rotation", set.rotation)?,
            ..set
        }))
    }

    fn force(&self, push: v1::ApplyForce) -> Result<Kind, Fault> {
        Ok(Kind::ApplyForce(v1::ApplyForce {
            body: self.dynamic_body(push.body)?,
            force: vector("force", push.force, EFFORT)?,
            torque: vector("torque", push.torque, EFFORT)?,
            point: vector("point", push.point, COORDINATE_M)?,
            duration: push.duration.map(|seconds| number("duration", seconds, DURATION_S)).transpose()?,
        }))
    }

    fn impulse(&self, strike: v1::ApplyImpulse) -> Result<Kind, Fault> {
        Ok(Kind::ApplyImpulse(v1::ApplyImpulse {
            body: self.dynamic_body(strike.body)?,
            impulse: vector("impulse", strike.impulse, EFFORT)?,
            angular_impulse: vector("angular_impulse", strike.angular_impulse, EFFORT)?,
            point: vector("point", strike.point, COORDINATE_M)?,
        }))
    }

    fn step_duration(&self, set: v1::SetStepDuration) -> Result<Kind, Fault> {
        if self.scene.timing.unwrap_or_default().step_policy() != StepPolicy::Scaled {
            return Err(Fault::new(FaultKind::FailedPrecondition, "needs the scaled step policy")
                .with_remedy("load the scene with another physics_hz"));
        }
        number("seconds", set.seconds, SCALED_STEP_S).map(|_| Kind::SetStepDuration(set))
    }

    fn dynamic_body(&self, body: Option<BodyRef>) -> Result<Option<BodyRef>, Fault> {
        match self.draft.find(body)? {
            (id, BodyKind::Dynamic) => Ok(Some(id.into())),
            _ => Err(Fault::invalid("body", "is not dynamic, so forces do not move it")
                .with_remedy("set its position or velocity instead")),
        }
    }
}
