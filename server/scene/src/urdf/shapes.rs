//! The links' colliders and visuals, and the report of any mesh that they lack.

use std::collections::HashSet;

use tickd_proto::v1::{Asset, Body, Collider, MeshCollision, MeshShape, Shape, Visual, shape::Kind};
use tickd_proto::{Fault, FaultKind};

use super::element::Element;
use super::geometry::{self, Geometry};
use super::material::Materials;
use super::report::{listed, quoted};
use super::tree::Tree;
use super::{up_axis, xacro};
use crate::Context;
use crate::mesh::{self, Library};
use crate::poses::position_and_rotation;

/// Gives each link's body its shapes, and returns their assets.
pub fn add<'a>(
    robot: Element<'a>,
    tree: &Tree<'a>,
    context: &Context<'a>,
    bodies: &mut [Body],
) -> Result<Vec<Asset>, Fault> {
    let mut shapes = Shapes::new(robot, context);
    for (link, body) in tree.links.iter().zip(&mut *bodies) {
        link.element.children("collision").try_for_each(|collision| shapes.add_collider(collision, body))?;
        link.element.children("visual").try_for_each(|visual| shapes.add_visual(visual, body))?;
    }
    // RViz draws nothing for a link with no <visual>. One whose visual was lost is drawn as its colliders.
    let has_visuals = bodies.iter().any(|body| !body.visuals.is_empty());
    for (link, body) in tree.links.iter().zip(&mut *bodies) {
        body.invisible = has_visuals && !body.colliders.is_empty() && link.element.child("visual").is_none();
    }
    let gltf = std::mem::take(&mut shapes.gltf);
    let assets = shapes.finish()?;
    if up_axis::mend(bodies, &assets, &gltf) {
        robot.note("its glTF meshes fit its colliders only with Z up, so they are read so, and not with glTF's Y up");
    }
    Ok(assets)
}

/// Takes from a link that moves what PyBullet, too, allows only on one that does not.
pub fn make_movable(link: Element, body: &mut Body) {
    let is_kept = |shape: &Option<Shape>| {
        let is_plane = matches!(shape, Some(Shape { kind: Some(Kind::Plane(_)) }));
        if is_plane {
            link.note("a <plane> on a link that moves is left out");
        }
        !is_plane
    };
    body.colliders.retain(|collider| is_kept(&collider.shape));
    body.visuals.retain(|visual| is_kept(&visual.shape));
    for collider in &mut body.colliders {
        if let Some(Shape { kind: Some(Kind::Mesh(mesh)) }) = &mut collider.shape
            && mesh.collision() == MeshCollision::Triangles
        {
            link.note("concave is ignored on a link that moves: it collides as its convex hull");
            mesh.set_collision(MeshCollision::Unspecified);
        }
    }
}

struct Shapes<'a> {
    context: Context<'a>,
    library: Library<'a>,
    materials: Materials<'a>,
    robot: Element<'a>,
    /// These wait for the end, so that every file is asked for first.
    first_error: Option<Fault>,
    missing_colliders: Vec<Absence<'a>>,
    missing_visuals: Vec<Absence<'a>>,
    /// Of meshes' materials and textures.
    warnings: Vec<Fault>,
    /// The ids of the assets that came from glTF.
    gltf: HashSet<String>,
}

/// A mesh that could not be had.
struct Absence<'a> {
    link: &'a str,
    fault: Fault,
}

impl<'a> Shapes<'a> {
    fn new(robot: Element<'a>, context: &Context<'a>) -> Self {
        let (library, materials) = (Library::new(context), Materials::new(robot));
        let (first_error, missing_colliders, missing_visuals, warnings, gltf) = Default::default();
        Self {
            context: *context,
            library,
            materials,
            robot,
            first_error,
            missing_colliders,
            missing_visuals,
            warnings,
            gltf,
        }
    }

    fn add_collider(&mut self, collision: Element<'a>, body: &mut Body) -> Result<(), Fault> {
        let Some((geometry, pose)) = geometry::read(collision)? else { return Ok(()) };
        let kinds = match geometry {
            Geometry::Primitive(kind) => vec![kind],
            Geometry::Mesh { element, name, scale } => {
                let pieces = self.library.collision_pieces(&element.report.file.path, &name, &mut self.warnings);
                let pieces = self.found(element, pieces, true);
                self.gltf.extend(pieces.iter().filter(|_| mesh::is_gltf(&name)).cloned());
                let how = mesh_collision(collision);
                pieces.into_iter().map(|asset| mesh_shape(asset, scale, how)).collect()
            }
        };
        let (position, rotation) = position_and_rotation(pose);
        let collider = |kind: Kind| Collider { shape: Some(kind.into()), position, rotation, ..Collider::default() };
        body.colliders.extend(kinds.into_iter().map(collider));
        Ok(())
    }

    fn add_visual(&mut self, visual: Element<'a>, body: &mut Body) -> Result<(), Fault> {
        let (geometry, pose) = match geometry::read(visual) {
            Ok(Some(found)) => found,
            Ok(None) => return Ok(()),
            Err(fault) if xacro::is_refusal(&fault) => return Err(fault),
            // ROS, too, loads a robot without a visual that it cannot read.
            Err(fault) => {
                visual.report.note(visual.owner, fault.with_remedy("the visual is left out"));
                return Ok(());
            }
        };
        let look = self.materials.look(visual, &mut self.library);
        let parts = match geometry {
            Geometry::Primitive(kind) => vec![(kind, look)],
            Geometry::Mesh { element, name, scale } => {
                let parts = self.library.visual(&element.report.file.path, &name, &mut self.warnings);
                let parts = self.found(element, parts, false);
                self.gltf.extend(parts.iter().filter(|_| mesh::is_gltf(&name)).map(|part| part.asset.clone()));
                let shape = |asset: &String| mesh_shape(asset.clone(), scale, MeshCollision::Unspecified);
                parts.iter().map(|part| (shape(&part.asset), look.of_part(part, parts.len() == 1))).collect()
            }
        };
        let (position, rotation) = position_and_rotation(pose);
        body.visuals.extend(parts.into_iter().map(|(kind, look)| Visual {
            shape: Some(kind.into()),
            position,
            rotation,
            color: look.color,
            texture: look.texture.unwrap_or_default(),
            outline: None,
        }));
        Ok(())
    }

    /// What a mesh file gave, with any lack noted.
    fn found<T>(&mut self, element: Element<'a>, loaded: Result<Vec<T>, Fault>, is_collider: bool) -> Vec<T> {
        match loaded.map_err(|fault| element.blame(fault)) {
            Ok(items) if items.is_empty() => element.note("a mesh has no triangles, and is left out"),
            Ok(items) => return items,
            Err(fault) if mesh::is_unavailable(&fault) => {
                let absences = if is_collider { &mut self.missing_colliders } else { &mut self.missing_visuals };
                absences.push(Absence { link: element.owner.name, fault });
            }
            Err(fault) => _ = self.first_error.get_or_insert(fault),
        }
        Vec::new()
    }

    /// Reports what was missing, and gives the assets.
    fn finish(self) -> Result<Vec<Asset>, Fault> {
        let report = self.robot.report;
        if let Some(fault) = self.first_error {
            return Err(fault);
        }
        if let Some(fault) = summary(&self.missing_colliders, "collision") {
            if !self.context.allow_missing_meshes {
                let finding = "give the package's folder with --package-path";
                let finding = if fault.remedy().is_empty() { finding } else { fault.remedy() };
                let remedy = format!("{finding}, or go without it with --allow-missing-meshes");
                return Err(fault.with_remedy(remedy));
            }
            report.warn(fault);
        }
        summary(&self.missing_visuals, "visual").into_iter().for_each(|fault| report.warn(fault));
        let mut warnings = self.warnings;
        warnings.dedup();
        let (lost, others): (Vec<_>, Vec<_>) = warnings.into_iter().partition(|it| it.kind() == FaultKind::NotFound);
        if let Some(first) = lost.first() {
            let more = if lost.len() > 1 { format!("; {} more like it", lost.len() - 1) } else { String::new() };
            report.warn(Fault::new(FaultKind::NotFound, format!("{first}{more}")));
        }
        others.into_iter().for_each(|warning| report.warn(warning));
        Ok(self.library.into_assets())
    }
}

/// The first absence in full, since the rest nearly always have the same cause, and then who else is affected.
fn summary(absences: &[Absence], role: &str) -> Option<Fault> {
    let (Absence { fault, .. }, rest) = absences.split_first()?;
    let mut others: Vec<_> = rest.iter().map(|absence| quoted(absence.link)).collect();
    others.dedup();
    let others = if rest.is_empty() { String::new() } else { format!("; so are those of {}", listed(&others)) };
    let summary = Fault::new(fault.kind(), format!("the {role} mesh is missing: {}{others}", fault.problem()));
    Some(summary.with_field(fault.field()).with_remedy(fault.remedy()).at(fault.location().cloned()))
}

fn mesh_shape(asset: String, scale: [f64; 3], collision: MeshCollision) -> Kind {
    Kind::Mesh(MeshShape { asset, scale: (scale != [1.0; 3]).then(|| scale.into()), collision: collision.into() })
}

/// PyBullet's `concave`, on the collision or its link.
fn mesh_collision(collision: Element) -> MeshCollision {
    match collision.node.ancestors().find_map(|node| node.attribute("concave")) {
        None | Some("no" | "false" | "0") => MeshCollision::Unspecified,
        Some(_) => MeshCollision::Triangles,
    }
}
