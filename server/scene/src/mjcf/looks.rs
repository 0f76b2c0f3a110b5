//! Colours, materials and textures.

use std::io::Cursor;

use glam::{DVec2, DVec3, DVec4};
use image::{ImageFormat, Rgb, RgbImage};
use tickd_proto::Fault;
use tickd_proto::v1::{Asset, Color};

use super::assets::{Assets, Found};
use super::element::Element;
use crate::mesh;

/// An `rgba` of this value gives way to a material's.
const UNPAINTED: [f64; 4] = [0.5, 0.5, 0.5, 1.0];
/// MuJoCo's viewers start with the groups above this hidden, and models put their collision shapes there.
const LAST_VISIBLE_GROUP: i64 = 2;

pub struct Look {
    pub color: Color,
    pub texture: Option<String>,
    pub repeats: DVec2,
}

#[derive(Clone)]
pub enum Texture {
    /// An asset's id.
    Image(String),
    Plain(DVec3),
}

/// How a geom or a site is drawn, if it is.
pub fn read<'a>(element: &Element, assets: &mut Assets<'a>) -> Result<Option<Look>, Fault> {
    let mesh = assets.named_by(element, "mesh")?;
    let material = assets.named_by(mesh.filter(|_| !element.has("material")).unwrap_or(element), "material")?;
    let mut rgba = DVec4::from(match (element.padded("rgba", UNPAINTED)?, material) {
        (rgba, Some(material)) if rgba == UNPAINTED => material.padded("rgba", [1.0; 4])?,
        (rgba, _) => rgba,
    });
    if element.integer("group", 0)? > LAST_VISIBLE_GROUP || rgba.w <= 0.0 {
        return Ok(None);
    }
    let (mut texture, mut repeats) = (None, DVec2::ONE);
    if let Some(material) = material {
        repeats = material.padded("texrepeat", [1.0; 2])?.into();
        let layer = material.children.iter().find(|layer| matches!(layer.text("role"), Some("rgb" | "rgba")));
        match assets.named_by(layer.unwrap_or(material), "texture")?.map(|it| assets.texture(it)).transpose()? {
            Some(Texture::Image(id)) => texture = Some(id),
            Some(Texture::Plain(tint)) => rgba *= tint.extend(1.0),
            None => {}
        }
    }
    Ok(Some(Look { color: mesh::color(rgba.into()), texture, repeats }))
}

impl<'a> Assets<'a> {
    fn texture(&mut self, asset: &'a Element) -> Result<Texture, Fault> {
        let name = asset.name().unwrap_or_default();
        if !self.textures.contains_key(name) {
            let texture = if asset.has("file") { self.texture_file(asset)? } else { self.builtin_texture(asset)? };
            self.textures.insert(name, texture);
        }
        Ok(self.textures[name].clone())
    }

    fn texture_file(&mut self, asset: &Element) -> Result<Texture, Fault> {
        let load =
            |found: Found| mesh::load_image(self.context, &found.referrer, &found.name).map_err(|it| asset.blame(it));
        match self.open(asset).and_then(load) {
            Ok(image) if image.kind.is_some() => return Ok(Texture::Image(self.store(image))),
            Ok(_) => {}
            Err(fault) => self.give_up(fault, false, "it is drawn without this texture")?,
        }
        Ok(Texture::Plain(DVec3::ONE))
    }

    fn builtin_texture(&mut self, asset: &Element) -> Result<Texture, Fault> {
        const SIDE: u32 = 128;
        let first = asset.vector("rgb1")?.unwrap_or(DVec3::splat(0.8));
        let second = asset.vector("rgb2")?.unwrap_or(DVec3::splat(0.5));
        match asset.choice("builtin", &["none", "flat", "gradient", "checker"])? {
            "none" => return Ok(Texture::Plain(DVec3::ONE)),
            "flat" => return Ok(Texture::Plain(first)),
            "gradient" => return Ok(Texture::Plain(first.midpoint(second))),
            _ => {}
        }
        let marked = match asset.choice("mark", &["none", "edge", "cross", "random"])? {
            "edge" => Some(0),
            "cross" => Some(SIDE / 2),
            _ => None,
        };
        let mark = asset.vector("markrgb")?.unwrap_or_default();
        let image = RgbImage::from_fn(SIDE, SIDE, |x, y| {
            let square = if (x < SIDE / 2) == (y < SIDE / 2) { first } else { second };
            Rgb(if [Some(x), Some(y)].contains(&marked) { mark } else { square }.to_array().map(byte))
        });
        let mut png = Cursor::new(Vec::new());
        image.write_to(&mut png, ImageFormat::Png).map_err(|error| asset.fault("builtin", error.to_string()))?;
        Ok(Texture::Image(self.store(Asset::from_image(png.into_inner()))))
    }
}

fn byte(channel: f64) -> u8 {
    (channel * 255.0).round() as u8
}
