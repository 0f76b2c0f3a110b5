//! The meshes and images that a description names: fetched once each, and decoded away from the window's thread.

use std::collections::{BTreeMap, HashMap};

use tickd_client::v1::{self, asset, background, shape};
use tickd_client::{Error, FaultKind, MeshData, World};
use tokio::task::{JoinSet, spawn_blocking};

use crate::item::bodies;
use crate::limits::MAX_ASSETS_IN_FLIGHT;
use crate::render::{Handle, Mesh, Texture};

/// By id. A clone shares the content.
#[derive(Clone, Debug, Default)]
pub struct Assets(HashMap<String, Decoded>);

#[derive(Clone, Debug)]
enum Decoded {
    Mesh(Handle<Mesh>),
    Image(Handle<Texture>),
    /// Remembered, so that it is asked for and warned of only once.
    Broken,
}

impl Assets {
    /// `None` until it has come, and if it is broken.
    pub fn mesh(&self, id: &str) -> Option<&Handle<Mesh>> {
        if let Some(Decoded::Mesh(mesh)) = self.0.get(id) { Some(mesh) } else { None }
    }

    /// `None` until it has come, and if it is broken.
    pub fn image(&self, id: &str) -> Option<&Handle<Texture>> {
        if let Some(Decoded::Image(image)) = self.0.get(id) { Some(image) } else { None }
    }

    pub fn are_complete_for(&self, description: &v1::Description) -> bool {
        users(description).keys().all(|&id| self.0.contains_key(id))
    }

    /// Drops what the description does not name, and fetches what it does. `arrived` hears of each, with any warning.
    ///
    /// With a tick, the description is that tick's in the world's history.
    pub async fn follow_at(
        &mut self,
        world: &World,
        tick: Option<u64>,
        description: &v1::Description,
        mut arrived: impl FnMut(&Self, Option<String>),
    ) -> Result<(), Error> {
        let mut users = users(description);
        self.0.retain(|id, _| users.contains_key(id.as_str()));
        users.retain(|&id, _| !self.0.contains_key(id));
        let (mut wanted, mut fetches) = (users.keys(), JoinSet::new());
        loop {
            for &id in wanted.by_ref().take(MAX_ASSETS_IN_FLIGHT - fetches.len()) {
                let (world, id) = (world.clone(), id.to_owned());
                fetches.spawn(async move { (fetch(&world, tick, &id).await, id) });
            }
            let Some(fetched) = fetches.join_next().await else { return Ok(()) };
            let (outcome, id) = fetched.map_err(|panic| Error::Protocol(panic.to_string()))?;
            let outcome = match outcome {
                // The world or its history has moved on, and the next description is on the way.
                Err(Error::Refused(fault)) if matches!(fault.kind(), FaultKind::NotFound | FaultKind::OutOfRange) => {
                    continue;
                }
                Err(lost @ Error::Unreachable { .. }) => return Err(lost),
                Err(other) => Err(other.to_string()),
                Ok(outcome) => outcome,
            };
            let warning = outcome.as_ref().err().map(|reason| format!("cannot show {}: {reason}", users[id.as_str()]));
            self.0.insert(id, outcome.unwrap_or(Decoded::Broken));
            arrived(self, warning);
        }
    }
}

/// The inner error says why what came cannot be used.
async fn fetch(world: &World, tick: Option<u64>, id: &str) -> Result<Result<Decoded, String>, Error> {
    let asset = world.at(tick).asset(id).await?;
    tracing::debug!(id, "fetched an asset");
    Ok(spawn_blocking(|| decode(asset)).await.unwrap_or_else(|panic| Err(panic.to_string())))
}

fn decode(asset: v1::Asset) -> Result<Decoded, String> {
    match asset.kind.ok_or("it is of a kind that only a newer viewer knows")? {
        asset::Kind::Mesh(mesh) => {
            let data = MeshData::unpack(&mesh).map_err(|fault| fault.to_string())?;
            Ok(Decoded::Mesh(Handle::new(Mesh::from_data(&data)?.smoothed())))
        }
        asset::Kind::Image(file) => {
            tracing::debug!(bytes = file.len(), "decoding an image");
            Ok(Decoded::Image(Handle::new(Texture::decode(&file).map_err(|error| error.to_string())?)))
        }
    }
}

/// Each asset that can be drawn, and for messages its first user.
fn users(description: &v1::Description) -> BTreeMap<&str, String> {
    let mut users = BTreeMap::new();
    if let Some(v1::Background { kind: Some(background::Kind::Image(id)) }) = &description.background {
        users.insert(id.as_str(), "the background".to_owned());
    }
    for body in bodies(description) {
        let (drawn, touching) = (body.visuals.iter().map(|it| &it.shape), body.colliders.iter().map(|it| &it.shape));
        for shape in drawn.chain(touching) {
            if let Some(v1::Shape { kind: Some(shape::Kind::Mesh(mesh)) }) = shape {
                users.entry(mesh.asset.as_str()).or_insert_with(|| format!("a mesh of {:?}", body.name));
            }
        }
        for id in body.visuals.iter().filter_map(|visual| texture_id(body, visual)) {
            users.entry(id).or_insert_with(|| format!("the texture of {:?}", body.name));
        }
    }
    users
}

pub fn texture_id<'a>(body: &'a v1::Body, visual: &'a v1::Visual) -> Option<&'a str> {
    [&visual.texture, &body.texture].into_iter().find(|id| !id.is_empty()).map(String::as_str)
}
