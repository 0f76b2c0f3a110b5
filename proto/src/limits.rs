//! The limits that can be set with `--limit NAME=VALUE`. `docs/limits.md` has them as a table.
//!
//! They belong to the process, and are set once, before anything reads them. Bounds that are no capacity, such as
//! working ranges and queue depths, are constants in each package's own `limits.rs`.

use std::sync::OnceLock;

use crate::{Fault, FaultKind, did_you_mean};

const MIB: u64 = 1 << 20;
const GIB: u64 = 1 << 30;
/// The ceiling of a limit that has none of its own. Sums and small multiples of it do not overflow.
pub const NO_CEILING: u64 = 1 << 50;
/// Ids and counts are 32 bits wide on the wire.
const COUNTABLE: u64 = 1_000_000_000;
/// Within what protobuf takes in one message, and the clients read of one file.
const MESSAGE: u64 = 2 * GIB - MIB;
const DAY: u64 = 86_400;

macro_rules! limits {
    ($($id:ident: $name:literal, $default:expr, $unit:ident, $ceiling:expr, $meaning:literal;)*) => {
        $(
            #[doc = $meaning]
            pub static $id: Limit = Limit {
                name: $name,
                default: $default,
                unit: Unit::$unit,
                ceiling: $ceiling,
                meaning: $meaning,
                value: OnceLock::new(),
            };
        )*
        /// In the manual's order.
        pub static ALL: &[&Limit] = &[$(&$id),*];
    };
}

limits! {
    // A server.
    WORLDS: "worlds", 1024, Count, COUNTABLE, "worlds on the server, apart from those of batches";
    WATCHERS: "watchers", 1024, Count, COUNTABLE, "watchers of one world";
    CONTROLLERS: "controllers", 256, Count, COUNTABLE, "named controllers of one world";
    HISTORY_BYTES: "history-bytes", 16 * GIB, Bytes, NO_CEILING, "the history budgets of all worlds together";
    CHECKPOINTS: "checkpoints", 20_000, Count, COUNTABLE, "checkpoints on the server";
    CHECKPOINT_BYTES: "checkpoint-bytes", 4 * GIB, Bytes, NO_CEILING, "all checkpoints together, with their meshes";
    RECORDINGS: "recordings", 4096, Count, COUNTABLE, "recordings on the server";
    RECORDING_BYTES: "recording-bytes", 8 * GIB, Bytes, NO_CEILING, "disk space of the recordings that clients start";

    // Its clients.
    CONNECTIONS: "connections", 4096, Count, COUNTABLE, "connections with the token, and as many with the watch token";
    STREAMS: "streams-per-connection", 8192, Count, COUNTABLE, "calls and streams open on one connection";
    LEASES: "leases", 10_000, Count, COUNTABLE, "leases on the server";
    LEASE_SECONDS: "lease-seconds", 10, Seconds, DAY, "how long a lease outlasts its client";
    REQUEST_BYTES: "request-bytes", 64 * MIB, Bytes, MESSAGE, "one message from a client";
    REQUEST_PARTS: "request-parts", 1_000_000, Count, COUNTABLE, "messages and texts within that one, which take up to 1 KiB each once decoded";
    FILE_BYTES: "file-bytes", 256 * MIB, Bytes, MESSAGE, "one uploaded model, mesh or image file";
    CHECKPOINT_FILE_BYTES: "checkpoint-file-bytes", GIB, Bytes, MESSAGE, "one uploaded checkpoint file";
    UPLOADING_BYTES: "uploading-bytes", 2 * GIB, Bytes, NO_CEILING, "all half-finished uploads together";
    UPLOAD_IDLE_SECONDS: "upload-idle-seconds", 60, Seconds, DAY, "how long an upload may send nothing";
    FILE_CACHE_BYTES: "file-cache-bytes", GIB, Bytes, NO_CEILING, "uploaded files that the server keeps";

    // Reading a scene.
    SCENE_BYTES: "scene-bytes", 512 * MIB, Bytes, NO_CEILING, "a scene's text and the files that it names";
    SCENE_FILES: "scene-files", 1000, Count, COUNTABLE, "models and includes that one scene reads";
    SCENE_PARTS: "scene-parts", 200_000, Count, COUNTABLE, "bodies, joints and so on that a scene takes from its models";
    FILE_NESTING: "file-nesting", 16, Count, 32, "depth of models and includes within each other";
    YAML_NESTING: "yaml-nesting", 64, Count, 100, "depth of lists and maps in a YAML file";
    YAML_NODES: "yaml-nodes", 3_000_000, Count, COUNTABLE, "values in a YAML file, with those that aliases copy";
    XML_NESTING: "xml-nesting", 300, Count, 400, "depth of elements in an XML file or an MJCF model";
    XML_ELEMENTS: "xml-elements", 500_000, Count, COUNTABLE, "elements in an XML file, or in an MJCF model with its copies";
    TRIANGLES: "triangles", 10_000_000, Count, COUNTABLE, "triangles in one mesh file";
    IMAGE_PIXELS: "image-pixels", 8192 * 8192, Count, 16_384 * 16_384, "pixels in one image, once it is decoded";

    // A world.
    BODIES: "bodies", 50_000, Count, COUNTABLE, "bodies in one world";
    JOINTS: "joints", 50_000, Count, COUNTABLE, "joints in one world, and as many actuators";
    SENSORS: "sensors", 10_000, Count, COUNTABLE, "sensors in one world";
    SHAPES: "shapes", 500_000, Count, COUNTABLE, "colliders and visuals in one world";
    SHAPES_PER_BODY: "shapes-per-body", 10_000, Count, COUNTABLE, "colliders of one body, and as many visuals";
    LINKS: "links", 2000, Count, COUNTABLE, "bodies joined into one mechanism";
    JOINT_COORDINATES: "joint-coordinates", 256, Count, 4096, "degrees of freedom of one mechanism's joints";
    OVERLAPS: "overlaps", 20_000, Count, COUNTABLE, "pairs of shapes placed on top of each other";
    ASSET_BYTES: "asset-bytes", GIB, Bytes, NO_CEILING, "decoded meshes and image files in one world or scene";
    BODY_BYTES: "body-bytes", 256 * MIB, Bytes, NO_CEILING, "descriptions of one world's bodies, heightfields included";
    HEIGHTFIELD_SAMPLES: "heightfield-samples", 2049 * 2049, Count, 16_384 * 16_384, "samples in one heightfield";
    SCHEDULED_BYTES: "scheduled-bytes", 64 * MIB, Bytes, NO_CEILING, "commands that wait for their tick in one world";
    MARKERS: "markers", 10_000, Count, COUNTABLE, "markers in one world";
    MARKER_POINTS: "marker-points", 200_000, Count, COUNTABLE, "points in all of one world's markers";

    // One call.
    RAYS: "rays", 500_000, Count, COUNTABLE, "rays in one call or one sensor";
    SELECTED_NUMBERS: "selected-numbers", 500_000, Count, COUNTABLE, "numbers in one array of actions or observations";
    ROLLOUTS: "rollouts", 1 << 20, Count, COUNTABLE, "rollouts in one call";
    ROLLOUT_NUMBERS: "rollout-numbers", 16_000_000, Count, COUNTABLE, "observed numbers in one rollout call";
    ROLLOUT_CALLS: "rollout-calls", 64, Count, COUNTABLE, "rollout calls that run at once";
    BATCHES: "batches", 64, Count, COUNTABLE, "batches on the server";
    BATCH_WORLDS: "batch-worlds", 65_536, Count, COUNTABLE, "worlds in one batch";
    BATCH_BODIES: "batch-bodies", 1_000_000, Count, COUNTABLE, "bodies in all of one batch's worlds";
    BATCH_NUMBERS: "batch-numbers", 4_000_000, Count, COUNTABLE, "observed numbers in one step of a batch";
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Count,
    Bytes,
    Seconds,
}

#[derive(Debug)]
pub struct Limit {
    name: &'static str,
    pub default: u64,
    pub unit: Unit,
    /// The most that it can be set to. The least is 1.
    pub ceiling: u64,
    pub meaning: &'static str,
    value: OnceLock<u64>,
}

impl Limit {
    pub fn named(name: &str) -> Result<&'static Self, Fault> {
        ALL.iter().copied().find(|it| it.name == name).ok_or_else(|| {
            let remedy = did_you_mean(name, ALL.iter().map(|it| it.name));
            let fault = Fault::invalid("", "no such limit").with_text(name);
            fault.with_remedy(remedy.unwrap_or("`tickd limits` lists them".to_owned()))
        })
    }

    pub fn name(&self) -> &'static str {
        self.name
    }

    pub fn get(&self) -> u64 {
        *self.value.get_or_init(|| self.default)
    }

    /// [`Self::get`], to compare with a length.
    pub fn size(&self) -> usize {
        usize::try_from(self.get()).unwrap_or(usize::MAX)
    }

    /// Refused once the limit has been read or set to anything else.
    pub fn set(&self, value: u64) -> Result<(), Fault> {
        let problem = match value {
            _ if !(1..=self.ceiling).contains(&value) => format!("must be from 1 to {}", self.show(self.ceiling)),
            _ if *self.value.get_or_init(|| value) != value => "is already in use with another value".to_owned(),
            _ => return Ok(()),
        };
        Err(Fault::invalid(self.name, problem).with_value(self.show(value)))
    }

    /// Refuses an amount that is over the limit.
    pub fn check(&self, amount: impl TryInto<u64>) -> Result<(), Fault> {
        if amount.try_into().is_ok_and(|it| it <= self.get()) { Ok(()) } else { Err(self.exceeded()) }
    }

    /// The one refusal for passing a limit.
    pub fn exceeded(&self) -> Fault {
        let Self { name, meaning, .. } = self;
        let problem = format!("would pass the limit {name}={} ({meaning})", self.show(self.get()));
        let remedy = match self.get() < self.ceiling {
            true => format!("to raise it, start tickd with --limit {name}=N"),
            false => "it can be raised no further".to_owned(),
        };
        Fault::new(FaultKind::ResourceExhausted, problem).with_remedy(remedy)
    }

    /// The same, with what the client can do about it by itself.
    pub fn exceeded_but(&self, remedy: &str) -> Fault {
        let fault = self.exceeded();
        let both = format!("{remedy}; {}", fault.remedy());
        fault.with_remedy(both)
    }

    /// A value as `--limit` takes it.
    pub fn show(&self, value: u64) -> String {
        let is_whole =
            |&(size, _): &(u64, &str)| self.unit == Unit::Bytes && value >= size && value.is_multiple_of(size);
        let unit = [(GIB, "GiB"), (MIB, "MiB"), (1 << 10, "KiB")].into_iter().find(is_whole);
        unit.map_or_else(|| value.to_string(), |(size, unit)| format!("{}{unit}", value / size))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_gives_the_name_the_value_and_the_flag() {
        assert_eq!(FILE_BYTES.check(256 << 20), Ok(()));
        let fault = FILE_BYTES.check(u128::MAX).unwrap_err();
        assert_eq!(fault.kind(), FaultKind::ResourceExhausted);
        assert_eq!(
            fault.to_string(),
            "would pass the limit file-bytes=256MiB (one uploaded model, mesh or image file); \
             to raise it, start tickd with --limit file-bytes=N"
        );
    }

    #[test]
    fn a_limit_is_set_once_and_within_its_range() {
        assert!(MARKERS.set(0).is_err() && MARKERS.set(COUNTABLE + 1).is_err());
        assert_eq!((MARKERS.set(7), MARKERS.get()), (Ok(()), 7));
        assert!(MARKERS.set(8).is_err());
    }
}
