//! Carries out what the user has asked for.

use super::{App, image_read::ImageRead};
use crate::action::{Action, Backdrop};
use crate::network::{Connection, Link, Notice, Request, Source};
use crate::render::Background;
use crate::signal::Signal;

impl App<'_> {
    pub(super) fn act(&mut self, action: Action) {
        match action {
            Action::Send(request) => self.send(request),
            Action::Notify(notice) => self.panel.notify(notice),
            Action::ShowWorld(world) => self.show_world(world),
            Action::LookAt(tick) => self.look_at(tick),
            Action::Select(item) => self.scene.select(item),
            Action::TogglePlot(signal) => self.toggle_plot(signal),
            Action::ToggleOverlay(overlay) => {
                let shown = &mut self.panel.settings.overlays;
                if !shown.remove(&overlay) {
                    shown.insert(overlay);
                }
            }
            Action::SetBackground(backdrop) => self.set_backdrop(backdrop),
            Action::Camera(movement) => self.scene.move_camera(movement, self.viewport.aspect()),
        }
    }

    fn send(&mut self, request: Request) {
        let access = self.access();
        if let Some(why) = access.forbids(request.power()) {
            // With no world, the banner is already saying why.
            if access.status.is_some() || matches!(request, Request::Load(_)) {
                self.panel.notify(Notice::Refusal(why.to_owned()));
            }
            return;
        }
        // Whoever makes time pass wants to see it. A recording goes on from the tick that is shown.
        if let (Some(tick), Some(status)) = (self.past, access.status)
            && status.paused
            && matches!(request, Request::Play | Request::Step | Request::Toggle | Request::PauseOrStep)
        {
            if status.replay.is_some() {
                self.link.send(Request::Rewind(tick));
            }
            self.look_at(None);
        }
        self.link.send(request);
    }

    pub(super) fn look_at(&mut self, tick: Option<u64>) {
        self.past = tick;
        if tick.is_none() {
            self.scene.show_past(None);
        }
    }

    /// The old link goes, and with it whatever was on its way from the old world.
    fn show_world(&mut self, world: String) {
        if world == self.source.world {
            return;
        }
        let source = Source { world, ..self.source.clone() };
        match Link::start(source.clone(), self.scene.assets.clone(), self.pacing.waker()) {
            Ok(link) => (self.link, self.source, self.connection) = (link, source, Connection::Trying),
            Err(error) => self.panel.notify(Notice::Refusal(format!("cannot show {:?}: {error}", source.world))),
        }
    }

    fn toggle_plot(&mut self, signal: Signal) {
        let were_shown = std::mem::replace(&mut self.panel.settings.plots, true);
        if !self.traces.contains(&signal) {
            self.traces.add(signal).unwrap_or_else(|problem| self.panel.notify(Notice::Refusal(problem)));
        } else if were_shown {
            self.traces.remove(&signal);
        }
    }

    fn set_backdrop(&mut self, backdrop: Backdrop) {
        self.image_read = None;
        match backdrop {
            Backdrop::Scene => self.show_backdrop(backdrop, None),
            Backdrop::Color(color) => self.show_backdrop(backdrop, Some(Background::Color(color))),
            Backdrop::Image(path) => match ImageRead::start(path, self.pacing.waker()) {
                Ok(read) => self.image_read = Some(read),
                Err(problem) => self.panel.notify(Notice::Refusal(problem)),
            },
        }
    }

    pub(super) fn take_image(&mut self) {
        match self.image_read.as_ref().and_then(|read| Some((read.outcome()?, read.path.clone()))) {
            Some((Ok(image), path)) => self.show_backdrop(Backdrop::Image(path), Some(image)),
            Some((Err(problem), _)) => self.panel.notify(Notice::Refusal(problem)),
            None => {}
        }
    }

    fn show_backdrop(&mut self, backdrop: Backdrop, background: Option<Background>) {
        self.scene.stage.set_background(background);
        self.scene.outdate();
        self.backdrop = backdrop;
    }
}
