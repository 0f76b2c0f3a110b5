//! The part of the window that shows the scene: it gives the mouse to the camera, and the picture to egui.

use eframe::egui::{self, Color32, PointerButton, Pos2, Rect, Sense};
use eframe::{egui_wgpu::RenderState, wgpu::FilterMode};
use glam::{UVec2, Vec2};

use crate::camera::Camera;
use crate::render::{Gpu, Picture, Renderer, Target};

/// Scrolling this many points zooms by a factor of e.
const SCROLL_PER_ZOOM: f32 = 300.0;

pub struct Viewport {
    egui: RenderState,
    renderer: Renderer,
    target: Target,
    texture: egui::TextureId,
}

impl Viewport {
    pub fn new(egui: RenderState) -> Self {
        let gpu = Gpu::new(&egui.adapter, egui.device.clone(), egui.queue.clone());
        let target = Target::new(&gpu, UVec2::ONE);
        let texture = egui.renderer.write().register_native_texture(&gpu.device, &target.encoded, FilterMode::Nearest);
        Self { egui, renderer: Renderer::new(gpu), target, texture }
    }

    pub fn aspect(&self) -> f32 {
        self.target.aspect()
    }

    /// Gives the picture a pixel for each of the screen's. Returns whether it has to be drawn again.
    pub fn fit(&mut self, ui: &egui::Ui) -> bool {
        let gpu = self.renderer.gpu();
        let largest = UVec2::splat(gpu.device.limits().max_texture_dimension_2d);
        let pixels = ui.max_rect().size() * ui.pixels_per_point();
        let size = Vec2::new(pixels.x, pixels.y).round().as_uvec2().clamp(UVec2::ONE, largest);
        let resized = size != self.target.size();
        if resized {
            self.target = Target::new(gpu, size);
            let mut egui = self.egui.renderer.write();
            egui.update_egui_texture_from_wgpu_texture(
                &gpu.device,
                &self.target.encoded,
                FilterMode::Nearest,
                self.texture,
            );
        }
        resized
    }

    pub fn draw(&mut self, picture: &Picture, camera: &Camera) {
        self.renderer.draw(picture, camera, &self.target);
    }

    /// Fills `ui` with the last picture drawn, dimmed if it is no longer `live`.
    pub fn show(&self, ui: &egui::Ui, live: bool) {
        let tint = if live { Color32::WHITE } else { Color32::from_gray(110) };
        ui.painter().image(self.texture, ui.max_rect(), Rect::from_min_max(Pos2::ZERO, Pos2::new(1.0, 1.0)), tint);
    }
}

/// Moves the camera by what the mouse does in `ui`.
pub fn steer(ui: &egui::Ui, camera: &mut Camera) {
    let response = ui.interact(ui.max_rect(), ui.scope_id().with("scene"), Sense::DRAG);
    // In the frame of the press, egui's delta also holds the pointer's way there.
    let since_press = ui.input(|input| Some(input.pointer.latest_pos()? - input.pointer.press_origin()?));
    let drag = if response.drag_started() { since_press.unwrap_or_default() } else { response.drag_delta() };
    let drag = drag / response.rect.height().max(1.0);
    let drag = Vec2::new(drag.x, drag.y);
    if response.dragged_by(PointerButton::Primary) && !ui.input(|input| input.modifiers.shift) {
        camera.orbit(drag);
    } else {
        camera.pan(drag);
    }
    if response.hovered() {
        camera.zoom(ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta().y / SCROLL_PER_ZOOM).exp()));
    }
}
