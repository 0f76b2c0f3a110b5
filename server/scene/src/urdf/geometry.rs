//! A link's `<collision>` and `<visual>` elements.

use glam::{DQuat, DVec3};
use tickd_proto::v1::{Asset, Body, BodyKind, Collider, MeshCollision, MeshShape, Plane, Round, Visual, shape::Kind};
use tickd_proto::{Fault, FaultKind};

use super::element::Element;
use super::material::Materials;
use super::pose::Pose;
use super::report::{listed, quoted};
use super::xacro;
use crate::Context;
use crate::mesh::{self, Library};

/// What a flat box or cylinder is thickened to.
const THINNEST_M: f64 = 1e-5;

pub struct Shapes<'a> {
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
}

/// A mesh that could not be had.
struct Absence<'a> {
    link: &'a str,
    fault: Fault,
}

enum Geometry<'a> {
    Primitive(Kind),
    Mesh { element: Element<'a>, name: String, scale: [f64; 3] },
}

impl<'a> Shapes<'a> {
    pub fn new(robot: Element<'a>, context: &Context<'a>) -> Self {
        let (library, materials) = (Library::new(context), Materials::new(robot));
        let (first_error, missing_colliders, missing_visuals, warnings) = Default::default();
        Self { context: *context, library, materials, robot, first_error, missing_colliders, missing_visuals, warnings }
    }

    pub fn add(&mut self, link: Element<'a>, is_static: bool, body: &mut Body) -> Result<(), Fault> {
        link.children("collision").try_for_each(|collision| self.add_collider(collision, is_static, body))?;
        link.children("visual").try_for_each(|visual| self.add_visual(visual, body))?;
        // RViz draws nothing for a link with no <visual>. One whose visual was lost is drawn as its colliders.
        body.invisible = link.child("visual").is_none();
        Ok(())
    }

    fn add_collider(&mut self, collision: Element<'a>, is_static: bool, body: &mut Body) -> Result<(), Fault> {
        let Some((geometry, pose)) = geometry(collision, body)? else { return Ok(()) };
        let kinds = match geometry {
            Geometry::Primitive(kind) => vec![kind],
            Geometry::Mesh { element, name, scale } => {
                let pieces = self.library.collision_pieces(&element.report.file.path, &name, &mut self.warnings);
                let pieces = self.found(element, pieces, true);
                let how = mesh_collision(collision, is_static);
                pieces.into_iter().map(|asset| mesh_shape(asset, scale, how)).collect()
            }
        };
        let (position, rotation) = (pose.position(), pose.rotation());
        let collider = |kind: Kind| Collider { shape: Some(kind.into()), position, rotation, ..Collider::default() };
        body.colliders.extend(kinds.into_iter().map(collider));
        Ok(())
    }

    fn add_visual(&mut self, visual: Element<'a>, body: &mut Body) -> Result<(), Fault> {
        let Some((geometry, pose)) = geometry(visual, body)? else { return Ok(()) };
        let look = self.materials.look(visual, &mut self.library);
        let parts = match geometry {
            Geometry::Primitive(kind) => vec![(kind, look)],
            Geometry::Mesh { element, name, scale } => {
                let parts = self.library.visual(&element.report.file.path, &name, &mut self.warnings);
                let parts = self.found(element, parts, false);
                let shape = |asset: &String| mesh_shape(asset.clone(), scale, MeshCollision::Unspecified);
                parts.iter().map(|part| (shape(&part.asset), look.of_part(part, parts.len() == 1))).collect()
            }
        };
        body.visuals.extend(parts.into_iter().map(|(kind, look)| Visual {
            shape: Some(kind.into()),
            position: pose.position(),
            rotation: pose.rotation(),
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
    pub fn finish(self, bodies: &mut [Body]) -> Result<Vec<Asset>, Fault> {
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

        let has_visuals = bodies.iter().any(|body| !body.visuals.is_empty());
        bodies.iter_mut().for_each(|body| body.invisible &= has_visuals && !body.colliders.is_empty());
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

/// PyBullet's `concave`, which it too honours only on what does not move.
fn mesh_collision(collision: Element, is_static: bool) -> MeshCollision {
    let flag = collision.node.ancestors().find_map(|node| node.attribute("concave"));
    match flag.is_some_and(|flag| !matches!(flag, "no" | "false" | "0")) {
        true if is_static => return MeshCollision::Triangles,
        true => collision.note("concave is ignored on a link that moves: it collides as its convex hull"),
        false => {}
    }
    MeshCollision::Unspecified
}

/// The shape of a `<collision>` or `<visual>`, and its pose on the link.
fn geometry<'a>(holder: Element<'a>, body: &Body) -> Result<Option<(Geometry<'a>, Pose)>, Fault> {
    let left_out = |what: &str| {
        holder.note(format!("a <{}> {what}, and is left out", holder.tag()));
        Ok(None)
    };
    let shape =
        holder.child("geometry").and_then(|it| it.elements().find(|it| !matches!(&*it.tag(), "material" | "origin")));
    let Some(shape) = shape else { return left_out("has no geometry") };
    let mut pose = holder.origin()?;
    let tag = shape.tag();
    let size = |attribute| sizes(shape, attribute).map(|[size]| size);
    let kind = match tag.trim_start_matches("drake:") {
        "box" => solid(shape, sizes(shape, "size")?, 2).map(|size| Kind::Box(size.into())),
        "sphere" => solid(shape, [size("radius")?], 1).map(|[radius]| Kind::Sphere(radius)),
        "cylinder" => (solid(shape, [size("radius")?, size("radius")?, size("length")?], 2))
            .map(|[radius, _, length]| Kind::Cylinder(Round { radius, length })),
        "capsule" => {
            let length = size("length")?;
            solid(shape, [size("radius")?], 1).map(|[radius]| Kind::Capsule(Round { radius, length }))
        }
        "plane" if body.kind() == BodyKind::Fixed => {
            let normal = shape.numbers("normal")?.map_or(DVec3::Z, DVec3::from).normalize_or(DVec3::Z);
            pose.rotation *= DQuat::from_rotation_arc(DVec3::Z, normal);
            Some(Kind::Plane(Plane {}))
        }
        "mesh" => {
            let Some(name) = shape.text("filename") else { return left_out("names no mesh file") };
            let (name, scale) = (xacro::resolve(shape, "filename", name)?.into_owned(), scale(shape)?);
            if scale.contains(&0.0) {
                return left_out("has a mesh scale of zero");
            }
            return Ok(Some((Geometry::Mesh { element: shape, name, scale }, pose)));
        }
        _ => return left_out(&format!("is a <{tag}>, which is not simulated")),
    };
    kind.map_or_else(|| left_out("has no size"), |kind| Ok(Some((Geometry::Primitive(kind), pose))))
}

fn sizes<const N: usize>(shape: Element, attribute: &str) -> Result<[f64; N], Fault> {
    let sizes = shape.numbers::<N>(attribute)?.ok_or_else(|| shape.lacks(attribute))?;
    if sizes.iter().any(|&size| size < 0.0) {
        shape.note("a negative size is taken as positive");
    }
    Ok(sizes.map(f64::abs))
}

/// Thickens a flat shape. One with fewer than `needed` real sizes is a placeholder.
fn solid<const N: usize>(shape: Element, sizes: [f64; N], needed: usize) -> Option<[f64; N]> {
    let real = sizes.iter().filter(|&&size| size >= THINNEST_M).count();
    if (needed..N).contains(&real) {
        shape.note("a shape with no thickness is given 0.01 mm");
    }
    (real >= needed).then(|| sizes.map(|size| size.max(THINNEST_M)))
}

/// PyBullet takes one number for all three.
fn scale(mesh: Element) -> Result<[f64; 3], Fault> {
    let is_single = mesh.text("scale").is_some_and(|text| text.parse::<f64>().is_ok());
    let scale = if is_single { mesh.number("scale")?.map(|scale| [scale; 3]) } else { mesh.numbers("scale")? };
    Ok(scale.unwrap_or([1.0; 3]))
}
