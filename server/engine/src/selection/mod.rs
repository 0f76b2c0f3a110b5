//! Some of a world's numbers, chosen once and laid out as a flat array.
//!
//! It holds names, not ids, so it outlives a reset or a load of a scene that has the same things.

mod read;
mod write;

use std::collections::HashSet;

use tickd_proto::limits::SELECTED_NUMBERS;
use tickd_proto::v1::{Body, BodyKind, JointKind, Quantity, Selector, Sensor, sensor::Kind};
use tickd_proto::{Fault, FaultKind};
use wildmatch::WildMatch;

use crate::door::values::choice;
use crate::layout::{Layout, Named, Table, has_position};
use crate::limits::MAX_WILDCARD_PATTERNS;

const XYZ: &[&str] = &[".x", ".y", ".z"];
const XYZW: &[&str] = &[".x", ".y", ".z", ".w"];

#[derive(Clone, Debug, Default)]
pub struct Selection {
    picks: Vec<Pick>,
    names: Vec<String>,
}

#[derive(Clone, Debug)]
struct Pick {
    item: Item,
    /// Empty for gravity.
    thing: String,
    width: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Item {
    Plain(Quantity),
    BallRotation,
    BallVelocity,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
}

impl Pick {
    fn gone(&self) -> Fault {
        let problem = "has gone from the world or changed since it was selected";
        Fault::new(FaultKind::FailedPrecondition, format!("{:?} {problem}", self.thing))
    }
}

impl Selection {
    /// `field` is what a request calls the selectors.
    pub(crate) fn new(field: &str, selectors: &[Selector], access: Access, layout: &Layout) -> Result<Self, Fault> {
        let mut selection = Self::default();
        for (index, selector) in selectors.iter().enumerate() {
            selection.add(selector, access, layout).map_err(|fault| fault.within(format_args!("{field}[{index}]")))?;
        }
        let mut seen = HashSet::new();
        match selection.names.iter().find(|name| access == Access::Write && !seen.insert(*name)) {
            Some(name) => Err(Fault::invalid(field, "sets a number twice").with_text(name)),
            None => Ok(selection),
        }
    }

    /// One for each number.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Whether everything that it picks is still there, without reading any of it.
    pub(crate) fn check_present(&self, layout: &Layout) -> Result<(), Fault> {
        let is_present = |Pick { item, thing, .. }: &&Pick| {
            let owner = match item {
                Item::Plain(quantity) => quantity.as_str_name().split('_').nth(1),
                Item::BallRotation | Item::BallVelocity => Some("JOINT"),
            };
            match owner {
                Some("JOINT") => layout.joints.id_of(thing).is_some(),
                Some("BODY") => layout.bodies.id_of(thing).is_some(),
                Some("ACTUATOR") => layout.actuators.id_of(thing).is_some(),
                Some("SENSOR") => layout.sensors.id_of(thing).is_some(),
                _ => true,
            }
        };
        self.picks.iter().find(|pick| !is_present(pick)).map_or(Ok(()), |pick| Err(pick.gone()))
    }

    fn add(&mut self, selector: &Selector, access: Access, layout: &Layout) -> Result<(), Fault> {
        use Quantity::*;
        let quantity: Quantity = choice("quantity", selector.quantity)?;
        let refuse = |problem: &str| Err(Fault::invalid("quantity", problem).with_value(quantity.as_str_name()));
        let (patterns, is_dynamic) = (&selector.patterns, |body: &Body| body.kind() == BodyKind::Dynamic);
        let things = match quantity {
            Unspecified => return Err(Fault::invalid("quantity", "is required")),
            BodyForce | BodyTorque if access == Access::Read => return refuse("can be set, but not read"),
            BodyLocalVelocity | BodyLocalAngularVelocity | BodyContactForce | SensorReading
                if access == Access::Write =>
            {
                return refuse("can be read, but not set");
            }
            Gravity | State if !patterns.is_empty() => return refuse("takes no patterns"),
            Gravity => vec![String::new()],
            State => return self.add_state(layout),
            JointPosition | JointVelocity | JointEffort | JointTargetPosition | JointTargetVelocity | JointKp
            | JointKd | JointDamping | JointFriction | JointArmature => {
                matching("patterns", patterns, &layout.joints, "revolute or prismatic ", has_position)?
            }
            ActuatorControl => matching("patterns", patterns, &layout.actuators, "", |_| true)?,
            BodyPosition
            | BodyRotation
            | BodyVelocity
            | BodyAngularVelocity
            | BodyLocalVelocity
            | BodyLocalAngularVelocity
            | BodyContactForce => matching("patterns", patterns, &layout.bodies, "", |_| true)?,
            BodyForce | BodyTorque | BodyMass | BodyCenterOfMass | BodyInertia => {
                matching("patterns", patterns, &layout.bodies, "dynamic ", is_dynamic)?
            }
            BodyFriction => {
                matching("patterns", patterns, &layout.bodies, "colliding ", |it| !it.colliders.is_empty())?
            }
            SensorReading => matching("patterns", patterns, &layout.sensors, "", |_| true)?,
        };
        things.into_iter().try_for_each(|thing| self.push(Item::Plain(quantity), thing, layout))
    }

    fn add_state(&mut self, layout: &Layout) -> Result<(), Fault> {
        use Quantity::*;
        let is_base = |id: u32, body: &Body| body.kind() != BodyKind::Fixed && layout.joints_above(id).next().is_none();
        for (_, body) in layout.bodies.iter().filter(|(id, body)| is_base(*id, body)) {
            let quantities = [BodyPosition, BodyRotation, BodyVelocity, BodyAngularVelocity];
            quantities.into_iter().try_for_each(|it| self.push(Item::Plain(it), body.name.clone(), layout))?;
        }
        let joints =
            || layout.joints.iter().map(|(_, it)| it).filter(|it| !it.constraint && it.kind() != JointKind::Fixed);
        for (of_ball, of_other) in [(Item::BallRotation, JointPosition), (Item::BallVelocity, JointVelocity)] {
            for joint in joints() {
                let item = if joint.kind() == JointKind::Spherical { of_ball } else { Item::Plain(of_other) };
                self.push(item, joint.name.clone(), layout)?;
            }
        }
        Ok(())
    }

    fn push(&mut self, item: Item, thing: String, layout: &Layout) -> Result<(), Fault> {
        let endings = match item {
            Item::Plain(Quantity::SensorReading) => sensor_parts(&layout.sensors[layout.sensors.find("", &thing)?]),
            item => parts(item),
        };
        SELECTED_NUMBERS.check(self.names.len() + endings.len())?;
        let dot = if thing.is_empty() { "" } else { "." };
        self.names.extend(endings.iter().map(|ending| format!("{thing}{dot}{ending}")));
        self.picks.push(Pick { item, thing, width: endings.len() });
        Ok(())
    }
}

fn parts(item: Item) -> Vec<String> {
    use Quantity::*;
    let quantity = match item {
        Item::Plain(quantity) => quantity,
        Item::BallRotation => BodyRotation,
        Item::BallVelocity => BodyAngularVelocity,
    };
    let parts = match quantity {
        BodyRotation => XYZW,
        BodyInertia => &[".xx", ".yy", ".zz", ".xy", ".xz", ".yz"],
        BodyPosition | BodyVelocity | BodyAngularVelocity | BodyLocalVelocity | BodyLocalAngularVelocity => XYZ,
        BodyContactForce | BodyForce | BodyTorque | BodyCenterOfMass | Gravity => XYZ,
        _ => &[""],
    };
    let name = quantity.as_str_name().trim_start_matches("QUANTITY_").to_lowercase();
    spelt(name.split_once('_').map_or(name.as_str(), |(_, after_owner)| after_owner), parts)
}

fn sensor_parts(sensor: &Sensor) -> Vec<String> {
    let rays = match sensor.kind {
        Some(Kind::Imu(_)) => {
            return [spelt("rotation", XYZW), spelt("angular_velocity", XYZ), spelt("acceleration", XYZ)].concat();
        }
        Some(Kind::Contact(_)) | None => return spelt("force", XYZ),
        Some(Kind::Ray(_)) => 1,
        Some(Kind::Lidar(lidar)) => lidar.columns() * lidar.rows(),
        Some(Kind::Camera(camera)) => camera.width() * camera.height(),
    };
    (0..rays).map(|ray| format!("distance.{ray}")).collect()
}

fn spelt(name: &str, parts: &[&str]) -> Vec<String> {
    parts.iter().map(|part| format!("{name}{part}")).collect()
}

/// The names that patterns pick, among the rows that are of the `sort` that `is_eligible` tests for.
pub fn matching<T: Named + Clone>(
    field: &str,
    patterns: &[String],
    table: &Table<T>,
    sort: &str,
    is_eligible: impl Fn(&T) -> bool,
) -> Result<Vec<String>, Fault> {
    let (mut names, mut seen, everything) = (Vec::new(), HashSet::new(), ["*".to_owned()]);
    if patterns.iter().filter(|it| it.contains(['*', '?'])).count() > MAX_WILDCARD_PATTERNS {
        let problem = format!("would pass the limit of {MAX_WILDCARD_PATTERNS} patterns that have a wildcard");
        return Err(Fault::new(FaultKind::ResourceExhausted, problem).within(field));
    }
    for (index, pattern) in if patterns.is_empty() { &everything } else { patterns }.iter().enumerate() {
        let (field, glob) = (format!("{field}[{index}]"), WildMatch::new(pattern));
        let rows: Vec<_> = match table.id_of(pattern) {
            Some(id) => vec![(id, &table[id])],
            None => table.iter().filter(|(_, row)| glob.matches(row.name())).collect(),
        };
        if !rows.iter().any(|(_, row)| is_eligible(row)) {
            let remedy = table.find("", pattern).err().map(|fault| fault.remedy().to_owned()).unwrap_or_default();
            let fault = Fault::new(FaultKind::NotFound, format!("matches no {sort}{}", T::NOUN));
            return Err(fault.within(field).with_text(pattern).with_remedy(remedy));
        }
        names.extend(
            rows.into_iter()
                .filter(|(id, row)| is_eligible(row) && seen.insert(*id))
                .map(|(_, it)| it.name().to_owned()),
        );
    }
    Ok(names)
}
