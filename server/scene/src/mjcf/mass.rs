//! The mass and inertia of each link, by the rules of MuJoCo's compiler.

use glam::{DMat3, DVec3};
use glamx::DPose3;
use tickd_proto::Fault;

use super::compiler::Compiler;
use super::geoms::Geom;
use super::report::Report;
use super::solids::Solid;
use super::tree::{Link, Placed, Tree, WORLD};

pub fn weigh(tree: &mut Tree, geoms: &[Geom], compiler: &Compiler, report: &mut Report) -> Result<(), Fault> {
    for geom in geoms {
        let link = &mut tree.links[geom.link];
        link.solid = link.solid.plus(geom.solid);
    }
    for link in &mut tree.links[WORLD + 1..] {
        if let Some(inertial) = link.inertial.filter(|_| link.solid.mass == 0.0) {
            link.solid = explicit(inertial)?;
        }
        if link.solid.mass == 0.0 && link.inertial.is_none() {
            // MuJoCo leaves the centre of an empty body at its own `pos`, which shows once `boundmass` gives it mass.
            link.solid.center = link.element.pose()?.translation;
        }
        link.solid = bounded(link, report);
        if !link.solid.is_possible() {
            report.note("an impossible inertia is derived from the geometry instead, for", link.element, &link.name);
        }
    }
    let total: f64 = tree.links.iter().map(|link| link.solid.mass).sum();
    if compiler.total_mass > 0.0 && total > 0.0 {
        for link in &mut tree.links {
            link.solid = link.solid.scaled(compiler.total_mass / total);
        }
    }
    Ok(())
}

/// Whether a geom of this link and group adds to its mass.
pub fn counts(tree: &Tree, link: usize, group: i64) -> bool {
    let compiler = &tree.links[link].element.compiler;
    link != WORLD
        && compiler.inertia_from_geoms.unwrap_or(tree.links[link].inertial.is_none())
        && compiler.inertia_groups.contains(&(group as f64))
}

fn explicit(inertial: Placed) -> Result<Solid, Fault> {
    let element = inertial.element;
    let mass = element.number("mass")?.ok_or_else(|| element.fault("mass", "is required"))?;
    if mass < 0.0 {
        return Err(element.fault("mass", "cannot be negative"));
    }
    let inertia = match element.array("fullinertia")? {
        Some([xx, yy, zz, xy, xz, yz]) => DMat3::from_cols_array(&[xx, xy, xz, xy, yy, yz, xz, yz, zz]),
        None => DMat3::from_diagonal(element.vector("diaginertia")?.unwrap_or_default()),
    };
    Ok(Solid { mass, center: DVec3::ZERO, inertia }.moved(inertial.pose()?))
}

/// Applies `boundmass`, `boundinertia` and `balanceinertia`.
fn bounded(link: &Link, report: &mut Report) -> Solid {
    let compiler = &link.element.compiler;
    let solid = Solid { mass: link.solid.mass.max(compiler.least_mass), ..link.solid };
    let (given, axes) = solid.principal();
    let mut moments =
        if compiler.least_inertia > 0.0 { given.max(DVec3::splat(compiler.least_inertia)) } else { given };
    if compiler.balance_inertia && moments.y + moments.z < moments.x * (1.0 - 1e-12) {
        report.note("balanceinertia evened out the impossible inertia of", link.element, &link.name);
        moments = DVec3::splat(moments.element_sum() / 3.0);
    }
    if moments == given {
        return solid;
    }
    let turned = Solid { inertia: DMat3::from_diagonal(moments), ..Solid::NONE }.moved(DPose3::from_rotation(axes));
    Solid { inertia: turned.inertia, ..solid }
}
