//! Teleports joints.

use std::collections::BTreeSet;

use tickd_proto::v1::SetJointState;

use super::Physics;
use crate::layout::has_position;

impl Physics {
    pub fn set_joint_state(&mut self, set: &SetJointState) {
        let named: Vec<_> =
            set.joints.iter().filter_map(|it| Some((self.layout.joints.id_of(&it.joint)?, it))).collect();
        for mechanism in self.layout.mechanisms(named.iter().map(|&(id, _)| self.layout.ends(id).1)) {
            let tree = self.tree(&mechanism);
            let [mut positions, mut velocities] = [tree.positions(), tree.velocities()];
            let [mut placed, mut launched] = [BTreeSet::new(), BTreeSet::new()];
            for (link, values) in named.iter().filter_map(|&(id, values)| Some((tree.link_of_joint(id)?, values))) {
                positions[link] = values.position.inspect(|_| _ = placed.insert(link)).unwrap_or(positions[link]);
                velocities[link] = values.velocity.inspect(|_| _ = launched.insert(link)).unwrap_or(velocities[link]);
            }
            tree.follow(&mut positions, true, |link| placed.contains(&link));
            tree.follow(&mut velocities, false, |link| launched.contains(&link));

            let mut any_part = None;
            for (index, link) in tree.links.iter().enumerate().filter(|(_, link)| link.has_position()) {
                let Some(live) = link.joint.and_then(|id| self.joints.get_mut(&id)) else { continue };
                (live.placement.position, live.placement.velocity) = (positions[index], velocities[index]);
                if let Some((multibody, place)) = live.link(&mut self.rapier) {
                    live.write_state(multibody, place);
                    any_part = multibody.link(place).map(|link| link.rigid_body_handle());
                }
            }
            let mut is_teleport = !placed.is_empty();
            for (id, values) in named.iter().filter(|(id, _)| tree.link_of_joint(*id).is_some()) {
                let Some(live) = self.joints.get_mut(id).filter(|live| !has_position(&live.joint)) else { continue };
                let Some((multibody, place)) = live.link(&mut self.rapier) else { continue };
                live.set_ball(values, multibody, place);
                any_part = multibody.link(place).map(|link| link.rigid_body_handle());
                is_teleport |= values.rotation.is_some();
            }
            if is_teleport {
                any_part.into_iter().for_each(|part| self.settle_links(part));
                mechanism.iter().for_each(|&body| self.count_teleport(body));
            }
            self.read_joints_of(&mechanism);
        }
    }
}
