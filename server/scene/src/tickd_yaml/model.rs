//! The entries of `models`: robots and scenes from other files, each added under a name.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use glam::{DQuat, DVec3};
use prost::Message;
use tickd_proto::limits::FILE_NESTING;
use tickd_proto::v1::{Body, Joint, JointKind, Model, Scene};
use tickd_proto::{Fault, FaultKind, did_you_mean, printable};
use wildmatch::WildMatch;

use super::{joint, placement, values};
use crate::budget::Budget;
use crate::resources::{Resources, blamed};
use crate::robot::floor;
use crate::yaml::Value;
use crate::{Context, Purpose, Reading, SourceMap, builtin, robot};

/// The keys that only mean something with a `file`.
const FILE_KEYS: [&str; 7] =
    ["position", "rotation", "fixed_base", "joint_positions", "keyframe", "joints", "allow_missing_meshes"];

/// The scenes that are being read round this one.
pub struct Nesting<'a> {
    paths: Vec<&'a str>,
}

impl<'a> Nesting<'a> {
    pub fn outermost(path: &'a str) -> Self {
        Self { paths: vec![path] }
    }

    fn enter(&'a self, path: &'a str, name: &Value) -> Result<Self, Fault> {
        let paths = [&self.paths[..], &[path]].concat();
        let chain = || paths.iter().map(|it| printable(it)).collect::<Vec<_>>().join(" -> ");
        if self.paths.contains(&path) {
            return Err(name.fault(format!("makes a loop of scenes: {}", chain())));
        }
        FILE_NESTING.check(self.paths.len()).map_err(|fault| blamed(fault, name))?;
        Ok(Self { paths })
    }
}

/// A model's file, read once however many entries name it.
struct Source {
    /// With no assets, which `Resources` has.
    scene: Scene,
    map: Arc<SourceMap>,
    /// The bodies that stay behind: a model brings no ground.
    scenery: HashSet<String>,
}

/// Adds each entry to `scene`, and gives the map of what they brought.
pub fn add_all(
    entries: &Value,
    scene: &mut Scene,
    resources: &mut Resources,
    nesting: &Nesting,
) -> Result<SourceMap, Fault> {
    let entries = entries.list(|it| Ok(it.clone()))?;
    // Each entry keeps its index among the scene's models, so that a fault in one finds its line.
    for entry in &entries {
        let map = entry.fields(&[&["name", "file", "self_collision"], &FILE_KEYS[..]].concat())?;
        let name = map.required("name", Value::text)?;
        scene.models.push(Model { name, self_collision: map.or_default("self_collision", Value::boolean)? });
    }
    let (mut sources, mut imported) = (HashMap::new(), SourceMap::default());
    for (index, entry) in entries.iter().enumerate() {
        let Some(name) = entry.get("file") else {
            let stray = FILE_KEYS.iter().find_map(|key| entry.get(key));
            stray.map_or(Ok(()), |it| Err(it.fault("is only for a model that has a `file`")))?;
            continue;
        };
        let keyframe = entry.optional("keyframe", Value::text)?;
        let is_lenient = entry.or_default("allow_missing_meshes", Value::boolean)?;
        let key = (name.text()?, keyframe.clone(), is_lenient);
        if !sources.contains_key(&key) {
            let source = open(&name, keyframe.as_deref(), is_lenient, resources, nesting)?;
            sources.insert(key.clone(), source);
        }
        if let Some(source) = &sources[&key] {
            spend_on_copy(&source.scene, resources.context.budget).map_err(|fault| blamed(fault, &name))?;
            add(entry, index, source, scene, &mut imported)?;
        }
    }
    Ok(imported)
}

/// `None` if it could not be read, which `resources` then reports.
fn open(
    name: &Value,
    keyframe: Option<&str>,
    is_lenient: bool,
    resources: &mut Resources,
    nesting: &Nesting,
) -> Result<Option<Source>, Fault> {
    let built_in = match builtin::scene(&name.text()?) {
        // With no extension it cannot be a file's name.
        Err(unknown) if !name.text()?.contains('.') => return Err(blamed(unknown, name)),
        found => found.ok(),
    };
    let is_built_in = built_in.is_some();
    let Some(file) = built_in.map_or_else(|| resources.open(name), |it| Ok(Some(it)))? else { return Ok(None) };
    resources.context.budget.parse(&file).map_err(|fault| blamed(fault, name))?;
    let context = Context {
        budget: resources.context.budget,
        files: if is_built_in { &builtin::Images } else { resources.context.files },
        allow_missing_meshes: is_lenient || resources.context.allow_missing_meshes,
    };
    let reading = match keyframe {
        _ if crate::is_xml(&file) => robot::read(&file, &context, keyframe),
        None => {
            nesting.enter(&file.path, name).and_then(|inner| crate::read_yaml(&file, &context, &inner, Purpose::Spawn))
        }
        Some(_) => Err(name.fault("has no keyframes, as only MJCF files do").with_remedy("give `joint_positions`")),
    };
    let Reading { mut scene, map, warnings } = match reading {
        Ok(reading) if reading.scene.version() > 1 => return Err(name.fault("is in a newer format than version 1")),
        Ok(reading) => reading,
        Err(fault) if fault.kind() == FaultKind::ResourceExhausted => return Err(blamed(fault, name)),
        Err(fault) => {
            resources.fail(blamed(fault, name));
            return Ok(None);
        }
    };
    resources.warnings.extend(warnings);
    let is_robot_alone = is_built_in && !scene.models.is_empty();
    let scenery = scene.bodies.iter().filter(|it| floor::is_only_planes(it) || (is_robot_alone && it.model.is_empty()));
    let needed = floor::needed_bodies(&scene);
    let scenery: HashSet<_> = scenery.map(|it| it.name.clone()).filter(|it| !needed.contains(it)).collect();
    let ground = scene.bodies.iter().filter(|it| scenery.contains(&it.name));
    let mut unused: HashSet<_> = ground.flat_map(textures).collect();
    scene
        .bodies
        .iter()
        .filter(|it| !scenery.contains(&it.name))
        .flat_map(textures)
        .for_each(|id| _ = unused.remove(id));
    std::mem::take(&mut scene.assets).iter().filter(|it| !unused.contains(&it.id)).for_each(|it| resources.add(it));
    Ok(Some(Source { scene, map: Arc::new(map), scenery }))
}

fn spend_on_copy(scene: &Scene, budget: &Budget) -> Result<(), Fault> {
    let Scene { bodies, joints, actuators, sensors, models, .. } = scene;
    budget.spend_parts(1 + bodies.len() + joints.len() + actuators.len() + sensors.len() + models.len())?;
    budget.spend_body_bytes(bodies.iter().map(Body::encoded_len).sum())
}

fn textures(body: &Body) -> impl Iterator<Item = &String> {
    body.visuals.iter().map(|it| &it.texture).chain([&body.texture])
}

fn add(entry: &Value, index: usize, source: &Source, scene: &mut Scene, map: &mut SourceMap) -> Result<(), Fault> {
    let mut part = source.scene.clone();
    let mut import = |list: &str, start: usize, originals: &mut dyn Iterator<Item = usize>| {
        for (offset, original) in originals.enumerate() {
            map.import(format!("{list}[{}]", start + offset), source.map.clone(), format!("{list}[{original}]"));
        }
    };
    let stays = |name: &String| source.scenery.contains(name);
    import("bodies", scene.bodies.len(), &mut (0..part.bodies.len()).filter(|&it| !stays(&part.bodies[it].name)));
    import("joints", scene.joints.len(), &mut (0..part.joints.len()));
    import("actuators", scene.actuators.len(), &mut (0..part.actuators.len()));
    import("sensors", scene.sensors.len(), &mut (0..part.sensors.len()));
    part.bodies.retain(|it| !stays(&it.name));
    part.bodies.iter_mut().for_each(|it| it.ignore.retain(|name| !stays(name)));

    tune_joints(entry, &mut part.joints, scene.joints.len(), map)?;
    if entry.or_default("fixed_base", Value::boolean)? {
        robot::fix_base(&mut part);
    }
    place(entry, &mut part)?;
    placement::rename(&mut part, &scene.models[index].name);

    let mut models = part.models.into_iter();
    if let (Some(own), None) = (models.next(), entry.get("self_collision")) {
        scene.models[index] = own;
    }
    scene.models.extend(models);
    scene.bodies.extend(part.bodies);
    scene.joints.extend(part.joints);
    scene.actuators.extend(part.actuators);
    scene.sensors.extend(part.sensors);
    Ok(())
}

fn place(entry: &Value, part: &mut Scene) -> Result<(), Fault> {
    let offset = entry.or_default("position", |it| it.tuple(["x", "y", "z"], Value::finite_number))?;
    let turn = entry.or_default("rotation", |it| {
        let turn = DQuat::from_array(values::rotation(it)?.to_array());
        if (turn.length() - 1.0).abs() > 0.01 {
            return Err(it.fault("must be a unit quaternion"));
        }
        if turn != DQuat::IDENTITY && part.bodies.iter().any(|body| body.repeat.is_some()) {
            return Err(it.fault("cannot turn a scene that uses `repeat`, whose grid lies along the world's axes"));
        }
        Ok(turn.normalize())
    })?;
    placement::shift(part, DVec3::from(offset), turn);
    Ok(())
}

/// Applies an entry's `joints` and `joint_positions`. The first of these joints will be `start` in the scene.
fn tune_joints(entry: &Value, joints: &mut [Joint], start: usize, map: &mut SourceMap) -> Result<(), Fault> {
    let mut claim = |index: usize, key: &str, value: &Value| {
        let field = format!("joints[{}].{key}", start + index);
        map.insert(field.clone(), value.location().unwrap_or_default());
        map.label(field, value.path().to_owned());
    };
    for (pattern, tuning) in entry.get("joints").map_or(Ok(Vec::new()), |it| it.entries())? {
        tuning.fields(&joint::TUNING_KEYS)?;
        for index in matching(pattern, joints, &tuning)? {
            joint::tune(&mut joints[index], &tuning)?;
            tuning.entries()?.iter().for_each(|(key, value)| claim(index, key, value));
        }
    }
    for (pattern, position) in entry.get("joint_positions").map_or(Ok(Vec::new()), |it| it.entries())? {
        for index in matching(pattern, joints, &position)? {
            joints[index].position = Some(position.number()?);
            claim(index, "position", &position);
        }
    }
    Ok(())
}

/// The joint of that name, or else those that fit it as a pattern and can be driven.
fn matching(pattern: &str, joints: &[Joint], value: &Value) -> Result<Vec<usize>, Fault> {
    if let Some(index) = joints.iter().position(|it| it.name == pattern) {
        return Ok(vec![index]);
    }
    let is_free = |it: &Joint| matches!(it.kind(), JointKind::Revolute | JointKind::Prismatic) && it.mimic.is_none();
    let wild = WildMatch::new(pattern);
    let found: Vec<_> =
        (0..joints.len()).filter(|&it| is_free(&joints[it]) && wild.matches(&joints[it].name)).collect();
    if !found.is_empty() {
        return Ok(found);
    }
    let names = || joints.iter().filter(|it| is_free(it)).map(|it| it.name.as_str());
    let list = || format!("its moving joints are [{}]", printable(&names().take(12).collect::<Vec<_>>().join(", ")));
    let fault = Fault::invalid(value.path(), "the model has no such joint").at(value.location());
    Err(fault.with_remedy(did_you_mean(pattern, names()).unwrap_or_else(list)))
}
