"""What happened in a tick."""

from collections.abc import Iterable
from dataclasses import dataclass

from tickd._core import enums
from tickd.v1 import state_pb2


@dataclass(frozen=True, slots=True)
class Event:
    """Two bodies began or ceased to touch, or scheduled commands were refused or repaired.

    Attributes:
        kind: "contact_begin", "contact_end", "trigger_enter", "trigger_exit" or "warning".
        body: For a trigger event, the body that has the trigger. Otherwise the one with the lower id.
        other: The other body.
        epoch: The epoch in which it happened.
        tick: The tick in which it happened.
        time: The end of the physics step in which it happened, in simulated seconds.
        message: The text of a warning, which has no bodies.
    """

    kind: str
    body: str
    other: str
    epoch: int
    tick: int
    time: float
    message: str = ""


def read_events(messages: Iterable[state_pb2.Event]) -> tuple[Event, ...]:
    """Reads the events of a reply."""
    return tuple(
        Event(enums.word_of(it, "kind"), it.body, it.other, it.epoch, it.tick, it.time, it.message) for it in messages
    )
