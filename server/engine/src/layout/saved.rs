//! A layout as a message: its difference from the scene's, ids and all.

use tickd_proto::Fault;
use tickd_proto::v1::{SavedLayout, Scene};

use super::Layout;
use crate::checkpoint::Assets;

impl Layout {
    /// The assets that it names go into `assets`.
    pub fn saved(&self, scene: &Self, assets: &mut Assets) -> SavedLayout {
        let (mut saved, mut contents) = (SavedLayout::default(), Scene::default());
        macro_rules! save {
            ($($table:ident),*) => {$(
                saved.$table = Some(self.$table.difference(&scene.$table, &mut contents.$table));
            )*};
        }
        save!(bodies, joints, actuators, sensors, models);
        let new_assets = self.assets.iter().filter(|(id, _)| !scene.assets.contains_key(*id));
        contents.assets = new_assets.map(|(_, asset)| assets.keep(asset.clone())).collect();
        SavedLayout { contents: Some(contents), ..saved }
    }

    pub fn from_saved(saved: SavedLayout, scene: &Self, assets: &Assets) -> Result<Self, Fault> {
        let (mut layout, contents) = (scene.clone(), saved.contents.unwrap_or_default());
        macro_rules! patch {
            ($($table:ident),*) => {$(
                layout.$table.patch(saved.$table.unwrap_or_default(), contents.$table)?;
            )*};
        }
        patch!(bodies, joints, actuators, sensors, models);
        for named in contents.assets {
            layout.add_asset(assets.find(&named.id)?.clone())?;
        }
        let joints = || layout.joints.iter().map(|(id, _)| id);
        let attachments = joints().flat_map(|joint| layout.bodies_of(joint).map(move |body| (body, joint))).collect();
        let followers = joints().filter_map(|joint| Some((layout.leader_of(joint)?, joint))).collect();
        Ok(Self { attachments, followers, ..layout })
    }
}
