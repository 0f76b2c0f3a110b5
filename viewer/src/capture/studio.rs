//! A stage, a camera and a graphics device that turn views into pixels.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::{Context, bail};
use glam::{UVec2, Vec3};
use image::RgbaImage;
use tickd_client::{View, World, v1};

use super::session::within;
use crate::limits::{SCREENSHOT_ASSETS_TIMEOUT, SCREENSHOT_FRAME_TIMEOUT};
use crate::overlay::{Overlay, Overlays, Probes};
use crate::render::{Gpu, Renderer, Target};
use crate::{assets::Assets, camera::Camera, framing::SceneTracker, look::Look, pose::Pose, stage::Stage};

const SIZE: UVec2 = UVec2::new(1280, 720);

pub struct Studio {
    look: Look,
    renderer: Renderer,
    target: Target,
    assets: Assets,
    stage: Stage,
    /// What the stage is set for, once it has all of its assets.
    staged: Option<Arc<v1::Description>>,
    overlays: Overlays,
    scenes: SceneTracker,
    camera: Camera,
    /// The index of the body that is followed, and the camera's target from there.
    followed: Option<usize>,
    follow_offset: Vec3,
}

impl Studio {
    /// Fails if a name in the flags is none of this first view's.
    pub async fn open(look: Look, first: &View) -> anyhow::Result<Self> {
        let world = &first.status.world;
        if let Some(name) = look.follow.as_ref().filter(|_| look.followed(&first.description).is_none()) {
            bail!("--follow: the world {world:?} has no body {name:?}");
        }
        if let Some(name) = look.select.iter().find(|name| named(&first.description, name).next().is_none()) {
            bail!("--select: the world {world:?} has no body or model {name:?}");
        }
        let renderer = Renderer::new(Gpu::without_display().await?);
        let (size, largest) = (look.size.unwrap_or(SIZE), renderer.gpu().device.limits().max_texture_dimension_2d);
        if size.max_element() > largest {
            bail!("--size: this graphics adapter draws at most {largest} pixels on a side");
        }
        let (mut stage, mut overlays) = (Stage::default(), Overlays::default());
        stage.set_background(look.background.clone());
        overlays.shown.extend(&look.overlay);
        Ok(Self {
            target: Target::new(renderer.gpu(), size),
            look,
            renderer,
            assets: Assets::default(),
            stage,
            staged: None,
            overlays,
            scenes: SceneTracker::default(),
            camera: Camera::default(),
            followed: None,
            follow_offset: Vec3::ZERO,
        })
    }

    pub fn size(&self) -> UVec2 {
        self.target.size()
    }

    pub fn overlays(&self) -> &BTreeSet<Overlay> {
        &self.overlays.shown
    }

    /// One view exactly. `tick` is its own if it is of the history.
    pub async fn still(&mut self, world: &World, view: &View, tick: Option<u64>) -> anyhow::Result<RgbaImage> {
        self.set(world, view, tick).await?;
        let probes = probe(world, view, self.overlays(), tick).await?;
        self.draw(view, &Pose::all_in(view), probes)
    }

    /// Gets ready to draw this view. It waits for every mesh and image that the world still has.
    pub async fn set(&mut self, world: &World, view: &View, tick: Option<u64>) -> anyhow::Result<()> {
        let description = &view.description;
        if self.staged.as_ref().is_some_and(|staged| Arc::ptr_eq(staged, description) || staged == description) {
            return Ok(());
        }
        let log = |_: &Assets, warning: Option<String>| warning.into_iter().for_each(|it| tracing::warn!("{it}"));
        let fetching = self.assets.follow_at(world, tick, description, log);
        within(SCREENSHOT_ASSETS_TIMEOUT, world, "every mesh and image", fetching).await?;
        self.staged = self.assets.are_complete_for(description).then(|| description.clone());
        if self.staged.is_none() {
            tracing::warn!("the world dropped a mesh or an image before tick {} could be drawn", view.status.tick);
        }
        self.stage.set(description, &self.assets);
        self.overlays.selected = self.look.select.iter().flat_map(|name| named(description, name)).collect();
        self.followed = self.look.followed(description);

        // Views may be of different worlds, whose epochs say nothing of each other.
        self.scenes.reconnect();
        if self.scenes.is_new_scene(view) {
            self.camera = self.look.first_camera(description.planar);
            self.look.frame(&mut self.camera, &self.stage, view, self.target.size().as_vec2());
            self.follow_offset = self.camera.target - Pose::of_body(&Pose::all_in(view), self.followed).position;
        } else if self.camera == Camera::default() {
            self.camera = self.look.first_camera(description.planar);
        }
        Ok(())
    }

    /// The studio is set for `view`. The light of each pixel is multiplied by its alpha.
    pub fn draw(&mut self, view: &View, poses: &[Pose], probes: Probes) -> anyhow::Result<RgbaImage> {
        if let Some(pose) = self.followed.and_then(|body| poses.get(body)).filter(|pose| pose.position.is_finite()) {
            self.camera.target = pose.position + self.follow_offset;
        }
        (self.overlays.markers, self.overlays.probes) = (view.markers.clone(), probes);
        self.stage.place(poses);
        self.stage.annotate(&self.overlays, view, poses);
        self.renderer.draw(self.stage.picture(), &self.camera, &self.target);
        self.target.read(self.renderer.gpu()).context("cannot read the picture back")
    }
}

pub async fn probe(world: &World, view: &View, shown: &BTreeSet<Overlay>, tick: Option<u64>) -> anyhow::Result<Probes> {
    within(SCREENSHOT_FRAME_TIMEOUT, world, "contacts and sensor readings", Probes::read(world, view, shown, tick))
        .await
}

/// The ids of the body or the model of this name.
fn named(description: &v1::Description, name: &str) -> impl Iterator<Item = u32> {
    let is_named = move |body: &v1::Body| !name.is_empty() && (body.name == name || body.model == name);
    description.bodies.iter().filter(move |entry| entry.body.as_ref().is_some_and(is_named)).map(|entry| entry.id)
}
