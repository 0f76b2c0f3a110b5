//! Reads that ask a question of a world. None changes a run.

use tickd_proto::v1;

use crate::{Error, World};

/// Methods that take a whole request, whose optional fields are many, and fill in its world.
macro_rules! queries {
    ($($(#[$doc:meta])* $method:ident: $rpc:ident($request:ident) -> $response:ident;)*) => {$(
        $(#[$doc])*
        pub async fn $method(&self, request: v1::$request) -> Result<v1::$response, Error> {
            let request = v1::$request { world: self.name().to_owned(), ..request };
            send!(self.client(), $rpc, request)
        }
    )*};
}

/// Queries. A request's `world` is filled in, so leave it to `..Default::default()`.
impl World {
    /// Reads these sensors, or all of them if none is named.
    pub async fn read_sensors(&self, sensors: &[&str]) -> Result<v1::ReadSensorsResponse, Error> {
        self.present().read_sensors(sensors).await
    }

    /// The contacts of the last physics step, with their forces: one body's, or all.
    pub async fn contacts(&self, body: Option<&str>) -> Result<v1::GetContactsResponse, Error> {
        self.present().contacts(body).await
    }

    /// The gap between two bodies' surfaces, and their nearest points.
    pub async fn distance(&self, body: &str, other: &str) -> Result<v1::GetDistanceResponse, Error> {
        let (body, other) = (body.to_owned(), other.to_owned());
        call!(self.get_distance(GetDistanceRequest, body, other))
    }

    queries! {
        /// What each ray hits first.
        cast_rays: cast_rays(CastRaysRequest) -> CastRaysResponse;
        /// The bodies that overlap a shape.
        overlap: overlap(OverlapRequest) -> OverlapResponse;
        /// The poses of links at given joint positions.
        forward_kinematics: forward_kinematics(ForwardKinematicsRequest) -> ForwardKinematicsResponse;
        /// Joint positions that put a link at a pose. A pose out of reach is no error: see `reached`.
        inverse_kinematics: inverse_kinematics(InverseKinematicsRequest) -> InverseKinematicsResponse;
        /// How a point of a link moves with each joint.
        jacobian: get_jacobian(GetJacobianRequest) -> GetJacobianResponse;
        /// A mechanism's inertia in joint coordinates.
        mass_matrix: get_mass_matrix(GetMassMatrixRequest) -> GetMassMatrixResponse;
        /// The efforts that a motion needs.
        inverse_dynamics: inverse_dynamics(InverseDynamicsRequest) -> InverseDynamicsResponse;
    }
}
