//! What a snapshot is made from.

use std::sync::{Arc, OnceLock};

use tickd_proto::packed::{BodyRow, JointRow};
use tickd_proto::v1::{Joint, JointKind, Scene};

use super::Physics;
use super::joints::LiveJoint;
use crate::layout::has_position;
use crate::math::{self, DPose3};
use crate::snapshot::Contents;

impl Physics {
    pub fn contents(&self, settings: &Scene) -> Arc<Contents> {
        let contents = self.contents.get_or_init(|| {
            Arc::new(Contents {
                settings: Scene { gravity: math::vector_message(self.gravity), ..settings.clone() },
                layout: self.layout.clone(),
                bodies: self.members.iter().map(|(&id, member)| (id, member.body.clone())).collect(),
                joints: self.joints.iter().map(|(&id, live)| self.describe_joint(id, live)).collect(),
                names_key: OnceLock::new(),
            })
        });
        contents.clone()
    }

    /// With its present gains, and its anchors and axis on the bodies as they are described.
    fn describe_joint(&self, id: u32, live: &LiveJoint) -> Joint {
        let mut joint = Joint::clone(&self.layout.joints[id]);
        live.motor.tuning.describe(&mut joint);
        let (parent, child) = self.layout.ends(id);
        let described = |body: u32| math::pose(self.layout.bodies[body].position, self.layout.bodies[body].rotation);
        let on_child = described(child) * live.placement.child_from_joint;
        if joint.kind() == JointKind::Spring {
            let on_parent = parent.map_or(DPose3::IDENTITY, described) * live.placement.parent_from_joint;
            joint.anchor = math::vector_message(on_parent.translation);
            joint.child_anchor = math::vector_message(on_child.translation);
        }
        joint.anchor = joint.anchor.or(math::vector_message(on_child.translation));
        joint.rest_position = (has_position(&joint) || joint.kind() == JointKind::Spring).then(|| live.rest_position());
        joint
    }

    /// The state of every body, and its count of teleports, in rising order of id.
    pub fn rows(&self) -> (Vec<BodyRow>, Vec<u32>) {
        self.members.iter().map(|(&id, member)| (member.row(id, &self.rapier), member.teleports)).unzip()
    }

    pub fn joint(&self, id: u32) -> &LiveJoint {
        &self.joints[&id]
    }

    /// 0 for an actuator that is switched off.
    pub fn control(&self, actuator: u32) -> f64 {
        self.actuators[&actuator].control.unwrap_or(0.0)
    }

    pub fn joint_rows(&self) -> Vec<JointRow> {
        self.joints.values().filter_map(LiveJoint::row).collect()
    }

    /// The bits of whatever acts on bodies, for the state's hash.
    pub fn input_bytes(&self) -> Vec<u8> {
        let mut bytes: Vec<u8> = self.rapier.gravity.to_array().into_iter().flat_map(f32::to_le_bytes).collect();
        self.pushes.write_bytes(&mut bytes);
        self.drags.write_bytes(&mut bytes);
        self.moves.write_bytes(&mut bytes);
        self.joints
            .values()
            .filter(|live| has_position(&live.joint))
            .for_each(|live| live.motor.write_bytes(&mut bytes));
        bytes.extend(
            self.actuators.values().flat_map(|actuator| actuator.control.unwrap_or(f64::INFINITY).to_le_bytes()),
        );
        self.expiries.write_bytes(&mut bytes);
        bytes
    }
}
