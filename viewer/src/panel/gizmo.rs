//! The world's axes, in a corner of the picture. A click on an end looks from there.

use eframe::egui::{Align2, Color32, FontId, Rect, Role, Sense, Stroke, Ui, Vec2, WidgetInfo, vec2};
use glam::Vec3;

use super::Asks;
use super::style::{AXES, BAR};
use crate::action::{Action, CameraMove};
use crate::camera::{Camera, Side};

const REACH: f32 = 25.0;
const END_RADIUS: f32 = 7.5;

/// Each with its axis, and the sign of the eye's place on that.
const ENDS: [(Side, usize, f32); 6] = [
    (Side::Right, 0, 1.0),
    (Side::Left, 0, -1.0),
    (Side::Back, 1, 1.0),
    (Side::Front, 1, -1.0),
    (Side::Top, 2, 1.0),
    (Side::Bottom, 2, -1.0),
];

pub fn show(ui: &Ui, camera: &Camera, asks: &mut Asks) {
    let centre = ui.max_rect().right_top() + vec2(-1.0, 1.0) * (REACH + END_RADIUS + 12.0);
    let [ahead, right, up] = camera.rays(1.0).map(Vec3::normalize_or_zero);
    let mut ends = ENDS;
    ends.sort_by(|&(_, a, a_sign), &(_, b, b_sign)| (ahead[b] * b_sign).total_cmp(&(ahead[a] * a_sign)));
    let painter = ui.painter();
    painter.circle_filled(centre, REACH + END_RADIUS + 3.0, BAR.gamma_multiply(0.3));
    for (side, axis, sign) in ends {
        let (end, color) = (centre + vec2(right[axis], -up[axis]) * sign * REACH, AXES[axis]);
        let place = Rect::from_center_size(end, Vec2::splat(2.0 * END_RADIUS));
        let response = ui.interact(place, ui.scope_id().with(side.label()), Sense::CLICK);
        response.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Look from: {}", side.label())));
        let rim = if response.hovered() { Stroke::new(1.5, Color32::WHITE) } else { Stroke::NONE };
        if sign > 0.0 {
            painter.line_segment([centre, end], Stroke::new(2.0, color));
            painter.circle(end, END_RADIUS, color, rim);
            painter.text(end, Align2::CENTER_CENTER, ["X", "Y", "Z"][axis], FontId::monospace(10.0), BAR);
        } else {
            painter.circle(end, END_RADIUS - 2.5, color.gamma_multiply(0.5), rim);
        }
        if response.on_hover_text(side.label()).clicked() {
            asks.act(Action::Camera(CameraMove::LookFrom(side)));
        }
    }
}
