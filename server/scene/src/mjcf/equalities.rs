//! `<equality>`: couplings become mimic joints, and `connect` and `weld` become joints that close loops.

use glam::DVec3;
use glamx::DPose3;
use tickd_proto::Fault;
use tickd_proto::v1::{Joint, JointKind, Mimic, Range};

use super::document::Document;
use super::element::{Element, scalar_first};
use super::geoms::site_pose;
use super::options::Options;
use super::report::Report;
use super::tendons::{Tendons, Terms, scalar_joint};
use super::tree::{Tree, WORLD};

/// In m and rad.
const SAME_PLACE: f64 = 1e-4;

/// Gives the loop joints.
pub fn read<'a>(
    document: &'a Document,
    tree: &mut Tree,
    tendons: &Tendons,
    options: &Options,
    report: &mut Report,
) -> Result<Vec<(&'a Element, Joint)>, Fault> {
    let mut loops = Vec::new();
    let mut leaders = vec![None; tree.joints.len()];
    for (index, element) in document.section("equality").iter().enumerate() {
        if !options.has("equality") || element.choice("active", &["true", "false"])? == "false" {
            report.note_named("inactive equalities are left out", element);
            continue;
        }
        match element.tag.as_str() {
            "connect" | "weld" => loops.extend(close_loop(element, index, tree, report)?.map(|joint| (element, joint))),
            "joint" | "tendon" => {
                let equation = equation(element, tree, tendons, report)?;
                if !equation.is_some_and(|equation| couple(tree, &mut leaders, &equation)) {
                    report.note_named("equalities that no mimic joint can stand for are left out", element);
                }
            }
            _ => {}
        }
    }
    Ok(loops)
}

/// Over its terms, factor x (position - reference) adds up to `sum`.
struct Equation {
    terms: Terms,
    sum: f64,
    is_exact: bool,
}

fn equation(element: &Element, tree: &Tree, tendons: &Tendons, report: &mut Report) -> Result<Option<Equation>, Fault> {
    let [offset, slope, higher @ ..] = element.padded("polycoef", [0.0, 1.0, 0.0, 0.0, 0.0])?;
    if higher != [0.0; 3] {
        report.note_named("only the linear part of polycoef couples the joints of", element);
    }
    let mut terms = Terms::new();
    for (side, factor) in [(1, 1.0), (2, -slope)] {
        let attribute = format!("{}{side}", element.tag);
        let own = match element.tag.as_str() {
            _ if side == 2 && !element.has(&attribute) => break,
            "joint" => Some(vec![(scalar_joint(tree, element, &attribute)?, 1.0)]),
            _ => tendons.find(element, &attribute)?.1.clone(),
        };
        let Some(own) = own else { return Ok(None) };
        terms.extend(own.into_iter().map(|(joint, coefficient)| (joint, factor * coefficient)));
    }
    terms.retain(|&(_, factor)| factor != 0.0);
    Ok(Some(Equation { terms, sum: offset, is_exact: higher == [0.0; 3] }))
}

/// Locks one joint or ties two together, if it can. `leaders` holds the joint that each mimics.
fn couple(tree: &mut Tree, leaders: &mut [Option<usize>], equation: &Equation) -> bool {
    let sum = equation.sum;
    let (first, second) = match equation.terms[..] {
        [(joint, factor)] => {
            let spec = &mut tree.joints[joint].spec;
            let position = spec.reference + sum / factor;
            (spec.limits, spec.position) = (Some(Range { lower: position, upper: position }), Some(position));
            return true;
        }
        [first, second] => (first, second),
        _ => return false,
    };
    let root = |joint: usize| tree.links[tree.joints[joint].link].root;
    let head = |joint| std::iter::successors(Some(joint), |&joint: &usize| leaders[joint]).last();
    // A joint on a mocap body is a constraint, which cannot mimic.
    let is_tree = |joint: usize| !tree.links[tree.links[tree.joints[joint].link].parent].is_mocap;
    if root(first.0) != root(second.0) || !is_tree(first.0) || !is_tree(second.0) || head(first.0) == head(second.0) {
        return false;
    }
    let ((follower, own_factor), (leader, factor)) = match (leaders[first.0], leaders[second.0]) {
        (None, _) => (first, second),
        (_, None) => (second, first),
        _ => return false,
    };
    leaders[follower] = Some(leader);
    let Joint { name, reference, .. } = &tree.joints[leader].spec;
    let multiplier = -factor / own_factor;
    let offset = tree.joints[follower].spec.reference + sum / own_factor - multiplier * reference;
    tree.joints[follower].spec.mimic = Some(Mimic { joint: name.clone(), multiplier: Some(multiplier), offset });
    if equation.is_exact {
        pass_limits_up(tree, leaders, follower);
    }
    true
}

/// In MuJoCo the limits of either joint stop both. Here only a leader's count, so they are narrowed to its follower's.
fn pass_limits_up(tree: &mut Tree, leaders: &[Option<usize>], mut follower: usize) {
    while let (Some(leader), Joint { limits: Some(own), mimic: Some(mimic), .. }) =
        (leaders[follower], &tree.joints[follower].spec)
    {
        let [a, b] = [own.lower, own.upper].map(|end| (end - mimic.offset) / mimic.multiplier());
        let limits = &mut tree.joints[leader].spec.limits;
        let led = limits.unwrap_or(Range { lower: f64::MIN, upper: f64::MAX });
        let both = Range { lower: led.lower.max(a.min(b)), upper: led.upper.min(a.max(b)) };
        if both.lower > both.upper {
            return;
        }
        (*limits, follower) = (Some(both), leader);
    }
}

fn close_loop(element: &Element, index: usize, tree: &mut Tree, report: &mut Report) -> Result<Option<Joint>, Fault> {
    let is_weld = element.tag == "weld";
    let (links, [here, there]) = ends(element, tree)?;
    let angle = if is_weld { here.rotation.angle_between(there.rotation) } else { 0.0 };
    if here.translation.distance(there.translation).max(angle) > SAME_PLACE {
        report.note_named("these equalities hold their bodies as they start, and do not pull them together", element);
    }
    let movers = links.map(|link| tree.links[link].mover);
    let is_driven = movers.map(|mover| mover == WORLD || tree.links[mover].is_mocap);
    if movers[0] == movers[1] || is_driven == [true; 2] {
        return Ok(None);
    }
    let [parent, child] = if is_driven[1] { [links[1], links[0]] } else { links };
    Ok(Some(Joint {
        name: tree.joint_names.fresh(element.name().unwrap_or(&format!("{}{index}", element.tag))),
        kind: if is_weld { JointKind::Fixed } else { JointKind::Spherical }.into(),
        parent: tree.links[parent].name.clone(),
        child: tree.links[child].name.clone(),
        anchor: Some(there.translation.to_array().into()),
        collide: Some(true),
        constraint: true,
        ..Joint::default()
    }))
}

/// The two links, and the frame on each that is to meet the other, in the world.
fn ends(element: &Element, tree: &Tree) -> Result<([usize; 2], [DPose3; 2]), Fault> {
    let pose = |link: usize| tree.links[link].pose;
    if element.has("site1") {
        let [a, b] = [tree.site_index.find(element, "site1")?, tree.site_index.find(element, "site2")?];
        let [a, b] = [tree.sites[a], tree.sites[b]];
        return Ok(([a.link, b.link], [pose(a.link) * site_pose(a)?, pose(b.link) * site_pose(b)?]));
    }
    let links = [tree.link_index.find(element, "body1")?, tree.link_index.optional(element, "body2")?.unwrap_or(WORLD)];
    let anchor = DPose3::from_translation(element.vector("anchor")?.unwrap_or_default());
    if element.tag == "connect" {
        return Ok((links, [pose(links[0]) * anchor; 2]));
    }
    let there = pose(links[1]) * anchor;
    let [x, y, z, turn @ ..] = element.padded("relpose", [0.0; 7])?;
    let here = scalar_first(turn).map(|turn| pose(links[0]) * DPose3::from_parts(DVec3::new(x, y, z), turn));
    Ok((links, [here.unwrap_or(there), there]))
}
