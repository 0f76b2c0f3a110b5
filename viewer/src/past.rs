//! Views of the ticks in a world's history or recording, which no stream carries.

use std::sync::Arc;

use tickd_client::{Error, State, View, World, v1};

/// A view made of reads. `known` is any other of the world's: it lends its status and its markers, and its
/// description if that has the same bodies.
pub async fn view_at(world: &World, tick: Option<u64>, known: Option<&View>) -> Result<View, Error> {
    let state = world.at(tick).state().await?;
    let status = match known {
        Some(known) => known.status.clone(),
        None => world.status().await?,
    };
    let description = match known {
        Some(known) if status.epoch == state.epoch && describes(&known.description, &state) => {
            known.description.clone()
        }
        _ => Arc::new(world.at(tick).describe().await?),
    };
    if !describes(&description, &state) {
        return Err(Error::Protocol(format!("the world's bodies changed while tick {} was being read", state.tick)));
    }
    let State { epoch, tick, revision, time, physics_steps, bodies, joints, .. } = state;
    let status =
        v1::WorldStatus { epoch, tick, revision, time, physics_steps, body_count: bodies.len() as u32, ..status };
    let mut view = View::new(status, description, bodies);
    (view.joints, view.markers) = (joints, known.map(|known| known.markers.clone()).unwrap_or_default());
    Ok(view)
}

fn describes(description: &v1::Description, state: &State) -> bool {
    description.bodies.iter().map(|body| body.id).eq(state.bodies.iter().map(|row| row.id))
}
