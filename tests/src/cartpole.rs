//! The built-in cartpole, and ways to drive it.

use tickd_client::select::joints;
use tickd_client::v1::{Controller, SceneSource, Selector};
use tickd_client::{BindOptions, Binding, Client, World, WorldOptions};

/// A client-driven one, in which no tick runs until these controllers have joined.
pub async fn create(client: &Client, controllers: &[&str]) -> World {
    let controllers = controllers.iter().map(|&name| name.to_owned()).collect();
    let options = WorldOptions::default().controllers(controllers);
    client.create_world("", SceneSource::builtin("cartpole"), options).await.expect("the world is made").world
}

/// The force on the cart.
pub fn act() -> Vec<Selector> {
    vec![joints("slider").effort()]
}

/// The positions of the slider and the hinge, then their velocities.
pub fn observe() -> Vec<Selector> {
    vec![joints("*").position(), joints("*").velocity()]
}

pub fn options() -> BindOptions {
    BindOptions::default().act(act()).observe(observe())
}

pub async fn bind(world: &World) -> Binding {
    world.bind(options()).await.expect("it binds")
}

/// One that does not time out while a test runs.
pub fn controller(name: &str) -> Controller {
    Controller { name: name.to_owned(), timeout: Some(crate::PATIENCE.as_secs_f64() * 2.0), go_limp: false }
}

pub async fn join(world: &World, controller: Controller) -> Binding {
    world.bind(options().controller(controller)).await.expect("it joins")
}

/// A force that differs from each step to the next, so that a step lost or repeated changes the hash.
pub fn push(step: u64) -> [f64; 1] {
    [((step % 7) as f64 - 3.0) * 2.5]
}

/// Steps from the binding's last tick up to this one, and checks that each reply is the next tick.
pub async fn drive(binding: &mut Binding, to_tick: u64) {
    for step in binding.observation().tick..to_tick {
        assert_eq!(binding.step(&push(step)).await.expect("it steps").tick, step + 1);
    }
}
