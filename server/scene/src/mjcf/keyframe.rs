//! `<key>`: a state to start from.

use glam::{DQuat, DVec3};
use glamx::DPose3;
use tickd_proto::{Fault, did_you_mean, shortened};

use super::document::Document;
use super::element::{Element, scalar_first};
use super::joints::Kind;
use super::report::Report;
use super::tree::Tree;
use crate::limits::MAX_LISTED_IN_MJCF;
use crate::poses::normalized;

/// The key that was asked for, if any.
pub struct Keyframe<'a>(Option<&'a Element>);

impl<'a> Keyframe<'a> {
    /// A key goes by its name, or by its number from 0.
    pub fn find(document: &'a Document, wanted: Option<&str>, report: &mut Report) -> Result<Self, Fault> {
        let keys = document.section("keyframe");
        let names = keys.iter().enumerate().map(|(index, key)| key.name().map_or(index.to_string(), str::to_owned));
        let names = Vec::from_iter(names);
        let Some(wanted) = wanted else {
            for (key, name) in keys.iter().zip(&names) {
                report.note("these keyframes are only used when `keyframe` names one", key, name);
            }
            return Ok(Self(None));
        };
        let index = names.iter().position(|name| name == wanted).or(wanted.parse().ok());
        index.and_then(|index| keys.get(index)).map(|key| Self(Some(key))).ok_or_else(|| {
            let listed = Vec::from_iter(names.iter().take(MAX_LISTED_IN_MJCF).cloned().map(shortened)).join(", ");
            let known = if keys.is_empty() { "it has none".to_owned() } else { format!("it has {listed}") };
            let remedy = did_you_mean(wanted, names.iter().map(String::as_str)).unwrap_or(known);
            let fault = Fault::invalid("keyframe", "the model has no such keyframe").with_text(wanted);
            fault.with_remedy(remedy).at(Some(document.world.place()))
        })
    }

    pub fn controls(&self) -> Result<Vec<f64>, Fault> {
        self.0.map_or(Ok(Vec::new()), |key| key.list("ctrl"))
    }

    /// Starts hinges and slides at its positions, and moves the links that it places by other means.
    pub fn pose(&self, tree: &mut Tree) -> Result<(), Fault> {
        let Some(key) = self.0 else { return Ok(()) };
        let freedoms = || tree.joints.iter().map(|joint| joint.kind.freedoms());
        let positions = shares(key, "qpos", freedoms().map(|count| if count == 1 { 1 } else { count + 1 }))?;
        let velocities = shares(key, "qvel", freedoms())?;
        let rotation = |name, parts| scalar_first(parts).ok_or_else(|| key.fault(name, "holds a quaternion of zeros"));

        for (index, position) in positions.iter().enumerate() {
            let joint = &mut tree.joints[index];
            let (link, anchor) = (joint.link, joint.anchor);
            match position[..] {
                [position] => joint.spec.position = Some(position),
                [w, x, y, z] => turn_ball(tree, index, anchor, rotation("qpos", [w, x, y, z])?),
                [px, py, pz, w, x, y, z] => {
                    place(tree, link, DPose3::from_parts(DVec3::new(px, py, pz), rotation("qpos", [w, x, y, z])?));
                }
                _ => {}
            }
        }
        for (joint, velocity) in tree.joints.iter_mut().zip(&velocities) {
            let link = &mut tree.links[joint.link];
            match joint.kind {
                Kind::Hinge | Kind::Slide => joint.spec.velocity = velocity[0],
                Kind::Free => {
                    let turning = link.pose.rotation * DVec3::from_slice(&velocity[3..]);
                    link.twist = Some((DVec3::from_slice(velocity), turning));
                }
                Kind::Ball => {}
            }
        }

        let mocaps = Vec::from_iter((0..tree.links.len()).filter(|&link| tree.links[link].is_mocap));
        let positions = shares(key, "mpos", mocaps.iter().map(|_| 3))?;
        let rotations = shares(key, "mquat", mocaps.iter().map(|_| 4))?;
        for (index, &link) in mocaps.iter().enumerate() {
            let mut pose = tree.links[link].pose;
            pose.translation = positions.get(index).map_or(pose.translation, |it| DVec3::from_slice(it));
            if let Some(&[w, x, y, z]) = rotations.get(index).map(Vec::as_slice) {
                pose.rotation = rotation("mquat", [w, x, y, z])?;
            }
            place(tree, link, pose);
        }
        Ok(())
    }
}

/// Deals out an attribute's numbers. As in MuJoCo they may stop short, as when a scene adds bodies to a robot.
fn shares(key: &Element, name: &str, counts: impl Iterator<Item = usize>) -> Result<Vec<Vec<f64>>, Fault> {
    let (list, counts) = (key.list(name)?, Vec::from_iter(counts));
    let mut rest = &list[..];
    let shares = counts.iter().map_while(|&count| rest.split_off(..count).map(<[f64]>::to_vec)).collect();
    if !rest.is_empty() {
        let wanted: usize = counts.iter().sum();
        return Err(key.fault(name, format!("has {} numbers, and the model takes {wanted}", list.len())));
    }
    Ok(shares)
}

/// Moves a link to `pose`, and with it all that it carries.
fn place(tree: &mut Tree, link: usize, pose: DPose3) {
    let (change, end) = (pose * tree.links[link].pose.inverse(), tree.links[link].end);
    for link in &mut tree.links[link..end] {
        link.pose = normalized(change * link.pose);
    }
}

/// A ball joint has no position in a scene, so its turn goes into the poses of its links.
fn turn_ball(tree: &mut Tree, joint: usize, anchor: DVec3, turn: DQuat) {
    let link = tree.joints[joint].link;
    let change = DPose3::from_parts(anchor - turn * anchor, turn);
    // The joints that act before it stay where they are.
    for earlier in &mut tree.joints[tree.links[link].joints.start..joint] {
        earlier.anchor = change.inverse_transform_point(earlier.anchor);
        earlier.axis = change.inverse_transform_vector(earlier.axis);
    }
    place(tree, link, tree.links[link].pose * change);
}
