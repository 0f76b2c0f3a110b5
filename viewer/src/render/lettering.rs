//! Sets labels in type, with the panel's own font.

use bytemuck::{Pod, Zeroable};
use eframe::egui::epaint::text::{FontDefinitions, Fonts, TextOptions, ViewportKey};
use eframe::egui::{Color32, FontId, Rect, Vec2};
use image::RgbaImage;

use super::{Handle, Label, Texture};
use crate::limits::{MAX_GLYPHS, MAX_TEXT_PIXELS};

/// Behind light text and behind dark text.
const PLATES: [[u8; 4]; 2] = [[14, 16, 22, 200], [240, 242, 246, 200]];
/// Round the text, as a share of its height.
const PADDING: Vec2 = Vec2::new(0.4, 0.15);

/// `Glyph` in the shader reads it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Glyph {
    anchor: [f32; 3],
    place: [f32; 4],
    texels: [f32; 4],
    color: [u8; 4],
}

#[derive(Default)]
pub struct Lettering {
    /// Read when the first label is set.
    fonts: Option<Fonts>,
    /// Holds every letter that has been set.
    pub atlas: Option<Handle<Texture>>,
}

impl Lettering {
    pub fn set(&mut self, labels: &[Label], pixels_per_point: f32) -> Vec<Glyph> {
        let mut glyphs = Vec::new();
        if labels.is_empty() {
            return glyphs;
        }
        let fonts = self.fonts.get_or_insert_with(|| Fonts::new(TextOptions::default(), FontDefinitions::default()));
        fonts.begin_pass(TextOptions::default(), ViewportKey::default());
        for &Label { position, ref text, height, color } in labels.iter().filter(|label| label.height > 0.0) {
            if glyphs.len() + text.len() >= MAX_GLYPHS {
                continue;
            }
            let pixels = (height * pixels_per_point).round().clamp(1.0, MAX_TEXT_PIXELS);
            let font = FontId::proportional(pixels);
            let galley = fonts.with_pixels_per_point(1.0).layout_no_wrap(text.clone(), font, Color32::WHITE);
            let corner = -galley.rect.center().to_vec2().round();
            let glyph = |place: Rect, texels, color| {
                let Rect { min, max } = place.translate(corner);
                Glyph { anchor: position.into(), place: [min.x, min.y, max.x, max.y], texels, color }
            };
            let mut plate = PLATES[usize::from(color[..3].iter().all(|&channel| channel < 110))];
            plate[3] = plate[3].min(color[3]);
            glyphs.push(glyph(galley.rect.expand2((PADDING * pixels).round()), [0.0; 4], plate));
            for row in &galley.rows {
                for letter in row.glyphs.iter().filter(|letter| !letter.uv_rect.is_nothing()) {
                    let image = letter.uv_rect;
                    let place =
                        Rect::from_min_size((row.pos + letter.pos.to_vec2() + image.offset).round(), image.size);
                    let texels = [image.min[0], image.min[1], image.max[0], image.max[1]].map(f32::from);
                    glyphs.push(glyph(place, texels, color));
                }
            }
        }
        if fonts.font_image_delta().is_some() {
            let (atlas, [width, height]) = (fonts.image(), fonts.font_image_resolution());
            let pixels = RgbaImage::from_raw(width as u32, height as u32, atlas.as_raw().to_vec());
            self.atlas = pixels.map(|pixels| Handle::new(Texture { pixels, is_translucent: true }));
        }
        glyphs
    }
}
