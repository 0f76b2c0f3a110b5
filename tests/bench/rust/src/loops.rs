//! Ordinary uses of the Rust client.

use anyhow::Result;
use tickd_client::select::joints;
use tickd_client::v1::SceneSource;
use tickd_client::{BindOptions, Client, DEFAULT_WORLD, WatchOptions};

/// On the positions of the slider and the hinge, and then their velocities. They keep the pole up.
const GAINS: [f64; 4] = [5.0, 60.0, 7.0, 14.0];

pub async fn lockstep(address: &str) -> Result<()> {
    let client = Client::connect(address).await?;
    let world = client.create_world("", SceneSource::builtin("cartpole"), Default::default()).await?.world;
    let (act, observe) = (vec![joints("slider").effort()], vec![joints("*").position(), joints("*").velocity()]);
    let mut binding = world.bind(BindOptions::default().act(act).observe(observe)).await?;
    crate::take_turns(async |steps| {
        for _ in 0..steps {
            let force = binding.observation().values.iter().zip(GAINS).map(|(value, gain)| value * gain).sum();
            binding.step(&[force]).await?;
        }
        Ok(())
    })
    .await
}

pub async fn watch(address: &str) -> Result<()> {
    let world = Client::connect(address).await?.world(DEFAULT_WORLD);
    let mut watcher = world.watch(WatchOptions::default().hz(60.0).poses_only(true)).await?;
    watcher.next().await?;
    println!("ready");
    loop {
        watcher.next().await?;
    }
}
