//! Takes things out of a layout, with whatever depends on them.

use std::collections::{BTreeSet, HashSet};

use tickd_proto::Fault;
use tickd_proto::v1::{Body, BodyKind, Shape, shape};

use super::Layout;
use crate::mass::Mass;

impl Layout {
    /// Removes bodies and joints. The assets of `scene` stay, used or not, since a reset brings them back.
    pub fn remove(&mut self, bodies: &[u32], joints: &[u32], scene: &Self, warnings: &mut Vec<Fault>) {
        let mut gone: BTreeSet<u32> = bodies.iter().flat_map(|&body| self.joints_of(body)).collect();
        for &joint in joints {
            // Joints in series only mean something together.
            let series = self.joints_above(self.ends(joint).1).filter(|_| !self.joints[joint].constraint);
            gone.extend(series.chain([joint]));
        }
        let ends: BTreeSet<u32> = gone.iter().flat_map(|&joint| self.bodies_of(joint)).collect();
        if !gone.is_empty() {
            self.remove_joints(&gone, warnings);
        }

        let removed: Vec<_> = bodies.iter().map(|&body| self.bodies[body].clone()).collect();
        bodies.iter().for_each(|&body| self.bodies.remove(body));
        warnings.extend(ends.into_iter().filter_map(|body| self.loose_frame(body)));
        let names: HashSet<_> = removed.iter().map(|body| body.name.as_str()).collect();
        self.sensors.remove_where(|sensor| names.contains(sensor.body.as_str()));

        let mut models: HashSet<_> = removed.iter().map(|it| it.model.as_str()).filter(|it| !it.is_empty()).collect();
        let mut assets: HashSet<_> = removed.iter().flat_map(|body| assets_of(body)).collect();
        assets.retain(|&id| !scene.assets.contains_key(id));
        for (_, body) in self.bodies.iter() {
            if models.is_empty() && assets.is_empty() {
                return;
            }
            models.retain(|&name| name != body.model);
            assets.retain(|&id| assets_of(body).all(|used| used != id));
        }
        self.models.remove_where(|model| models.contains(model.name.as_str()));
        for id in assets {
            self.remove_asset(id);
        }
    }

    pub fn remove_model(&mut self, id: u32, scene: &Self, warnings: &mut Vec<Fault>) {
        self.remove(&self.links_of(id), &[], scene, warnings);
        self.models.remove(id);
    }

    pub fn links_of(&self, model: u32) -> Vec<u32> {
        self.bodies.iter().filter(|(_, body)| body.model == self.models[model].name).map(|(id, _)| id).collect()
    }

    fn loose_frame(&self, id: u32) -> Option<Fault> {
        let body = self.bodies.get(id)?;
        let is_loose =
            body.kind() == BodyKind::Dynamic && Mass::of(body).is_negligible() && self.joints_of(id).next().is_none();
        let problem =
            || format!("leaves the massless frame {:?} with no joint, so it moves as a body of 1 g", body.name);
        is_loose.then(|| Fault::invalid("", problem()).with_remedy("remove it too, or give it a mass"))
    }

    fn remove_joints(&mut self, gone: &BTreeSet<u32>, warnings: &mut Vec<Fault>) {
        let shaken = self.mechanisms(gone.iter().map(|&joint| self.ends(joint).1));
        let joints = shaken.iter().flatten().flat_map(|&body| self.joints_above(body));
        let couples: Vec<_> = joints.filter_map(|joint| Some((self.leader_of(joint)?, joint))).collect();

        let names: HashSet<_> = gone.iter().map(|&joint| self.joints[joint].name.clone()).collect();
        self.actuators.remove_where(|actuator| actuator.joints.iter().any(|it| names.contains(&it.joint)));
        for &joint in gone {
            for body in self.bodies_of(joint) {
                self.attachments.remove_mut(&(body, joint));
            }
            self.joints.remove(joint);
        }

        for (leader, follower) in couples {
            if gone.contains(&follower) {
                self.followers.remove_mut(&(leader, follower));
            } else if gone.contains(&leader) || !self.can_couple(leader, follower) {
                self.followers.remove_mut(&(leader, follower));
                self.joints.edit(follower, |joint| joint.mimic = None);
                let name = &self.joints[follower].name;
                warnings.push(Fault::invalid("", format!("parts joint {name:?} from the joint that it mimicked")));
            }
        }
    }
}

fn assets_of(body: &Body) -> impl Iterator<Item = &str> {
    fn mesh(shape: &Option<Shape>) -> Option<&str> {
        match shape.as_ref()?.kind.as_ref()? {
            shape::Kind::Mesh(mesh) => Some(&mesh.asset),
            _ => None,
        }
    }
    let shapes = body.colliders.iter().map(|it| &it.shape).chain(body.visuals.iter().map(|it| &it.shape));
    let textures = body.visuals.iter().map(|visual| visual.texture.as_str()).chain([body.texture.as_str()]);
    shapes.filter_map(mesh).chain(textures).filter(|id| !id.is_empty())
}
