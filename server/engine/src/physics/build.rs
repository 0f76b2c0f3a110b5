//! Messages that have passed the door, as rapier's objects.

use std::f32::consts::FRAC_1_SQRT_2;

use rapier3d::math::{Pose, Rotation, Vector};
use rapier3d::prelude::{CoefficientCombineRule, ColliderBuilder, RigidBodyBuilder, SharedShape};
use tickd_proto::v1::{Body, BodyKind, Quaternion, Round, Vec3, shape};

/// rapier's cylinders lie along Y, and ours along Z.
const Z_FROM_Y: Rotation = Rotation::from_xyzw(FRAC_1_SQRT_2, 0.0, 0.0, FRAC_1_SQRT_2);

pub fn vector(value: Option<Vec3>) -> Vector {
    Vector::from_array(value.unwrap_or_default().to_array().map(|part| part as f32))
}

pub fn rotation(value: Option<Quaternion>) -> Rotation {
    Rotation::from_array(value.unwrap_or(Quaternion::IDENTITY).to_array().map(|part| part as f32))
}

pub fn rigid_body(body: &Body, may_sleep: bool) -> RigidBodyBuilder {
    let builder = match body.kind() {
        BodyKind::Dynamic | BodyKind::Unspecified => RigidBodyBuilder::dynamic(),
        BodyKind::Fixed => RigidBodyBuilder::fixed(),
        BodyKind::Kinematic => RigidBodyBuilder::kinematic_velocity_based(),
    };
    builder
        .pose(Pose::from_parts(vector(body.position), rotation(body.rotation)))
        .linvel(vector(body.velocity))
        .angvel(vector(body.angular_velocity))
        .can_sleep(may_sleep)
}

pub fn collider(body: &Body) -> ColliderBuilder {
    let builder = match body.shape.and_then(|shape| shape.kind) {
        Some(shape::Kind::Box(extents)) => {
            let half = vector(Some(extents)) / 2.0;
            ColliderBuilder::cuboid(half.x, half.y, half.z)
        }
        Some(shape::Kind::Sphere(radius)) => ColliderBuilder::ball(radius as f32),
        Some(shape::Kind::Capsule(Round { radius, length })) => {
            ColliderBuilder::capsule_z(length as f32 / 2.0, radius as f32)
        }
        Some(shape::Kind::Cylinder(Round { radius, length })) => {
            ColliderBuilder::cylinder(length as f32 / 2.0, radius as f32)
                .position(Pose::from_parts(Vector::ZERO, Z_FROM_Y))
        }
        Some(shape::Kind::Plane(_)) | None => ColliderBuilder::new(SharedShape::halfspace(Vector::Z)),
    };
    builder
        .mass(body.mass() as f32)
        .friction(body.friction() as f32)
        .friction_combine_rule(CoefficientCombineRule::Min)
        .restitution(body.restitution() as f32)
        .restitution_combine_rule(CoefficientCombineRule::Max)
}
