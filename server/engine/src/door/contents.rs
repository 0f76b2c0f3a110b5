//! What a scene or a spawn adds to a world.

use std::collections::BTreeSet;

use tickd_proto::Fault;
use tickd_proto::limits::{JOINT_COORDINATES, LINKS};
use tickd_proto::v1::{Body, BodyKind, JointKind, Scene};

use super::Draft;
use super::actuator::admit_actuator;
use super::joint::{admit_mimic, check_mechanism_size};
use super::repeat::copies;
use super::sensor::admit_sensor;
use super::shape::admit_asset;
use super::values::{each, name};
use crate::layout::Layout;

impl Draft<'_> {
    /// Adds everything in the scene but its settings.
    pub fn admit_contents(&mut self, scene: Scene, warnings: &mut Vec<Fault>) -> Result<(), Fault> {
        (self.first_new_body, self.first_new_joint) = (self.layout.bodies.next_id(), self.layout.joints.next_id());
        each("assets", scene.assets, warnings, |asset, _| admit_asset(asset, &mut self.layout))?;
        each("models", scene.models, warnings, |it, _| {
            name("name", &it.name).and_then(|()| self.layout.models.add(it))
        })?;
        let bodies = each("bodies", scene.bodies, warnings, |body, warnings| self.add_body(body, warnings))?;

        let joints = each("joints", scene.joints, warnings, |it, warnings| self.admit_joint(it, warnings))?;
        let layout = &mut self.layout;
        each("joints", joints.clone(), warnings, |id, warnings| admit_mimic(id, layout, warnings))?;
        let mut checked = BTreeSet::new();
        each("joints", joints, warnings, |id, _| check_mechanism(layout.ends(id).1, layout, &mut checked))?;
        each("bodies", bodies, warnings, |ids, warnings| {
            ids.iter().take(1).try_for_each(|&id| check_ignored(&layout.bodies[id], layout))?;
            ids.into_iter().try_for_each(|id| check_placing(id, layout, warnings))
        })?;

        each("actuators", scene.actuators, warnings, |actuator, warnings| {
            admit_actuator(actuator, layout, warnings).and_then(|actuator| layout.actuators.add(actuator))
        })?;
        each("sensors", scene.sensors, warnings, |it, warnings| {
            admit_sensor(it, layout, warnings).and_then(|it| layout.sensors.add(it))
        })?;
        Ok(())
    }

    fn add_body(&mut self, mut body: Body, warnings: &mut Vec<Fault>) -> Result<Vec<u32>, Fault> {
        let repeat = body.repeat.take();
        let body = self.admit_body(body, warnings)?;
        let bodies = match repeat {
            Some(repeat) => copies(&body, &repeat, &self.layout).map_err(|fault| fault.within("repeat"))?,
            None => vec![body],
        };
        bodies.into_iter().map(|body| self.layout.bodies.add(body)).collect()
    }
}

fn check_mechanism(body: u32, layout: &Layout, checked: &mut BTreeSet<u32>) -> Result<(), Fault> {
    if checked.contains(&body) {
        return Ok(());
    }
    let mechanism = layout.mechanism(body);
    let coordinates = |joint: u32| match layout.joints[joint].kind() {
        JointKind::Fixed => 0,
        JointKind::Spherical => 3,
        _ => 1,
    };
    let total: usize = mechanism.iter().flat_map(|&body| layout.joints_above(body)).map(coordinates).sum();
    check_mechanism_size(&JOINT_COORDINATES, total)?;
    check_mechanism_size(&LINKS, mechanism.len())?;
    checked.extend(mechanism);
    Ok(())
}

fn check_ignored(body: &Body, layout: &Layout) -> Result<(), Fault> {
    let find = |(index, name): (usize, &String)| layout.bodies.find(&format!("ignore[{index}]"), name).map(drop);
    body.ignore.iter().enumerate().try_for_each(find)
}

/// The checks that depend on how a body is joined.
fn check_placing(id: u32, layout: &Layout, warnings: &mut Vec<Fault>) -> Result<(), Fault> {
    let body = &layout.bodies[id];
    if body.kind() == BodyKind::Dynamic && body.mass() == 0.0 && layout.joints_of(id).next().is_none() {
        if body.colliders.is_empty() {
            let remedy = "a body with no shape needs a mass or a joint, or its kind set to fixed";
            return Err(Fault::invalid("shape", "is required").with_remedy(remedy));
        }
        let remedy = "for a body that never moves, set kind to fixed";
        return Err(Fault::invalid("mass", "must be positive").with_number(0.0).with_remedy(remedy));
    }
    let is_trigger = !body.colliders.is_empty() && body.colliders.iter().all(|it| it.trigger);
    let falls =
        body.kind() == BodyKind::Dynamic && body.gravity_scale() != 0.0 && layout.joints_of(id).next().is_none();
    if is_trigger && falls {
        let fault = Fault::invalid("kind", "is dynamic, so this trigger falls through everything under gravity");
        warnings.push(fault.with_remedy("set it to fixed, give the trigger a joint, or set its gravity_scale to 0"));
    }
    let free_only = [
        ("linear_damping", body.linear_damping != 0.0),
        ("angular_damping", body.angular_damping != 0.0),
        ("lock_rotation", body.lock_rotation),
    ];
    for (field, _) in free_only.into_iter().filter(|&(_, is_set)| is_set && body.kind() == BodyKind::Dynamic) {
        let moves = |joint: u32| layout.joints[joint].kind() != JointKind::Fixed;
        if layout.joints_above(id).next().is_some() || layout.tree_joints_of(id).any(moves) {
            warnings.push(Fault::invalid(field, "is ignored on a link").with_remedy("set constraint on its joints"));
        }
    }
    Ok(())
}
