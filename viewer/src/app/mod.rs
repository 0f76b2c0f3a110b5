//! One frame of the window: `pre_update`, `pre_render`, `render`, `post_render`. `fixed_update` is the server's.

mod actions;
mod image_read;
mod pacing;
mod pointer;
mod scene;

use std::collections::BTreeSet;
use std::time::{Duration, Instant};
use std::{cell::OnceCell, mem};

use anyhow::Context;
use eframe::egui::{self, ViewportCommand};
use glam::Vec2;
use tickd_client::v1::WatchWorldsResponse;

use self::{image_read::ImageRead, pacing::Pacing, pointer::Pointer, scene::Scene};
use crate::access::{Access, Power};
use crate::action::{Action, Backdrop};
use crate::limits::SAVE_INTERVAL;
use crate::network::{Connection, Link, News, Request, Source, Wants};
use crate::panel::{self, Asks, Facts, Panel};
use crate::render::Background;
use crate::settings::Settings;
use crate::signal::{Signal, Values};
use crate::window::Options;
use crate::{hotkeys::Hotkeys, traces::Traces, viewport::Viewport};

pub struct App<'a> {
    options: Options,
    source: Source,
    link: Link,
    connection: Connection,
    denial: Option<String>,
    worlds: WatchWorldsResponse,
    /// Why the window closed itself, if it did.
    fatal: &'a OnceCell<String>,
    title: String,

    hotkeys: Hotkeys,
    /// From the hotkeys of this frame.
    pressed: Vec<Request>,
    pointer: Pointer,
    panel: Panel,
    /// The tick that the timeline is on. `None` is the present.
    past: Option<u64>,
    values: Values,
    traces: Traces,
    backdrop: Backdrop,
    /// Of the last image that was asked for as the backdrop.
    image_read: Option<ImageRead>,

    pacing: Pacing,
    scene: Scene,
    viewport: Viewport,
}

impl<'a> App<'a> {
    pub fn new(
        context: &eframe::CreationContext,
        source: Source,
        options: Options,
        fatal: &'a OnceCell<String>,
    ) -> anyhow::Result<Self> {
        panel::set_style(&context.egui_ctx);
        let viewport = Viewport::new(context.wgpu_render_state.clone().context("the window has no graphics device")?);
        let pacing = Pacing::new(context.egui_ctx.clone());
        let look = &options.look;
        let mut settings = Settings::load(context.storage);
        settings.overlays.extend(&look.overlay);
        let scene = Scene::new(look);
        Ok(Self {
            link: Link::start(source.clone(), scene.assets.clone(), pacing.waker())?,
            source,
            connection: Connection::Trying,
            denial: None,
            worlds: WatchWorldsResponse::default(),
            fatal,
            title: String::new(),
            hotkeys: Hotkeys::new(options.hotkeys),
            pressed: Vec::new(),
            pointer: Pointer::default(),
            panel: Panel::new(settings),
            past: None,
            values: Values::new(),
            traces: Traces::default(),
            backdrop: match look.background {
                None => Backdrop::Scene,
                Some(Background::Color(color)) => Backdrop::Color(color),
                Some(Background::Image(_)) => Backdrop::Image(Default::default()),
            },
            image_read: None,
            pacing,
            scene,
            viewport,
            options,
        })
    }

    /// Takes in what the server has sent.
    fn pre_update(&mut self, now: Instant) {
        let News {
            connection,
            denial,
            worlds,
            fork,
            new_stream,
            views,
            past,
            values,
            samples,
            probes,
            assets,
            notices,
        } = self.link.take_news();
        (self.connection, self.denial) = (connection, denial);
        self.worlds = worlds.unwrap_or_else(|| mem::take(&mut self.worlds));
        self.values = values.unwrap_or_else(|| mem::take(&mut self.values));
        self.scene.overlays.probes = probes.unwrap_or_else(|| mem::take(&mut self.scene.overlays.probes));
        assets.into_iter().for_each(|assets| self.scene.set_assets(assets));

        if new_stream {
            self.scene.reconnect();
            self.traces.clear();
        }
        for view in views {
            // The ticks of another epoch are of another history.
            if self.scene.present().is_none_or(|last| last.status.epoch != view.status.epoch) {
                self.look_at(None);
            }
            let render_hz = view.status.timing.map_or(0.0, |timing| timing.render_hz());
            self.pacing.limiter().set_rate(self.options.look.fps.unwrap_or(render_hz), now);
            if self.scene.push(view.clone(), &self.options.look) {
                self.traces.start_scene(&view.description);
                self.panel.start_scene();
            }
            self.traces.record_status(&view.status);
        }
        notices.into_iter().for_each(|notice| self.panel.notify(notice));
        samples.into_iter().for_each(|sample| self.traces.record(sample));
        if past.is_some() && self.past.is_some() {
            self.scene.show_past(past);
        }
        self.keep_within_history();
        self.take_image();
        fork.into_iter().for_each(|world| self.act(Action::ShowWorld(world)));
    }

    /// A playing world lets its oldest ticks go. One that is already on the screen can stay, while there is a timeline.
    fn keep_within_history(&mut self) {
        let (Some(tick), Some(present)) = (self.past, self.scene.present()) else { return };
        if present.status.history.is_none() || self.scene.view().is_some_and(|view| view.status.tick != tick) {
            self.look_at(present.status.history.map(|history| tick.max(history.first_tick)));
        }
    }

    /// Puts each body where it is at this moment.
    fn pre_render(&mut self, now: Instant) {
        self.scene.advance(now);
    }

    /// Draws the panels and the scene. It gives the signals that are on the screen.
    fn render(&mut self, ui: &mut egui::Ui, now: Instant) -> BTreeSet<Signal> {
        let mut panel = mem::take(&mut self.panel);
        let shows_plots = panel.settings.plots;
        let mut asks = Asks { actions: self.pressed.drain(..).map(Action::Send).collect(), ..Default::default() };
        panel.show_around(ui, &self.facts(shows_plots), &mut asks);
        self.scene.overlays.shown.clone_from(&panel.settings.overlays);
        egui::CentralPanel::no_frame().show(ui, |ui| {
            self.show_scene(ui, now, &mut asks);
            panel.show_over(ui, &self.facts(shows_plots), &mut asks);
        });
        self.panel = panel;
        // A request shows when the server confirms it, and anything else in the next frame.
        if asks.actions.iter().any(|action| !matches!(action, Action::Send(Request::Apply { .. }))) {
            ui.ctx().request_repaint();
        }
        asks.actions.into_iter().for_each(|action| self.act(action));
        asks.signals
    }

    fn show_scene(&mut self, ui: &egui::Ui, now: Instant, asks: &mut Asks) {
        let resized = self.viewport.fit(ui);
        let (present, forbidden) =
            (self.scene.present().cloned(), self.access().forbids(Power::Command).map(str::to_owned));
        let pullable = present.as_ref().filter(|_| forbidden.is_none()).map(|view| &view.status);
        self.scene.aim(&self.options.look, Vec2::new(ui.max_rect().width(), ui.max_rect().height()));
        self.pointer.take(ui, &mut self.scene, pullable.ok_or(forbidden.as_deref().unwrap_or("")), &mut asks.actions);
        let pointed_at = asks.hovered.as_ref().zip(self.scene.view());
        let listed = pointed_at.and_then(|(item, view)| Some(view.bodies[*item.bodies(&view.description).first()?].id));
        self.scene.overlays.hovered = listed.or(self.pointer.hovered);

        // Input gets a frame at once, so that the panels answer. The scene in it keeps to the cap.
        if resized || (self.scene.is_stale() && self.pacing.limiter().admit(now)) {
            self.scene.finish();
            self.viewport.draw(self.scene.stage.picture(), &self.scene.camera);
            tracing::trace!(time = self.scene.time(), "drew the scene");
        }
        self.viewport.show(ui, self.connection == Connection::Live);
    }

    /// Says what to read, names the window, and asks for another frame only if there will be something new in it.
    fn post_render(&mut self, egui: &egui::Context, inspected: BTreeSet<Signal>) {
        let Settings { plots, overlays, .. } = &self.panel.settings;
        let plotted = self.traces.iter().filter(|_| *plots).map(|(signal, _)| signal.clone()).collect();
        self.link.want(Wants { past: self.past, inspected, plotted, overlays: overlays.clone() });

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
        if self.scene.is_stale() || self.scene.is_moving() {
            self.pacing.request_frame();
        }
        tracing::trace!("drew the window");
    }

    fn access(&self) -> Access<'_> {
        Access {
            connection: &self.connection,
            status: self.scene.present().filter(|_| self.connection == Connection::Live).map(|view| &view.status),
            read_only: self.options.read_only,
            denial: self.denial.as_deref(),
            in_the_past: self.past.is_some(),
        }
    }

    fn facts(&self, shows_plots: bool) -> Facts<'_> {
        let access = self.access();
        Facts {
            source: &self.source,
            access,
            worlds: &self.worlds,
            view: access.status.and(self.scene.view()).map(|view| &**view),
            past: self.past,
            selection: self.scene.selection(),
            values: &self.values,
            traces: &self.traces,
            shows_plots,
            backdrop: &self.backdrop,
            camera: self.scene.camera,
            is_following: self.scene.is_following,
            hotkeys: self.options.hotkeys,
        }
    }
}

impl eframe::App for App<'_> {
    fn raw_input_hook(&mut self, egui: &egui::Context, input: &mut egui::RawInput) {
        self.pressed.extend(self.hotkeys.take(&mut input.events, egui.text_edit_focused()));
    }

    fn ui(&mut self, ui: &mut egui::Ui, frame: &mut eframe::Frame) {
        let (now, settings) = (Instant::now(), self.panel.settings.clone());
        self.pre_update(now);
        self.pre_render(now);
        let inspected = self.render(ui, now);
        self.post_render(ui.ctx(), inspected);
        // At once, since a viewer is often ended by Ctrl-C in its terminal.
        if let Some(storage) = frame.storage_mut().filter(|_| self.panel.settings != settings) {
            self.save(storage);
            storage.flush();
        }
    }

    fn auto_save_interval(&self) -> Duration {
        SAVE_INTERVAL
    }

    fn save(&mut self, storage: &mut dyn eframe::Storage) {
        self.panel.settings.save(storage);
    }
}
