//! Mass, centre of mass and inertia, in f64. rapier's own sums go through an f32 eigensolver, which loses too much.

use std::iter::Sum;

use rapier3d::dynamics::MassProperties;
use rapier3d::geometry::{Shape, TypedShape};
use rapier3d::na::Matrix3;
use tickd_proto::v1::{Body, Inertia};

use crate::math::{DMat3, DPose3, DQuat, DVec3, vector};

/// Less than this counts as no mass.
const NEGLIGIBLE_KG: f64 = 1e-9;
/// The size of a body that has a mass and no shape.
const POINT_RADIUS_M: f64 = 0.01;
/// rapier reads an inertia of 0 as an infinite one, so none is below this radius of gyration.
const LEAST_GYRATION_M: f64 = 1e-4;
/// It inverts a link's inertia twice in f32, which fails for smaller ones, and errs by the square of the ratio of the
/// largest moment to the least.
const LEAST_MOMENT_KG_M2: f64 = 1e-11;
const MOST_SLENDER_LINK: f64 = 1000.0;

#[derive(Clone, Copy, Debug)]
pub struct Mass {
    pub kg: f64,
    pub center: DVec3,
    /// About the centre.
    pub inertia: DMat3,
}

impl Mass {
    pub const NONE: Self = Self { kg: 0.0, center: DVec3::ZERO, inertia: DMat3::ZERO };

    pub fn point(kg: f64, center: DVec3) -> Self {
        Self { kg, center, inertia: DMat3::IDENTITY * (0.4 * kg * POINT_RADIUS_M * POINT_RADIUS_M) }
    }

    /// Of a body that has passed the door, in its own frame.
    pub fn of(body: &Body) -> Self {
        Self { kg: body.mass(), center: vector(body.center_of_mass), inertia: tensor(body.inertia.unwrap_or_default()) }
    }

    /// Of a shape filled at 1 kg/m^3. One with no inside has none.
    pub fn of_shape(shape: &dyn Shape) -> Self {
        if let Some(compound) = shape.as_compound() {
            return compound.shapes().iter().map(|(pose, piece)| Self::of_shape(&**piece).moved((*pose).into())).sum();
        }
        if let TypedShape::ConvexPolyhedron(hull) = shape.as_typed_shape() {
            let (points, triangles) = hull.to_trimesh();
            let apex = points.first().copied().unwrap_or_default().as_dvec3();
            let corner = |index: u32| points[index as usize].as_dvec3();
            return triangles.into_iter().map(|face| Self::of_tetrahedron(apex, face.map(corner))).sum();
        }
        let filled = shape.mass_properties(1.0);
        let inertia = filled.reconstruct_inertia_matrix().as_dmat3();
        Self { kg: filled.mass().into(), center: filled.local_com.as_dvec3(), inertia }
    }

    fn of_tetrahedron(apex: DVec3, [a, b, c]: [DVec3; 3]) -> Self {
        let kg = (a - apex).cross(b - apex).dot(c - apex).abs() / 6.0;
        let center = (apex + a + b + c) / 4.0;
        let spread: DMat3 = [apex, a, b, c].into_iter().map(|corner| offset_inertia(corner - center)).sum();
        Self { kg, center, inertia: spread * (kg / 20.0) }
    }

    pub fn is_negligible(&self) -> bool {
        self.kg < NEGLIGIBLE_KG
    }

    pub fn moved(self, to_from_own: DPose3) -> Self {
        let turn = DMat3::from_quat(to_from_own.rotation.normalize());
        Self { center: to_from_own * self.center, inertia: turn * self.inertia * turn.transpose(), ..self }
    }

    pub fn scaled(self, factor: f64) -> Self {
        Self { kg: self.kg * factor, inertia: self.inertia * factor, ..self }
    }

    pub fn inertia_about(&self, point: DVec3) -> DMat3 {
        self.inertia + offset_inertia(self.center - point) * self.kg
    }

    pub fn inertia_message(&self) -> Inertia {
        let [[xx, xy, xz], [_, yy, yz], [_, _, zz]] = self.inertia.to_cols_array_2d();
        Inertia { xx, yy, zz, xy, xz, yz }
    }

    pub fn to_rapier(self, is_link: bool) -> MassProperties {
        let (moments, axes) = principal_axes(self.inertia);
        let mut least = self.kg * LEAST_GYRATION_M * LEAST_GYRATION_M;
        if is_link {
            least = least.max(moments.max_element() / MOST_SLENDER_LINK).max(LEAST_MOMENT_KG_M2);
        }
        let moments = moments.max(DVec3::splat(least)).as_vec3();
        let kg = if self.is_negligible() { 0.0 } else { self.kg as f32 };
        MassProperties::with_principal_inertia_frame(self.center.as_vec3(), kg, moments, axes.as_quat())
    }
}

impl Sum for Mass {
    fn sum<I: Iterator<Item = Self>>(masses: I) -> Self {
        let join = |a: Self, b: Self| {
            let kg = a.kg + b.kg;
            let center = if kg > 0.0 { a.center.lerp(b.center, b.kg / kg) } else { a.center };
            Self { kg, center, inertia: a.inertia_about(center) + b.inertia_about(center) }
        };
        masses.reduce(join).unwrap_or(Self::NONE)
    }
}

pub fn tensor(Inertia { xx, yy, zz, xy, xz, yz }: Inertia) -> DMat3 {
    DMat3::from_cols_array(&[xx, xy, xz, xy, yy, yz, xz, yz, zz])
}

/// The principal moments of a finite tensor, and the rotation from their frame.
pub fn principal_axes(inertia: DMat3) -> (DVec3, DQuat) {
    let diagonal = DVec3::new(inertia.x_axis.x, inertia.y_axis.y, inertia.z_axis.z);
    if inertia.abs_diff_eq(DMat3::from_diagonal(diagonal), 1e-9 * diagonal.min_element().abs()) {
        return (diagonal, DQuat::IDENTITY);
    }
    let eigen = Matrix3::from_column_slice(&inertia.to_cols_array()).symmetric_eigen();
    let axes = DMat3::from_cols_slice(eigen.eigenvectors.as_slice());
    let right_handed = DMat3::from_cols(axes.x_axis, axes.y_axis, axes.x_axis.cross(axes.y_axis));
    (DVec3::from_slice(eigen.eigenvalues.as_slice()), DQuat::from_mat3(&right_handed).normalize())
}

/// The inertia of 1 kg at an offset.
fn offset_inertia(offset: DVec3) -> DMat3 {
    DMat3::IDENTITY * offset.length_squared()
        - DMat3::from_cols(offset * offset.x, offset * offset.y, offset * offset.z)
}
