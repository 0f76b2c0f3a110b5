//! Turns a scene of its own into a part of another: renamed, and moved.

use glam::{DQuat, DVec3};
use tickd_proto::WORLD_FRAME;
use tickd_proto::v1::{Model, Quaternion, Scene, Vec3};

/// Makes every name `MODEL/NAME`. The scene's first model is then `model`, and holds every body that had none.
pub fn rename(scene: &mut Scene, model: &str) {
    let prefix = |name: &mut String| *name = format!("{model}/{name}");
    let prefix_body = |name: &mut String| {
        if !is_world(name) {
            prefix(name);
        }
    };
    match &mut scene.models[..] {
        [only] if scene.bodies.iter().all(|body| body.model == only.name) => {
            only.name = model.to_owned();
            scene.bodies.iter_mut().for_each(|body| body.model.clear());
        }
        inner => {
            inner.iter_mut().for_each(|it| prefix(&mut it.name));
            scene.models.insert(0, Model { name: model.to_owned(), self_collision: true });
        }
    }
    for body in &mut scene.bodies {
        prefix(&mut body.name);
        body.ignore.iter_mut().for_each(prefix);
        if body.model.is_empty() { body.model = model.to_owned() } else { prefix(&mut body.model) }
    }
    for joint in &mut scene.joints {
        prefix(&mut joint.name);
        prefix_body(&mut joint.parent);
        prefix_body(&mut joint.child);
        joint.mimic.iter_mut().for_each(|it| prefix(&mut it.joint));
    }
    for actuator in &mut scene.actuators {
        prefix(&mut actuator.name);
        actuator.joints.iter_mut().for_each(|it| prefix(&mut it.joint));
    }
    for sensor in &mut scene.sensors {
        prefix(&mut sensor.name);
        prefix_body(&mut sensor.body);
    }
}

/// Moves all that is given in the world's frame, but for the spacing of a repeated body.
pub fn shift(scene: &mut Scene, offset: DVec3, turn: DQuat) {
    let direction = |it: Vec3| Vec3::from((turn * DVec3::from(it.to_array())).to_array());
    let point = |it: Vec3| Vec3::from((offset + DVec3::from(direction(it).to_array())).to_array());
    let pose = |position: &mut Option<Vec3>, rotation: &mut Option<Quaternion>| {
        let before = DQuat::from_array(rotation.unwrap_or(Quaternion::IDENTITY).to_array());
        (*position, *rotation) = (Some(point(position.unwrap_or_default())), Some((turn * before).to_array().into()));
    };
    for body in &mut scene.bodies {
        pose(&mut body.position, &mut body.rotation);
        body.velocity = body.velocity.map(direction);
        body.angular_velocity = body.angular_velocity.map(direction);
    }
    for joint in &mut scene.joints {
        joint.anchor = joint.anchor.map(point);
        joint.child_anchor = joint.child_anchor.map(point);
        if turn != DQuat::IDENTITY {
            joint.axis = Some(direction(joint.axis.unwrap_or([0.0, 0.0, 1.0].into())));
        }
    }
    for sensor in scene.sensors.iter_mut().filter(|it| is_world(&it.body)) {
        pose(&mut sensor.position, &mut sensor.rotation);
    }
}

fn is_world(body: &str) -> bool {
    body.is_empty() || body == WORLD_FRAME
}
