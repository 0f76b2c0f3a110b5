use tickd_proto::Fault;

use crate::{Context, File, Reading};

pub fn read(_file: &File, _context: &Context, _keyframe: Option<&str>) -> Result<Reading, Fault> {
    Err(Fault::invalid("", "MJCF cannot be read yet"))
}
