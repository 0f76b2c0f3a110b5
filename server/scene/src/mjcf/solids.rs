//! Mass, centre of mass and inertia of shapes.

use std::f64::consts::PI;

use glam::{DMat3, DQuat, DVec3};
use glamx::DPose3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Solid {
    pub mass: f64,
    pub center: DVec3,
    /// About the centre.
    pub inertia: DMat3,
}

/// A shape that MuJoCo gives by up to three half sizes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Primitive {
    Sphere,
    Capsule,
    Cylinder,
    Ellipsoid,
    Box,
}

impl Solid {
    pub const NONE: Self = Self { mass: 0.0, center: DVec3::ZERO, inertia: DMat3::ZERO };

    fn centered(mass: f64, moments: DVec3) -> Self {
        Self { mass, center: DVec3::ZERO, inertia: DMat3::from_diagonal(moments) }
    }

    #[must_use]
    pub fn scaled(self, factor: f64) -> Self {
        Self { mass: self.mass * factor, center: self.center, inertia: self.inertia * factor }
    }

    #[must_use]
    pub fn moved(self, pose: DPose3) -> Self {
        let turn = DMat3::from_quat(pose.rotation);
        Self { mass: self.mass, center: pose * self.center, inertia: turn * self.inertia * turn.transpose() }
    }

    #[must_use]
    pub fn plus(self, other: Self) -> Self {
        let mass = self.mass + other.mass;
        if mass == 0.0 {
            return Self { inertia: self.inertia + other.inertia, ..self };
        }
        let apart = other.center - self.center;
        let inertia = self.inertia + other.inertia + inertia_of(outer(apart)) * (self.mass * other.mass / mass);
        Self { mass, center: self.center + apart * (other.mass / mass), inertia }
    }

    /// The principal moments, largest first, and the turn that takes X, Y and Z to their axes.
    pub fn principal(&self) -> (DVec3, DQuat) {
        const SWEEPS: usize = 8;
        let (mut matrix, mut axes) = (self.inertia, DMat3::IDENTITY);
        // Jacobi's method, which unlike the closed form is sound when two moments are equal.
        for (p, q) in [(0, 1), (0, 2), (1, 2)].repeat(SWEEPS) {
            let (product, gap) = (matrix.col(p)[q], matrix.col(q)[q] - matrix.col(p)[p]);
            if product.abs() <= 1e-14 * (matrix.col(p)[p] + matrix.col(q)[q]).abs() {
                continue;
            }
            let ratio = gap / (2.0 * product);
            let tangent = ratio.signum() / (ratio.abs() + (1.0 + ratio * ratio).sqrt());
            let cosine = 1.0 / (1.0 + tangent * tangent).sqrt();
            let mut turn = DMat3::IDENTITY;
            (turn.col_mut(p)[p], turn.col_mut(p)[q]) = (cosine, -tangent * cosine);
            (turn.col_mut(q)[p], turn.col_mut(q)[q]) = (tangent * cosine, cosine);
            (matrix, axes) = (turn.transpose() * matrix * turn, axes * turn);
        }
        let mut order = [0, 1, 2].map(|index| (matrix.col(index)[index], axes.col(index)));
        order.sort_by(|a, b| b.0.total_cmp(&a.0));
        let [(first, x), (second, y), (third, _)] = order;
        (DVec3::new(first, second, third), DQuat::from_mat3(&DMat3::from_cols(x, y, x.cross(y))).normalize())
    }

    /// No principal moment is more than the sum of the other two, beyond what rounding a thin plate's would do.
    pub fn is_possible(&self) -> bool {
        let (moments, _) = self.principal();
        moments.z >= -1e-9 * moments.x && (moments.y + moments.z) * 1.001 >= moments.x
    }

    /// The half sizes of the box that has the same mass and principal moments.
    pub fn equivalent_box(&self) -> DVec3 {
        let (moments, _) = self.principal();
        ((moments.element_sum() - 2.0 * moments) * 1.5 / self.mass).map(|square| square.max(0.0).sqrt())
    }
}

impl Primitive {
    /// At a density of 1.
    pub fn solid(self, size: DVec3) -> Solid {
        let (radius, half) = (size.x, size.y);
        let squares = size * size;
        let across = squares.element_sum() - squares;
        let round = |mass, sideways, axial| Solid::centered(mass, DVec3::new(sideways, sideways, axial));
        match self {
            Self::Sphere => Self::Ellipsoid.solid(DVec3::splat(radius)),
            Self::Ellipsoid => {
                let mass = 4.0 / 3.0 * PI * size.element_product();
                Solid::centered(mass, across * mass / 5.0)
            }
            Self::Box => Solid::centered(8.0 * size.element_product(), across * 8.0 * size.element_product() / 3.0),
            Self::Cylinder => {
                let mass = 2.0 * PI * squares.x * half;
                round(mass, mass * (squares.x / 4.0 + squares.y / 3.0), mass * squares.x / 2.0)
            }
            Self::Capsule => {
                let mass = Self::Sphere.solid(size).mass;
                let axial = 0.4 * mass * squares.x;
                round(mass, axial + mass * half * (half + 0.75 * radius), axial).plus(Self::Cylinder.solid(size))
            }
        }
    }

    /// At a mass of 1 for each unit of area: how fast the solid grows as its surface moves outward.
    pub fn shell(self, size: DVec3) -> Solid {
        let step = 1e-5 * size.x;
        let outward = if self == Self::Capsule { DVec3::X } else { DVec3::ONE } * step / 2.0;
        let (outer, inner) = (self.solid(size + outward), self.solid(size - outward));
        Solid { mass: outer.mass - inner.mass, inertia: outer.inertia - inner.inertia, ..Solid::NONE }
            .scaled(1.0 / step)
    }
}

/// How triangles bound a mass: MuJoCo's `inertia` on a mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filling {
    /// Pyramids from the middle, all counted as positive. Too heavy for a hollow mesh, but it forgives a broken one.
    Legacy,
    Exact,
    Shell,
}

/// At a density of 1.
pub fn of_triangles(triangles: &[[DVec3; 3]], filling: Filling) -> Solid {
    let area = |[a, b, c]: [DVec3; 3]| (b - a).cross(c - a).length() / 2.0;
    let weight = |[a, b, c]: [DVec3; 3]| match filling {
        Filling::Legacy => (a.dot(b.cross(c)) / 6.0).abs(),
        Filling::Exact => a.dot(b.cross(c)) / 6.0,
        Filling::Shell => area([a, b, c]),
    };
    let about = |origin: DVec3| triangles.iter().map(move |triangle| triangle.map(|corner| corner - origin));
    let mean_corner = |origin: DVec3, weight: &dyn Fn([DVec3; 3]) -> f64| {
        let add = |(total, sum), it: [DVec3; 3]| (total + weight(it), sum + weight(it) * (it[0] + it[1] + it[2]) / 3.0);
        let (total, sum): (f64, DVec3) = about(origin).fold((0.0, DVec3::ZERO), add);
        if total == 0.0 { DVec3::ZERO } else { sum / total }
    };
    let middle = mean_corner(DVec3::ZERO, &area);
    let center = middle + 0.75 * mean_corner(middle, &weight);

    let divisor = if filling == Filling::Shell { 12.0 } else { 20.0 };
    let (mut mass, mut spread) = (0.0, DMat3::ZERO);
    for triangle @ [a, b, c] in about(center) {
        let weight = weight(triangle);
        mass += weight;
        spread += (outer(a) + outer(b) + outer(c) + outer(a + b + c)) * (weight / divisor);
    }
    // Triangles that are all wound inward give the same solid, negated.
    Solid { mass, center, inertia: inertia_of(spread) }.scaled(mass.signum())
}

fn outer(vector: DVec3) -> DMat3 {
    DMat3::from_cols(vector * vector.x, vector * vector.y, vector * vector.z)
}

/// From the second moments of a mass.
fn inertia_of(spread: DMat3) -> DMat3 {
    DMat3::IDENTITY * (spread.x_axis.x + spread.y_axis.y + spread.z_axis.z) - spread
}
