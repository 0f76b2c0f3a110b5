//! The bars and panels round the picture. They show what the server has confirmed, never what was just asked of it.

mod connection;
mod drives;
mod gizmo;
mod help;
mod icons;
mod inspector;
mod notices;
mod outline;
mod picker;
mod plots;
mod readout;
mod shortcuts;
mod style;
#[cfg(test)]
mod tests;
mod timeline;
mod top_bar;
mod transport;
mod tree;
mod widgets;
mod world;

use std::collections::BTreeSet;

use eframe::egui::{self, Frame, Margin, Ui};
use tickd_client::View;
use tickd_client::v1::WatchWorldsResponse;

pub use self::connection::title;
pub use self::style::set_style;
use self::style::{BAR, PANEL};
use self::{notices::Notices, tree::Tree};
use crate::access::{Access, Power};
use crate::action::{Action, Backdrop};
use crate::camera::Camera;
use crate::item::Item;
use crate::network::{Notice, Request, Source};
use crate::settings::Settings;
use crate::signal::{Signal, Values};
use crate::traces::Traces;

const TOP_BAR_HEIGHT: f32 = 40.0;
const BOTTOM_BAR_HEIGHT: f32 = 76.0;
const TREE_WIDTH: f32 = 220.0;
const INSPECTOR_WIDTH: f32 = 300.0;
const PLOTS_HEIGHT: f32 = 170.0;

/// All that the panels show.
#[derive(Clone, Copy, Debug)]
pub struct Facts<'a> {
    pub source: &'a Source,
    /// It holds the connection and the present status.
    pub access: Access<'a>,
    pub worlds: &'a WatchWorldsResponse,
    /// What the picture is of. `None` while there is no connection.
    pub view: Option<&'a View>,
    /// The tick that the timeline is on, which `view` may not have reached. `None` is the present.
    pub past: Option<u64>,
    pub selection: Option<&'a Item>,
    pub values: &'a Values,
    pub traces: &'a Traces,
    pub shows_plots: bool,
    pub backdrop: &'a Backdrop,
    pub camera: Camera,
    pub is_following: bool,
    pub hotkeys: bool,
}

/// All that the panels ask for in one frame.
#[derive(Debug, Default)]
pub struct Asks {
    pub actions: Vec<Action>,
    /// Those that are on the screen.
    pub signals: BTreeSet<Signal>,
    /// What the pointer is on in the tree.
    pub hovered: Option<Item>,
}

impl Asks {
    fn act(&mut self, action: Action) {
        self.actions.push(action);
    }

    fn send(&mut self, request: Request) {
        self.act(Action::Send(request));
    }

    /// A field for a number. Text that is none is refused with a notice.
    fn number(&mut self, ui: &mut Ui, name: &str, shown: String) -> Option<f64> {
        let entered = widgets::number_field(ui, name, shown)?;
        entered.map_err(|problem| self.act(Action::Notify(Notice::Refusal(problem)))).ok()
    }
}

impl Facts<'_> {
    fn is_plotted(&self, signal: &Signal) -> bool {
        self.shows_plots && self.traces.contains(signal)
    }

    /// Controls that need a power. Without it they are disabled, and say why when pointed at.
    fn gated<R>(&self, ui: &mut Ui, power: Power, controls: impl FnOnce(&mut Ui) -> R) -> R {
        let why = self.access.forbids(power);
        let added = ui.add_enabled_ui(why.is_none(), controls);
        if let Some(why) = why.filter(|_| ui.rect_contains_pointer(added.response.rect)) {
            added.response.show_tooltip_text(why);
        }
        added.inner
    }
}

#[derive(Debug, Default)]
pub struct Panel {
    pub settings: Settings,
    tree: Tree,
    notices: Notices,
    shows_help: bool,
}

impl Panel {
    pub fn new(settings: Settings) -> Self {
        Self { settings, ..Self::default() }
    }

    pub fn notify(&mut self, notice: Notice) {
        self.notices.add(notice);
    }

    /// What was refused of the last scene says nothing about this one.
    pub fn start_scene(&mut self) {
        self.notices.forget_refusals();
    }

    /// Takes the edges of `ui`, and leaves the middle for the picture. Tab goes through them in this order.
    pub fn show_around(&mut self, ui: &mut Ui, facts: &Facts, asks: &mut Asks) {
        shortcuts::take(ui, self, facts, asks);
        let bar = Frame::new().fill(BAR).inner_margin(Margin::symmetric(10, 0));
        egui::Panel::bottom("transport").exact_size(BOTTOM_BAR_HEIGHT).resizable(false).frame(bar).show(ui, |ui| {
            ui.add_space(8.0);
            transport::show(ui, facts, asks);
            timeline::show(ui, facts, asks);
        });
        egui::Panel::top("top").exact_size(TOP_BAR_HEIGHT).resizable(false).frame(bar).show(ui, |ui| {
            top_bar::show(ui, self, facts, asks);
        });
        // Neither side can squeeze the picture out.
        let (side, widest) = (Frame::new().fill(PANEL), (0.4 * ui.available_width()).max(INSPECTOR_WIDTH));
        if self.settings.tree {
            let panel = egui::Panel::left("tree").default_size(TREE_WIDTH).size_range(160.0..=widest);
            panel.frame(side).show(ui, |ui| self.tree.show(ui, facts, asks));
        }
        if self.settings.inspector {
            let panel = egui::Panel::right("inspector").default_size(INSPECTOR_WIDTH);
            panel.size_range(INSPECTOR_WIDTH..=widest).frame(side).show(ui, |ui| {
                egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| sections(ui, facts, asks));
            });
        }
        if self.settings.plots {
            let heights = 110.0..=(0.7 * ui.available_height()).max(PLOTS_HEIGHT);
            let panel = egui::Panel::bottom("plots").resizable(true).default_size(PLOTS_HEIGHT).size_range(heights);
            panel.frame(side.inner_margin(8)).show(ui, |ui| plots::show(ui, facts, asks));
        }
    }

    /// What lies over the picture, which fills `ui`.
    pub fn show_over(&mut self, ui: &mut Ui, facts: &Facts, asks: &mut Asks) {
        if facts.view.is_some() {
            gizmo::show(ui, &facts.camera, asks);
        }
        timeline::mark_the_past(ui, facts);
        connection::show_banner(ui, facts, asks);
        connection::show_drop_hint(ui, facts);
        self.notices.show(ui, facts.access.status);
        if self.shows_help {
            self.shows_help = help::show(ui, facts.hotkeys);
        }
    }
}

fn sections(ui: &mut Ui, facts: &Facts, asks: &mut Asks) {
    let (Some(view), Some(status)) = (facts.view, facts.access.status) else { return };
    ui.spacing_mut().item_spacing.y = 1.0;
    world::controllers(ui, status);
    inspector::show(ui, view, facts, asks);
    drives::show_all(ui, &view.description, facts, asks);
    world::show(ui, &view.description, status, facts, asks);
    world::background(ui, facts.backdrop, asks);
    world::load_report(ui, &view.description.warnings);
}
