//! Loads a scene, and says what it became.

use std::path::PathBuf;

use anyhow::ensure;
use clap::Args;
use serde_json::json;
use tickd_engine::{Worker, World};
use tickd_proto::v1::{Body, BodyKind, Description, Joint};
use tickd_proto::{Fault, printable};

use super::file_flags::FileFlags;
use super::limits::LimitFlags;
use super::{print, table};

/// More than any robot has links. A pile of a thousand crates needs no more to be understood.
const MAX_ROWS: usize = 200;

#[derive(Args)]
pub struct Check {
    /// A tickd or Fx2D scene, a URDF or MJCF file, or the name of a built-in scene
    scene: PathBuf,
    #[command(flatten)]
    files: FileFlags,
    /// Fail on a warning too
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    limits: LimitFlags,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

impl Check {
    pub fn run(self) -> anyhow::Result<()> {
        self.limits.set()?;
        let worker = Worker::new()?;
        let input = self.files.read(&self.scene)?;
        let (world, warnings) = input.load_with_every_warning(|scene| World::new(scene, &worker))?;
        let warnings: Vec<_> = warnings.iter().map(Fault::to_string).collect();
        let description = world.snapshot().contents.describe(Vec::new());
        // A reader that stops early, as `head` does, must not hide the warnings or the verdict.
        let printed = if self.json {
            let (bodies, joints, mass) = (description.bodies.len(), description.joints.len(), mass(&description));
            print(json!({ "bodies": bodies, "joints": joints, "mass": mass, "warnings": warnings }))
        } else {
            self.print_text(&description).and(super::warn(&warnings))
        };
        ensure!(!self.strict || warnings.is_empty(), "the scene has warnings, and --strict allows none");
        Ok(printed?)
    }

    fn print_text(&self, description: &Description) -> std::io::Result<()> {
        print(format_args!("{}: {}", self.scene.display(), summary(description)))?;
        print_table(["BODY", "KIND", "MASS", "COLLIDERS", "VISUALS"], bodies(description).map(body_row).collect())?;
        let joint_rows = description.joints.iter().map(joint_row).collect();
        print_table(["JOINT", "KIND", "PARENT", "CHILD", "LIMITS", "MAX EFFORT", "MIMICS"], joint_rows)
    }
}

fn bodies(description: &Description) -> impl Iterator<Item = &Body> {
    description.bodies.iter().filter_map(|entry| entry.body.as_ref())
}

/// A robot's fixed base counts, as it does in its file. Scenery does not.
fn mass_that_counts(body: &Body) -> Option<f64> {
    (body.kind() == BodyKind::Dynamic || !body.model.is_empty()).then(|| body.mass())
}

fn mass(description: &Description) -> f64 {
    bodies(description).filter_map(mass_that_counts).fold(0.0, |total, mass| total + mass)
}

fn summary(description: &Description) -> String {
    let count = |count: usize, one: &str, many: &str| format!("{count} {}", if count == 1 { one } else { many });
    let Description { bodies, joints, actuators, sensors, timing, .. } = description;
    let mut parts = vec![count(bodies.len(), "body", "bodies"), count(joints.len(), "joint", "joints")];
    parts.extend((!actuators.is_empty()).then(|| count(actuators.len(), "actuator", "actuators")));
    parts.extend((!sensors.is_empty()).then(|| count(sensors.len(), "sensor", "sensors")));
    let timing = timing.unwrap_or_default();
    let [mass, physics_hz, tick_hz] = [mass(description), timing.physics_hz(), timing.fixed_update_hz()].map(rounded);
    format!("{}, {mass} kg, physics at {physics_hz} Hz, ticks at {tick_hz} Hz", parts.join(", "))
}

fn body_row(body: &Body) -> [String; 5] {
    [
        printable(&body.name),
        kind_name(body.kind().as_str_name()),
        mass_that_counts(body).map_or("-".to_owned(), |mass| format!("{} kg", rounded(mass))),
        body.colliders.len().to_string(),
        body.visuals.len().to_string(),
    ]
}

fn joint_row(joint: &Joint) -> [String; 7] {
    let limits = joint.limits.map(|limits| format!("{} to {}", rounded(limits.lower), rounded(limits.upper)));
    let mimics =
        joint.mimic.as_ref().map(|mimic| format!("{} x {}", rounded(mimic.multiplier.unwrap_or(1.0)), mimic.joint));
    let [limits, max_effort, mimics] =
        [limits, joint.max_effort.map(rounded), mimics].map(|cell| printable(cell.as_deref().unwrap_or("-")));
    let [name, parent, child] = [&joint.name, &joint.parent, &joint.child].map(|name| printable(name));
    [name, kind_name(joint.kind().as_str_name()), parent, child, limits, max_effort, mimics]
}

/// `JOINT_KIND_FIXED` as a scene file spells it.
fn kind_name(constant: &str) -> String {
    constant.rsplit('_').next().unwrap_or(constant).to_lowercase()
}

/// To five significant digits.
fn rounded(number: f64) -> String {
    tickd_proto::brief(format!("{number:.4e}").parse().unwrap_or(number))
}

fn print_table<const N: usize>(header: [&str; N], rows: Vec<[String; N]>) -> std::io::Result<()> {
    let rest = rows.len().saturating_sub(MAX_ROWS);
    if !rows.is_empty() {
        print(format_args!("\n{}", table::aligned(header, rows.into_iter().take(MAX_ROWS))))?;
    }
    if rest > 0 { print(format_args!("and {rest} more")) } else { Ok(()) }
}
