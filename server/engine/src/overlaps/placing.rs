//! Where a list of commands will put bodies, worked out before any of it is carried out.

use std::collections::BTreeMap;

use tickd_proto::v1::SetBody;

use crate::kinematics::{Placement, Tree};
use crate::layout::Layout;
use crate::math::{self, DPose3, normalized};
use crate::physics::{self, Motion, Physics};

pub struct Placing<'a> {
    /// Has the bodies that stay where they are.
    pub physics: Option<&'a Physics>,
    /// Of the bodies that are placed. Some may be removed again.
    pub poses: BTreeMap<u32, DPose3>,
    new_joints: BTreeMap<u32, Placement>,
}

impl<'a> Placing<'a> {
    pub fn new(physics: Option<&'a Physics>) -> Self {
        Self { physics, poses: BTreeMap::new(), new_joints: BTreeMap::new() }
    }

    pub fn spawn(&mut self, before: &Layout, after: &Layout) {
        let bodies = after.bodies.since(before.bodies.next_id());
        self.poses.extend(bodies.map(|(id, body)| (id, math::pose(body.position, body.rotation))));

        // A joint's start position takes its links away from where they are described.
        let mut children = Vec::new();
        for (id, joint) in after.joints.since(before.joints.next_id()).filter(|(_, joint)| !joint.constraint) {
            let (parent, child) = after.ends(id);
            let still = |body| Motion { pose: self.pose(body), ..Motion::default() };
            let placement = physics::start_placement(joint.clone(), parent.map(still), still(child));
            self.new_joints.insert(id, placement);
            children.push(child);
        }
        for mechanism in after.mechanisms(children) {
            let tree = Tree::new(after, &mechanism, |body| self.pose(body), |joint| self.placement(joint));
            let links = tree.links.iter().zip(tree.frames(&tree.positions()));
            self.poses.extend(links.filter_map(|(link, frames)| Some((link.body?, frames.link))));
        }
    }

    /// The body's tree goes along with it.
    pub fn teleport(&mut self, set: &SetBody, layout: &Layout) {
        let body = physics::id(&set.body);
        let old = normalized(self.pose(body));
        let new = DPose3::from_parts(
            set.position.map_or(old.translation, |_| math::vector(set.position)),
            set.rotation.map_or(old.rotation, |_| math::rotation(set.rotation)),
        );
        for link in layout.mechanism(body) {
            let pose = normalized(normalized(new) * old.inv_mul(&self.pose(link)));
            self.poses.insert(link, pose);
        }
    }

    fn pose(&self, body: u32) -> DPose3 {
        self.poses.get(&body).copied().or_else(|| Some(self.physics?.motion(body).pose)).unwrap_or_default()
    }

    fn placement(&self, joint: u32) -> Placement {
        self.new_joints.get(&joint).copied().or_else(|| Some(self.physics?.placement(joint))).unwrap_or_default()
    }
}
