//! Drives real worlds from a loop whose every frame stalls, as a slow renderer would.

use std::time::{Duration, Instant};

use anyhow::ensure;
use clap::{Args, value_parser};
use tickd_engine::time::{Clock, Speed, TickLength};
use tickd_engine::{Worker, World};
use tickd_proto::v1::{SceneSource, Timing};
use tickd_scene::{NoFiles, Purpose};

use crate::input::SceneInput;

const TICK_HZ: u32 = 60;
const STEPS_PER_TICK: u32 = 2;

/// Light, so that the stall sets the length of a frame, and never asleep, so that every tick is real work.
const SCENE: &str = "
sleeping: false
bodies:
  - {name: floor, shape: plane}
  - {name: ball, shape: {sphere: 0.1}, position: [0, 0, 1], restitution: 0.8}
";

#[derive(Args)]
pub struct Stress {
    /// Worlds to step
    #[arg(long, value_name = "N", default_value_t = 64, value_parser = value_parser!(u32).range(1..=100_000))]
    num_envs: u32,
    /// Frames to run. The first starts the clock, and each later one comes after a stall
    #[arg(long, value_name = "N", default_value_t = 12, value_parser = value_parser!(u32).range(2..))]
    frames: u32,
    /// How long each frame stalls
    #[arg(long, value_name = "MS", default_value_t = 200)]
    stall_ms: u32,
    /// The most ticks for one frame
    #[arg(long, value_name = "N", default_value_t = 8)]
    max_catch_up_steps: u32,
}

impl Stress {
    pub fn run(self) -> anyhow::Result<()> {
        let timing = Timing {
            physics_hz: Some((TICK_HZ * STEPS_PER_TICK).into()),
            fixed_update_hz: Some(TICK_HZ.into()),
            max_catch_up_steps: Some(self.max_catch_up_steps),
            ..Default::default()
        };
        let worker = Worker::new()?;
        let read = || SceneInput::read(SceneSource::text(SCENE), &NoFiles, Purpose::World);
        let build = |_| read()?.with_timing(timing).load(|scene| World::new(scene, &worker));
        let mut worlds = (0..self.num_envs).map(|index| Ok(build(index)?.0)).collect::<anyhow::Result<Vec<_>>>()?;
        let mut clock = Clock::new(&worlds[0].timing(), worlds[0].timeline().tick_rate(), Speed::REAL_TIME);
        let ticks = worker.run(|| self.run_frames(&mut clock, &mut worlds))?;

        let delay = format!("{} ms x {}", self.stall_ms, self.frames - 1);
        let dropped = format!("{:.3} s", clock.dropped_wall_time());
        super::print("Render delay  Catch-up limit  Fixed updates  Dropped wall time  Simulated time")?;
        let (cap, simulated) = (self.max_catch_up_steps, worlds[0].timeline().time());
        super::print(format_args!("{delay:<14}{cap:<16}{ticks:<15}{dropped:<19}{simulated:.3} s"))?;

        for (index, timeline) in worlds.iter().map(World::timeline).enumerate() {
            let (time, steps) = (timeline.time(), timeline.physics_steps());
            ensure!(
                time == ticks as f64 / f64::from(TICK_HZ) && steps == ticks * u64::from(STEPS_PER_TICK),
                "world {index} is at {time} s and {steps} physics steps after {ticks} ticks"
            );
        }
        Ok(())
    }

    /// Gives the ticks run.
    fn run_frames(&self, clock: &mut Clock, worlds: &mut [World]) -> anyhow::Result<u64> {
        let origin = Instant::now();
        clock.start(Duration::ZERO);
        let mut total = 0;
        for frame in 1..self.frames {
            std::thread::sleep(Duration::from_millis(self.stall_ms.into()));
            clock.wake(origin.elapsed());
            let mut ticks = 0;
            while clock.take_tick() {
                worlds.iter_mut().try_for_each(|world| world.tick(TickLength::Whole))?;
                ticks += 1;
            }
            ensure!(ticks <= self.max_catch_up_steps, "frame {frame} ran {ticks} ticks, which is past the cap");
            total += u64::from(ticks);
        }
        Ok(total)
    }
}
