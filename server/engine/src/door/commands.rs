use tickd_proto::limits::SCHEDULED_BYTES;
use tickd_proto::v1::{self, Body, BodyKind, BodyRef, Command, StepPolicy};
use tickd_proto::v1::{body_ref::Key, command::Kind, scene_source::Source};
use tickd_proto::{Fault, FaultKind};

use super::control::{admit_gains, admit_joint_state, admit_targets};
use super::scene::check_version;
use super::values::{each, number, optional, required, rotation, vector, within};
use super::{Draft, Start};
use crate::layout::{Layout, Table};
use crate::limits::{ACCELERATION_M_S2, COORDINATE_M, DURATION_S, EFFORT, SCALED_STEP_S};
use crate::schedule::size_of_list;
use crate::selection::{Access, Selection};
use crate::solids::Solids;

/// Long enough to outlast a slow frame, short enough that a dead viewer soon lets go.
const DRAG_S: f64 = 1.0;

pub struct Admitted {
    /// With its bodies given by id.
    pub command: Kind,
    /// What the world is made of once it has been applied.
    pub layout: Layout,
}

/// The world that commands are checked against.
#[derive(Clone, Copy)]
pub struct Present<'a> {
    pub start: &'a Start,
    pub layout: &'a Layout,
    pub physics_dt: f64,
    pub tick: u64,
    pub scheduled_bytes: usize,
}

/// Checks a list of commands, each against the world as the ones before it will leave it.
pub fn admit_commands(
    commands: Vec<Command>,
    mut present: Present,
    solids: &mut Solids,
    warnings: &mut Vec<Fault>,
) -> Result<Vec<Admitted>, Fault> {
    let mut draft = Draft::new(present.layout.clone(), solids, present.physics_dt, present.start.settings.planar);
    let mut admitted = Vec::with_capacity(commands.len());
    each("commands", commands, warnings, |command, warnings| {
        for command in draft.expanded(command)? {
            let empty = || Fault::invalid("", "is empty, or of a kind that this server does not know");
            let command = draft.admit(command.kind.ok_or_else(empty)?, &mut present, warnings)?;
            admitted.push(Admitted { command, layout: draft.layout.clone() });
        }
        Ok(())
    })?;
    Ok(admitted)
}

impl Draft<'_> {
    /// The commands that a `SetValues` is short for, or any other command by itself.
    fn expanded(&self, command: Command) -> Result<Vec<Command>, Fault> {
        let Some(Kind::SetValues(set)) = command.kind else { return Ok(vec![command]) };
        let expand = || {
            let selection = Selection::new("selectors", &set.selectors, Access::Write, &self.layout)?;
            let values = set.values.unwrap_or_default().into_values().map_err(|it| Fault::from(it).within("values"))?;
            selection.check("values", &values, 1).map(|()| selection.commands(&values, None))
        };
        expand().map_err(|fault: Fault| fault.within("set_values"))
    }

    fn schedule(
        &mut self,
        schedule: v1::Schedule,
        present: &mut Present,
        warnings: &mut Vec<Fault>,
    ) -> Result<Kind, Fault> {
        if schedule.tick < present.tick {
            let fault =
                Fault::new(FaultKind::FailedPrecondition, format!("has passed: the world is at tick {}", present.tick));
            return Err(fault.within("tick").with_value(schedule.tick));
        }
        let is_barred =
            |it: &Command| matches!(it.kind, Some(Kind::Reset(_) | Kind::SetStepDuration(_) | Kind::Schedule(_)));
        if let Some(index) = schedule.commands.iter().position(is_barred) {
            return Err(Fault::invalid(&format!("commands[{index}]"), "is of a kind that cannot be scheduled"));
        }
        present.scheduled_bytes += size_of_list(&schedule);
        SCHEDULED_BYTES.check(present.scheduled_bytes)?;
        // They are kept as they were given, since a name may mean another body by then.
        admit_commands(schedule.commands.clone(), Present { layout: &self.layout, ..*present }, self.solids, warnings)?;
        Ok(Kind::Schedule(schedule))
    }

    fn admit(&mut self, kind: Kind, present: &mut Present, out: &mut Vec<Fault>) -> Result<Kind, Fault> {
        let start = present.start;
        match kind {
            Kind::Spawn(it) => within("spawn", out, |warnings| self.spawn(it, warnings)),
            Kind::Remove(it) => within("remove", out, |warnings| {
                let id = self.find(it.body)?;
                self.layout.remove(&[id], &[], &start.layout, warnings);
                Ok(Kind::Remove(v1::Remove { body: Some(id.into()) }))
            }),
            Kind::RemoveJoint(it) => within("remove_joint", out, |warnings| {
                let id = self.layout.joints.find("joint", &it.joint)?;
                self.layout.remove(&[], &[id], &start.layout, warnings);
                Ok(Kind::RemoveJoint(it))
            }),
            Kind::RemoveModel(it) => within("remove_model", out, |warnings| {
                let id = self.layout.models.find("model", &it.model)?;
                self.layout.remove_model(id, &start.layout, warnings);
                Ok(Kind::RemoveModel(it))
            }),
            Kind::RemoveSensor(it) => within("remove_sensor", out, |_| {
                self.layout.sensors.remove(self.layout.sensors.find("sensor", &it.sensor)?);
                Ok(Kind::RemoveSensor(it))
            }),
            Kind::SetBody(it) => within("set_body", out, |warnings| self.set_body(it, warnings)),
            Kind::MoveBody(it) => within("move_body", out, |_| self.move_body(it)),
            Kind::ApplyForce(it) => within("apply_force", out, |_| self.force(it)),
            Kind::Drag(it) => within("drag", out, |_| self.drag(it)),
            Kind::ApplyImpulse(it) => within("apply_impulse", out, |_| self.impulse(it)),
            Kind::SetTargets(it) => within("set_targets", out, |warnings| admit_targets(it, &self.layout, warnings)),
            Kind::SetGains(it) => within("set_gains", out, |warnings| admit_gains(it, &self.layout, warnings)),
            Kind::SetJointState(it) => {
                within("set_joint_state", out, |warnings| admit_joint_state(it, &self.layout, warnings))
            }
            Kind::SetParameters(it) => within("set_parameters", out, |warnings| self.set_parameters(it, warnings)),
            Kind::Schedule(it) => within("schedule", out, |warnings| self.schedule(it, present, warnings)),
            Kind::SetValues(_) => unreachable!("it has been expanded"),
            Kind::SetGravity(it) => within("set_gravity", out, |_| {
                required("gravity", vector("gravity", it.gravity, ACCELERATION_M_S2)?).map(|_| Kind::SetGravity(it))
            }),
            Kind::Reset(it) => {
                (self.layout, present.tick, present.scheduled_bytes) = (start.layout.clone(), 0, 0);
                Ok(Kind::Reset(it))
            }
            Kind::SetStepDuration(it) => within("set_step_duration", out, |_| step_duration(it, start)),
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
                ("planar", scene.planar && !self.planar),
                ("bounds", scene.bounds.is_some()),
            ];
            let ignored = settings.into_iter().filter(|&(_, is_set)| is_set);
            warnings.extend(ignored.map(|(field, _)| Fault::invalid(field, "is ignored: a spawn only adds bodies")));
            let before = self.layout.clone();
            self.admit_contents(scene, warnings)?;
            Ok(Kind::Spawn(v1::Spawn { source: Some(self.layout.scene_since(&before).into()) }))
        })
    }

    fn set_body(&self, mut set: v1::SetBody, warnings: &mut Vec<Fault>) -> Result<Kind, Fault> {
        let (id, layout) = (self.find(set.body)?, &self.layout);
        if let Some(joint) = layout.moving_joint_above(id) {
            let fault = Fault::invalid("body", format!("hangs from joint {:?}", layout.joints[joint].name));
            return Err(fault.with_text(&layout.bodies[id].name).with_remedy("set the joint's state, or the base"));
        }
        let kind = if layout.is_grounded(id) { BodyKind::Fixed } else { layout.bodies[id].kind() };
        self.admit_motion(kind, &mut set.velocity, &mut set.angular_velocity, warnings)?;
        if (set.position.is_some() || set.rotation.is_some())
            && let Some(joint) = layout.torn_by_moving(id)
        {
            let problem =
                format!("is held by constraint {:?}, whose other end stays behind", layout.joints[joint].name);
            let fault = Fault::invalid("body", problem).with_text(&layout.bodies[id].name);
            warnings.push(fault.with_remedy("move both ends before the next step, or they will snap together"));
        }
        Ok(Kind::SetBody(v1::SetBody {
            body: Some(id.into()),
            position: vector("position", set.position, COORDINATE_M)?,
            rotation: rotation("rotation", set.rotation)?,
            ..set
        }))
    }

    fn move_body(&self, target: v1::MoveBody) -> Result<Kind, Fault> {
        let id = self.find(target.body)?;
        if self.layout.bodies[id].kind() != BodyKind::Kinematic {
            let fault = Fault::invalid("body", "is not kinematic").with_text(&self.layout.bodies[id].name);
            return Err(fault.with_remedy("set its position instead"));
        }
        optional("duration", target.duration, DURATION_S)?;
        Ok(Kind::MoveBody(v1::MoveBody {
            body: Some(id.into()),
            position: vector("position", target.position, COORDINATE_M)?,
            rotation: rotation("rotation", target.rotation)?,
            ..target
        }))
    }

    fn force(&self, push: v1::ApplyForce) -> Result<Kind, Fault> {
        Ok(Kind::ApplyForce(v1::ApplyForce {
            body: self.dynamic_body(push.body)?,
            force: vector("force", push.force, EFFORT)?,
            torque: vector("torque", push.torque, EFFORT)?,
            point: vector("point", push.point, COORDINATE_M)?,
            duration: optional("duration", push.duration, DURATION_S).map(|()| push.duration)?,
        }))
    }

    fn drag(&self, drag: v1::Drag) -> Result<Kind, Fault> {
        Ok(Kind::Drag(v1::Drag {
            body: self.dynamic_body(drag.body)?,
            local_point: vector("local_point", drag.local_point, COORDINATE_M)?,
            target: vector("target", drag.target, COORDINATE_M)?,
            duration: optional("duration", drag.duration, DURATION_S).map(|()| drag.duration.or(Some(DRAG_S)))?,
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

    fn dynamic_body(&self, body: Option<BodyRef>) -> Result<Option<BodyRef>, Fault> {
        let id = self.find(body)?;
        match self.layout.bodies[id].kind() {
            BodyKind::Dynamic => Ok(Some(id.into())),
            _ => Err(Fault::invalid("body", "is not dynamic, so forces do not move it")
                .with_remedy("set its position or velocity instead")),
        }
    }

    /// The id of the body that a command's `body` field picks.
    pub fn find(&self, body: Option<BodyRef>) -> Result<u32, Fault> {
        match required("body", body.and_then(|body| body.key))? {
            Key::Id(id) if self.layout.bodies.get(id).is_some() => Ok(id),
            Key::Id(id) => Err(Table::<Body>::missing().within("body.id").with_value(id)),
            Key::Name(name) => self.layout.bodies.find("body.name", &name),
        }
    }
}

fn step_duration(set: v1::SetStepDuration, start: &Start) -> Result<Kind, Fault> {
    if start.settings.timing.unwrap_or_default().step_policy() != StepPolicy::Scaled {
        return Err(Fault::new(FaultKind::FailedPrecondition, "needs the scaled step policy")
            .with_remedy("load the scene with another physics_hz"));
    }
    number("seconds", set.seconds, SCALED_STEP_S).map(|_| Kind::SetStepDuration(set))
}
