use tickd_proto::v1::{Inertia, Moment, Quantity, sensor, sensor_reading::Kind};
use tickd_proto::{Fault, column};

use super::{Item, Pick, Selection};
use crate::math::{self, DVec3};
use crate::queries::{Query, View};

impl Query for Selection {
    type Answer = (Moment, Vec<f64>);

    fn answer(&self, view: &View) -> Result<Self::Answer, Fault> {
        let mut values = Vec::with_capacity(self.names.len());
        for pick in &self.picks {
            let start = values.len();
            if read(pick, view, &mut values).is_none() || values.len() != start + pick.width {
                return Err(pick.gone());
            }
        }
        Ok((view.at.unwrap_or_default(), values))
    }
}

fn read(Pick { item, thing, .. }: &Pick, view: &View, out: &mut Vec<f64>) -> Option<()> {
    use Quantity::*;
    let (physics, layout) = (view.physics, view.physics.layout());
    let joint = || layout.joints.id_of(thing).map(|id| physics.joint(id));
    let body = || layout.bodies.id_of(thing).map(|id| &layout.bodies[id]);
    let motion = || layout.bodies.id_of(thing).map(|id| physics.motion(id));
    let quantity = match *item {
        Item::Plain(quantity) => quantity,
        Item::BallRotation => return joint().map(|it| out.extend(it.placement.ball_rotation.to_array())),
        Item::BallVelocity => return joint().map(|it| out.extend(it.placement.ball_velocity.to_array())),
    };
    match quantity {
        JointPosition => out.push(joint()?.placement.position),
        JointVelocity => out.push(joint()?.placement.velocity),
        JointEffort => out.push(joint()?.effort),
        JointTargetPosition => out.push(joint().map(|it| it.motor.position.unwrap_or(it.placement.position))?),
        JointTargetVelocity => out.push(joint()?.motor.velocity.unwrap_or(0.0)),
        JointKp => out.push(physics.gains(layout.joints.id_of(thing)?).kp?),
        JointKd => out.push(physics.gains(layout.joints.id_of(thing)?).kd?),
        JointDamping => out.push(joint()?.joint.damping),
        JointFriction => out.push(joint()?.joint.friction),
        JointArmature => out.push(joint()?.joint.armature),
        ActuatorControl => out.push(physics.control(layout.actuators.id_of(thing)?)),
        BodyPosition => out.extend(motion()?.pose.translation.to_array()),
        BodyRotation => out.extend(motion()?.pose.rotation.to_array()),
        BodyVelocity => out.extend(motion()?.twist.linear.to_array()),
        BodyAngularVelocity => out.extend(motion()?.twist.angular.to_array()),
        BodyLocalVelocity => {
            out.extend(motion().map(|it| it.pose.inverse_transform_vector(it.twist.linear))?.to_array())
        }
        BodyLocalAngularVelocity => {
            out.extend(motion().map(|it| it.pose.inverse_transform_vector(it.twist.angular))?.to_array())
        }
        BodyContactForce => {
            let points = physics.contact_points_of(layout.bodies.id_of(thing)?);
            out.extend(points.map(|point| point.force).sum::<DVec3>().to_array());
        }
        BodyMass => out.push(body()?.mass()),
        BodyCenterOfMass => out.extend(math::vector(body()?.center_of_mass).to_array()),
        BodyInertia => {
            let Inertia { xx, yy, zz, xy, xz, yz } = body()?.inertia?;
            out.extend([xx, yy, zz, xy, xz, yz]);
        }
        BodyFriction => out.push(body()?.colliders.first()?.friction()),
        SensorReading => read_sensor(layout.sensors.id_of(thing)?, view, out)?,
        Gravity => out.extend(physics.gravity().to_array()),
        Unspecified | BodyForce | BodyTorque | State => return None,
    }
    Some(())
}

fn read_sensor(id: u32, view: &View, out: &mut Vec<f64>) -> Option<()> {
    match view.read_sensor(id)? {
        Kind::Contact(contact) => out.extend(contact.force?.to_array()),
        Kind::Imu(imu) => {
            out.extend(imu.rotation?.to_array());
            out.extend([imu.angular_velocity?, imu.acceleration?].into_iter().flat_map(|it| it.to_array()));
        }
        Kind::Ranges(image) => {
            // A policy cannot take an infinity.
            let max = match view.physics.layout().sensors[id].kind? {
                sensor::Kind::Ray(ray) => ray.max_range,
                sensor::Kind::Lidar(lidar) => lidar.max_range,
                sensor::Kind::Camera(camera) => camera.max_range,
                _ => None,
            }?;
            out.extend(column::numbers::<f32>("", &image.distances).ok()?.into_iter().map(|it| f64::from(it).min(max)));
        }
    }
    Some(())
}
