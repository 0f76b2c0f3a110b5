//! Kinematics and dynamics at joint positions that the caller chooses.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::RangeInclusive;

use tickd_proto::Fault;
use tickd_proto::v1::{self, BodyPose, Matrix};

use super::{Query, View};
use crate::door::find_movable;
use crate::door::values::{number, rotation, vector};
use crate::kinematics::{Frames, Goal, Tree};
use crate::layout::has_position;
use crate::limits::{ACCELERATION_M_S2, COORDINATE_M, JOINT_POSITION, VELOCITY};
use crate::math::{self, DVec3, rotation_message, vector_message};

const DEFAULT_TOLERANCE: f64 = 1e-4;

/// Numbers by joint id.
type ByJoint = BTreeMap<u32, f64>;

/// One mechanism, posed as a request asks.
struct Arm {
    tree: Tree,
    positions: Vec<f64>,
    frames: Vec<Frames>,
}

impl Arm {
    fn link_of(&self, body: u32) -> usize {
        self.tree.link_of_body(body).unwrap_or_default()
    }
}

/// `usual` with the given numbers, and those of the joints that mimic them. Other mechanisms' are left out.
fn filled(tree: &Tree, mut usual: Vec<f64>, given: &ByJoint, are_positions: bool) -> Vec<f64> {
    let given_for = |link: usize| given.get(&tree.links[link].joint?).copied();
    usual.iter_mut().enumerate().for_each(|(link, value)| *value = given_for(link).unwrap_or(*value));
    tree.follow(&mut usual, are_positions, |link| given_for(link).is_some());
    usual
}

impl View<'_> {
    fn arm(&self, body: u32, positions: &ByJoint) -> Arm {
        let tree = self.physics.tree(&self.layout().mechanism(body));
        let positions = filled(&tree, tree.positions(), positions, true);
        Arm { frames: tree.frames(&positions), tree, positions }
    }

    fn find_tree_joint(&self, field: &str, name: &str) -> Result<u32, Fault> {
        let id = find_movable(field, name, self.layout())?;
        let loose = || Fault::invalid(field, "is a constraint, which kinematics leave out").with_text(name);
        if self.layout().joints[id].constraint { Err(loose()) } else { Ok(id) }
    }

    fn by_joint(
        &self,
        field: &str,
        values: &BTreeMap<String, f64>,
        range: RangeInclusive<f64>,
    ) -> Result<ByJoint, Fault> {
        let entry = |(name, &value): (&String, &f64)| {
            Ok((self.find_tree_joint(field, name)?, number(&format!("{field}[{name:?}]"), value, range.clone())?))
        };
        values.iter().map(entry).collect()
    }

    fn positions(&self, values: &BTreeMap<String, f64>) -> Result<ByJoint, Fault> {
        self.by_joint("positions", values, JOINT_POSITION)
    }

    /// The links of the joints named, or of all that have a position, in the description's order.
    fn chosen(&self, arm: &Arm, names: &[String]) -> Result<Vec<usize>, Fault> {
        if names.is_empty() {
            let mut links: Vec<_> =
                (0..arm.tree.links.len()).filter(|&link| arm.tree.links[link].has_position()).collect();
            links.sort_by_key(|&link| arm.tree.links[link].joint);
            return Ok(links);
        }
        let mut seen = BTreeSet::new();
        let find = |(index, name): (usize, &String)| {
            let field = format!("joints[{index}]");
            match arm.tree.link_of_joint(self.find_tree_joint(&field, name)?) {
                Some(link) if seen.insert(link) => Ok(link),
                Some(_) => Err(Fault::invalid(&field, "is named twice").with_text(name)),
                None => Err(Fault::invalid(&field, "belongs to another mechanism").with_text(name)),
            }
        };
        names.iter().enumerate().map(find).collect()
    }

    fn joint_names(&self, arm: &Arm, links: &[usize]) -> Vec<String> {
        links
            .iter()
            .filter_map(|&link| arm.tree.links[link].joint)
            .map(|id| self.layout().joints[id].name.clone())
            .collect()
    }

    /// A body of the mechanism that a request means.
    fn meant(&self, body: &str, joints: &[String], given: &ByJoint) -> Result<u32, Fault> {
        if !body.is_empty() {
            return self.find_body("body", body);
        }
        let layout = self.layout();
        let named = joints.first().map(|name| self.find_tree_joint("joints[0]", name)).transpose()?;
        if let Some(joint) = named.or(given.keys().next().copied()) {
            return Ok(layout.ends(joint).1);
        }
        let movable = layout.joints.iter().filter(|(_, joint)| has_position(joint) && !joint.constraint);
        match layout.mechanisms(movable.map(|(id, _)| layout.ends(id).1)).as_slice() {
            [only] => Ok(only.first().copied().unwrap_or_default()),
            all => Err(Fault::invalid("body", format!("is required, since the world has {} mechanisms", all.len()))),
        }
    }
}

impl Query for v1::ForwardKinematicsRequest {
    type Answer = v1::ForwardKinematicsResponse;

    fn answer(&self, view: &View) -> Result<Self::Answer, Fault> {
        let (layout, positions) = (view.layout(), view.positions(&self.positions)?);
        let mut bodies = view.find_bodies("bodies", &self.bodies)?;
        if bodies.is_empty() {
            let moved = layout.mechanisms(positions.keys().map(|&joint| layout.ends(joint).1));
            bodies.extend(moved.into_iter().flatten().collect::<BTreeSet<_>>());
        }
        let mut poses = HashMap::new();
        for &body in &bodies {
            if !poses.contains_key(&body) {
                let Arm { tree, frames, .. } = view.arm(body, &positions);
                poses.extend(tree.links.iter().zip(frames).filter_map(|(link, at)| Some((link.body?, at.link))));
            }
        }
        let message = |body: u32| {
            let (position, rotation) =
                (vector_message(poses[&body].translation), rotation_message(poses[&body].rotation));
            BodyPose { body: view.name(body), position, rotation }
        };
        Ok(Self::Answer { at: view.at, poses: bodies.into_iter().map(message).collect() })
    }
}

impl Query for v1::InverseKinematicsRequest {
    type Answer = v1::InverseKinematicsResponse;

    fn answer(&self, view: &View) -> Result<Self::Answer, Fault> {
        let body = view.find_body("body", &self.body)?;
        let position = vector("position", self.position, COORDINATE_M)?.map(|it| math::vector(Some(it)));
        let rotation = rotation("rotation", self.rotation)?.map(|it| math::rotation(Some(it)).normalize());
        if position.is_none() && rotation.is_none() {
            return Err(Fault::invalid("position", "is required, unless rotation is given"));
        }
        let tolerance = number("tolerance", self.tolerance.unwrap_or(DEFAULT_TOLERANCE), 1e-12..=1e3)?;
        let arm = view.arm(body, &view.positions(&self.positions)?);
        let (tree, link) = (&arm.tree, arm.link_of(body));
        let mut free = view.chosen(&arm, &self.joints)?;
        if self.joints.is_empty() {
            let leaders = tree.lineage(link).filter_map(|it| tree.source_of(it, |it| tree.links[it].mimic.is_none()));
            let leaders: BTreeSet<_> = leaders.map(|source| source.link).collect();
            free.retain(|link| leaders.contains(link));
        }
        if free.is_empty() {
            return Err(Fault::invalid("body", "hangs from no revolute or prismatic joint").with_text(&self.body));
        }
        let goal = Goal { link, position, rotation, free, tolerance };
        let best = tree.reach(&goal, &arm.positions);
        Ok(Self::Answer {
            at: view.at,
            joints: view.joint_names(&arm, &goal.free),
            positions: goal.free.iter().map(|&link| best.positions[link]).collect(),
            reached: best.is_within(tolerance),
            position_error: best.position_error.length(),
            rotation_error: best.rotation_error.length(),
        })
    }
}

impl Query for v1::GetJacobianRequest {
    type Answer = v1::GetJacobianResponse;

    fn answer(&self, view: &View) -> Result<Self::Answer, Fault> {
        let body = view.find_body("body", &self.body)?;
        let point = math::vector(vector("local_point", self.local_point, COORDINATE_M)?);
        let arm = view.arm(body, &view.positions(&self.positions)?);
        let (link, links) = (arm.link_of(body), view.chosen(&arm, &self.joints)?);
        let columns = arm.tree.jacobian(&arm.frames, link, arm.frames[link].link * point);
        let jacobian = matrix(6, links.len(), |row, column| columns[links[column]][row / 3][row % 3]);
        Ok(Self::Answer { at: view.at, joints: view.joint_names(&arm, &links), jacobian })
    }
}

impl Query for v1::GetMassMatrixRequest {
    type Answer = v1::GetMassMatrixResponse;

    fn answer(&self, view: &View) -> Result<Self::Answer, Fault> {
        let positions = view.positions(&self.positions)?;
        let arm = view.arm(view.meant(&self.body, &self.joints, &positions)?, &positions);
        let links = view.chosen(&arm, &self.joints)?;
        let columns: Vec<_> = links.iter().map(|&link| arm.tree.inertia_column(&arm.frames, link)).collect();
        // From one triangle, so that it is exactly symmetric.
        let mass_matrix =
            matrix(links.len(), links.len(), |row, column| columns[row.min(column)][links[row.max(column)]]);
        Ok(Self::Answer { at: view.at, joints: view.joint_names(&arm, &links), mass_matrix })
    }
}

impl Query for v1::InverseDynamicsRequest {
    type Answer = v1::InverseDynamicsResponse;

    fn answer(&self, view: &View) -> Result<Self::Answer, Fault> {
        let positions = view.positions(&self.positions)?;
        let velocities = view.by_joint("velocities", &self.velocities, VELOCITY)?;
        let accelerations = view.by_joint("accelerations", &self.accelerations, ACCELERATION_M_S2)?;
        let any_given = [&positions, &velocities, &accelerations].into_iter().find(|given| !given.is_empty());
        let arm = view.arm(view.meant(&self.body, &self.joints, any_given.unwrap_or(&positions))?, &positions);
        let (tree, links) = (&arm.tree, view.chosen(&arm, &self.joints)?);
        let velocities = filled(tree, tree.velocities(), &velocities, false);
        let accelerations = filled(tree, vec![0.0; tree.links.len()], &accelerations, false);
        let gravity = |link: usize| {
            tree.links[link]
                .body
                .map_or(DVec3::ZERO, |it| view.physics.gravity() * view.layout().bodies[it].gravity_scale())
        };
        let efforts = tree.efforts(&arm.frames, &velocities, &accelerations, gravity);
        let efforts = links.iter().map(|&link| efforts[link]).collect();
        Ok(Self::Answer { at: view.at, joints: view.joint_names(&arm, &links), efforts })
    }
}

fn matrix(rows: usize, columns: usize, entry: impl Fn(usize, usize) -> f64) -> Option<Matrix> {
    let values = (0..rows * columns).map(|index| entry(index / columns, index % columns)).collect();
    Some(Matrix { rows: rows as u32, columns: columns as u32, values })
}
