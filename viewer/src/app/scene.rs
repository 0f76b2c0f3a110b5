//! The world as the window shows it: which state, staged how, and seen from where.

use std::{mem, sync::Arc, time::Instant};

use glam::Vec2;
use tickd_client::View;
use tickd_client::v1::Description;

use crate::action::CameraMove;
use crate::framing::{self, Follower, SceneTracker};
use crate::item::{Item, Kind, can_move};
use crate::{assets::Assets, camera::Camera, interpolation::Interpolator, look::Look};
use crate::{overlay::Overlays, pose::Pose, stage::Stage};

#[derive(Default)]
pub struct Scene {
    /// Of the present. `None` until the first frame comes.
    interpolator: Option<Interpolator>,
    /// Shown in its place.
    past: Option<Arc<View>>,
    /// The view that the stage and `poses` are for.
    staged: Option<Arc<View>>,
    pub assets: Assets,
    needs_setting: bool,
    pub stage: Stage,
    poses: Vec<Pose>,
    pub overlays: Overlays,

    pub camera: Camera,
    scenes: SceneTracker,
    wants_framing: bool,
    /// Whether to frame the scene again as its meshes come. It ends when the user moves the camera.
    is_settling: bool,
    follower: Follower,
    pub is_following: bool,
    selection: Option<Item>,
    /// The indices of its bodies.
    selected: Vec<usize>,

    /// The camera and the overlays of the last picture. `None` once the stage has changed.
    drawn: Option<(Camera, Overlays)>,
}

impl Scene {
    /// A world with nothing to frame, as one that holds only markers, keeps this camera.
    pub fn new(look: &Look) -> Self {
        let mut scene = Self { camera: look.first_camera(false), ..Self::default() };
        scene.stage.set_background(look.background.clone());
        scene.stage.set(&Description::default(), &scene.assets);
        scene
    }

    pub fn present(&self) -> Option<&Arc<View>> {
        self.interpolator.as_ref().map(Interpolator::newest)
    }

    pub fn view(&self) -> Option<&Arc<View>> {
        self.staged.as_ref()
    }

    pub fn pose(&self, index: usize) -> Pose {
        Pose::of_body(&self.poses, Some(index))
    }

    /// The simulated time that the poses are of.
    pub fn time(&self) -> Option<f64> {
        self.past.as_ref().map(|view| view.status.time).or(self.interpolator.as_ref().map(Interpolator::time))
    }

    /// The next view is of another stream. The picture stays until it comes.
    pub fn reconnect(&mut self) {
        (self.interpolator, self.past) = (None, None);
        self.scenes.reconnect();
    }

    /// Returns whether it is the first of another scene.
    pub fn push(&mut self, view: Arc<View>, look: &Look) -> bool {
        let is_first = self.interpolator.is_none() && self.staged.is_none();
        if let Some(name) = look.follow.as_ref().or(look.select.first()).filter(|_| is_first) {
            let model = Some(Item::new(Kind::Model, name)).filter(|model| model.find(&view.description).is_some());
            self.selection = model.or_else(|| Some(Item::new(Kind::Body, name)));
            self.is_following = look.follow.is_some();
        }
        let is_new = self.scenes.is_new_scene(&view);
        if is_new {
            if !is_first && self.selection.as_ref().is_some_and(|item| item.find(&view.description).is_none()) {
                self.select(None);
            }
            (self.camera, self.follower) = (look.first_camera(view.description.planar), Follower::default());
            (self.wants_framing, self.is_settling) = (true, true);
        }
        match &mut self.interpolator {
            Some(interpolator) => interpolator.push(view),
            None => self.interpolator = Some(Interpolator::new(view)),
        }
        is_new
    }

    /// `None` goes back to the present.
    pub fn show_past(&mut self, view: Option<Arc<View>>) {
        self.past = view;
    }

    pub fn set_assets(&mut self, assets: Assets) {
        (self.assets, self.needs_setting) = (assets, true);
    }

    pub fn selection(&self) -> Option<&Item> {
        self.selection.as_ref()
    }

    pub fn select(&mut self, selection: Option<Item>) {
        self.is_following &= selection.is_some();
        self.selection = selection;
        self.find_selection();
    }

    pub fn is_selected(&self, index: usize) -> bool {
        self.selected.contains(&index)
    }

    fn find_selection(&mut self) {
        let Some(view) = &self.staged else { return };
        self.selected = self.selection.as_ref().map(|item| item.bodies(&view.description)).unwrap_or_default();
        self.overlays.selected = self.selected.iter().map(|&index| view.bodies[index].id).collect();
    }

    /// Puts each body where it is at this moment.
    pub fn advance(&mut self, now: Instant) {
        let Some(interpolator) = &mut self.interpolator else { return };
        interpolator.advance(now);
        let view = self.past.as_ref().unwrap_or(interpolator.newest()).clone();
        let before = self.staged.replace(view.clone());
        let is_new = before.as_ref().is_none_or(|before| !Arc::ptr_eq(before, &view));
        let has_moved = match &self.past {
            Some(_) if !is_new => false,
            Some(past) => mem::replace(&mut self.poses, Pose::all_in(past)) != self.poses,
            None => interpolator.write_poses(&mut self.poses),
        };
        self.needs_setting |= before.as_ref().is_none_or(|before| !Arc::ptr_eq(&before.description, &view.description));
        if self.needs_setting {
            self.stage.set(&view.description, &self.assets);
            self.wants_framing |= self.is_settling;
            self.is_settling = self.is_settling && !self.assets.are_complete_for(&view.description);
            self.find_selection();
        }
        if mem::take(&mut self.needs_setting) || has_moved {
            self.stage.place(&self.poses);
            self.outdate();
        } else if is_new && before.is_some_and(|before| !sleep(&before).eq(sleep(&view))) {
            self.outdate();
        }
        self.overlays.markers = view.markers.clone();
    }

    /// Makes the moves that the camera makes by itself, in a picture of this size in points.
    pub fn aim(&mut self, look: &Look, size: Vec2) {
        let Some(view) = &self.staged else { return };
        if mem::take(&mut self.wants_framing) {
            look.frame(&mut self.camera, &self.stage, view, size);
            self.follower = Follower::default();
        }
        // Of a robot, the first body that moves is its base or nearest to it.
        let moves = |&&index: &&usize| view.description.bodies[index].body.as_ref().is_some_and(can_move);
        let followed = self.selected.iter().find(moves).filter(|_| self.is_following);
        let place = followed.map(|&index| (view.bodies[index].id, self.pose(index).position));
        self.follower.follow(&mut self.camera, place);
    }

    /// The user's own move.
    pub fn steer(&mut self, change: impl FnOnce(&mut Camera)) {
        let before = self.camera;
        change(&mut self.camera);
        self.is_settling &= self.camera == before;
    }

    pub fn move_camera(&mut self, movement: CameraMove, aspect: f32) {
        let Some(view) = &self.staged else { return };
        self.is_settling = false;
        match movement {
            CameraMove::FrameSelection if !self.selected.is_empty() => {
                framing::frame_bodies(&mut self.camera, &self.stage, &self.selected, aspect);
            }
            CameraMove::FrameAll | CameraMove::FrameSelection => {
                framing::frame(&mut self.camera, &self.stage, view, aspect);
                self.is_following = false;
            }
            CameraMove::ToggleFollowing => self.is_following = !self.is_following && self.selection.is_some(),
            CameraMove::ToggleOrthographic => self.camera.orthographic ^= true,
            CameraMove::LookFrom(side) => self.camera.look_from(side),
        }
    }

    pub fn outdate(&mut self) {
        self.drawn = None;
    }

    /// Whether the last picture is older than the stage, the camera or the overlays.
    pub fn is_stale(&self) -> bool {
        self.drawn.as_ref().is_none_or(|(camera, overlays)| *camera != self.camera || *overlays != self.overlays)
    }

    /// Whether the poses will change with no further frame from the server.
    pub fn is_moving(&self) -> bool {
        self.past.is_none() && self.interpolator.as_ref().is_some_and(Interpolator::is_moving)
    }

    /// Brings the stage's picture up to date, for it to be drawn now.
    pub fn finish(&mut self) {
        if let Some(view) = &self.staged {
            self.stage.annotate(&self.overlays, view, &self.poses);
        }
        self.drawn = Some((self.camera, self.overlays.clone()));
    }
}

fn sleep(view: &View) -> impl Iterator<Item = bool> {
    view.bodies.iter().map(|row| row.sleeping)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_views::view_of;

    #[test]
    fn an_empty_world_is_seen_as_the_flags_ask() {
        let look = Look { from: Some([1.0, 0.5]), orthographic: true, ..Look::default() };
        let mut scene = Scene::new(&look);
        scene.push(Arc::new(view_of([])), &look);
        scene.advance(Instant::now());
        scene.aim(&look, Vec2::splat(100.0));
        assert_eq!((scene.camera.yaw, scene.camera.pitch, scene.camera.orthographic), (1.0, 0.5, true));
    }
}
