//! The diffuse colour and texture of a COLLADA primitive.

use roxmltree::Node;

use super::Collada;
use crate::mesh::surface::{Material, Texture};
use crate::mesh::{color, percent_decoded};
use crate::xml;

/// The material that `instance` binds to the primitive's symbol. Exporters disagree on which way `<transparency>`
/// runs, so only the colour's own alpha counts.
pub fn bound<'a>(collada: &Collada<'a>, instance: Node<'a, 'a>, primitive: Node<'a, 'a>) -> Option<Material> {
    let symbol = primitive.attribute("material");
    let bindings = xml::descend(instance, &["bind_material", "technique_common"]);
    let bindings = || bindings.into_iter().flat_map(|it| xml::children(it, "instance_material"));
    let binding = bindings().find(|it| it.attribute("symbol") == symbol).or_else(|| bindings().next());
    let material = collada.find("material", binding.and_then(|it| it.attribute("target")).or(symbol)?)?;
    let effect = collada.follow(xml::child(material, "instance_effect")?, "url", "effect")?;
    let diffuse = descendant(effect, "diffuse").or_else(|| descendant(effect, "emission"))?;

    let channels = xml::child(diffuse, "color").and_then(|color| {
        let alpha = collada.numbers::<4>(color).map_or(1.0, |[.., alpha]| if alpha > 0.0 { alpha } else { 1.0 });
        collada.numbers(color).ok().map(|[red, green, blue]| [red, green, blue, alpha])
    });
    let texture = xml::child(diffuse, "texture").and_then(|it| texture(collada, effect, it.attribute("texture")?));
    Some(Material { color: channels.map(color), texture, ..Material::default() })
}

/// A texture names a sampler, which names a surface, which names an image. Exporters skip any of the steps.
fn texture<'a>(collada: &Collada<'a>, effect: Node<'a, 'a>, mut name: &'a str) -> Option<Texture> {
    for _ in ["sampler", "surface"] {
        let parameter =
            effect.descendants().find(|it| it.has_tag_name("newparam") && it.attribute("sid") == Some(name));
        let next = parameter.and_then(|parameter| {
            let text = |element| Some(descendant(parameter, element)?.text()?.trim());
            text("source").or(text("init_from")).or_else(|| descendant(parameter, "instance_image")?.attribute("url"))
        });
        name = next.unwrap_or(name);
    }
    let source = xml::child(collada.find("image", name)?, "init_from")?;
    let uri = xml::child(source, "ref").unwrap_or(source).text()?.trim();
    // Exporters write "file://" before relative paths too.
    let name = percent_decoded(uri.strip_prefix("file://").unwrap_or(uri));
    (!name.is_empty()).then(|| Texture::File { referrer: collada.file.path.clone(), name })
}

fn descendant<'a>(node: Node<'a, 'a>, name: &str) -> Option<Node<'a, 'a>> {
    node.descendants().find(|it| it.has_tag_name(name))
}
