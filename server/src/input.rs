//! Reads the scene text in requests, and points the engine's faults back at its lines.

use tickd_proto::Fault;
use tickd_proto::v1::{Command, Scene, SceneSource, Timing, command::Kind};
use tickd_scene::{Reading, SourceMap};

use crate::limits::MAX_WARNINGS;

/// A scene on its way to the engine's door.
pub struct SceneInput {
    scene: Scene,
    map: SourceMap,
}

impl SceneInput {
    /// Reads a scene, and replaces the parts of its timing that `overrides` sets.
    pub fn read(source: SceneSource, overrides: Timing) -> Result<Self, Fault> {
        let Reading { mut scene, mut map } = tickd_scene::read(source)?;
        let timing = scene.timing.get_or_insert_default();
        macro_rules! replace {
            ($($field:ident),*) => {$(
                if overrides.$field != Timing::default().$field {
                    timing.$field = overrides.$field;
                    map.disown(concat!("timing.", stringify!($field)));
                }
            )*};
        }
        replace!(physics_hz, fixed_update_hz, render_hz, max_catch_up_steps, max_frame_delta, step_policy);
        Ok(Self { scene, map })
    }

    /// Hands the scene to the engine. Gives what that made, and the load report.
    pub fn load<T>(
        self,
        load: impl FnOnce(Scene) -> Result<(T, Vec<Fault>), Fault>,
    ) -> Result<(T, Vec<String>), Fault> {
        let (loaded, warnings) = load(self.scene).map_err(|fault| self.map.locate(fault))?;
        Ok((loaded, report(warnings, |warning| self.map.locate(warning))))
    }
}

/// The maps of the commands that spawn from text.
#[derive(Default)]
pub struct SpawnMaps(Vec<SpawnMap>);

struct SpawnMap {
    /// What the engine puts before the fields of this scene.
    engine_path: String,
    /// What a user needs before them: which command it was, if there are several.
    shown_path: String,
    map: SourceMap,
}

impl SpawnMaps {
    pub fn any_in(commands: &[Command]) -> bool {
        commands.iter().any(|command| matches!(command.kind, Some(Kind::Spawn(_))))
    }

    /// Turns the source of every spawn into a scene.
    pub fn read(commands: &mut [Command]) -> Result<Self, Fault> {
        let (mut maps, are_several) = (Vec::new(), commands.len() > 1);
        for (index, command) in commands.iter_mut().enumerate() {
            let Some(Kind::Spawn(spawn)) = &mut command.kind else { continue };
            let shown_path = if are_several { format!("commands[{index}].spawn") } else { String::new() };
            let reading = tickd_scene::read(spawn.source.take().unwrap_or_default());
            let Reading { scene, map } = reading.map_err(|fault| fault.within(&shown_path))?;
            spawn.source = Some(scene.into());
            if map.is_text() {
                maps.push(SpawnMap { engine_path: format!("commands[{index}].spawn.source.scene."), shown_path, map });
            }
        }
        Ok(Self(maps))
    }

    pub fn locate(&self, fault: Fault) -> Fault {
        let found = self.0.iter().find_map(|it| Some((fault.field().strip_prefix(&it.engine_path)?.to_owned(), it)));
        match found {
            Some((field, spawn)) => spawn.map.locate(fault.with_field(field)).within(&spawn.shown_path),
            None => fault,
        }
    }

    pub fn report(&self, warnings: Vec<Fault>) -> Vec<String> {
        report(warnings, |warning| self.locate(warning))
    }
}

fn report(warnings: Vec<Fault>, locate: impl Fn(Fault) -> Fault) -> Vec<String> {
    let rest = warnings.len().saturating_sub(MAX_WARNINGS);
    let first = warnings.into_iter().take(MAX_WARNINGS).map(|warning| locate(warning).to_string());
    first.chain((rest > 0).then(|| format!("and {rest} more warnings"))).collect()
}
