//! The part of the window that shows the scene: it draws the picture, and gives it to egui.

use eframe::egui::{self, Color32, Pos2, Rect};
use eframe::{egui_wgpu::RenderState, wgpu::FilterMode};
use glam::{UVec2, Vec2};

use crate::camera::Camera;
use crate::render::{Gpu, Picture, Renderer, Target};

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
        resized | (std::mem::replace(&mut self.target.pixels_per_point, ui.pixels_per_point()) != ui.pixels_per_point())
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
