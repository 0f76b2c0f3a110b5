"""A server's refusals, as tickd's errors."""

from collections.abc import Mapping

import grpc
from google.protobuf import any_pb2, empty_pb2
from google.protobuf.message import DecodeError
from google.protobuf.unknown_fields import UnknownFieldSet

from tickd._core import errors
from tickd._core.scene import without_json_place
from tickd.v1 import binding_pb2

KINDS: dict[grpc.StatusCode, type[errors.Error]] = {
    grpc.StatusCode.INVALID_ARGUMENT: errors.InvalidArgumentError,
    grpc.StatusCode.NOT_FOUND: errors.NotFoundError,
    grpc.StatusCode.ALREADY_EXISTS: errors.AlreadyExistsError,
    grpc.StatusCode.FAILED_PRECONDITION: errors.FailedPreconditionError,
    grpc.StatusCode.RESOURCE_EXHAUSTED: errors.ResourceExhaustedError,
    grpc.StatusCode.OUT_OF_RANGE: errors.OutOfRangeError,
    grpc.StatusCode.DATA_LOSS: errors.DataLossError,
    grpc.StatusCode.ABORTED: errors.AbortedError,
    grpc.StatusCode.PERMISSION_DENIED: errors.PermissionDeniedError,
    grpc.StatusCode.INTERNAL: errors.InternalError,
}
# The number of `details` in google.rpc.Status.
_DETAILS_FIELD = 3


def refusal(code: grpc.StatusCode, message: str, details: Mapping[str, str]) -> errors.Error:
    """Makes the error for one of `KINDS`."""
    error = KINDS[code](shortened := without_json_place(message))
    hidden = () if shortened == message else ("line", "column")
    error.details = {key: value for key, value in details.items() if key not in hidden}
    return error


def read_details(status: bytes) -> Mapping[str, str]:
    """Gives the metadata of a google.rpc.Status's ErrorInfo. Their classes would be one more package to install."""
    try:
        fields = UnknownFieldSet(empty_pb2.Empty.FromString(status))
        for field in (fields[index] for index in range(len(fields))):
            if field.field_number == _DETAILS_FIELD:
                detail = any_pb2.Any.FromString(field.data)
                if detail.type_url.endswith("/google.rpc.ErrorInfo"):
                    # Both have their metadata in the same field.
                    return binding_pb2.Refusal.FromString(detail.value).metadata
    except (DecodeError, TypeError):
        pass
    return {}
