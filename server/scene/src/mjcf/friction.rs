//! Finds a friction for each collider that gives each pair the friction that it has in MuJoCo.
//!
//! There a pair takes the larger friction, unless one geom has priority, both have `condim` 1 or a `<pair>` gives its
//! own. Here it takes the smaller, unless either collider says that the larger wins. Most models can be matched exactly.

use std::cmp::Ordering;

use tickd_proto::Fault;
use tickd_proto::v1::MujocoFilter;

use super::contacts::{Pair, can_touch, filter};
use super::element::Element;
use super::geoms::Geom;
use super::options::Options;
use super::report::{Report, subject};
use super::tree::{Tree, WORLD};
use super::unread::NOT_SIMULATED;
use crate::limits::MAX_SURFACES;

/// What decides a geom's friction in MuJoCo. Geoms that are alike in it are settled together.
#[derive(Clone, Copy, PartialEq)]
struct Surface {
    friction: f64,
    is_slippery: bool,
    priority: i64,
    filter: MujocoFilter,
    is_static: bool,
    /// The geom, if a `<pair>` names it.
    paired: Option<usize>,
}

#[derive(Clone, Copy)]
struct Choice {
    friction: f64,
    larger_wins: bool,
}

/// Two surfaces that can touch, and MuJoCo's friction between them.
struct Meeting {
    surfaces: [usize; 2],
    friction: f64,
    /// Contacts within a robot matter less than those with the ground, and give way to them.
    is_firm: bool,
}

pub fn settle(
    tree: &Tree,
    geoms: &mut [Geom],
    pairs: &[Pair],
    options: &Options,
    report: &mut Report,
) -> Result<(), Fault> {
    let mut is_paired = vec![false; geoms.len()];
    pairs.iter().flat_map(|pair| pair.geoms).for_each(|geom| is_paired[geom] = true);
    // Each surface with its first geom, and the surface of each geom.
    let (mut surfaces, mut examples, mut surface_of) = (Vec::new(), Vec::new(), vec![None; geoms.len()]);
    for (index, geom) in geoms.iter().enumerate().filter(|(_, geom)| geom.collider.is_some()) {
        let (friction, is_slippery) = sliding_friction(geom.element, report)?;
        let (priority, is_static) = (geom.element.integer("priority", 0)?, tree.links[geom.link].mover == WORLD);
        let paired = is_paired[index].then_some(index);
        let surface = Surface { friction, is_slippery, priority, filter: filter(geom), is_static, paired };
        surface_of[index] = surfaces.iter().take(MAX_SURFACES).position(|known| *known == surface).or_else(|| {
            surfaces.push(surface);
            examples.push(geom.element);
            Some(surfaces.len() - 1)
        });
    }

    let mut meetings = Vec::new();
    for pair in pairs {
        let (friction, is_slippery) = sliding_friction(pair.element, report)?;
        if let [Some(a), Some(b)] = pair.geoms.map(|geom| surface_of[geom]) {
            let friction = if is_slippery { 0.0 } else { friction };
            let is_firm = surfaces[a].is_static || surfaces[b].is_static;
            meetings.push(Meeting { surfaces: [a.min(b), a.max(b)], friction, is_firm });
        }
    }
    let choices = if surfaces.len() <= MAX_SURFACES {
        add_filtered_meetings(&surfaces, options, &mut meetings);
        choose(&surfaces, &meetings, options)
    } else {
        report.note(NOT_SIMULATED, examples[0], "geom priority and condim, among so many kinds of surface");
        surfaces
            .iter()
            .map(|it| Choice { friction: it.friction, larger_wins: !options.smaller_friction_wins })
            .collect()
    };
    for meeting in meetings.iter().filter(|meeting| !meeting.is_met(&choices)) {
        let [a, b] = meeting.surfaces.map(|surface| examples[surface]);
        let (ours, theirs) = (meeting.outcome(&choices), meeting.friction);
        let subject = format!("{} and {} ({ours}, not {theirs})", subject(a), subject(b));
        report.note("the friction between geoms like these differs from MuJoCo's", a, &subject);
    }
    for (geom, surface) in geoms.iter_mut().zip(surface_of) {
        if let (Some(collider), Some(surface)) = (&mut geom.collider, surface) {
            collider.friction = Some(choices[surface].friction);
            collider.larger_friction_wins = choices[surface].larger_wins;
        }
    }
    Ok(())
}

/// How fast MuJoCo lets a geom slip under a friction that should hold it, in m/s for each unit of friction over load.
///
/// At its default impedance that is a nuisance of a few mm/s, which is left out. A file that softens its contacts on
/// purpose comes to rest in another pose because of it.
pub fn creep(geom: &Element) -> Result<f64, Fault> {
    const DEFAULT_IMPEDANCE: f64 = 0.9;
    const LOAD_M_S2: f64 = 9.81;
    let [least, most, width, ..] = geom.padded("solimp", [DEFAULT_IMPEDANCE, 0.95, 0.001, 0.5, 2.0])?;
    let [time, _] = geom.padded("solref", [0.02, 1.0])?;
    if least >= DEFAULT_IMPEDANCE || time <= 0.0 {
        return Ok(0.0);
    }
    let [least, most] = [least, most].map(|impedance| impedance.clamp(1e-4, 0.9999));
    let impedance_at = |share: f64| least + (most - least) * share * share * (3.0 - 2.0 * share);
    // The impedance rises with depth, and a resting contact sinks until its spring carries the load.
    let carries = |share: f64| {
        let impedance = impedance_at(share);
        share * width * impedance * impedance >= (1.0 - impedance) * LOAD_M_S2 * (most * time) * (most * time)
    };
    let impedance = (1..100).map(|step| f64::from(step) / 100.0).find(|&it| carries(it)).map_or(most, impedance_at);
    Ok(((1.0 - impedance) / impedance * LOAD_M_S2 * most * time / 2.0).min(1.0))
}

/// Of a geom or a pair, and whether its `condim` turns friction off.
fn sliding_friction(element: &Element, report: &mut Report) -> Result<(f64, bool), Fault> {
    let [friction, across, ..] = element.padded("friction", [1.0; 5])?;
    let condim = element.integer("condim", 3)?;
    match condim {
        1 | 3 => {}
        4 | 6 => report.note(NOT_SIMULATED, element, "torsional and rolling friction (condim 4 and 6)"),
        _ => return Err(element.fault("condim", "must be 1, 3, 4 or 6")),
    }
    if element.tag == "pair" && across != friction {
        report.note(NOT_SIMULATED, element, "a pair's friction in its second direction");
    }
    Ok((friction, condim == 1))
}

fn add_filtered_meetings(surfaces: &[Surface], options: &Options, meetings: &mut Vec<Meeting>) {
    let explicit = std::collections::HashSet::<_>::from_iter(meetings.iter().map(|meeting| meeting.surfaces));
    for (first, a) in surfaces.iter().enumerate() {
        for (second, b) in surfaces.iter().enumerate().skip(first + 1) {
            if !can_touch(a.filter, b.filter) || (a.is_static && b.is_static) || explicit.contains(&[first, second]) {
                continue;
            }
            let own = |surface: &Surface| if surface.is_slippery { 0.0 } else { surface.friction };
            let friction = match a.priority.cmp(&b.priority) {
                Ordering::Greater => own(a),
                Ordering::Less => own(b),
                Ordering::Equal if a.is_slippery && b.is_slippery => 0.0,
                Ordering::Equal if options.smaller_friction_wins => a.friction.min(b.friction),
                Ordering::Equal => a.friction.max(b.friction),
            };
            meetings.push(Meeting { surfaces: [first, second], friction, is_firm: a.is_static || b.is_static });
        }
    }
}

fn choose(surfaces: &[Surface], meetings: &[Meeting], options: &Options) -> Vec<Choice> {
    let mut involving = vec![Vec::new(); surfaces.len()];
    for meeting in meetings {
        meeting.surfaces.iter().for_each(|&surface| involving[surface].push(meeting));
    }
    let mut choices = Vec::from_iter(surfaces.iter().map(|surface| {
        let friction = if surface.is_slippery { 0.0 } else { surface.friction };
        // So that it keeps its own on a floor from another file, whose friction is 1 unless that says otherwise.
        let has_priority = surface.priority > 0 && friction < 1.0;
        Choice { friction, larger_wins: !has_priority && !options.smaller_friction_wins }
    }));

    // Mends one meeting at a time, in the first way that spoils no firm one.
    for meeting in meetings.iter().filter(|meeting| meeting.is_firm) {
        if meeting.is_met(&choices) {
            continue;
        }
        let [a, b] = meeting.surfaces;
        let (moving, other) = if surfaces[a].is_static { (b, a) } else { (a, b) };
        let neighbours = involving[a].iter().chain(&involving[b]);
        let kept = Vec::from_iter(neighbours.filter(|it| it.is_firm && it.is_met(&choices)));
        let before = (choices[moving], choices[other]);
        let (friction, larger_wins) = (meeting.friction, false);
        let ways = [
            (Choice { larger_wins, ..before.0 }, Choice { larger_wins, ..before.1 }),
            (Choice { friction, larger_wins: true }, before.1),
            (Choice { friction, larger_wins }, Choice { larger_wins, ..before.1 }),
            (before.0, Choice { friction, larger_wins: true }),
            before,
        ];
        for way in ways {
            (choices[moving], choices[other]) = way;
            if meeting.is_met(&choices) && kept.iter().all(|it| it.is_met(&choices)) {
                break;
            }
        }
    }
    choices
}

impl Meeting {
    fn outcome(&self, choices: &[Choice]) -> f64 {
        let [a, b] = self.surfaces.map(|surface| choices[surface]);
        if a.larger_wins || b.larger_wins { a.friction.max(b.friction) } else { a.friction.min(b.friction) }
    }

    fn is_met(&self, choices: &[Choice]) -> bool {
        self.outcome(choices) == self.friction
    }
}
