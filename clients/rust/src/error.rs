use std::{error::Error as _, io, path::PathBuf};

use tickd_proto::{Fault, FaultKind};
use tonic::{Code, Status};

/// Why a call failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The server said no, and why.
    #[error(transparent)]
    Refused(#[from] Fault),
    /// No server answered, the connection broke, or the server is shutting down.
    #[error("cannot reach tickd at {address}: {reason}")]
    #[non_exhaustive]
    Unreachable { address: String, reason: String },
    /// The address, the token or the TLS settings cannot be used.
    #[error("{0}")]
    BadSetting(String),
    /// A scene or a checkpoint file could not be read.
    #[error("cannot read {}: {reason}", path.display())]
    #[non_exhaustive]
    File { path: PathBuf, reason: io::Error },
    /// A download could not be written. Any earlier file of that name is as it was.
    #[error("cannot write {}: {reason}", path.display())]
    #[non_exhaustive]
    Save { path: PathBuf, reason: io::Error },
    /// The other end did not speak tickd's protocol.
    #[error("unexpected reply: {0}")]
    Protocol(String),
}

impl Error {
    pub(crate) fn from_status(status: &Status, address: &str) -> Self {
        match (Fault::from_status(status), status.source()) {
            (Some(fault), _) => Self::from_fault(fault, address),
            (None, Some(cause)) => Self::unreachable(address, cause),
            // A proxy in front of the server may say so too, with none of tickd's details.
            _ if status.code() == Code::PermissionDenied => {
                Self::Refused(Fault::new(FaultKind::PermissionDenied, status.message()))
            }
            _ if status.code() == Code::Unauthenticated => {
                Self::Refused(Fault::new(FaultKind::Unauthenticated, status.message()))
            }
            _ if is_cut(status) => Self::Unreachable { address: address.to_owned(), reason: status.message().into() },
            _ => Self::Protocol(format!("{:?} from {address}: {}", status.code(), status.message())),
        }
    }

    pub(crate) fn from_fault(fault: Fault, address: &str) -> Self {
        if fault.kind() == FaultKind::Unavailable { Self::unreachable(address, &fault) } else { Self::Refused(fault) }
    }

    pub(crate) fn unreachable(address: &str, cause: &dyn std::error::Error) -> Self {
        Self::Unreachable { address: address.to_owned(), reason: Self::root_cause(cause) }
    }

    /// The outer layers of a transport error only say "transport error".
    pub(crate) fn root_cause(mut cause: &dyn std::error::Error) -> String {
        while let Some(inner) = cause.source() {
            cause = inner;
        }
        cause.to_string()
    }

    /// For a server that took the connection and never answered, as one that wants TLS does to a plain client.
    pub(crate) fn suggesting_tls(self) -> Self {
        match self {
            Self::Unreachable { address, reason } if !address.starts_with("tls:") && !address.starts_with("unix:") => {
                Self::Unreachable { reason: format!("{reason}; if it uses TLS, give tls://{address}"), address }
            }
            other => other,
        }
    }

    pub(crate) fn protocol(cause: impl ToString) -> Self {
        Self::Protocol(cause.to_string())
    }
}

/// Whether the connection failed, as opposed to tickd answering. Only a status that the transport made has a source.
pub(crate) fn is_cut(status: &Status) -> bool {
    Fault::from_status(status).is_none() && (status.source().is_some() || status.code() == Code::Unavailable)
}

/// A field that the schema says is always set.
pub(crate) fn required<T>(field: Option<T>, name: &str) -> Result<T, Error> {
    field.ok_or_else(|| Error::Protocol(format!("{name} is missing")))
}
