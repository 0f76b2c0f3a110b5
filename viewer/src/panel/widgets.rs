//! The small pieces that the panels are made of.

use eframe::egui::collapsing_header::CollapsingState;
use eframe::egui::text::{CCursor, CCursorRange};
use eframe::egui::{self, Align, Align2, Button, Color32, Key, Label, Layout, Rect, Response, RichText, Role, Sense};
use eframe::egui::{TextEdit, TextStyle, Ui, UiBuilder, Vec2, WidgetInfo, WidgetText, vec2};

use super::icons::Icon;
use super::style::{BRIGHT, FAINT, RAISED, ROW};

/// Between a side panel's edge and its contents.
pub const MARGIN: i8 = 10;
pub const FIELD_WIDTH: f32 = 56.0;

/// `name` is also its tooltip.
pub fn icon_button(ui: &mut Ui, icon: Icon, name: &str) -> Response {
    bare_button(ui, icon.into(), name)
}

/// `lit` is its colour while it is on.
pub fn icon_toggle(ui: &mut Ui, icon: Icon, name: &str, is_on: bool, lit: Color32) -> Response {
    bare_button(ui, icon.colored(if is_on { lit } else { FAINT.gamma_multiply(0.7) }), name)
}

fn bare_button(ui: &mut Ui, icon: egui::Atom, name: &str) -> Response {
    let padding = std::mem::replace(&mut ui.spacing_mut().button_padding, Vec2::splat(4.0));
    let response = ui.add(Button::new(icon).frame_when_inactive(false));
    ui.spacing_mut().button_padding = padding;
    response.accessible_name(name).on_hover_text(name)
}

/// A word or two on a tinted ground.
pub fn badge(ui: &mut Ui, icon: Icon, text: &str, color: Color32) -> Response {
    let label = Button::new((icon.colored(color), RichText::new(text).color(color))).sense(Sense::hover());
    ui.add(label.fill(color.gamma_multiply(0.12)).stroke(egui::Stroke::NONE).corner_radius(11).gap(3.0))
}

/// A strip across a side panel, which folds what is under it.
pub fn section(ui: &mut Ui, title: &str, note: RichText, starts_open: bool, contents: impl FnOnce(&mut Ui)) {
    let id = egui::Id::unique(("section", title));
    let mut state = CollapsingState::load_with_default_open(ui.ctx(), id, starts_open);
    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), ROW + 4.0));
    let response = ui.interact(rect, id, Sense::click());
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, title));
    if response.clicked() {
        state.set_open(!state.is_open());
        state.store(ui.ctx());
    }
    let color = if response.hovered() || response.has_focus() { BRIGHT } else { FAINT };
    ui.painter().rect_filled(rect, 0, RAISED);
    let chevron = if state.is_open() { Icon::Down } else { Icon::Right };
    chevron.paint(ui.painter(), rect.left_center() + vec2(14.0, 0.0), color);
    let font = TextStyle::Body.resolve(ui.style());
    ui.painter().text(rect.left_center() + vec2(25.0, 0.0), Align2::LEFT_CENTER, title, font, BRIGHT);
    let right = UiBuilder::new().max_rect(rect.shrink2(vec2(MARGIN.into(), 0.0)));
    ui.new_child(right.layout(Layout::right_to_left(Align::Center))).label(note.small());
    if state.is_open() {
        let margin = egui::Margin { left: MARGIN, right: MARGIN, top: 2, bottom: 6 };
        ui.push_id(title, |ui| egui::Frame::new().inner_margin(margin).show(ui, contents));
    }
}

/// A name on the left, which gives way to what `value` adds from the right.
pub fn row<R>(ui: &mut Ui, name: impl Into<WidgetText>, value: impl FnOnce(&mut Ui) -> R) -> R {
    let size = vec2(ui.available_width(), ROW);
    let row = ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
        let added = value(ui);
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(Label::new(name).truncate()));
        added
    });
    row.inner
}

pub fn fact(ui: &mut Ui, name: &str, value: impl Into<String>) {
    row(ui, RichText::new(name).weak(), |ui| ui.label(value.into()));
}

/// Rows of one height, of which only those that show are made.
pub fn long_list(ui: &mut Ui, count: usize, mut row: impl FnMut(&mut Ui, usize)) {
    let pitch = ROW + ui.spacing().item_spacing.y;
    let (id, rect) = ui.allocate_space(vec2(ui.available_width(), count as f32 * pitch));
    let [first, last] = [ui.clip_rect().top(), ui.clip_rect().bottom()].map(|y| ((y - rect.top()) / pitch) as usize);
    for index in first..count.min(last.saturating_add(1)) {
        let place = Rect::from_min_size(rect.min + vec2(0.0, index as f32 * pitch), vec2(rect.width(), ROW));
        let builder = UiBuilder::new().scope_id(id.with(index)).max_rect(place);
        row(&mut ui.new_child(builder.layout(Layout::left_to_right(Align::Center))), index);
    }
}

/// Gives what was typed once the typing ends, unless Escape ended it. The error says that it is no number.
pub fn number_field(ui: &mut Ui, name: &str, shown: String) -> Option<Result<f64, String>> {
    let id = ui.scope_id().with(("field", name));
    let mut draft: Option<String> = ui.data_mut(|data| data.remove_temp(id.with("draft")));
    let mut text = draft.clone().unwrap_or(shown);
    let field = TextEdit::singleline(&mut text).id(id).char_limit(24).font(TextStyle::Monospace);
    let response = ui.add_sized([FIELD_WIDTH, ROW - 2.0], field.align(Align2::RIGHT_CENTER)).accessible_name(name);
    if response.changed() {
        draft = Some(text);
    } else if draft.is_none()
        && response.has_focus()
        && let Some(mut state) = TextEdit::load_state(ui.ctx(), id)
    {
        // Selected, so that typing replaces it, even as the value moves.
        let all = CCursorRange::two(CCursor::new(0), CCursor::new(text.chars().count()));
        if response.gained_focus() || response.clicked() || state.cursor.char_range().is_some_and(|it| !it.is_empty()) {
            state.cursor.set_char_range(Some(all));
            state.store(ui.ctx(), id);
        }
    }
    let draft = draft?;
    if ui.memory(|memory| memory.has_focus(id)) {
        ui.data_mut(|data| data.insert_temp(id.with("draft"), draft));
        return None;
    }
    let number = draft.trim().parse().ok().filter(|number: &f64| number.is_finite());
    let entered = number.ok_or_else(|| format!("{name}: {draft:?} is not a number"));
    Some(entered).filter(|_| !ui.input(|input| input.key_pressed(Key::Escape)))
}

/// At most seven characters, for as long as that is readable.
pub fn number(value: f64) -> String {
    match value.abs() {
        ..0.0005 => "0.000".to_owned(),
        ..99.9995 => format!("{value:.3}"),
        ..9999.95 => format!("{value:.1}"),
        ..999_999.5 => format!("{value:.0}"),
        _ => format!("{value:.1e}"),
    }
}

/// With no needless zeros, for a value that stands still.
pub fn short_number(value: f64) -> String {
    let rounded: f64 = format!("{value:.3e}").parse().unwrap_or(value);
    if rounded != 0.0 && !(1e-4..1e7).contains(&rounded.abs()) { format!("{rounded:e}") } else { rounded.to_string() }
}

pub fn bytes(count: u64) -> String {
    let mebibytes = count as f64 / f64::from(1 << 20);
    if mebibytes < 10.0 { format!("{mebibytes:.1} MiB") } else { format!("{mebibytes:.0} MiB") }
}

/// The least of 1, 2, 5, 10 and so on, in any decade, that is at least this.
pub fn round_step(least: f64) -> f64 {
    let least = least.max(1e-9);
    let decade = 10_f64.powf(least.log10().floor());
    [1.0, 2.0, 5.0].map(|factor| factor * decade).into_iter().find(|&step| step >= least).unwrap_or(10.0 * decade)
}
