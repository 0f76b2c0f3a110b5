//! The topics that Foxglove and other MCAP viewers draw in 3D: a frame for each body, and its shapes in that frame.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;

use foxglove::messages::scene_entity_deletion::Type;
use foxglove::messages::{FrameTransform, FrameTransforms, SceneEntity, SceneEntityDeletion, SceneUpdate, Timestamp};
use prost::Message;
use tickd_engine::{Assets, Contents, Snapshot};
use tickd_proto::WORLD_FRAME;
use tickd_proto::packed::BodyRow;
use tickd_proto::v1::{BodyKind, Visual};

use super::mcap_file::McapFile;
use super::shapes::{self, has_triangles};
use crate::limits::MAX_RECORDED_SCENE_BYTES;

const TRANSFORMS: &str = "/tf";
const SHAPES: &str = "/scene/shapes";
const MESHES: &str = "/scene/meshes";

/// Viewers interpolate between transforms, so they need not come at every tick. This is just over 30 Hz.
const LEAST_INTERVAL_S: f64 = 0.033;
/// A larger world's come less often, so that a tick costs about this many.
const TRANSFORMS_PER_TICK: usize = 50;
/// A viewer that seeks may read only a topic's last message, so one up to this size is written whole each time.
const WHOLE_SCENE_BYTES: usize = 1 << 20;

#[derive(Default)]
pub struct Foxglove {
    shown: Option<Arc<Snapshot>>,
    /// A newer state, which the rate has left out so far.
    skipped: Option<Arc<Snapshot>>,
    /// Apart, so that spawning a ball beside a robot does not write the robot again.
    shapes: Layer,
    meshes: Layer,
}

/// The bodies of one topic, by name.
#[derive(Default)]
struct Layer {
    looks: BTreeMap<String, Look>,
    /// Of each one's entity.
    bytes: BTreeMap<String, usize>,
}

#[derive(PartialEq)]
struct Look {
    visuals: Vec<Visual>,
    is_fixed: bool,
}

impl Foxglove {
    pub fn see(&mut self, now: Arc<Snapshot>, assets: &Assets, file: &mut McapFile) -> io::Result<()> {
        let is_due = self.shown.as_ref().is_none_or(|shown| {
            shown.name.epoch != now.name.epoch
                || (now.time - shown.time >= LEAST_INTERVAL_S
                    && now.name.tick - shown.name.tick >= now.rows.len().div_ceil(TRANSFORMS_PER_TICK) as u64)
        });
        self.skipped = Some(now);
        if is_due { self.catch_up(assets, file) } else { Ok(()) }
    }

    pub fn catch_up(&mut self, assets: &Assets, file: &mut McapFile) -> io::Result<()> {
        let Some(now) = self.skipped.take() else { return Ok(()) };
        let seconds = u32::try_from(file.now / 1_000_000_000).unwrap_or(u32::MAX);
        let timestamp = Timestamp::new_checked(seconds, (file.now % 1_000_000_000) as u32);
        let transform = |(name, row): (&str, &BodyRow)| FrameTransform {
            timestamp,
            parent_frame_id: WORLD_FRAME.to_owned(),
            child_frame_id: name.to_owned(),
            translation: shapes::vector(row.position.map(f64::from)),
            rotation: shapes::rotation(row.rotation.map(f64::from)),
        };
        file.write_foxglove(TRANSFORMS, &FrameTransforms { transforms: now.bodies().map(transform).collect() })?;

        if self.shown.replace(now.clone()).is_none_or(|shown| !Arc::ptr_eq(&shown.contents, &now.contents)) {
            let (meshes, shapes) = looks(&now.contents).partition(|(_, look)| look.visuals.iter().any(has_triangles));
            for (topic, layer, looks) in [(SHAPES, &mut self.shapes, shapes), (MESHES, &mut self.meshes, meshes)] {
                if looks != layer.looks {
                    file.write_foxglove(topic, &layer.change_to(looks, assets, timestamp))?;
                }
            }
        }
        Ok(())
    }
}

fn looks(contents: &Contents) -> impl Iterator<Item = (String, Look)> {
    let bodies = contents.describe(Vec::new()).bodies.into_iter().filter_map(|it| it.body);
    bodies.filter(|body| !body.visuals.is_empty()).map(|body| {
        let is_fixed = body.kind() == BodyKind::Fixed;
        (body.name, Look { visuals: body.visuals, is_fixed })
    })
}

impl Layer {
    fn change_to(
        &mut self,
        looks: BTreeMap<String, Look>,
        assets: &Assets,
        timestamp: Option<Timestamp>,
    ) -> SceneUpdate {
        let delete = |id: &String| SceneEntityDeletion { timestamp, r#type: Type::MatchingId.into(), id: id.clone() };
        let deletions = self.looks.keys().filter(|name| !looks.contains_key(*name)).map(delete).collect();
        self.bytes.retain(|name, _| self.looks.get(name) == looks.get(name));
        if self.bytes.values().sum::<usize>() <= WHOLE_SCENE_BYTES {
            self.bytes.clear();
        }
        let (mut entities, mut room) = (Vec::new(), MAX_RECORDED_SCENE_BYTES);
        for (name, look) in &looks {
            if !self.bytes.contains_key(name) {
                let (id, frame_id) = (name.clone(), name.clone());
                let mut entity = SceneEntity { timestamp, id, frame_id, frame_locked: true, ..Default::default() };
                for visual in &look.visuals {
                    shapes::draw(visual, shapes::color(visual, name, look.is_fixed), assets, &mut room, &mut entity);
                }
                self.bytes.insert(name.clone(), entity.encoded_len());
                entities.push(entity);
            }
        }
        self.looks = looks;
        SceneUpdate { deletions, entities }
    }
}

#[cfg(test)]
mod tests {
    use tickd_proto::v1::{Heightfield, shape::Kind};

    use super::*;

    /// The names of the entities that are written, and of those that are deleted.
    fn change(layer: &mut Layer, names: &[&str], side: u32) -> [Vec<String>; 2] {
        let heights = vec![1.0; (side * side) as usize];
        let field = Heightfield { columns: side, rows: side, heights, size_x: 1.0, size_y: 1.0 };
        let visual = Visual { shape: Some(Kind::Heightfield(field).into()), ..Default::default() };
        let look = |name: &&str| (name.to_string(), Look { visuals: vec![visual.clone()], is_fixed: true });
        let update = layer.change_to(names.iter().map(look).collect(), &Assets::default(), None);
        [update.entities.into_iter().map(|it| it.id).collect(), update.deletions.into_iter().map(|it| it.id).collect()]
    }

    #[test]
    fn a_small_scene_is_written_whole_and_a_large_one_by_its_changes() {
        for (side, written) in [(2, vec!["b", "c"]), (160, vec!["c"])] {
            let mut layer = Layer::default();
            assert_eq!(change(&mut layer, &["a", "b"], side), [vec!["a", "b"], vec![]]);
            assert_eq!(change(&mut layer, &["b", "c"], side), [written, vec!["a"]]);
        }
    }
}
