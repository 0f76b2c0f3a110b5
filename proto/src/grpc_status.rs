//! A [`Fault`] as a gRPC status with standard error details, and back.

use std::collections::HashMap;

use tonic::{Code, Status};
use tonic_types::{ErrorDetails, StatusExt};

use crate::v1::Refusal;
use crate::{Fault, FaultKind, Location};

const DOMAIN: &str = "tickd";

const KINDS: [(FaultKind, Code, &str); 12] = [
    (FaultKind::InvalidArgument, Code::InvalidArgument, "INVALID_ARGUMENT"),
    (FaultKind::NotFound, Code::NotFound, "NOT_FOUND"),
    (FaultKind::AlreadyExists, Code::AlreadyExists, "ALREADY_EXISTS"),
    (FaultKind::FailedPrecondition, Code::FailedPrecondition, "FAILED_PRECONDITION"),
    (FaultKind::ResourceExhausted, Code::ResourceExhausted, "RESOURCE_EXHAUSTED"),
    (FaultKind::Aborted, Code::Aborted, "ABORTED"),
    (FaultKind::OutOfRange, Code::OutOfRange, "OUT_OF_RANGE"),
    (FaultKind::DataLoss, Code::DataLoss, "DATA_LOSS"),
    (FaultKind::Unauthenticated, Code::Unauthenticated, "UNAUTHENTICATED"),
    (FaultKind::PermissionDenied, Code::PermissionDenied, "PERMISSION_DENIED"),
    (FaultKind::Unavailable, Code::Unavailable, "UNAVAILABLE"),
    (FaultKind::Internal, Code::Internal, "INTERNAL"),
];

fn code_and_reason(fault: &Fault) -> (Code, &'static str) {
    let known = KINDS.iter().find(|(kind, ..)| *kind == fault.kind());
    known.map_or((Code::Unknown, "UNKNOWN"), |&(_, code, reason)| (code, reason))
}

impl From<Fault> for Status {
    fn from(fault: Fault) -> Self {
        let (code, reason) = code_and_reason(&fault);
        let Refusal { message, metadata, .. } = fault.into();
        Status::with_error_details(
            code,
            message,
            ErrorDetails::with_error_info(reason, DOMAIN, HashMap::from_iter(metadata)),
        )
    }
}

impl From<Fault> for Refusal {
    fn from(fault: Fault) -> Self {
        let mut metadata = vec![
            ("field", fault.field().to_owned()),
            ("value", fault.value().to_owned()),
            ("problem", fault.problem().to_owned()),
            ("remedy", fault.remedy().to_owned()),
        ];
        if let Some(Location { file, line, column }) = fault.location() {
            metadata.extend([("file", file.clone()), ("line", line.to_string()), ("column", column.to_string())]);
        }
        let metadata = metadata
            .into_iter()
            .filter(|(_, value)| !value.is_empty())
            .map(|(key, value)| (key.to_owned(), value))
            .collect();
        Self { code: code_and_reason(&fault).0.into(), message: fault.to_string(), metadata }
    }
}

#[doc(hidden)]
impl Fault {
    /// The fault that a tickd server sent. `None` for a status from anywhere else, such as the transport.
    pub fn from_status(status: &Status) -> Option<Self> {
        let info = status.get_details_error_info().filter(|info| info.domain == DOMAIN)?;
        let metadata = info.metadata.into_iter().collect();
        Self::from_refusal(&Refusal { code: status.code().into(), message: String::new(), metadata })
    }

    /// `None` for a code that tickd never sends.
    pub fn from_refusal(refusal: &Refusal) -> Option<Self> {
        let &(kind, ..) = KINDS.iter().find(|(_, code, _)| i32::from(*code) == refusal.code)?;
        let text = |key: &str| refusal.metadata.get(key).cloned().unwrap_or_default();
        let place = text("line").parse().ok().zip(text("column").parse().ok());
        let location = place.map(|(line, column)| Location { file: text("file"), line, column });
        let fault = Fault::new(kind, text("problem")).with_field(text("field")).with_value(text("value"));
        Some(fault.with_remedy(text("remedy")).at(location))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fault_survives_the_trip() {
        let location = Location { file: "a.yaml".into(), line: 3, column: 11 };
        let fault = Fault::invalid("mass", "must be positive").with_value(-1).with_remedy("fix it").at(Some(location));
        let status = Status::from(fault.clone());
        assert_eq!(status.code(), Code::InvalidArgument);
        assert_eq!(Fault::from_status(&status), Some(fault));
        assert_eq!(Fault::from_status(&Status::unavailable("connection reset")), None);
    }
}
