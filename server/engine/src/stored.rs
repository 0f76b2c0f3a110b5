//! Messages as they come back from a file.
//!
//! prost leaves a plain number out when it equals zero, so -0.0 comes back as 0.0. A run must not tell the two apart, or
//! its replay would give other bits.

use prost::Message;

pub fn as_stored<M: Message + Default>(message: M) -> M {
    M::decode(message.encode_to_vec().as_slice()).unwrap_or(message)
}

pub fn number_as_stored(number: f64) -> f64 {
    number + 0.0
}
