//! Fx2D's flat shapes, as solids that meet each other as the flat ones would.

use std::f64::consts::{FRAC_PI_2, TAU};

use glam::{DQuat, DVec2};
use tickd_proto::Fault;
use tickd_proto::v1::{Hull, Round, shape::Kind};

use super::plane::{self, DEPTH_M, Pose};
use super::{ignored, not_negative};
use crate::yaml::Value;

/// A line has to be a solid to collide, and thicker still to be seen.
const LINE_THICKNESS_M: f64 = 0.002;
const DRAWN_LINE_THICKNESS_M: f64 = 0.06;
/// The longest step along an arc. It keeps an inertia within 0.1%.
const ARC_STEP_RAD: f64 = TAU / 72.0;

pub enum Geometry {
    Circle(f64),
    Rectangle(DVec2),
    /// What lies within `radius` of a convex polygon, counter-clockwise. A capsule has two corners.
    Convex {
        corners: Vec<DVec2>,
        radius: f64,
    },
    Line(Vec<DVec2>),
}

/// A solid, and where it lies in its geometry's frame.
pub struct Piece {
    pub kind: Kind,
    pub pose: Pose,
    /// Lays a shape that is round about Z along the axis that it needs.
    pub tilt: DQuat,
}

impl Geometry {
    pub fn read(map: &Value, warnings: &mut Vec<Fault>) -> Result<Self, Fault> {
        let kinds = ["circle", "capsule", "rectangle", "polygon", "chain", "edge"];
        warnings.extend(map.unknown_keys(&[&kinds[..], &["radius"]].concat())?.map(ignored));
        let mut given = kinds.iter().filter_map(|&kind| Some((kind, map.get(kind)?)));
        let (kind, value) = given.next().ok_or_else(|| map.fault(format!("must have one of {}", kinds.join(", "))))?;
        warnings.extend(given.map(|(_, other)| other.fault(format!("is ignored, as there is also a {kind}"))));
        let radius = map.or_default("radius", not_negative)?;
        if radius > 0.0 && !matches!(kind, "rectangle" | "polygon") {
            warnings.extend(map.get("radius").map(|it| it.fault("is ignored: only a rectangle or a polygon grows")));
        }
        Ok(match kind {
            "circle" => Self::Circle(positive(&value)?),
            "capsule" => capsule(&value, warnings)?,
            "rectangle" => {
                let size = DVec2::from(value.tuple(["width", "height"], positive)?);
                let corners = [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]].map(|it| size * DVec2::from(it));
                if radius > 0.0 { Self::Convex { corners: corners.into(), radius } } else { Self::Rectangle(size) }
            }
            "polygon" => Self::Convex { corners: polygon(&value)?, radius },
            "chain" => Self::Line(points(&value, 3)?),
            _ => Self::Line(points(&value, 2).and_then(|_| value.tuple(["a", "b"], plane::pair))?.into()),
        })
    }

    /// Spheres and capsules stand in for discs and rounded edges: in the plane they are the same, and exact.
    pub fn colliders(&self) -> Vec<Piece> {
        match self {
            Self::Circle(radius) => vec![Piece::centred(Kind::Sphere(*radius))],
            Self::Rectangle(size) => vec![Piece::centred(Kind::Box([size.x, DEPTH_M, size.y].into()))],
            Self::Convex { corners, radius } if corners.len() == 2 => vec![rod(corners[0], corners[1], *radius)],
            Self::Convex { corners, radius } => {
                let rim = edges(corners).filter(|_| *radius > 0.0).map(|(from, to)| rod(from, to, *radius));
                std::iter::once(prism(corners)).chain(rim).collect()
            }
            Self::Line(points) => strips(points, LINE_THICKNESS_M),
        }
    }

    pub fn visuals(&self) -> Vec<Piece> {
        match self {
            Self::Circle(radius) => {
                let disc = Piece::centred(Kind::Cylinder(Round { radius: *radius, length: DEPTH_M }));
                vec![Piece { tilt: DQuat::from_rotation_x(FRAC_PI_2), ..disc }]
            }
            Self::Rectangle(_) => self.colliders(),
            Self::Convex { corners, radius } => vec![prism(&grown(corners, *radius))],
            Self::Line(points) => strips(points, DRAWN_LINE_THICKNESS_M),
        }
    }

    /// Of 1 kg spread evenly over it, about its origin, in kg m^2.
    pub fn inertia(&self) -> f64 {
        match self {
            Self::Circle(radius) => radius * radius / 2.0,
            Self::Rectangle(size) => size.length_squared() / 12.0,
            Self::Convex { corners, radius } => {
                let outline = grown(corners, *radius);
                let moment = |(a, b): (DVec2, DVec2)| a.perp_dot(b) * (a.dot(a) + a.dot(b) + b.dot(b)) / 12.0;
                edges(&outline).map(moment).sum::<f64>() / area(&outline)
            }
            Self::Line(_) => 0.0,
        }
    }
}

impl Piece {
    fn centred(kind: Kind) -> Self {
        Self { kind, pose: Pose::default(), tilt: DQuat::IDENTITY }
    }
}

fn positive(value: &Value) -> Result<f64, Fault> {
    let number = value.finite_number()?;
    if number > 0.0 { Ok(number) } else { Err(value.fault("must be more than 0")) }
}

fn capsule(value: &Value, warnings: &mut Vec<Fault>) -> Result<Geometry, Fault> {
    let [length, radius] = if value.is_map() {
        warnings.extend(value.unknown_keys(&["length", "radius"])?.map(ignored));
        [value.required("length", not_negative)?, value.required("radius", not_negative)?]
    } else {
        value.tuple(["length", "radius"], not_negative)?
    };
    let end = DVec2::new(length / 2.0, 0.0);
    match (length > 0.0, radius > 0.0) {
        (true, true) => Ok(Geometry::Convex { corners: vec![-end, end], radius }),
        (false, true) => Ok(Geometry::Circle(radius)),
        (true, false) => Ok(Geometry::Line(vec![-end, end])),
        (false, false) => Err(value.fault("has no length and no radius")),
    }
}

/// With no point twice in a row.
fn points(value: &Value, least: usize) -> Result<Vec<DVec2>, Fault> {
    let mut points = value.list(plane::pair)?;
    points.dedup();
    if points.len() >= least { Ok(points) } else { Err(value.fault(format!("needs {least} different points"))) }
}

/// Counter-clockwise, about the mean of its vertices.
fn polygon(value: &Value) -> Result<Vec<DVec2>, Fault> {
    let written = value.list(plane::pair)?;
    let mean = written.iter().sum::<DVec2>() / written.len() as f64;
    let mut corners: Vec<_> = points(value, 3)?.into_iter().map(|it| it - mean).collect();
    if corners.first() == corners.last() {
        corners.pop();
    }
    if area(&corners) < 0.0 {
        corners.reverse();
    }
    let turns: Vec<_> = turns(&corners).map(|(_, _, angle)| angle).collect();
    if turns.iter().any(|&angle| angle < -1e-6) || (turns.iter().sum::<f64>() - TAU).abs() > 1e-3 {
        return Err(value.fault("is not convex").with_remedy("split it into several entities, or use a chain"));
    }
    if area(&corners) > 0.0 { Ok(corners) } else { Err(value.fault("has no area")) }
}

fn edges(corners: &[DVec2]) -> impl Iterator<Item = (DVec2, DVec2)> + Clone {
    corners.iter().copied().zip(corners.iter().copied().cycle().skip(1))
}

fn area(corners: &[DVec2]) -> f64 {
    edges(corners).map(|(a, b)| a.perp_dot(b) / 2.0).sum()
}

/// Each corner, the outward normal of the edge that comes to it, and how far the outline turns there.
fn turns(corners: &[DVec2]) -> impl Iterator<Item = (DVec2, DVec2, f64)> {
    edges(corners).zip(edges(corners).cycle().skip(1)).map(|((before, corner), (_, after))| {
        let (incoming, outgoing) = ((corner - before).normalize(), (after - corner).normalize());
        let sine = if corners.len() == 2 { 0.0 } else { incoming.perp_dot(outgoing) };
        (corner, -incoming.perp(), DVec2::new(incoming.dot(outgoing), sine).to_angle())
    })
}

/// The outline that lies `radius` outside a polygon.
fn grown(corners: &[DVec2], radius: f64) -> Vec<DVec2> {
    if radius == 0.0 {
        return corners.to_vec();
    }
    let arc = |(corner, normal, angle): (DVec2, DVec2, f64)| {
        let steps = (angle / ARC_STEP_RAD).ceil().max(1.0);
        (0..=steps as u32)
            .map(move |it| corner + radius * DVec2::from_angle(angle * f64::from(it) / steps).rotate(normal))
    };
    turns(corners).flat_map(arc).collect()
}

fn prism(outline: &[DVec2]) -> Piece {
    let points = outline.iter().flat_map(|it| [-0.5, 0.5].map(|side| [it.x, side * DEPTH_M, it.y].into()));
    Piece::centred(Kind::Hull(Hull { points: points.collect(), triangles: Vec::new() }))
}

fn rod(from: DVec2, to: DVec2, radius: f64) -> Piece {
    Piece {
        kind: Kind::Capsule(Round { radius, length: from.distance(to) }),
        pose: Pose { position: from.midpoint(to), angle: (to - from).to_angle() },
        tilt: DQuat::from_rotation_y(FRAC_PI_2),
    }
}

/// A box for each segment, with its left face on the line: that is the side of a chain that things land on.
fn strips(points: &[DVec2], thickness: f64) -> Vec<Piece> {
    let strip = |&[from, to]: &[DVec2; 2]| Piece {
        kind: Kind::Box([from.distance(to), DEPTH_M, thickness].into()),
        pose: Pose {
            position: from.midpoint(to) - (to - from).normalize().perp() * thickness / 2.0,
            angle: (to - from).to_angle(),
        },
        tilt: DQuat::IDENTITY,
    };
    points.array_windows().map(strip).collect()
}
