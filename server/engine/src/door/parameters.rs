//! The command that changes what bodies and joints are made of.

use tickd_proto::Fault;
use tickd_proto::v1::{Body, BodyParameters, JointKind, JointParameters, SetParameters, command::Kind};

use super::Draft;
use super::body::check_inertia;
use super::control::of;
use super::values::{each, optional, vector};
use crate::layout::has_position;
use crate::limits::{COEFFICIENT, COORDINATE_M, FRICTION, MASS_KG};
use crate::mass::Mass;

impl Draft<'_> {
    pub fn set_parameters(&mut self, set: SetParameters, warnings: &mut Vec<Fault>) -> Result<Kind, Fault> {
        let bodies = each("bodies", set.bodies, warnings, |it, _| {
            let id = self.find(it.body.clone())?;
            let body = &self.layout.bodies[id];
            check_body(&it, body).map_err(|fault| of("body", &body.name, fault))?;
            self.layout.bodies.edit(id, |body| change_body(body, &it));
            Ok(BodyParameters { body: Some(id.into()), ..it })
        })?;
        let joints = each("joints", set.joints, warnings, |it, _| self.change_joint(&it).map(|()| it))?;
        Ok(Kind::SetParameters(SetParameters { bodies, joints }))
    }

    fn change_joint(&mut self, new: &JointParameters) -> Result<(), Fault> {
        let id = self.layout.joints.find("joint", &new.joint)?;
        let joint = &self.layout.joints[id];
        let moves = joint.kind() != JointKind::Fixed;
        let fields = [
            ("damping", new.damping, moves),
            ("friction", new.friction, has_position(joint) && !joint.constraint),
            ("armature", new.armature, moves && !joint.constraint),
        ];
        for (field, value, applies) in fields {
            optional(field, value, COEFFICIENT).map_err(|fault| of("joint", &new.joint, fault))?;
            if let Some(value) = value.filter(|&value| !applies && value != 0.0) {
                let fault = Fault::invalid(field, "does not apply to this kind of joint").with_number(value);
                return Err(of("joint", &new.joint, fault));
            }
        }
        self.layout.joints.edit(id, |joint| {
            joint.damping = new.damping.unwrap_or(joint.damping);
            joint.friction = new.friction.unwrap_or(joint.friction);
            joint.armature = new.armature.unwrap_or(joint.armature);
        });
        Ok(())
    }
}

fn check_body(new: &BodyParameters, body: &Body) -> Result<(), Fault> {
    // A massless frame may stay one, so that masses that were read can be set again.
    optional("mass", new.mass.filter(|&mass| mass != body.mass()), MASS_KG)?;
    vector("center_of_mass", new.center_of_mass, COORDINATE_M)?;
    new.inertia.map_or(Ok(()), check_inertia).map_err(|fault| fault.within("inertia"))?;
    optional("friction", new.friction, FRICTION)?;
    optional("restitution", new.restitution, 0.0..=1.0)
}

fn change_body(body: &mut Body, new: &BodyParameters) {
    if let Some(kg) = new.mass.filter(|&kg| kg != body.mass()) {
        let old = Mass::of(body);
        let scaled = if old.is_negligible() { Mass::point(kg, old.center) } else { old.scaled(kg / old.kg) };
        (body.mass, body.inertia) = (Some(kg), Some(scaled.inertia_message()));
    }
    body.center_of_mass = new.center_of_mass.or(body.center_of_mass);
    body.inertia = new.inertia.or(body.inertia);
    (body.friction, body.restitution) = (new.friction.or(body.friction), new.restitution.or(body.restitution));
    for collider in &mut body.colliders {
        collider.friction = new.friction.or(collider.friction);
        collider.restitution = new.restitution.or(collider.restitution);
    }
}
