//! `<actuator>`: those that drive joints with a force that is linear in control, position and velocity.

use std::f64::consts::PI;

use tickd_proto::Fault;
use tickd_proto::v1::{Actuator, Range, Transmission};

use super::document::Document;
use super::element::Element;
use super::joints::linear_term;
use super::keyframe::Keyframe;
use super::mass_matrix::MassMatrix;
use super::names::{Index, Names};
use super::options::Options;
use super::report::{Report, subject};
use super::tendons::{Tendons, Terms};
use super::tree::Tree;

pub const TAGS: [&str; 13] = [
    "general",
    "motor",
    "position",
    "velocity",
    "cylinder",
    "pid",
    "intvelocity",
    "damper",
    "muscle",
    "adhesion",
    "orientation",
    "dcmotor",
    "plugin",
];

/// An actuator that can be simulated, and what it drives.
pub struct Drive<'a> {
    element: &'a Element,
    name: String,
    law: Law,
    gears: Terms,
    /// Of its joint or tendon.
    range: Option<Range>,
    /// Its place in a keyframe's controls.
    control_index: usize,
}

/// force = gain x control + bias[0] + bias[1] x length + bias[2] x rate. MuJoCo reads a positive bias[2] on a position
/// servo as a damping ratio.
#[derive(Clone, Copy)]
struct Law {
    /// The shortcut that last reset it.
    shortcut: &'static str,
    gain: f64,
    bias: [f64; 3],
    has_bias: bool,
    is_linear: bool,
    dynamics: &'static str,
}

const MOTOR: Law =
    Law { shortcut: "general", gain: 1.0, bias: [0.0; 3], has_bias: false, is_linear: true, dynamics: "none" };

/// Finds what each actuator drives, and adds its own armature and damping to those joints.
pub fn transmit<'a>(
    document: &'a Document,
    tree: &mut Tree,
    tendons: &Tendons,
    report: &mut Report,
) -> Result<Vec<Drive<'a>>, Fault> {
    let elements = Vec::from_iter(document.section("actuator").iter().filter(|it| TAGS.contains(&it.tag.as_str())));
    Index::new("actuator", elements.iter().copied())?;
    let mut names = Names::reserving(elements.iter().copied());
    let (mut drives, mut control_count) = (Vec::new(), 0);
    for element in elements {
        let control_index = control_count;
        control_count += controls_taken(element);
        let law = Law::read(element)?;
        if !law.is_linear || !["none", "filter", "filterexact"].contains(&law.dynamics) {
            let subject = format!("{} ({})", subject(element), element.tag);
            report.note(
                "actuators whose force is not linear in control, position and velocity are left out",
                element,
                &subject,
            );
            continue;
        }
        let Some((target, terms, range)) = target(element, tree, tendons)? else {
            report.note_named("actuators that drive no hinge, slide or fixed tendon are left out", element);
            continue;
        };
        let name = names.of(element, &target);
        if law.dynamics != "none" {
            report.note("these actuators respond at once, without their time constant", element, &name);
        }
        if element.tag == "pid" {
            report.note("a pid actuator takes only its position input", element, &name);
        }
        let [gear, ..] = element.padded("gear", [1.0, 0.0, 0.0, 0.0, 0.0, 0.0])?;
        let gears = Vec::from_iter(terms.into_iter().map(|(joint, factor)| (joint, gear * factor)));
        for &(joint, gear) in &gears {
            let spec = &mut tree.joints[joint].spec;
            spec.armature += gear * gear * element.number_or("armature", 0.0)?;
            spec.damping += gear * gear * linear_term(element, "damping", report)?;
        }
        drives.push(Drive { element, name, law, gears, range, control_index });
    }
    Ok(drives)
}

fn controls_taken(element: &Element) -> usize {
    let usual = match element.tag.as_str() {
        "pid" => 2,
        "orientation" => 3,
        _ => 1,
    };
    element.text("input").map_or(usual, |inputs| inputs.split_whitespace().count())
}

/// The name, terms and range of the joint or tendon that an actuator pulls on.
fn target(element: &Element, tree: &Tree, tendons: &Tendons) -> Result<Option<(String, Terms, Option<Range>)>, Fault> {
    if let Some(attribute) = ["joint", "jointinparent"].into_iter().find(|name| element.has(name)) {
        let index = tree.joint_index.find(element, attribute)?;
        let joint = &tree.joints[index];
        return Ok((joint.kind.freedoms() == 1).then(|| (joint.spec.name.clone(), vec![(index, 1.0)], joint.range)));
    }
    let Some(name) = element.text("tendon") else { return Ok(None) };
    let (tendon, terms) = tendons.find(element, "tendon")?;
    let range = tendon.span("range")?;
    Ok(terms.clone().filter(|terms| !terms.is_empty()).map(|terms| (name.to_owned(), terms, range)))
}

pub fn read<'a>(
    drives: &[Drive<'a>],
    tree: &Tree,
    inertia: &MassMatrix,
    keyframe: &Keyframe,
    options: &Options,
) -> Result<Vec<(&'a Element, Actuator)>, Fault> {
    let controls = keyframe.controls()?;
    let read = |drive: &Drive<'a>| {
        let mut actuator = drive.actuator(tree, inertia, options)?;
        actuator.control = controls.get(drive.control_index).copied().unwrap_or_default();
        Ok((drive.element, actuator))
    };
    drives.iter().map(read).collect()
}

impl Drive<'_> {
    fn actuator(&self, tree: &Tree, inertia: &MassMatrix, options: &Options) -> Result<Actuator, Fault> {
        let Self { element, mut law, .. } = *self;
        let group = element.integer("group", 0)? as f64;
        if !options.has("actuation") || options.disabled_actuator_groups.contains(&group) {
            law = Law { gain: 0.0, ..MOTOR };
        }
        let [bias, by_length, by_rate] = if law.has_bias { law.bias } else { [0.0; 3] };
        let is_servo = law.has_bias && law.gain == -by_length;
        let damping = match by_rate {
            ratio if is_servo && ratio > 0.0 => {
                2.0 * ratio * (law.gain * inertia.felt_through(&self.gears, element)?).sqrt()
            }
            _ => 0.0 - by_rate,
        };
        let mut control_range = element.span("ctrlrange")?.or(element.span("posrange")?);
        let share = element.number_or("inheritrange", 0.0)?;
        if is_servo && share > 0.0 {
            let range = self.range.ok_or_else(|| element.fault("inheritrange", "its joint or tendon has no range"))?;
            let (middle, half) = (range.lower.midpoint(range.upper), share * (range.upper - range.lower) / 2.0);
            control_range = Some(Range { lower: middle - half, upper: middle + half });
        }
        let transmission = |&(joint, gear): &(usize, f64)| Transmission {
            joint: tree.joints[joint].spec.name.clone(),
            gear: Some(gear),
        };
        Ok(Actuator {
            name: self.name.clone(),
            joints: self.gears.iter().map(transmission).collect(),
            gain: Some(law.gain),
            bias,
            stiffness: 0.0 - by_length,
            damping,
            control_range: element.in_force("ctrllimited", control_range)?.filter(|_| options.has("clampctrl")),
            force_range: element.in_force("forcelimited", element.span("forcerange")?)?,
            control: 0.0,
        })
    }
}

impl Law {
    fn read(actuator: &Element) -> Result<Self, Fault> {
        let mut laws = vec![MOTOR];
        for layer in &actuator.layers {
            let law = match TAGS.into_iter().find(|&tag| tag == layer.tag).unwrap_or(MOTOR.shortcut) {
                "general" => laws[laws.len() - 1].with_general(layer)?,
                // A shortcut inherits from its own kind and from <general>, and passes over other shortcuts.
                tag => {
                    let base = laws.iter().rfind(|law| [tag, "general"].contains(&law.shortcut));
                    base.unwrap_or(&MOTOR).with_shortcut(tag, layer)?
                }
            };
            laws.push(law);
        }
        Ok(laws[laws.len() - 1])
    }

    fn with_general(mut self, element: &Element) -> Result<Self, Fault> {
        self.shortcut = MOTOR.shortcut;
        self.gain = element.list("gainprm")?.first().copied().unwrap_or(self.gain);
        self.bias.iter_mut().zip(element.list("biasprm")?).for_each(|(term, given)| *term = given);
        if let Some(kind) = element.text("gaintype") {
            let varies = element.list("gainprm")?.iter().skip(1).any(|&term| term != 0.0);
            self.is_linear = kind == "fixed" || (kind == "affine" && !varies);
        }
        if let Some(kind) = element.text("biastype") {
            self.has_bias = kind != "none";
            self.is_linear &= matches!(kind, "none" | "affine");
        }
        if let Some(kind) = element.text("dyntype") {
            self.dynamics = ["none", "filter", "filterexact"].into_iter().find(|&it| it == kind).unwrap_or("other");
        }
        Ok(self)
    }

    fn with_shortcut(self, shortcut: &'static str, element: &Element) -> Result<Self, Fault> {
        let affine = Self { shortcut, has_bias: true, ..MOTOR };
        Ok(match shortcut {
            "motor" => Self { shortcut, ..MOTOR },
            "position" | "pid" => {
                let gain = element.number_or("kp", self.gain)?;
                let by_rate = element.number("kv")?.map(|kv| -kv).or(element.number("dampratio")?);
                let lags = element.number("timeconst")?.map_or(self.dynamics == "filterexact", |time| time > 0.0);
                let dynamics = if lags { "filterexact" } else { "none" };
                Self { gain, bias: [0.0, -gain, by_rate.unwrap_or(self.bias[2])], dynamics, ..affine }
            }
            "velocity" => {
                let gain = element.number_or("kv", self.gain)?;
                Self { gain, bias: [0.0, 0.0, -gain], ..affine }
            }
            "cylinder" => {
                let area = element.number("diameter")?.map(|diameter| PI * diameter * diameter / 4.0);
                let gain = area.or(element.number("area")?).unwrap_or(self.gain);
                Self { gain, bias: element.padded("bias", self.bias)?, dynamics: "filter", ..affine }
            }
            _ => Self { shortcut, is_linear: false, ..MOTOR },
        })
    }
}
