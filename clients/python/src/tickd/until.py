"""Conditions for `World.run_until`, which the server checks after every tick.

    world.run_until(tickd.until.contact("ball", "floor"), tickd.until.at_rest(), limit=5)

Bodies are given as names or patterns, as in `tickd.bodies`.
"""

from collections.abc import Iterable

from tickd._core import arguments
from tickd.v1 import service_pb2
from tickd.v1.service_pb2 import Condition

__all__ = ["Condition", "at_rest", "contact", "time", "trigger"]


def time(seconds: float) -> Condition:
    """Simulated time, counted from the last reset or load, has reached `seconds`."""
    return Condition(time=arguments.number("seconds", seconds))


def contact(body: str | None = None, other: str | None = None) -> Condition:
    """Two bodies touch, or did in this tick. One that is left out may be any."""
    return Condition(contact=_pair(body, other))


def trigger(body: str | None = None, other: str | None = None) -> Condition:
    """`other` is inside a trigger of `body`, or was in this tick. One that is left out may be any."""
    return Condition(trigger=_pair(body, other))


def at_rest(
    bodies: str | Iterable[str] | None = None,
    *,
    max_speed: float | None = None,
    max_angular_speed: float | None = None,
    duration: float | None = None,
) -> Condition:
    """Dynamic bodies have been slow for a while.

    Args:
        bodies: By default, all.
        max_speed: In m/s. By default, 0.01.
        max_angular_speed: In rad/s. By default, 0.05.
        duration: In simulated seconds, so that the top of a bounce does not count. By default, 0.25.
    """
    rest = service_pb2.AtRest(
        bodies=arguments.selection("bodies", bodies),
        max_speed=arguments.optional_number("max_speed", max_speed),
        max_angular_speed=arguments.optional_number("max_angular_speed", max_angular_speed),
        duration=arguments.optional_number("duration", duration),
    )
    return Condition(at_rest=rest)


def _pair(body: str | None, other: str | None) -> service_pb2.BodyPair:
    return service_pb2.BodyPair(
        body=arguments.optional_text("body", body), other=arguments.optional_text("other", other)
    )
