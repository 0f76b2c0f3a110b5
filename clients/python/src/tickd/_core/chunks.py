"""Joins the pieces in which a large message travels."""

from collections.abc import Iterable, Iterator
from typing import TypeAlias, TypeVar

from google.protobuf.message import DecodeError, Message

from tickd._core.errors import ProtocolError
from tickd.v1 import service_pb2

_Whole = TypeVar("_Whole", bound=Message)
_Reply: TypeAlias = (
    service_pb2.DescribeResponse
    | service_pb2.WatchResponse
    | service_pb2.GetAssetResponse
    | service_pb2.RolloutResponse
)


def whole_message(replies: Iterable[_Reply], message_type: type[_Whole]) -> _Whole:
    """Reads a stream that holds one message."""
    messages = list(whole_messages(replies, message_type))
    if not messages:
        raise ProtocolError(f"the stream ended before the {message_type.__name__} did")
    return messages[0]


def whole_messages(replies: Iterable[_Reply], message_type: type[_Whole]) -> Iterator[_Whole]:
    """Yields each message of a stream whose replies hold either a whole one or a piece of one."""
    pieces: list[bytes] = []
    for reply in replies:
        part = getattr(reply, reply.WhichOneof("part") or "", None)
        if isinstance(part, message_type):
            yield part
        elif isinstance(part, service_pb2.Chunk):
            pieces.append(part.data)
            if part.last:
                data, pieces = b"".join(pieces), []
                yield _parse(data, message_type)
        else:
            raise ProtocolError(f"a reply holds neither a {message_type.__name__} nor a piece of one")


def _parse(data: bytes, message_type: type[_Whole]) -> _Whole:
    try:
        return message_type.FromString(data)
    except DecodeError as error:
        raise ProtocolError(f"the pieces do not make a {message_type.__name__}: {error}") from error
