use std::{error::Error as _, io, path::PathBuf};

use tickd_proto::Fault;
use tonic::Code;

/// Why a call failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The server said no, and why.
    #[error(transparent)]
    Refused(#[from] Fault),
    /// No server answered, or the connection broke.
    #[error("cannot reach tickd at {address}: {reason}")]
    Unreachable { address: String, reason: String },
    /// The address or token cannot be used.
    #[error("{0}")]
    BadSetting(String),
    /// A scene file could not be read.
    #[error("cannot read {}: {reason}", path.display())]
    File { path: PathBuf, reason: io::Error },
    /// The other end did not speak tickd's protocol.
    #[error("unexpected reply: {0}")]
    Protocol(String),
}

impl Error {
    pub(crate) fn from_status(status: &tonic::Status, address: &str) -> Self {
        if let Some(fault) = Fault::from_status(status) {
            return Self::Refused(fault);
        }
        // Only a status made on this side, by the transport, has a source.
        match status.source() {
            Some(cause) => Self::unreachable(address, cause),
            None if status.code() == Code::Unavailable => Self::unreachable(address, status),
            None => Self::Protocol(format!("{:?} from {address}: {}", status.code(), status.message())),
        }
    }

    /// The outer layers of a transport error only say "transport error", so this keeps the innermost.
    pub(crate) fn unreachable(address: &str, mut cause: &dyn std::error::Error) -> Self {
        while let Some(inner) = cause.source() {
            cause = inner;
        }
        Self::Unreachable { address: address.to_owned(), reason: cause.to_string() }
    }

    pub(crate) fn protocol(cause: impl ToString) -> Self {
        Self::Protocol(cause.to_string())
    }
}

/// A field that the schema says is always set.
pub(crate) fn required<T>(field: Option<T>, name: &str) -> Result<T, Error> {
    field.ok_or_else(|| Error::Protocol(format!("{name} is missing")))
}
