//! Images, as the renderer takes them.

use image::{ImageResult, RgbaImage};

use crate::limits::MAX_TEXTURE_SIDE;

#[derive(Debug)]
pub struct Texture {
    /// In sRGB, with straight alpha.
    pub pixels: RgbaImage,
    /// Whether much of it is partly clear, as glass is. Otherwise its alpha only cuts holes.
    pub is_translucent: bool,
}

impl Texture {
    pub fn decode(file: &[u8]) -> ImageResult<Self> {
        let mut image = image::load_from_memory(file)?;
        if image.width().max(image.height()) > MAX_TEXTURE_SIDE {
            image = image.thumbnail(MAX_TEXTURE_SIDE, MAX_TEXTURE_SIDE);
        }
        let has_alpha = image.has_alpha();
        let pixels = image.into_rgba8();
        let partly_clear = || pixels.pixels().filter(|pixel| (16..240).contains(&pixel[3])).count();
        let is_translucent = has_alpha && 4 * partly_clear() > pixels.pixels().len();
        Ok(Self { pixels, is_translucent })
    }

    pub(super) fn white() -> Self {
        Self { pixels: RgbaImage::from_pixel(1, 1, [u8::MAX; 4].into()), is_translucent: false }
    }
}
