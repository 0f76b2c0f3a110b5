"""The keywords that set a world's timing and run policy."""

from collections.abc import Mapping
from typing import Literal, TypedDict

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message

from tickd._core import arguments, enums
from tickd._core.errors import InvalidArgumentError, did_you_mean


class RunPolicy(TypedDict, total=False):
    """How a world is run. A keyword that is left out, or None, changes nothing.

    Attributes:
        driver: Who makes time pass: the server's clock, or a client's steps.
        run_mode: Whether ticks wait for the wall clock.
        real_time_factor: Simulated seconds per wall second when paced, clamped to [0.01, 10].
        paused: Whether the world is paused.
        threads: How many threads step the world. 0 chooses by its size.
        history_bytes: The memory that its history may take, whose ticks can be read, forked and rewound to. 0 keeps
            none.
        ensure_history: Without `history_bytes`: give it up to 256 MiB if it has no history.
    """

    driver: Literal["server", "client"] | None
    run_mode: Literal["paced", "headless_fast"] | None
    real_time_factor: float | None
    paused: bool | None
    threads: int | None
    history_bytes: int | None
    ensure_history: bool | None


class TimingOptions(TypedDict, total=False):
    """Overrides for a scene's timing, which `Timing` explains."""

    physics_hz: float | None
    fixed_update_hz: float | None
    render_hz: float | None
    max_catch_up_steps: int | None
    max_frame_delta: float | None
    step_policy: Literal["fixed", "scaled"] | None
    solver: Literal["fastest", "fast", "balanced", "precise"] | None


class WorldOptions(RunPolicy, TimingOptions, total=False):
    """A run policy, and overrides for the scene's timing."""


def fill(keywords: Mapping[str, object], *messages: Message) -> None:
    """Sets each keyword in the message that has a field of its name."""
    owners = {field.name: message for message in messages for field in message.DESCRIPTOR.fields}
    for name, value in keywords.items():
        if name not in owners:
            remedy = did_you_mean(name, owners) or "; besides the named arguments there are " + ", ".join(owners)
            raise InvalidArgumentError(f"{name}: unknown keyword{remedy}")
        if value is not None:
            setattr(owners[name], name, _checked(owners[name], name, value))


def _checked(message: Message, name: str, value: object) -> float:
    match message.DESCRIPTOR.fields_by_name[name].type:
        case FieldDescriptor.TYPE_ENUM:
            return enums.number_of(message, name, value)
        case FieldDescriptor.TYPE_BOOL:
            return arguments.flag(name, value)
        case FieldDescriptor.TYPE_UINT32:
            return arguments.count(name, value, bits=32)
        case FieldDescriptor.TYPE_UINT64:
            return arguments.count(name, value)
        case _:
            return arguments.number(name, value)
