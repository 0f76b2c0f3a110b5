//! The material libraries of an OBJ.

use std::collections::{BTreeMap, BTreeSet};

use tickd_proto::Fault;
use tickd_proto::v1::Color;

use super::obj::{split_keyword, statements};
use super::surface::{Material, Texture};
use super::{WHITE, color, left_out, lenient_text, number, numbers, open};
use crate::{Context, File};

pub type Materials = BTreeMap<String, Material>;

pub fn load(context: &Context, mesh: &File, libraries: &[String], warnings: &mut Vec<Fault>) -> Materials {
    let mut materials = Materials::new();
    for name in libraries.iter().collect::<BTreeSet<_>>() {
        match open(context, &mesh.path, name) {
            Ok(file) => read(&file, &mut materials),
            Err(fault) => warnings.push(left_out(mesh, "a material library", &fault)),
        }
    }
    materials
}

fn read(file: &File, materials: &mut Materials) {
    let text = lenient_text(file);
    let mut name = String::new();
    for (_, statement) in statements(&text) {
        let (keyword, rest) = split_keyword(&statement);
        let keyword = keyword.to_ascii_lowercase();
        if keyword == "newmtl" {
            name = rest.to_owned();
            materials.insert(name.clone(), Material::default());
        }
        let Some(material) = materials.get_mut(&name) else { continue };
        match keyword.as_str() {
            "kd" => {
                if let Some([red, green, blue]) = numbers(&mut rest.split_whitespace()) {
                    let alpha = material.tint.and_then(|tint| tint.alpha);
                    material.color = Some(Color { alpha, ..color([red, green, blue, 1.0].map(f64::from)) });
                }
            }
            // Some exporters write 0 for opaque, and none means a part to be invisible.
            "d" => {
                let alpha = number(rest).filter(|&it| it > 0.0).and_then(|it| color([it.into(); 4]).alpha);
                material.tint = Some(Color { alpha, ..WHITE });
                material.color = material.color.map(|color| Color { alpha, ..color });
            }
            "map_kd" => {
                let texture = |name: &str| Texture::File { referrer: file.path.clone(), name: name.to_owned() };
                material.texture = Some(without_options(rest)).filter(|name| !name.is_empty()).map(texture);
            }
            _ => {}
        }
    }
}

/// The file's name in `-s 1 1 1 -clamp on old wood.png`.
fn without_options(mut text: &str) -> &str {
    let is_option = |word: &str| word.starts_with('-') || number(word).is_some() || matches!(word, "on" | "off");
    if text.starts_with('-') {
        while let (word, rest) = split_keyword(text)
            && !rest.is_empty()
            && is_option(word)
        {
            text = rest;
        }
    }
    text.trim_matches('"')
}
