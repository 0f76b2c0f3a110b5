//! Each link's mass and inertia. A mass is only made up where a part could not move without one.

use glam::{DMat3, DVec3};
use tickd_proto::Fault;
use tickd_proto::v1::{Body, BodyKind, Inertia};

use super::element::Element;
use super::tree::{Kind, Tree};

/// That of water, which MuJoCo assumes too.
const DENSITY_KG_M3: f64 = 1000.0;
/// A lighter link is a frame whose author wanted to dodge a zero.
const LEAST_MASS_KG: f64 = 1e-9;
/// A thin plate's moments, rounded to a few digits, break the triangle inequality by up to this share of their sum.
const ROUNDING: f64 = 1e-3;

#[derive(Clone, Copy)]
pub struct Mass {
    source: Source,
    /// Whether nothing can move it.
    pub is_static: bool,
    /// Whether it is a root that must be a fixed body.
    is_anchor: bool,
}

#[derive(Clone, Copy)]
enum Source {
    File(f64),
    Geometry,
    Nothing,
}

/// Links that fixed joints make into one rigid part.
#[derive(Clone, Copy, Default)]
struct Part {
    has_mass: bool,
    has_unweighed_geometry: bool,
}

/// Decides where each link's mass comes from. `bodies` already have their shapes.
pub fn plan(tree: &Tree, bodies: &[Body]) -> Result<Vec<Mass>, Fault> {
    let given = tree.links.iter().map(|link| given_mass(link.element)).collect::<Result<Vec<_>, _>>()?;
    let kind = |link: usize| tree.links[link].edge.map(|edge| tree.edges[edge].kind);
    let is_unweighed = |link: usize| given[link].is_none() && has_shapes(&bodies[link]);

    // Each part is known by its topmost link.
    let mut tops: Vec<_> = (0..tree.links.len()).collect();
    let mut parts = vec![Part::default(); tops.len()];
    for &link in &tree.downward {
        if let (Some(Kind::Fixed), Some(parent)) = (kind(link), tree.parent(link)) {
            tops[link] = tops[parent];
        }
        parts[tops[link]].has_mass |= given[link].is_some_and(|mass| mass > 0.0);
        parts[tops[link]].has_unweighed_geometry |= is_unweighed(link);
    }

    let plan = |(link, &top): (usize, &usize)| {
        let (part, is_world) = (parts[top], tree.links[top].is_world);
        let is_free = matches!(kind(top), None | Some(Kind::Floating)) && !is_world;
        let is_weightless_base = is_free && !part.has_mass && (given[top].is_some() || !part.has_unweighed_geometry);
        let is_static = is_world || is_weightless_base || kind(top) == Some(Kind::Fixed);
        let element = tree.links[link].element;
        if is_weightless_base && link == top {
            element.note("a base with no mass cannot move, so it is fixed to the world, as in PyBullet");
        }
        let source = match given[link] {
            Some(mass) if mass > 0.0 => Source::File(mass),
            Some(_) if !is_static => {
                if !part.has_mass && !part.has_unweighed_geometry && has_shapes(&bodies[link]) {
                    element.note("has geometry and a joint that moves, but a mass of 0, which is kept");
                }
                Source::File(0.0)
            }
            _ if !is_unweighed(link) || is_world => Source::Nothing,
            _ if part.has_mass || is_static => {
                element.note("has geometry but no inertial mass, and adds none to what it is fixed to");
                Source::Nothing
            }
            _ => {
                element.note("has no inertial mass, so mass and inertia are derived from the geometry, at 1000 kg/m^3");
                Source::Geometry
            }
        };
        Mass { source, is_static, is_anchor: link == top && (is_world || is_weightless_base) }
    };
    Ok(tops.iter().enumerate().map(plan).collect())
}

fn has_shapes(body: &Body) -> bool {
    !body.colliders.is_empty() || !body.visuals.is_empty()
}

fn given_mass(link: Element) -> Result<Option<f64>, Fault> {
    let Some(element) = link.descend(&["inertial", "mass"]) else { return Ok(None) };
    let mass = element.number("value")?;
    if mass.is_some_and(|mass| mass < 0.0) {
        element.note("a negative mass is taken as none given");
        return Ok(None);
    }
    Ok(mass.map(|mass| if mass < LEAST_MASS_KG { 0.0 } else { mass }))
}

impl Mass {
    pub fn apply(self, link: Element, body: &mut Body) -> Result<(), Fault> {
        if self.is_anchor {
            body.set_kind(BodyKind::Fixed);
        }
        match (self.source, link.child("inertial")) {
            (Source::File(mass), Some(inertial)) => {
                let frame = inertial.origin()?;
                let turn = DMat3::from_quat(frame.rotation);
                body.mass = Some(mass);
                body.center_of_mass = Some(frame.translation.to_array().into());
                let problem = match tensor(inertial)? {
                    Some(tensor) if is_possible(tensor) => {
                        body.inertia = Some(message(turn * tensor * turn.transpose()));
                        if mass == 0.0 {
                            inertial.note("has an inertia but no mass; both are kept, as in Pinocchio");
                        }
                        return Ok(());
                    }
                    _ if mass == 0.0 => return Ok(()),
                    Some(tensor) if tensor != DMat3::ZERO => "the inertia is impossible for any solid",
                    _ => "the inertia is missing or zero",
                };
                let repair = if has_shapes(body) { "is derived from the geometry" } else { "is that of a small ball" };
                inertial.note(format!("{problem}, so it {repair}; the mass is kept"));
            }
            (Source::Geometry, _) => body.density = Some(DENSITY_KG_M3),
            _ => body.mass = Some(0.0),
        }
        Ok(())
    }
}

fn tensor(inertial: Element) -> Result<Option<DMat3>, Fault> {
    let Some(inertia) = inertial.child("inertia") else { return Ok(None) };
    let entry = |name| inertia.any_numbers(name).map(|number| number.map_or(0.0, |[number]| number));
    let (xy, xz, yz) = (entry("ixy")?, entry("ixz")?, entry("iyz")?);
    Ok(Some(DMat3::from_cols_array(&[entry("ixx")?, xy, xz, xy, entry("iyy")?, yz, xz, yz, entry("izz")?])))
}

/// Every principal moment is positive, and none is more than the sum of the other two.
fn is_possible(tensor: DMat3) -> bool {
    let trace = tensor.x_axis.x + tensor.y_axis.y + tensor.z_axis.z;
    let is_positive =
        |m: DMat3| m.x_axis.x > 0.0 && glam::DMat2::from_mat3(m).determinant() > 0.0 && m.determinant() > 0.0;
    is_positive(tensor) && is_positive(DMat3::from_diagonal(DVec3::splat(trace * (1.0 + ROUNDING) / 2.0)) - tensor)
}

fn message(DMat3 { x_axis: x, y_axis: y, z_axis: z }: DMat3) -> Inertia {
    Inertia { xx: x.x, yy: y.y, zz: z.z, xy: x.y, xz: x.z, yz: y.z }
}
