//! Writes the tree into the scene, as bodies and the joints between them.

use std::collections::HashSet;

use glam::DMat3;
use glamx::DPose3;
use tickd_proto::Fault;
use tickd_proto::v1::{Body, BodyKind, Inertia, Joint, JointKind, shape};

use super::assets::Assets;
use super::document::Document;
use super::element::Element;
use super::geoms::{self, Geom};
use super::joints::Kind;
use super::tree::{Link, Tree, WORLD};
use crate::Reading;
use crate::poses::{normalized, position_and_rotation};

/// The scene's bodies are the world's geoms, then the links, then the sites.
pub fn write<'a>(
    document: &Document,
    tree: &mut Tree<'a>,
    geoms: Vec<Geom<'a>>,
    assets: &mut Assets<'a>,
    reading: &mut Reading,
) -> Result<(), Fault> {
    let mut writer = Writer { reading, model: &document.name };
    let mut held = Vec::from_iter(tree.links.iter().map(|_| Vec::new()));
    for (index, geom) in geoms.into_iter().enumerate() {
        if geom.link == WORLD {
            writer.scenery(geom, index, tree);
        } else {
            held[geom.link].push(geom);
        }
    }
    let scenery_count = writer.reading.scene.bodies.len();
    for (index, geoms) in held.into_iter().enumerate().skip(1) {
        writer.link(index, geoms, tree)?;
    }
    writer.sites(document, tree, assets)?;
    exclude(document, tree, scenery_count, &mut writer.reading.scene.bodies, assets)
}

struct Writer<'r> {
    reading: &'r mut Reading,
    model: &'r str,
}

impl Writer<'_> {
    /// Each geom of the world is a body, so that a contact can say which was touched.
    fn scenery(&mut self, geom: Geom, index: usize, tree: &mut Tree) {
        if geom.collider.is_none() && geom.visual.is_none() {
            return;
        }
        let shape = geom.collider.as_ref().and_then(|collider| collider.shape.as_ref()?.kind.as_ref());
        let fallback =
            if matches!(shape, Some(shape::Kind::Plane(_))) { "floor".into() } else { format!("geom{index}") };
        let name = free_name(tree, geom.element, &fallback);
        let body = self.body(name, BodyKind::Fixed, geom.pose);
        self.add_body(geom.element, body, vec![Geom { pose: DPose3::IDENTITY, ..geom }]);
    }

    fn link(&mut self, index: usize, geoms: Vec<Geom>, tree: &mut Tree) -> Result<(), Fault> {
        let link = &tree.links[index];
        let has_terrain = geoms.iter().filter_map(|geom| geom.collider.as_ref()?.shape.as_ref()).any(geoms::is_terrain);
        let kind = match link.mover {
            _ if link.is_mocap => BodyKind::Kinematic,
            // The rest of a static base is welded to its root, so that a client can move it as one.
            WORLD if link.parent == WORLD || has_terrain => BodyKind::Fixed,
            _ => BodyKind::Dynamic,
        };
        let mut body = self.body(link.name.clone(), kind, link.pose);
        set_mass(&mut body, link)?;
        self.add_body(link.element, body, geoms);

        for (place, joint) in
            tree.joints[link.joints.clone()].iter().enumerate().filter(|(_, it)| it.kind != Kind::Free)
        {
            let spec = Joint {
                parent: tree.links[link.parent].name.clone(),
                child: link.name.clone(),
                anchor: Some((link.pose * joint.anchor).to_array().into()),
                axis: Some((link.pose.rotation * joint.axis).to_array().into()),
                in_series: place > 0,
                ..joint.spec.clone()
            };
            self.add_joint(joint.element, spec);
        }
        if kind == BodyKind::Dynamic && link.joints.is_empty() {
            self.weld(link.element, link.parent, link.name.clone(), tree);
        }
        Ok(())
    }

    /// A named site is a massless frame, unless it only routes a tendon.
    fn sites<'a>(&mut self, document: &Document, tree: &mut Tree<'a>, assets: &mut Assets<'a>) -> Result<(), Fault> {
        let waypoints = document.section("tendon").iter().flat_map(|tendon| &tendon.children);
        let waypoints: HashSet<_> = waypoints.flat_map(|it| [it.text("site"), it.text("sidesite")]).flatten().collect();
        for site in tree.sites.clone() {
            if site.element.name().is_none_or(|name| waypoints.contains(name)) {
                continue;
            }
            let name = free_name(tree, site.element, "");
            let kind = if site.link == WORLD { BodyKind::Fixed } else { BodyKind::Dynamic };
            let mut body =
                self.body(name.clone(), kind, normalized(tree.links[site.link].pose * geoms::site_pose(site)?));
            body.mass = (kind == BodyKind::Dynamic).then_some(0.0);
            body.visuals.extend(geoms::site_visual(site, assets)?);
            self.add_body(site.element, body, Vec::new());
            if kind == BodyKind::Dynamic {
                self.weld(site.element, site.link, name, tree);
            }
        }
        Ok(())
    }

    fn body(&self, name: String, kind: BodyKind, pose: DPose3) -> Body {
        let (position, rotation) = position_and_rotation(pose);
        Body { name, kind: kind.into(), position, rotation, model: self.model.to_owned(), ..Body::default() }
    }

    fn add_body(&mut self, element: &Element, mut body: Body, geoms: Vec<Geom>) {
        let Reading { scene, map, .. } = &mut *self.reading;
        let path = format!("bodies[{}]", scene.bodies.len());
        let mut shows_colliders = false;
        for geom in geoms {
            shows_colliders |= geom.is_lost;
            if let Some(mut collider) = geom.collider {
                (collider.position, collider.rotation) = position_and_rotation(geom.pose);
                geom.element.mark(map, format!("{path}.colliders[{}]", body.colliders.len()));
                body.colliders.push(collider);
            }
            if let Some(mut visual) = geom.visual {
                (visual.position, visual.rotation) = position_and_rotation(geom.pose);
                geom.element.mark(map, format!("{path}.visuals[{}]", body.visuals.len()));
                body.visuals.push(visual);
            }
        }
        body.invisible = body.visuals.is_empty() && !shows_colliders;
        element.mark(map, path);
        scene.bodies.push(body);
    }

    fn weld(&mut self, element: &Element, parent: usize, child: String, tree: &mut Tree) {
        let name = tree.joint_names.fresh(&format!("{child}.weld"));
        let parent = tree.links[parent].name.clone();
        self.add_joint(element, Joint { name, kind: JointKind::Fixed.into(), parent, child, ..Joint::default() });
    }

    fn add_joint(&mut self, element: &Element, joint: Joint) {
        super::extend(self.reading, "joints", |reading| &mut reading.scene.joints, [(element, joint)]);
    }
}

/// Geoms and sites have names of their own in MuJoCo, and here give way to a body's.
fn free_name(tree: &mut Tree, element: &Element, fallback: &str) -> String {
    match element.name() {
        Some(name) if tree.body_names.is_taken(name) => tree.body_names.fresh(&format!("{name}.{}", element.tag)),
        name => tree.body_names.fresh(name.unwrap_or(fallback)),
    }
}

fn set_mass(body: &mut Body, link: &Link) -> Result<(), Fault> {
    let solid = link.solid;
    body.mass = Some(solid.mass);
    if solid.mass > 0.0 || solid.inertia != DMat3::ZERO {
        let [xx, xy, xz, _, yy, yz, _, _, zz] = solid.inertia.to_cols_array();
        body.inertia = solid.is_possible().then_some(Inertia { xx, yy, zz, xy, xz, yz });
        body.center_of_mass = Some(solid.center.to_array().into());
    }
    if body.kind() == BodyKind::Dynamic {
        body.gravity_scale = link.element.number("gravcomp")?.map(|share| 1.0 - share);
    }
    if let Some((velocity, turning)) = link.twist {
        body.velocity = Some((velocity + turning.cross(link.pose.rotation * solid.center)).to_array().into());
        body.angular_velocity = Some(turning.to_array().into());
    }
    Ok(())
}

fn exclude(
    document: &Document,
    tree: &Tree,
    scenery_count: usize,
    bodies: &mut [Body],
    assets: &mut Assets,
) -> Result<(), Fault> {
    let mut done = HashSet::new();
    for element in document.section("contact").iter().filter(|element| element.tag == "exclude") {
        let (a, b) = (tree.link_index.find(element, "body1")?, tree.link_index.find(element, "body2")?);
        let (first, second) = (a.min(b), a.max(b));
        if first == second || !done.insert((first, second)) {
            continue;
        }
        let ignored = match first {
            WORLD => Vec::from_iter(bodies[..scenery_count].iter().map(|body| body.name.clone())),
            _ => vec![tree.links[first].name.clone()],
        };
        assets.spend(ignored.iter().map(|name| size_of::<String>() + name.len()).sum(), element)?;
        bodies[scenery_count + second - 1].ignore.extend(ignored);
    }
    Ok(())
}
