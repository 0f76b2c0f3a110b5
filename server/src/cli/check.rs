use std::path::PathBuf;

use anyhow::ensure;
use clap::Args;
use serde_json::json;
use tickd_engine::Worker;

use super::print;

#[derive(Args)]
pub struct Check {
    /// A scene file, or the name of a built-in scene
    scene: PathBuf,
    /// Fail on a warning too
    #[arg(long)]
    strict: bool,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

impl Check {
    pub fn run(self) -> anyhow::Result<()> {
        let (world, warnings) = super::load_world(&self.scene, &Worker::new()?)?;
        let (bodies, timing) = (world.body_count(), world.timing());
        if self.json {
            print(json!({ "bodies": bodies, "joints": 0, "warnings": warnings }))?;
        } else {
            let (scene, physics_hz, tick_hz) = (self.scene.display(), timing.physics_hz(), timing.fixed_update_hz());
            print(format_args!("{scene}: {bodies} bodies, physics at {physics_hz} Hz, ticks at {tick_hz} Hz"))?;
            super::warn(&warnings)?;
        }
        ensure!(!self.strict || warnings.is_empty(), "the scene has warnings, and --strict allows none");
        Ok(())
    }
}
