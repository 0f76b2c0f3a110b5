//! Random messages of any type in the schema. A field's name suggests a plausible value for it, so that requests get
//! past the door, and each choice has a chance of being wild instead.

use std::collections::HashMap;

use fastrand::Rng;
use prost_reflect::{DynamicMessage, FieldDescriptor, Kind, MapKey, MessageDescriptor, MethodDescriptor, Value};
use tickd_proto::v1::{self, NumberType};

use crate::extremes::{self, pick};
use crate::stage::Names;

/// Messages that hold commands can hold themselves.
const MAX_DEPTH: usize = 12;
/// What a plausible message never lacks.
const USUAL_FIELDS: [&str; 22] = [
    "Body.name",
    "Body.position",
    "Body.shape",
    "Collider.shape",
    "Joint.child",
    "Joint.kind",
    "Joint.name",
    "Joint.parent",
    "Sensor.name",
    "Visual.shape",
    "act",
    "body",
    "commands",
    "count",
    "gravity",
    "length",
    "points",
    "radius",
    "selectors",
    "shape",
    "source",
    "values",
];

pub struct Generator<'a> {
    rng: &'a mut Rng,
    names: &'a Names,
    /// The chance that a choice is wild.
    wildness: f64,
    /// How many numbers each list of selectors picks, by its field's name.
    widths: HashMap<String, usize>,
    new_bodies: Vec<String>,
    depth: usize,
}

impl<'a> Generator<'a> {
    pub fn new(rng: &'a mut Rng, names: &'a Names, wildness: f64) -> Self {
        Self { rng, names, wildness, widths: HashMap::new(), new_bodies: Vec::new(), depth: 0 }
    }

    /// A stream opens with the first kind of its request, and goes on with the second.
    pub fn requests(&mut self, method: &MethodDescriptor) -> Vec<DynamicMessage> {
        let input = method.input();
        if !method.is_client_streaming() || !method.is_server_streaming() || self.is_wild() {
            return (0..=usize::from(method.is_client_streaming())).map(|_| self.message(&input, "")).collect();
        }
        [0, 1, 1].map(|kind| self.with_only(&input, &input.fields().nth(kind).unwrap())).into()
    }

    pub fn with_only(&mut self, descriptor: &MessageDescriptor, field: &FieldDescriptor) -> DynamicMessage {
        let mut message = DynamicMessage::new(descriptor.clone());
        message.set_field(field, self.field(field));
        message
    }

    fn is_wild(&mut self) -> bool {
        self.rng.f64() < self.wildness
    }

    /// For what is nearly always refused, and would keep the wild numbers beside it from the solver.
    fn is_very_wild(&mut self) -> bool {
        self.rng.f64() < self.wildness / 4.0
    }

    /// `role` is the name of the field that holds it.
    fn message(&mut self, descriptor: &MessageDescriptor, role: &str) -> DynamicMessage {
        let mut message = DynamicMessage::new(descriptor.clone());
        if self.depth >= MAX_DEPTH
            || (!self.is_very_wild() && self.fill_as_a_whole(&mut message, descriptor.name(), role))
        {
            return message;
        }
        self.depth += 1;
        let mut chosen = Vec::new();
        for choice in descriptor.oneofs().filter(|it| !it.is_synthetic()) {
            chosen.push(self.rng.choice(choice.fields()).unwrap());
        }
        for field in descriptor.fields() {
            let is_set = match field.containing_oneof().filter(|it| !it.is_synthetic()) {
                // A scene's other forms are files.
                Some(_) if descriptor.name() == "SceneSource" && self.rng.u8(..8) > 0 => field.name() == "scene",
                Some(_) => chosen.contains(&field),
                None => self.rng.f64() < chance_of(&field),
            };
            if is_set != self.is_very_wild() {
                message.set_field(&field, self.field(&field));
            }
        }
        self.depth -= 1;
        message
    }

    /// The messages whose fields must agree with each other. Gives whether this is one.
    fn fill_as_a_whole(&mut self, message: &mut DynamicMessage, name: &str, role: &str) -> bool {
        let filled = match name {
            "Quaternion" => {
                let parts = [(); 4].map(|()| self.rng.f64() - 0.5);
                let length = parts.iter().map(|part| part * part).sum::<f64>().sqrt();
                message.transcode_from(&v1::Quaternion::from(parts.map(|part| part / length)))
            }
            "Inertia" => {
                let each = self.number("");
                message.transcode_from(&v1::Inertia { xx: each, yy: each, zz: each, ..Default::default() })
            }
            "Heightfield" => {
                let (heights, size_x, size_y) =
                    ((0..6).map(|_| self.number("") as f32).collect(), self.number(""), 2.0);
                message.transcode_from(&v1::Heightfield { columns: 2, rows: 3, heights, size_x, size_y })
            }
            "Selector" => message.transcode_from(&self.selector(role)),
            "Numbers" => {
                let width = |role| self.widths.get(role).copied().unwrap_or(3);
                let count = match role {
                    "values" => width("selectors"),
                    "action" => width("act"),
                    "actions" => 2 * width("act"),
                    _ => 2 * width("start"),
                };
                message
                    .transcode_from(&v1::Numbers { packed: None, plain: (0..count).map(|_| self.number("")).collect() })
            }
            "Column" if role == "triangles" => {
                let data = [0_u32, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3].map(u32::to_le_bytes).concat();
                message.transcode_from(&v1::Column { r#type: NumberType::Uint32.into(), width: 3, data })
            }
            "Column" => {
                let data = (0..12).flat_map(|_| (self.number("") as f32).to_le_bytes()).collect();
                message.transcode_from(&v1::Column { r#type: NumberType::Float32.into(), width: 3, data })
            }
            _ => return false,
        };
        filled.unwrap();
        true
    }

    fn selector(&mut self, role: &str) -> v1::Selector {
        let quantities = crate::rpc::descriptor("Selector").get_field_by_name("quantity").unwrap().kind();
        let quantity = self.rng.choice(Vec::from_iter(quantities.as_enum().unwrap().values().skip(1))).unwrap();
        let (owner, part) = quantity.name()["QUANTITY_".len()..].split_once('_').unwrap_or_default();
        let patterns = Vec::from_iter((!owner.is_empty()).then(|| self.text("", &owner.to_lowercase())));
        *self.widths.entry(role.to_owned()).or_default() += match (owner, part) {
            ("BODY", "ROTATION") => 4,
            ("BODY", "INERTIA") => 6,
            ("JOINT" | "ACTUATOR", _) | (_, "MASS" | "FRICTION") => 1,
            _ => 3,
        };
        v1::Selector { quantity: quantity.number(), patterns }
    }

    fn field(&mut self, field: &FieldDescriptor) -> Value {
        if field.is_map() {
            let entry = field.kind().as_message().unwrap().map_entry_value_field();
            return Value::Map([(MapKey::String(self.text("", "joint")), self.value(&entry))].into());
        }
        if !field.is_list() {
            return self.value(field);
        }
        let length = match field.name() {
            _ if self.is_wild() => pick(self.rng, &[0, 2, 3, 7]),
            "count" => 3,
            "points" => 6,
            "bodies" => self.rng.usize(1..=2),
            _ => 1,
        };
        let mut items: Vec<_> = (0..length).map(|_| self.value(field)).collect();
        // Not within another list, nor of what can spawn: 1,000 bodies in one place are slow by right.
        if self.depth <= 1 && field.name() != "commands" && self.is_wild() {
            items = items.iter().cycle().take(3000).cloned().collect();
        }
        Value::List(items)
    }

    fn value(&mut self, field: &FieldDescriptor) -> Value {
        let name = field.name();
        match field.kind() {
            Kind::Message(descriptor) => Value::Message(self.message(&descriptor, name)),
            Kind::Double => Value::F64(self.number(name)),
            Kind::Float => Value::F32(self.number(name) as f32),
            Kind::Uint32 => Value::U32(self.whole_number(name).min(u32::MAX.into()) as u32),
            Kind::Uint64 | Kind::Fixed64 => Value::U64(self.whole_number(name)),
            Kind::Bool => Value::Bool(self.rng.bool()),
            Kind::String => Value::String(self.text(field.parent_message().name(), name)),
            Kind::Bytes if name == "reset" && !self.is_wild() => Value::Bytes(vec![1, 1].into()),
            Kind::Bytes => Value::Bytes(extremes::bytes(self.rng).into()),
            Kind::Enum(_) if self.is_very_wild() => Value::EnumNumber(pick(self.rng, &[0, -1, 99, i32::MAX, i32::MIN])),
            Kind::Enum(values) => Value::EnumNumber(self.rng.i32(1..values.values().len() as i32)),
            other => panic!("teach the generator to make a {other:?}, for {}", field.full_name()),
        }
    }

    fn number(&mut self, name: &str) -> f64 {
        let plausible = 0.05 + 0.95 * self.rng.f64();
        match name {
            _ if self.is_wild() => extremes::number(self.rng),
            "lower" => -plausible,
            "seconds" | "duration" | "expiry" | "time" | "min_range" => 0.05 * plausible,
            "real_time_factor" | "timeout" | "deadline" => 5.0 + plausible,
            _ if name.ends_with("hz") => pick(self.rng, &[60.0, 100.0, 240.0]),
            _ => plausible,
        }
    }

    fn whole_number(&mut self, name: &str) -> u64 {
        match name {
            _ if self.is_wild() => extremes::whole_number(self.rng),
            "id" => self.rng.choice(&self.names.ids).map_or(0, |&id| id.into()),
            "tick" | "pause_at_tick" => self.names.tick + self.rng.u64(..3) - self.names.tick.min(1),
            "history_bytes" => 1 << 24,
            "count" => 2,
            "length" => 1,
            _ => self.rng.u64(1..5),
        }
    }

    fn text(&mut self, message: &str, name: &str) -> String {
        if self.is_very_wild() {
            return extremes::text(self.rng);
        }
        let (names, fresh) = (self.names, format!("n{}", self.rng.u32(..1_000_000)));
        let known = match (message, name) {
            ("Body", "name") => {
                self.new_bodies.push(fresh.clone());
                return fresh;
            }
            ("CreateWorldRequest" | "CreateBatchRequest", "world" | "batch")
            | ("CreateCheckpointRequest", "checkpoint")
            | ("StartRecordingRequest", "recording") => return fresh,
            ("DeleteWorldRequest", "world") => return "other".to_owned(),
            ("ForkRequest" | "RolloutRequest", "world") | (_, "file_name" | "texture" | "sha256") => {
                return String::new();
            }
            ("Asset", "id") | (_, "asset") if self.rng.bool() => return "mesh".to_owned(),
            (_, "world") => return "default".to_owned(),
            (_, "batch") => return "batch".to_owned(),
            (_, "checkpoint" | "checkpoints") => return "saved".to_owned(),
            (_, "recording") => return "taped".to_owned(),
            (_, "builtin") => return pick(self.rng, &["cartpole", "arm", "rover", "planar"]).to_owned(),
            ("SceneSource", "text") => return format!("bodies: [{{name: {fresh}, shape: {{sphere: 0.1}}}}]"),
            (_, "child") if !self.new_bodies.is_empty() => &self.new_bodies,
            ("BodyRef", "name") if self.rng.u8(..4) == 0 && !names.kinematic_bodies.is_empty() => {
                &names.kinematic_bodies
            }
            ("BodyRef", "name") | (_, "body") if self.rng.u8(..4) > 0 => &names.dynamic_bodies,
            ("BodyRef", "name") | (_, "body" | "bodies" | "other" | "parent" | "child" | "ignore") => &names.bodies,
            (_, "joint" | "joints") if self.rng.u8(..4) == 0 => &names.joints,
            (_, "joint" | "joints") => &names.simple_joints,
            (_, "actuator") => &names.actuators,
            (_, "sensor" | "sensors") => &names.sensors,
            (_, "model") => &names.models,
            (_, "asset" | "id") => &names.assets,
            _ => return fresh,
        };
        self.rng.choice(known).cloned().unwrap_or(fresh)
    }
}

/// That a plausible message has this field.
fn chance_of(field: &FieldDescriptor) -> f64 {
    let (message, name) = (field.parent_message(), field.name());
    let (count, short_name) = (message.fields().len() as f64, field.full_name().trim_start_matches("tickd.v1."));
    match (message.name(), name) {
        (_, "lease" | "controllers" | "controller" | "expect" | "files" | "sequence") if count > 2.0 => 0.03,
        ("Scene", "bodies" | "joints") => 0.7,
        ("Joint", "axis") => 0.9,
        ("JointValues", "rotation" | "angular_velocity") | ("Scene", "assets" | "actuators") => 0.1,
        _ if USUAL_FIELDS.contains(&name) || USUAL_FIELDS.contains(&short_name) => 1.0,
        _ if count > 12.0 && !message.name().ends_with("Request") => 0.1,
        _ if field.is_list() || field.supports_presence() => (2.0 / count).clamp(0.3, 0.9),
        _ => 1.0,
    }
}
