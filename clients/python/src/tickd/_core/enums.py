"""The schema's enums as the words that scene files use: RUN_MODE_HEADLESS_FAST is "headless_fast"."""

from functools import cache

from google.protobuf.descriptor import EnumDescriptor
from google.protobuf.message import Message

from tickd._core.errors import invalid


def word_of(message: Message, field: str) -> str:
    """Reads an enum field. A value from a newer server is "unknown"."""
    return _words(message.DESCRIPTOR.fields_by_name[field].enum_type).get(getattr(message, field), "unknown")


def number_of(message: Message, field: str, word: object) -> int:
    """Finds the value that a word means in an enum field."""
    words = _words(message.DESCRIPTOR.fields_by_name[field].enum_type)
    for number, candidate in words.items():
        if isinstance(word, str) and word == candidate:
            return number
    raise invalid(field, word, "must be " + " or ".join(map(repr, words.values())))


@cache
def _words(enum: EnumDescriptor) -> dict[int, str]:
    unspecified, *values = enum.values
    prefix = unspecified.name.removesuffix("UNSPECIFIED")
    return {value.number: value.name.removeprefix(prefix).lower() for value in values}
