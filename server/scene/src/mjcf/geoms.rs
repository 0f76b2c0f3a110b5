//! `<geom>`: a shape that may collide, be drawn and have mass. Sites are drawn the same way.

use std::collections::HashSet;

use glam::DVec3;
use glamx::DPose3;
use tickd_proto::Fault;
use tickd_proto::v1::{Collider, MujocoFilter, Plane, Round, Shape, Visual, shape};

use super::assets::Assets;
use super::compiler::turn_z_to;
use super::document::Document;
use super::element::Element;
use super::looks::Look;
use super::report::Report;
use super::solids::{Primitive, Solid};
use super::tree::{Placed, Tree, WORLD};
use super::{friction, heightfield, looks, mass, meshes};
use crate::limits::LEAST_SIZE_M;

const TYPES: [&str; 9] = ["sphere", "capsule", "cylinder", "ellipsoid", "box", "plane", "hfield", "mesh", "sdf"];
/// MuJoCo gives no mass to a geom with less volume than this, in m^3.
const LEAST_VOLUME: f64 = 1e-14;

pub struct Geom<'a> {
    pub element: &'a Element,
    pub link: usize,
    /// In its link's frame, as is `solid`.
    pub pose: DPose3,
    pub solid: Solid,
    /// With no pose yet.
    pub collider: Option<Collider>,
    /// With no pose yet.
    pub visual: Option<Visual>,
    /// It should be drawn, but its file could not be had.
    pub is_lost: bool,
}

/// What a geom is wanted for, which decides whether its file is read at all.
#[derive(Clone, Copy, Default)]
struct Uses {
    collides: bool,
    weighs: bool,
    is_drawn: bool,
}

/// A geom's shape and place.
struct Form {
    pose: DPose3,
    shape: Option<Shape>,
    /// At a density of 1, in the geom's frame.
    solid: Solid,
}

pub fn read<'a>(
    document: &Document,
    tree: &Tree<'a>,
    assets: &mut Assets<'a>,
    report: &mut Report,
) -> Result<Vec<Geom<'a>>, Fault> {
    let pairs = document.section("contact").iter();
    let paired: HashSet<_> = pairs.flat_map(|pair| [pair.text("geom1"), pair.text("geom2")]).flatten().collect();
    let is_paired = |element: &Element| element.name().is_some_and(|name| paired.contains(name));
    tree.geoms.iter().map(|&part| Geom::read(part, is_paired(part.element), tree, assets, report)).collect()
}

impl<'a> Geom<'a> {
    fn read(
        part: Placed<'a>,
        is_paired: bool,
        tree: &Tree,
        assets: &mut Assets<'a>,
        report: &mut Report,
    ) -> Result<Self, Fault> {
        let element = part.element;
        let bits = |name| element.integer(name, 1).map(|bits| bits as u32);
        let filter = MujocoFilter { contype: bits("contype")?, conaffinity: bits("conaffinity")? };
        let collides = is_paired || filter != MujocoFilter::default();
        let look = if collides || !element.compiler.discard_visuals { looks::read(element, assets)? } else { None };
        let (mass, density) = (element.number("mass")?, element.number_or("density", 1000.0)?);
        if mass.unwrap_or(density) < 0.0 {
            return Err(element.fault(if mass.is_some() { "mass" } else { "density" }, "cannot be negative"));
        }
        let weighs = mass.unwrap_or(density) > 0.0 && mass::counts(tree, part.link, element.integer("group", 0)?);

        let mut form = Form::read(part, Uses { collides, weighs, is_drawn: look.is_some() }, assets, report)?;
        let link = &tree.links[part.link];
        let is_plane = matches!(form.shape, Some(Shape { kind: Some(shape::Kind::Plane(_)) }));
        if form.shape.as_ref().is_some_and(is_terrain) && link.mover != WORLD && (is_plane || !link.is_mocap) {
            report.note_named("a plane or a heightfield on a moving body is left out", element);
            form.shape = None;
        }
        let solid = match form.solid.mass {
            volume if weighs && volume > LEAST_VOLUME => form.solid.scaled(mass.map_or(density, |mass| mass / volume)),
            _ => Solid::NONE,
        };
        let is_floor = collides && ((link.pose * form.pose).rotation * DVec3::Z).z > 0.5;
        let creep = friction::creep(element)?;
        Ok(Self {
            element,
            link: part.link,
            pose: form.pose,
            solid: solid.moved(form.pose),
            is_lost: look.is_some() && form.shape.is_none(),
            visual: look.map(|look| form.visual(element, look, is_floor, assets)).transpose()?.flatten(),
            collider: form.shape.filter(|_| collides).map(|shape| Collider {
                shape: Some(shape),
                mujoco_filter: Some(filter),
                creep,
                ..Collider::default()
            }),
        })
    }
}

pub fn is_terrain(shape: &Shape) -> bool {
    matches!(shape.kind, Some(shape::Kind::Plane(_) | shape::Kind::Heightfield(_)))
}

/// A site's pose in its link's frame.
pub fn site_pose(site: Placed) -> Result<DPose3, Fault> {
    Ok(site.frame * segment(site.element)?.map_or(site.element.pose()?, |(pose, _)| pose))
}

/// What a site looks like, in its own frame.
pub fn site_visual<'a>(site: Placed<'a>, assets: &mut Assets<'a>) -> Result<Option<Visual>, Fault> {
    let Some(look) = looks::read(site.element, assets)? else { return Ok(None) };
    let form = Form::read(site, Uses { is_drawn: true, ..Uses::default() }, assets, &mut Report::default())?;
    form.visual(site.element, look, false, assets)
}

/// The pose and half length that `fromto` gives.
fn segment(element: &Element) -> Result<Option<(DPose3, f64)>, Fault> {
    let Some(ends) = element.array::<6>("fromto")? else { return Ok(None) };
    let (from, to) = (DVec3::from_slice(&ends), DVec3::from_slice(&ends[3..]));
    let rotation = turn_z_to(element.unit("fromto", from - to)?);
    Ok(Some((DPose3::from_parts(from.midpoint(to), rotation), from.distance(to) / 2.0)))
}

impl Form {
    fn read<'a>(part: Placed<'a>, uses: Uses, assets: &mut Assets<'a>, report: &mut Report) -> Result<Self, Fault> {
        let element = part.element;
        let mut form = Self { pose: part.pose()?, shape: None, solid: Solid::NONE };
        let kind = element.choice("type", &TYPES)?;
        let primitive = match kind {
            _ if !(uses.collides || uses.weighs || uses.is_drawn) => return Ok(form),
            "plane" => return Ok(Self { shape: Some(shape::Kind::Plane(Plane {}).into()), ..form }),
            "hfield" => return form.with_heightfield(element, uses, assets),
            "sphere" => Some(Primitive::Sphere),
            "capsule" => Some(Primitive::Capsule),
            "cylinder" => Some(Primitive::Cylinder),
            "ellipsoid" => Some(Primitive::Ellipsoid),
            "box" => Some(Primitive::Box),
            _ => None,
        };
        if let (Some(primitive), false) = (primitive, element.has("mesh")) {
            let mut size = DVec3::from(element.padded("size", [if element.tag == "site" { 0.005 } else { 0.0 }; 3])?);
            if let Some((pose, half)) = segment(element)? {
                let is_round = matches!(primitive, Primitive::Capsule | Primitive::Cylinder);
                size = if is_round { size.with_y(half) } else { DVec3::new(size.x, size.x, half) };
                form.pose = part.frame * pose;
            }
            check_size(element, primitive, size)?;
            return form.with_primitive(element, primitive, size, assets);
        }

        let asset = assets.named_by(element, "mesh")?.ok_or_else(|| element.fault("mesh", "is required"))?;
        if !asset.has("file") && (asset.has("builtin") || !asset.children.is_empty()) {
            report.note_named("a mesh that MuJoCo or a plugin generates is left out", asset);
            return Ok(form);
        }
        if kind == "sdf" {
            report.note_named("an sdf geom collides as its convex hull", element);
        }
        match (assets.mesh(asset), primitive) {
            (Err(fault), _) => uses.give_up(fault, assets)?,
            (Ok(None), _) => {}
            (Ok(Some(mesh)), Some(primitive)) => {
                let (pose, size) = mesh.fit(primitive, element.compiler.fit_bounding_box);
                form.pose *= pose;
                return form.with_primitive(element, primitive, size * element.number_or("fitscale", 1.0)?, assets);
            }
            (Ok(Some(mesh)), None) => {
                form.shape = (uses.collides || uses.is_drawn).then(|| mesh.shape(assets));
                form.solid = if uses.weighs { mesh.solid() } else { Solid::NONE };
            }
        }
        Ok(form)
    }

    fn with_primitive(
        self,
        element: &Element,
        kind: Primitive,
        size: DVec3,
        assets: &mut Assets,
    ) -> Result<Self, Fault> {
        let solid = if element.flag("shellinertia")? { kind.shell(size) } else { kind.solid(size) };
        let size = size.max(DVec3::splat(LEAST_SIZE_M));
        let round = Round { radius: size.x, length: 2.0 * size.y };
        let shape = match kind {
            Primitive::Sphere => shape::Kind::Sphere(size.x).into(),
            Primitive::Capsule => shape::Kind::Capsule(round).into(),
            Primitive::Cylinder => shape::Kind::Cylinder(round).into(),
            Primitive::Box => shape::Kind::Box((2.0 * size).to_array().into()).into(),
            Primitive::Ellipsoid => meshes::ellipsoid(size, assets),
        };
        Ok(Self { shape: Some(shape), solid, ..self })
    }

    fn with_heightfield(mut self, element: &Element, uses: Uses, assets: &mut Assets) -> Result<Self, Fault> {
        let asset = assets.named_by(element, "hfield")?.ok_or_else(|| element.fault("hfield", "is required"))?;
        match heightfield::read(asset, assets) {
            Ok(None) => {}
            Ok(Some(field)) => self.shape = Some(shape::Kind::Heightfield(field).into()),
            Err(fault) => uses.give_up(fault, assets)?,
        }
        let [half_x, half_y, height, base] = asset.padded("size", [0.0; 4])?;
        self.solid = Primitive::Box.solid(DVec3::new(half_x, half_y, height / 4.0 + base / 2.0));
        Ok(self)
    }

    fn visual(
        &self,
        element: &Element,
        look: Look,
        is_floor: bool,
        assets: &mut Assets,
    ) -> Result<Option<Visual>, Fault> {
        let Some(mut shape) = self.shape.clone() else { return Ok(None) };
        // A floor is drawn as endless as it is. A wall drawn so would hide half of the world.
        if matches!(shape.kind, Some(shape::Kind::Plane(_))) && !is_floor {
            let half = DVec3::from(element.padded("size", [0.0; 3])?).truncate();
            if half.min_element() > 0.0 {
                shape = meshes::rectangle(half, look.repeats, assets);
            }
        }
        let texture = look.texture.unwrap_or_default();
        Ok(Some(Visual { shape: Some(shape), color: Some(look.color), texture, ..Visual::default() }))
    }
}

impl Uses {
    fn give_up(self, fault: Fault, assets: &mut Assets) -> Result<(), Fault> {
        let outcome = if self.weighs { "its geoms and their mass are left out" } else { "its geoms are left out" };
        assets.give_up(fault, self.collides, outcome)
    }
}

fn check_size(element: &Element, primitive: Primitive, size: DVec3) -> Result<(), Fault> {
    let (count, meaning) = match primitive {
        Primitive::Sphere => (1, "a positive radius"),
        Primitive::Capsule | Primitive::Cylinder => (2, "a positive radius and half length"),
        Primitive::Ellipsoid | Primitive::Box => (3, "three positive half sizes"),
    };
    if size.to_array()[..count].iter().all(|&half| half > 0.0 && half.is_finite()) {
        return Ok(());
    }
    Err(element.fault("size", format!("must give {meaning}")))
}
