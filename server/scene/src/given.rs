//! A scene that a client gave as a message, whose assets no reader has made.

use std::collections::HashMap;

use tickd_proto::v1::{Asset, Background, Scene, Shape, asset, background, shape};
use tickd_proto::{Fault, FaultKind};

use crate::mesh;

/// Names each asset by its content. Viewers, hulls and files all go by that id, so a client must not choose it.
pub fn admit(mut scene: Scene) -> Result<Scene, Fault> {
    let mut ids = HashMap::new();
    for (index, asset) in scene.assets.iter_mut().enumerate() {
        rename(asset, &mut ids).map_err(|fault| fault.within(format_args!("assets[{index}]")))?;
    }
    let follow = |id: &mut String| ids.get(id).into_iter().for_each(|new| id.clone_from(new));
    let follow_mesh = |shape: &mut Option<Shape>| {
        if let Some(Shape { kind: Some(shape::Kind::Mesh(mesh)) }) = shape {
            follow(&mut mesh.asset);
        }
    };
    if let Some(Background { kind: Some(background::Kind::Image(id)) }) = &mut scene.background {
        follow(id);
    }
    for body in &mut scene.bodies {
        follow(&mut body.texture);
        follow_mesh(&mut body.shape);
        body.colliders.iter_mut().for_each(|collider| follow_mesh(&mut collider.shape));
        for visual in &mut body.visuals {
            follow(&mut visual.texture);
            follow_mesh(&mut visual.shape);
        }
    }
    Ok(scene)
}

/// The engine's door refuses one that lacks its id or its content, or whose content is unsound.
fn rename(asset: &mut Asset, ids: &mut HashMap<String, String>) -> Result<(), Fault> {
    let Some(kind) = asset.kind.take_if(|_| !asset.id.is_empty()) else { return Ok(()) };
    if let asset::Kind::Image(file) = &kind {
        mesh::check_pixels(file).map_err(|fault| fault.within("image"))?;
    }
    let given = std::mem::replace(asset, Asset::named_by_content(kind)).id;
    if *ids.entry(given.clone()).or_insert_with(|| asset.id.clone()) != asset.id {
        return Err(Fault::new(FaultKind::AlreadyExists, "a different asset has this id")
            .within("id")
            .with_text(&given));
    }
    Ok(())
}
