//! The searchable tree of all that a world holds. A frame's cost does not depend on its size.

use std::sync::Arc;

use eframe::egui::text::{LayoutJob, TextWrapping};
use eframe::egui::{self, Align2, Color32, FontId, Key, Rect, Role, Sense, TextEdit, Ui, WidgetInfo, pos2, vec2};
use tickd_client::v1::Description;

use super::icons::Icon;
use super::outline::{Folds, Node, Outline};
use super::style::{ACCENT, BRIGHT, FAINT, RAISED, ROW, TEXT};
use super::widgets::{MARGIN, long_list};
use super::{Asks, Facts};
use crate::action::{Action, CameraMove};
use crate::item::Item;

const INDENT: f32 = 12.0;

#[derive(Debug, Default)]
pub struct Tree {
    /// Whether to give the search field the keyboard.
    pub wants_keyboard: bool,
    search: String,
    folds: Folds,
    outlined: Option<Arc<Description>>,
    outline: Outline,
    /// The nodes that are listed. `None` once anything that they depend on has changed.
    rows: Option<Vec<usize>>,
    /// The selection that was last scrolled to.
    revealed: Option<Item>,
}

impl Tree {
    pub fn show(&mut self, ui: &mut Ui, facts: &Facts, asks: &mut Asks) {
        ui.take_available_space();
        let entered = egui::Frame::new().inner_margin(MARGIN - 2).show(ui, |ui| self.search_field(ui)).inner;
        let Some(description) = facts.view.map(|view| &view.description) else { return };
        if self.outlined.as_ref().is_none_or(|outlined| !Arc::ptr_eq(outlined, description)) {
            (self.outline, self.outlined, self.rows) = (Outline::of(description), Some(description.clone()), None);
        }
        let revealed = self.reveal(facts.selection);
        let is_searching = !self.search.trim().is_empty();
        let rows = self.rows.get_or_insert_with(|| {
            if is_searching { self.outline.matching(&self.search) } else { self.outline.unfolded(&self.folds) }
        });
        let nodes = &self.outline.nodes;
        if entered && is_searching {
            let first = rows.iter().map(|&index| &nodes[index]).find(|node| node.group.is_none());
            asks.actions.extend(first.map(|node| Action::Select(node.item.clone())));
        }
        if rows.is_empty() {
            ui.vertical_centered(|ui| ui.weak(if is_searching { "Nothing matches" } else { "The world is empty" }));
        }

        let mut toggled = None;
        ui.spacing_mut().item_spacing.y = 0.0;
        egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            if let Some(row) = revealed.and_then(|node| rows.binary_search(&node).ok()) {
                let top = ui.cursor().min + vec2(0.0, row as f32 * ROW);
                ui.scroll_to_rect(Rect::from_min_size(top, vec2(1.0, ROW)).expand(ROW), None);
            }
            long_list(ui, rows.len(), |ui, row| {
                let node = &nodes[rows[row]];
                let is_open = node.group.as_ref().map(|group| is_searching || group.is_open(&self.folds));
                if show_row(ui, node, is_open, facts.selection, asks) && !is_searching {
                    toggled = node.group.as_ref().map(|group| (group.key.clone(), is_open != Some(true)));
                }
            });
        });
        if toggled.is_some() {
            self.folds.extend(toggled);
            self.rows = None;
        }
    }

    /// Returns whether Enter was pressed in it.
    fn search_field(&mut self, ui: &mut Ui) -> bool {
        let field = TextEdit::singleline(&mut self.search).hint_text("Search").prefix(Icon::Search.colored(FAINT));
        let response = ui.add(field.char_limit(100).margin(vec2(6.0, 4.0)).desired_width(f32::INFINITY));
        let response = response.accessible_name("Search the tree");
        if std::mem::take(&mut self.wants_keyboard) {
            response.request_focus();
        }
        let ended_by = |key| response.lost_focus() && ui.input(|input| input.key_pressed(key));
        if ended_by(Key::Escape) {
            (self.search, self.revealed) = (String::new(), None);
        }
        if response.changed() || ended_by(Key::Escape) {
            self.rows = None;
        }
        ended_by(Key::Enter)
    }

    /// Opens the groups round a new selection, and gives its node.
    fn reveal(&mut self, selection: Option<&Item>) -> Option<usize> {
        if self.revealed.as_ref() == selection {
            return None;
        }
        self.revealed = selection.cloned();
        let selection = Some(selection?);
        let index = self.outline.nodes.iter().position(|node| node.item.as_ref() == selection)?;
        let groups = self.outline.lineage(index).skip(1).filter_map(|it| self.outline.nodes[it].group.as_ref());
        self.folds.extend(groups.map(|group| (group.key.clone(), true)));
        self.rows = None;
        Some(index)
    }
}

/// Returns whether to fold or open it.
fn show_row(ui: &mut Ui, node: &Node, is_open: Option<bool>, selection: Option<&Item>, asks: &mut Asks) -> bool {
    let (rect, response) = ui.allocate_exact_size(ui.available_size(), Sense::click());
    let is_selected = node.item.is_some() && node.item.as_ref() == selection;
    let name = node.item.as_ref().map_or(&*node.label, |item| &item.name);
    response.widget_info(|| WidgetInfo::selected(Role::TreeItem, true, is_selected, name));

    let painter = ui.painter();
    if is_selected || response.hovered() || response.has_focus() {
        painter.rect_filled(rect.shrink2(vec2(4.0, 0.5)), 4, if is_selected { ACCENT } else { RAISED });
    }
    let (text, faint) = if is_selected { (Color32::WHITE, Color32::WHITE) } else { (TEXT, FAINT) };
    let chevron = pos2(rect.left() + 15.0 + f32::from(node.depth) * INDENT, rect.center().y);
    let (mut left, mut right) = (chevron.x + 10.0, rect.right() - f32::from(MARGIN));
    if let (Some(group), Some(is_open)) = (&node.group, is_open) {
        (if is_open { Icon::Down } else { Icon::Right }).paint(painter, chevron, faint);
        let font = FontId::proportional(11.0);
        right = painter.text(pos2(right, chevron.y), Align2::RIGHT_CENTER, group.count, font, faint).left() - 4.0;
    }
    if let Some(kind) = node.icon {
        Icon::Of(kind).paint(painter, pos2(left + 6.0, chevron.y), faint);
        left += 19.0;
    }
    let color = if node.depth == 0 { BRIGHT } else { text };
    let mut job = LayoutJob::simple_singleline(node.label.clone(), FontId::proportional(13.0), color);
    job.wrap = TextWrapping::truncate_at_width(right - left);
    let label = painter.layout_job(job);
    let is_cut = label.elided;
    painter.galley(pos2(left, chevron.y - label.size().y / 2.0), label, color);

    let response = if is_cut { response.on_hover_text(name) } else { response };
    let is_on_chevron = response.interact_pointer_pos().is_some_and(|pointer| pointer.x < chevron.x + 9.0);
    if node.item.is_none() || (node.group.is_some() && is_on_chevron) {
        return response.clicked();
    }
    if response.hovered() {
        asks.hovered.clone_from(&node.item);
    }
    if response.clicked() {
        asks.act(Action::Select(node.item.clone()));
    }
    if response.double_clicked() {
        asks.act(Action::Camera(CameraMove::FrameSelection));
    }
    false
}
