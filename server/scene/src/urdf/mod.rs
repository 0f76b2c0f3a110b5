use tickd_proto::Fault;

use crate::{Context, File, Reading};

pub fn read(_file: &File, _context: &Context) -> Result<Reading, Fault> {
    Err(Fault::invalid("", "URDF cannot be read yet"))
}
