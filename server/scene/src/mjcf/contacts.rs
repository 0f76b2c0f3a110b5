//! `<pair>`: two geoms that touch whatever their filters say.

use std::collections::BTreeMap;

use tickd_proto::Fault;
use tickd_proto::v1::MujocoFilter;

use super::document::Document;
use super::element::Element;
use super::friction;
use super::geoms::Geom;
use super::names::Index;
use super::options::Options;
use super::report::{Report, subject};
use super::tree::{Tree, WORLD};

pub struct Pair<'a> {
    pub element: &'a Element,
    pub geoms: [usize; 2],
}

/// Settles which geoms touch, and with what friction.
pub fn pair_up(
    document: &Document,
    tree: &Tree,
    geoms: &mut [Geom],
    options: &Options,
    report: &mut Report,
) -> Result<(), Fault> {
    let index = Index::new("geom", geoms.iter().map(|geom| geom.element))?;
    let mut pairs = Vec::new();
    for element in document.section("contact").iter().filter(|element| element.tag == "pair") {
        let pair = Pair { element, geoms: [index.find(element, "geom1")?, index.find(element, "geom2")?] };
        let [a, b] = pair.geoms.map(|geom| tree.links[geoms[geom].link].mover);
        let is_parent = |parent, child: usize| parent != WORLD && tree.links[tree.links[child].parent].mover == parent;
        if options.has("filterparent") && (is_parent(a, b) || is_parent(b, a)) {
            report.note("a contact pair between a body and its parent is left out", element, &pair.subject(geoms));
        } else if pair.geoms.iter().all(|&geom| geoms[geom].collider.is_some()) {
            pairs.push(pair);
        }
    }
    friction::settle(tree, geoms, &pairs, options, report)?;
    if options.has("contact") {
        share_bits(geoms, &pairs, report);
    } else {
        geoms.iter_mut().filter_map(filter_mut).for_each(|filter| *filter = MujocoFilter::default());
    }
    Ok(())
}

impl Pair<'_> {
    pub fn subject(&self, geoms: &[Geom]) -> String {
        self.geoms.map(|geom| subject(geoms[geom].element)).join(" with ")
    }
}

pub fn can_touch(a: MujocoFilter, b: MujocoFilter) -> bool {
    (a.contype & b.conaffinity) | (b.contype & a.conaffinity) != 0
}

pub fn filter(geom: &Geom) -> MujocoFilter {
    geom.collider.as_ref().and_then(|collider| collider.mujoco_filter).unwrap_or_default()
}

fn filter_mut<'g>(geom: &'g mut Geom) -> Option<&'g mut MujocoFilter> {
    geom.collider.as_mut()?.mujoco_filter.as_mut()
}

/// Lets each pair touch through filter bits that the file leaves unused: one for a geom and all of its partners.
fn share_bits(geoms: &mut [Geom], pairs: &[Pair], report: &mut Report) {
    let used = geoms.iter().map(filter).fold(0, |used, filter| used | filter.contype | filter.conaffinity);
    let mut pending: Vec<_> =
        pairs.iter().filter(|pair| !can_touch(filter(&geoms[pair.geoms[0]]), filter(&geoms[pair.geoms[1]]))).collect();
    // From the top, since another model in the same world is likely to use the low ones.
    for bit in (0..u32::BITS).rev().map(|place| 1 << place).filter(|bit| used & bit == 0) {
        let mut partners = BTreeMap::<usize, Vec<usize>>::new();
        for &Pair { geoms: [a, b], .. } in pending.iter().copied() {
            partners.entry(a).or_default().push(b);
            partners.entry(b).or_default().push(a);
        }
        partners.values_mut().for_each(|list| list.sort_unstable());
        let Some(most) = partners.values().max_by_key(|list| list.len()) else { break };
        // Geoms with the very same partners can share the bit.
        let hubs = Vec::from_iter(partners.iter().filter(|(_, list)| *list == most).map(|(&hub, _)| hub));
        for &hub in &hubs {
            filter_mut(&mut geoms[hub]).into_iter().for_each(|filter| filter.contype |= bit);
        }
        for &partner in most {
            filter_mut(&mut geoms[partner]).into_iter().for_each(|filter| filter.conaffinity |= bit);
        }
        pending.retain(|pair| pair.geoms.iter().all(|geom| hubs.binary_search(geom).is_err()));
    }
    for pair in pending {
        report.note(
            "no filter bit is left for these contact pairs, so they are left out",
            pair.element,
            &pair.subject(geoms),
        );
    }
}
