use tickd_proto::Fault;
use tickd_proto::v1::Actuator;

use super::control::find_movable;
use super::values::{each, name, number, range};
use crate::layout::Layout;
use crate::limits::{EFFORT, GEAR};

pub fn admit_actuator(mut actuator: Actuator, layout: &Layout, warnings: &mut Vec<Fault>) -> Result<Actuator, Fault> {
    name("name", &actuator.name)?;
    if actuator.joints.is_empty() {
        return Err(Fault::invalid("joints", "must name at least one joint"));
    }
    actuator.joints = each("joints", actuator.joints, warnings, |mut transmission, _| {
        find_movable("joint", &transmission.joint, layout)?;
        number("gear", *transmission.gear.get_or_insert(1.0), GEAR).map(|_| transmission)
    })?;
    let gain = *actuator.gain.get_or_insert(1.0);
    let Actuator { bias, stiffness, damping, control, .. } = actuator;
    let numbers =
        [("gain", gain), ("bias", bias), ("stiffness", stiffness), ("damping", damping), ("control", control)];
    for (field, value) in numbers {
        number(field, value, EFFORT)?;
    }
    range("control_range", actuator.control_range)?;
    range("force_range", actuator.force_range)?;
    Ok(actuator)
}
