//! Targets and gains as they are set, and the gains that are picked where none were given.

use tickd_proto::Fault;
use tickd_proto::v1::{JointKind, JointTarget, SetGains, SetTargets};

use super::Physics;
use super::joints::LiveJoint;
use super::motor::{Burden, Motor, Tuning};
use crate::mass::Mass;
use crate::stored::number_as_stored;

/// Gains are picked for Earth even where there is no gravity.
const EARTH_GRAVITY_M_S2: f64 = 9.81;
const LEAST_REACH_M: f64 = 0.05;
const LEAST_MASS_KG: f64 = 0.01;

impl Physics {
    pub fn set_targets(&mut self, set: &SetTargets, warnings: &mut Vec<Fault>) {
        let mut aimed = Vec::with_capacity(set.joints.len());
        for target in &set.joints {
            if let Some((id, live)) = self.joint_named(&target.joint) {
                aimed.push((id, target, live.motor.is_torn()));
                live.motor.aim(target);
            }
        }
        self.pick_gains(aimed.iter().map(|&(id, ..)| id).collect(), warnings);
        warnings.extend(self.left_over_targets(aimed));
        for control in &set.actuators {
            let live = self.layout.actuators.id_of(&control.actuator).and_then(|id| self.actuators.get_mut(&id));
            live.into_iter()
                .for_each(|live| live.control = (!control.release).then_some(number_as_stored(control.control)));
        }
    }

    /// Whoever gives a position or a velocity alone mostly means to change mode, and the other would work against it.
    ///
    /// `aimed` has whether each joint was torn already, which is not reported again.
    fn left_over_targets(&self, mut aimed: Vec<(u32, &JointTarget, bool)>) -> Option<Fault> {
        aimed.retain(|(id, ..)| self.joints[id].motor.is_torn());
        aimed.sort_by_key(|&(id, ..)| id);
        aimed.chunk_by(|a, b| a.0 == b.0).filter(|targets| !targets[0].2).find_map(|targets| {
            let gives = |pick: fn(&JointTarget) -> Option<f64>| targets.iter().any(|(_, it, _)| pick(it).is_some());
            let (kept, new) = match (gives(|it| it.position), gives(|it| it.velocity)) {
                (true, false) => ("velocity", "position"),
                (false, true) => ("position", "velocity"),
                _ => return None,
            };
            let joint = &targets[0].1.joint;
            let problem = format!("joint {joint:?} keeps its {kept} target, which works against the new {new} target");
            Some(Fault::invalid("", problem).with_remedy("release its targets first (replace), or give both at once"))
        })
    }

    pub fn set_gains(&mut self, set: &SetGains) {
        for gains in &set.joints {
            self.joint_named(&gains.joint).into_iter().for_each(|(_, live)| live.motor.tuning.change(gains));
        }
        self.contents.take();
    }

    /// Gives gains to those of these joints whose targets need them, and says what it gave.
    pub(super) fn pick_gains(&mut self, mut joints: Vec<u32>, warnings: &mut Vec<Fault>) {
        joints.retain(|id| self.joints[id].motor.lacks_gains());
        joints.dedup();
        let mut picked = Vec::new();
        for id in joints {
            let burden = self.burden(id);
            let Some(live) = self.joints.get_mut(&id) else { continue };
            live.motor.pick_gains(&burden);
            let gains = [("kp", live.motor.tuning.kp), ("kd", live.motor.tuning.kd)];
            let gains: Vec<_> = gains.iter().filter_map(|(name, gain)| Some(format!("{name} {}", (*gain)?))).collect();
            picked.push(format!("{:?} ({})", live.joint.name, gains.join(", ")));
        }
        if !picked.is_empty() {
            self.contents.take();
            let fault = Fault::invalid("", format!("gains were picked for {}", picked.join(", ")));
            warnings.push(fault.with_remedy("give a joint's drive its own kp and kd to change them"));
        }
    }

    /// With those that a position target would bring, where it has none. As 0 they would switch it off when set again.
    pub fn gains(&self, id: u32) -> Tuning {
        let mut motor = Motor { position: Some(0.0), ..self.joints[&id].motor };
        if motor.lacks_gains() {
            motor.pick_gains(&self.burden(id));
        }
        motor.tuning
    }

    fn burden(&self, id: u32) -> Burden {
        let (live, child) = (&self.joints[&id], self.layout.ends(id).1);
        let tree = self.tree(&self.layout.mechanism(child));
        let frames = tree.frames(&tree.positions());
        let carried = tree.carried(&frames);
        let link = tree.link_of_joint(id);
        let inertia = link.map_or(live.least_inertia, |link| tree.felt_inertia(&frames, link, &carried[link]));

        // Any joint of a legged robot, an arm or a gripper may have to bear the whole of it.
        let whole: Mass = tree.links.iter().zip(&carried).filter(|(it, _)| it.parent.is_none()).map(|it| *it.1).sum();
        let top = link.unwrap_or(0);
        let anchor = (self.motion(child).pose * live.placement.child_from_joint).translation;
        let reach_of = |end: usize| {
            let joints = tree.lineage(end).take_while(|&it| it != top).map(|it| frames[it].joint.translation);
            let path: Vec<_> =
                [frames[end].link * tree.links[end].mass.center].into_iter().chain(joints).chain([anchor]).collect();
            path.windows(2).map(|pair| pair[0].distance(pair[1])).sum::<f64>()
        };
        let below = (0..tree.links.len()).filter(|&end| tree.lineage(end).any(|it| it == top));
        let gyration = (inertia / carried[top].kg.max(LEAST_MASS_KG)).sqrt();
        let reach = below.map(reach_of).fold(LEAST_REACH_M.max(gyration), f64::max);
        let slides = live.joint.kind() == JointKind::Prismatic;
        let weight = whole.kg.max(LEAST_MASS_KG) * EARTH_GRAVITY_M_S2 * if slides { 1.0 } else { reach };
        let leads = tree.links.iter().any(|it| it.mimic.is_some_and(|mimic| Some(mimic.link) == link));
        Burden { slides, leads, weight, inertia: inertia + live.joint.armature }
    }

    fn joint_named(&mut self, name: &str) -> Option<(u32, &mut LiveJoint)> {
        let id = self.layout.joints.id_of(name)?;
        Some((id, self.joints.get_mut(&id)?))
    }
}
