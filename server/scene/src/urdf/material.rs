//! `<material>`.

use std::collections::HashMap;

use tickd_proto::v1::Color;

use super::element::Element;
use super::report::quoted;
use super::xacro;
use crate::mesh::{self, Library, StoredPart};

#[derive(Clone, Default)]
pub struct Look {
    pub color: Option<Color>,
    pub texture: Option<String>,
}

/// The materials that have a name and a definition: at the top of the file, or in any visual.
pub struct Materials<'a> {
    defined: HashMap<&'a str, Element<'a>>,
    /// From an image's name to its asset, so that each is loaded and reported once.
    textures: HashMap<&'a str, Option<String>>,
}

impl<'a> Materials<'a> {
    pub fn new(robot: Element<'a>) -> Self {
        let inline = robot.owners("link").flat_map(|link| link.children("visual")).filter_map(of_visual);
        let mut defined = HashMap::new();
        for material in robot.owners("material").chain(inline).filter(|&it| is_definition(it)) {
            defined.entry(material.text("name").unwrap_or_default()).or_insert(material);
        }
        Self { defined, textures: HashMap::new() }
    }

    /// A flaw here only costs looks, so it is never an error.
    pub fn look(&mut self, visual: Element<'a>, library: &mut Library) -> Look {
        let Some(used) = of_visual(visual) else { return Look::default() };
        let name = used.text("name");
        let Some(material) = Some(used).filter(|&it| is_definition(it)).or_else(|| self.defined.get(name?).copied())
        else {
            name.inspect(|name| used.note(format!("the material {} is not defined", quoted(name))));
            return Look::default();
        };
        let texture = material.child("texture").and_then(|texture| {
            let name = texture.text("filename")?;
            let load = || {
                let referrer = &texture.report.file.path;
                let id = xacro::resolve(texture, "filename", name).and_then(|name| library.image(referrer, &name));
                id.map_err(|fault| texture.note(format!("a texture is left out: {}", fault.problem()))).ok()
            };
            self.textures.entry(name).or_insert_with(load).clone()
        });
        let color = material.child("color").and_then(color);
        Look { color: color.or(texture.as_ref().map(|_| mesh::WHITE)), texture }
    }
}

impl Look {
    /// A mesh's own material wins, as in RViz, unless it is the lone plain grey that exporters give by default.
    pub fn of_part(&self, part: &StoredPart, is_alone: bool) -> Self {
        let is_grey = |color: Color| color.red == color.green && color.green == color.blue;
        let is_blank = part.texture.is_none() && part.color.is_none_or(|color| is_alone && is_grey(color));
        if is_blank {
            Self { color: self.color.or(part.color), texture: self.texture.clone() }
        } else {
            Self { color: part.color, texture: part.texture.clone() }
        }
    }
}

fn of_visual(visual: Element) -> Option<Element> {
    visual.child("material").or_else(|| visual.descend(&["geometry", "material"]))
}

fn is_definition(material: Element) -> bool {
    material.child("color").is_some() || material.child("texture").is_some_and(|it| it.text("filename").is_some())
}

fn color(element: Element) -> Option<Color> {
    let opaque = |rgb: Option<[f64; 3]>| rgb.map(|[red, green, blue]| [red, green, blue, 1.0]);
    let Ok(Some(mut channels)) = element.numbers("rgba").or_else(|_| element.numbers("rgba").map(opaque)) else {
        element.note("a <color> is ignored, since its rgba is not four numbers");
        return None;
    };
    if channels.iter().any(|&channel| channel > 2.0) {
        element.note("a <color> has numbers above 1, which are taken to be out of 255");
        let alpha = if channels[3] > 1.0 { channels[3] } else { channels[3] * 255.0 };
        channels = [channels[0], channels[1], channels[2], alpha].map(|channel| channel / 255.0);
    }
    Some(mesh::color(channels))
}
