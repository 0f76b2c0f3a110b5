//! One frame of the window: `pre_update`, `pre_render`, `render`, `post_render`. `fixed_update` is the server's.

use std::cell::OnceCell;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Context;
use eframe::egui::{self, ViewportCommand};
use tickd_client::View;

use crate::framing::{self, SceneTracker};
use crate::network::{Connection, Link, Source};
use crate::panel::{self, Action, Facts, Panel};
use crate::viewport::{self, Viewport};
use crate::{assets::Assets, camera::Camera, frame_limiter::FrameLimiter, hotkeys::Hotkeys};
use crate::{interpolation::Interpolator, pose::Pose, stage::Stage};

pub struct App<'a> {
    source: Source,
    link: Link,
    connection: Connection,
    /// Why the window closed itself, if it did.
    fatal: &'a OnceCell<String>,
    title: String,
    hotkeys: Hotkeys,
    panel: Panel,
    pacing: Pacing,

    /// `None` until the first frame comes.
    interpolator: Option<Interpolator>,
    poses: Vec<Pose>,
    assets: Assets,
    stage: Stage,
    scenes: SceneTracker,
    camera: Camera,
    wants_framing: bool,
    /// Whether to frame the scene again as its meshes come. It ends when the user moves the camera.
    is_settling: bool,
    viewport: Viewport,
    /// Whether the picture is older than the stage or the camera.
    stale: bool,
}

impl<'a> App<'a> {
    pub fn new(
        context: &eframe::CreationContext,
        source: Source,
        hotkeys: bool,
        look: crate::look::Look,
        fatal: &'a OnceCell<String>,
    ) -> anyhow::Result<Self> {
        panel::set_style(&context.egui_ctx);
        let viewport = Viewport::new(context.wgpu_render_state.clone().context("the window has no graphics device")?);
        let limiter = Arc::new(Mutex::new(FrameLimiter::new(Instant::now())));
        let pacing = Pacing { egui: context.egui_ctx.clone(), limiter };
        let waker = pacing.clone();
        let mut stage = Stage::default();
        stage.set_background(look.background);
        stage.set(&Default::default(), &Assets::default());
        Ok(Self {
            link: Link::start(source.clone(), move || waker.request_frame())?,
            source,
            connection: Connection::Trying,
            fatal,
            title: String::new(),
            hotkeys: Hotkeys::new(hotkeys),
            panel: Panel::default(),
            pacing,
            interpolator: None,
            poses: Vec::new(),
            assets: Assets::default(),
            stage,
            scenes: SceneTracker::default(),
            camera: Camera::default(),
            wants_framing: false,
            is_settling: false,
            viewport,
            stale: true,
        })
    }

    /// Takes in what the server has sent.
    fn pre_update(&mut self, now: Instant) {
        let news = self.link.take_news();
        self.connection = news.connection;
        news.notices.into_iter().for_each(|notice| self.panel.notify(notice));

        let staged = self.newest().map(|view| view.description.clone());
        if news.new_stream {
            self.interpolator = None;
            self.scenes.reconnect();
        }
        for view in news.views {
            if self.scenes.is_new_scene(&view) {
                self.camera = Camera::first(view.description.planar);
                (self.wants_framing, self.is_settling) = (true, true);
            }
            self.pacing.limiter().set_rate(view.status.timing.map_or(0.0, |timing| timing.render_hz()), now);
            match &mut self.interpolator {
                Some(interpolator) => interpolator.push(view),
                None => self.interpolator = Some(Interpolator::new(view)),
            }
        }
        let has_new_assets = news.assets.map(|assets| self.assets = assets).is_some();
        if let Some(description) = self.newest().map(|view| view.description.clone())
            && (has_new_assets || staged.is_none_or(|staged| !Arc::ptr_eq(&staged, &description)))
        {
            self.stage.set(&description, &self.assets);
            self.wants_framing |= self.is_settling;
            self.is_settling = self.is_settling && !self.assets.are_complete_for(&description);
            self.poses.clear();
            self.stale = true;
        }
    }

    /// Puts each body where it is at this moment.
    fn pre_render(&mut self, now: Instant) {
        let Some(interpolator) = &mut self.interpolator else { return };
        interpolator.advance(now);
        if !interpolator.poses().eq(self.poses.iter().copied()) {
            self.poses.clear();
            self.poses.extend(interpolator.poses());
            self.stage.place(&self.poses);
            self.stale = true;
        }
    }

    /// Draws the panel and the scene.
    fn render(&mut self, ui: &mut egui::Ui, now: Instant) {
        let live = self.connection == Connection::Live;
        let view = self.newest().filter(|_| live).cloned();
        let hotkeys = self.hotkeys.enabled();
        for action in self.panel.show(ui, Facts { source: &self.source, view: view.as_deref(), hotkeys }) {
            match action {
                Action::Send(request) => self.link.send(request),
                Action::FrameScene => self.wants_framing = true,
            }
        }
        egui::CentralPanel::no_frame().show(ui, |ui| {
            let resized = self.viewport.fit(ui);
            self.move_camera(ui);
            // Input gets a frame at once, so that the panel answers. The scene in it keeps to the cap.
            if resized || (self.stale && self.pacing.limiter().admit(now)) {
                self.viewport.draw(self.stage.picture(), &self.camera);
                tracing::trace!(resized, "drew the scene");
                self.stale = false;
            }
            self.viewport.show(ui, live);
            panel::show_banner(ui, &self.source, &self.connection);
        });
    }

    /// Names the window, and asks for another frame only if there will be something new in it.
    fn post_render(&mut self, egui: &egui::Context) {
        let title = panel::title(&self.source, &self.connection);
        if title != self.title {
            egui.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
        if let Connection::BadSetting(problem) = &self.connection {
            self.fatal.get_or_init(|| problem.clone());
            egui.send_viewport_cmd(ViewportCommand::Close);
        }
        if self.hotkeys.has_deferred() {
            egui.request_repaint();
        }
        if self.stale || self.interpolator.as_ref().is_some_and(Interpolator::is_moving) {
            self.pacing.request_frame();
        }
    }

    fn move_camera(&mut self, ui: &egui::Ui) {
        if std::mem::take(&mut self.wants_framing)
            && let Some(view) = self.newest().cloned()
        {
            framing::frame(&mut self.camera, &self.stage, &view, self.viewport.aspect());
            self.stale = true;
        }
        let before = self.camera;
        viewport::steer(ui, &mut self.camera);
        if self.camera != before {
            (self.stale, self.is_settling) = (true, false);
        }
    }

    fn newest(&self) -> Option<&Arc<View>> {
        self.interpolator.as_ref().map(Interpolator::newest)
    }
}

impl eframe::App for App<'_> {
    fn raw_input_hook(&mut self, egui: &egui::Context, input: &mut egui::RawInput) {
        for request in self.hotkeys.take(&mut input.events, egui.text_edit_focused()) {
            self.link.send(request);
        }
    }

    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        let now = Instant::now();
        self.pre_update(now);
        self.pre_render(now);
        self.render(ui, now);
        self.post_render(ui.ctx());
    }
}

/// Asks for frames no sooner than the cap allows, from any thread.
#[derive(Clone)]
struct Pacing {
    egui: egui::Context,
    limiter: Arc<Mutex<FrameLimiter>>,
}

impl Pacing {
    fn request_frame(&self) {
        let wait = self.limiter().wait(Instant::now());
        // egui answers a wait of zero with two frames.
        self.egui.request_repaint_after(wait.max(Duration::from_nanos(1)));
    }

    fn limiter(&self) -> MutexGuard<'_, FrameLimiter> {
        self.limiter.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
