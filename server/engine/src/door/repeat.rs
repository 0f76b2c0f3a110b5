use tickd_proto::Fault;
use tickd_proto::v1::{Body, Repeat, Vec3};

use super::values::{name, required, vector};
use crate::layout::{Bulk, Layout};
use crate::limits::COORDINATE_M;

pub fn copies(body: &Body, repeat: &Repeat, layout: &Layout) -> Result<Vec<Body>, Fault> {
    let bad_count = |fault: Fault| fault.within("count").with_value(format_args!("{:?}", repeat.count));
    let &[nx @ (1..), ny @ (1..), nz @ (1..)] = repeat.count.as_slice() else {
        return Err(bad_count(Fault::invalid("", "must be three numbers, each at least 1")));
    };
    let total = u128::from(nx) * u128::from(ny) * u128::from(nz);
    layout.bodies.check_room(total, Bulk::of(body)).map_err(bad_count)?;
    let spacing = required("spacing", vector("spacing", repeat.spacing, COORDINATE_M)?)?;
    if (0..3).any(|axis| repeat.count[axis] > 1 && spacing.to_array()[axis] == 0.0) {
        return Err(Fault::invalid("spacing", "is 0 along an axis with several copies, so they would coincide"));
    }
    let origin = body.position.unwrap_or_default();
    let copy = |index: u32| {
        let [i, j, k] = [index % nx, index / nx % ny, index / (nx * ny)].map(f64::from);
        let position = Vec3::from([origin.x + i * spacing.x, origin.y + j * spacing.y, origin.z + k * spacing.z]);
        let position = vector("spacing", Some(position), COORDINATE_M)
            .map_err(|_| Fault::invalid("spacing", format!("puts a copy beyond {:e} m", COORDINATE_M.end())))?;
        let copy = Body { name: format!("{}.{index}", body.name), position, ..body.clone() };
        name("", &copy.name).map(|()| copy)
    };
    (0..total as u32).map(copy).collect()
}
