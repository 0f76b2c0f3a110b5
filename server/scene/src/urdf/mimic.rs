//! `<mimic>`.

use std::collections::HashMap;

use tickd_proto::Fault;
use tickd_proto::v1::{Joint, JointKind, Mimic};

use super::element::Element;
use super::report::quoted;
use crate::limits::MAX_MIMIC_CHAIN;

#[derive(Clone, Copy)]
struct Tie {
    leader: usize,
    multiplier: f64,
    offset: f64,
}

/// Ties each follower to the joint at the head of its chain. `sources` has each joint's element.
pub fn apply(joints: &mut [Joint], sources: &[Element]) -> Result<(), Fault> {
    let has_position = |joint: &Joint| matches!(joint.kind(), JointKind::Revolute | JointKind::Prismatic);
    let movable: HashMap<_, _> = joints
        .iter()
        .enumerate()
        .filter(|(_, it)| has_position(it))
        .map(|(index, it)| (it.name.as_str(), index))
        .collect();
    let ties = sources.iter().map(|&source| tie(source, &movable)).collect::<Result<Vec<_>, _>>()?;

    for (follower, source) in sources.iter().enumerate() {
        let Some(tie) = ties[follower] else { continue };
        let chain = std::iter::successors(Some(tie), |near| {
            let far = ties[near.leader]?;
            let offset = near.multiplier * far.offset + near.offset;
            Some(Tie { leader: far.leader, multiplier: near.multiplier * far.multiplier, offset })
        });
        let Some(tie) = chain.take(MAX_MIMIC_CHAIN).find(|tie| ties[tie.leader].is_none()) else {
            source.note("<mimic> is ignored, since it leads round in a cycle");
            continue;
        };
        let joint = joints[tie.leader].name.clone();
        joints[follower].mimic = Some(Mimic { joint, multiplier: Some(tie.multiplier), offset: tie.offset });
    }
    Ok(())
}

fn tie(joint: Element, movable: &HashMap<&str, usize>) -> Result<Option<Tie>, Fault> {
    let Some(mimic) = joint.child("mimic") else { return Ok(None) };
    let name = mimic.text("joint").unwrap_or_default();
    if !movable.contains_key(joint.owner.name) {
        mimic.note("<mimic> is ignored on a joint that is not revolute, continuous or prismatic");
        return Ok(None);
    }
    let Some(leader) = movable.get(name).copied().or_else(|| with_prefix(joint, name, movable)) else {
        mimic.note(format!("<mimic> is ignored, since no movable joint is called {}", quoted(name)));
        return Ok(None);
    };
    let (multiplier, offset) = (mimic.number("multiplier")?.unwrap_or(1.0), mimic.number("offset")?.unwrap_or(0.0));
    Ok(Some(Tie { leader, multiplier, offset }))
}

/// A macro that prefixes its joints' names often forgets the one in `<mimic>`.
fn with_prefix(joint: Element, name: &str, movable: &HashMap<&str, usize>) -> Option<usize> {
    let own = joint.owner.name;
    let mut prefixed = own.rmatch_indices(['_', '/']).map(|(end, _)| format!("{}{name}", &own[..=end]));
    let leader = prefixed.find_map(|name| movable.get(name.as_str()).copied())?;
    joint.note("<mimic> names a joint without the prefix that both have, which is added");
    Some(leader)
}
