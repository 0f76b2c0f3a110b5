//! Reads the scene text in requests, and points the engine's faults back at its lines.

use tickd_proto::Fault;
use tickd_proto::v1::{Command, Scene, SceneSource, Spawn, Timing, command::Kind};
use tickd_scene::{Files, Purpose, Reading, SourceMap};

use crate::limits::MAX_WARNINGS;

/// A scene on its way to the engine's door.
pub struct SceneInput {
    reading: Reading,
    /// Those that must join before its world starts.
    pub controllers: Vec<String>,
}

impl SceneInput {
    /// Reads a scene in any form. `files` gives the files that it names.
    pub fn read(source: SceneSource, files: &dyn Files, purpose: Purpose) -> Result<Self, Fault> {
        tickd_scene::read(source, files, purpose).map(|reading| Self { reading, controllers: Vec::new() })
    }

    pub fn with_controllers(self, controllers: Vec<String>) -> Self {
        Self { controllers, ..self }
    }

    /// Replaces the parts of the scene's timing that `overrides` sets.
    pub fn with_timing(mut self, overrides: Timing) -> Self {
        let Reading { scene, map, .. } = &mut self.reading;
        let timing = scene.timing.get_or_insert_default();
        macro_rules! replace {
            ($($field:ident),*) => {$(
                if overrides.$field != Timing::default().$field {
                    timing.$field = overrides.$field;
                    map.disown(concat!("timing.", stringify!($field)));
                }
            )*};
        }
        replace!(physics_hz, fixed_update_hz, render_hz, max_catch_up_steps, max_frame_delta, step_policy, solver);
        self
    }

    /// Hands the scene to the engine. Gives what that made, and a load report that fits in a reply.
    pub fn load<T>(
        self,
        load: impl FnOnce(Scene) -> Result<(T, Vec<Fault>), Fault>,
    ) -> Result<(T, Vec<String>), Fault> {
        self.load_with_every_warning(load).map(|(loaded, warnings)| (loaded, report(warnings)))
    }

    /// The reader's warnings come before the engine's.
    pub fn load_with_every_warning<T>(
        self,
        load: impl FnOnce(Scene) -> Result<(T, Vec<Fault>), Fault>,
    ) -> Result<(T, Vec<Fault>), Fault> {
        let Reading { scene, map, mut warnings } = self.reading;
        let (loaded, repairs) = load(scene).map_err(|fault| map.locate(fault))?;
        warnings.extend(repairs.into_iter().map(|repair| map.locate(repair)));
        Ok((loaded, warnings))
    }
}

/// The maps of the commands that spawn from text, and their readers' warnings.
#[derive(Default)]
pub struct SpawnMaps {
    maps: Vec<SpawnMap>,
    warnings: Vec<Fault>,
}

struct SpawnMap {
    /// What the engine puts before the fields of this scene.
    engine_path: String,
    /// What a user needs before them: which command it was, if there are several.
    shown_path: String,
    map: SourceMap,
}

impl SpawnMaps {
    pub fn any_in(commands: &[Command]) -> bool {
        commands.iter().any(|command| matches!(command.kind, Some(Kind::Spawn(_) | Kind::Schedule(_))))
    }

    /// Turns the source of every spawn into a scene, with `read`.
    pub fn read(
        commands: &mut [Command],
        read: impl Fn(SceneSource, Purpose) -> Result<SceneInput, Fault>,
    ) -> Result<Self, Fault> {
        let (mut all, are_several) = (Self::default(), commands.len() > 1);
        for (path, spawn) in commands.iter_mut().enumerate().flat_map(|(index, command)| spawns(index, command)) {
            let shown_path = if are_several || path.contains("schedule") { path.clone() } else { String::new() };
            let input = read(spawn.source.take().unwrap_or_default(), Purpose::Spawn);
            let Reading { scene, map, warnings } = input.map_err(|fault| fault.within(&shown_path))?.reading;
            spawn.source = Some(scene.into());
            all.warnings.extend(warnings.into_iter().map(|warning| warning.within(&shown_path)));
            if map.is_text() {
                let engine_path = format!("{path}.source.scene.");
                all.maps.push(SpawnMap { engine_path, shown_path, map });
            }
        }
        Ok(all)
    }

    pub fn locate(&self, fault: Fault) -> Fault {
        let found = self.maps.iter().find_map(|it| Some((fault.field().strip_prefix(&it.engine_path)?.to_owned(), it)));
        match found {
            Some((field, spawn)) => spawn.map.locate(fault.with_field(field)).within(&spawn.shown_path),
            None => fault,
        }
    }

    /// The readers' warnings, and then these of the engine's.
    pub fn report(&self, warnings: Vec<Fault>) -> Vec<String> {
        report(self.warnings.iter().cloned().chain(warnings.into_iter().map(|warning| self.locate(warning))).collect())
    }
}

/// The spawns in a command of a list, scheduled ones too, with their paths.
fn spawns(index: usize, command: &mut Command) -> Vec<(String, &mut Spawn)> {
    match &mut command.kind {
        Some(Kind::Spawn(spawn)) => vec![(format!("commands[{index}].spawn"), spawn)],
        Some(Kind::Schedule(schedule)) => {
            let inner = schedule.commands.iter_mut().enumerate().flat_map(|(index, command)| spawns(index, command));
            inner.map(|(path, spawn)| (format!("commands[{index}].schedule.{path}"), spawn)).collect()
        }
        _ => Vec::new(),
    }
}

fn report(warnings: Vec<Fault>) -> Vec<String> {
    let rest = warnings.len().saturating_sub(MAX_WARNINGS);
    let first = warnings.iter().take(MAX_WARNINGS).map(Fault::to_string);
    first.chain((rest > 0).then(|| format!("and {rest} more warnings"))).collect()
}
