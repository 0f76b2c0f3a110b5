"""A world at one moment."""

import reprlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tickd.columns import Columns, unpack
from tickd.errors import NotFoundError, ProtocolError, did_you_mean
from tickd.status import Status
from tickd.v1 import state_pb2

# Looking for a near name among more bodies than this would make a failed lookup slow.
_MOST_NAMES_TO_SUGGEST_FROM = 1000


@dataclass(frozen=True, eq=False, slots=True)
class Body:
    """One body's state. The arrays are read-only views of a row of `Bodies`.

    Attributes:
        id: Never used twice within an epoch.
        name: Unique in its world.
        position: Of the body's frame in the world, in m.
        rotation: Of the body's frame in the world: x, y, z, w.
        velocity: Of the centre of mass, in the world frame, in m/s.
        angular_velocity: In the world frame, in rad/s.
        sleeping: Whether it is at rest and not being simulated.
    """

    id: int
    name: str
    position: NDArray[np.float32]
    rotation: NDArray[np.float32]
    velocity: NDArray[np.float32]
    angular_velocity: NDArray[np.float32]
    sleeping: bool

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Body) and all(
            np.array_equal(getattr(self, f), getattr(other, f)) for f in self.__slots__
        )

    def __repr__(self) -> str:
        arrays = ("position", "rotation", "velocity", "angular_velocity")
        shown = (f"{name}=[{', '.join(f'{number:.4g}' for number in getattr(self, name))}]" for name in arrays)
        return f"Body({self.name!r}, {', '.join(shown)}, sleeping={self.sleeping})"


@dataclass(frozen=True)
class Names:
    """The name of each row, shared by every state with the same bodies. `key` is the server's digest of them."""

    in_order: tuple[str, ...] = ()
    key: int = 0

    @cached_property
    def rows(self) -> dict[str, int]:
        """The row of each name."""
        return {name: row for row, name in enumerate(self.in_order)}


class Bodies(Mapping[str, Body]):
    """Every body's state: by name, or as read-only arrays with a row for each body, in rising order of id.

    Attributes:
        names: The name of each row.
        ids: Shape (N,).
        positions: Shape (N, 3), in m.
        rotations: Shape (N, 4): x, y, z, w.
        velocities: Shape (N, 3), in m/s.
        angular_velocities: Shape (N, 3), in rad/s.
        sleeping: Shape (N,).
    """

    def __init__(self, names: Names, columns: Columns) -> None:
        if len(names.in_order) != len(columns.ids):
            raise ProtocolError("the names do not match the bodies")
        self._names = names
        self.names = names.in_order
        self.ids = columns.ids
        self.positions = columns.positions
        self.rotations = columns.rotations
        self.velocities = columns.velocities
        self.angular_velocities = columns.angular_velocities
        self.sleeping = columns.sleeping

    def index(self, name: str) -> int:
        """Gives a body's row in the arrays."""
        if name not in self:
            raise no_such_body(name, self._names.rows)
        return self._names.rows[name]

    def __getitem__(self, name: str) -> Body:
        row = self.index(name)
        return Body(
            id=int(self.ids[row]),
            name=name,
            position=self.positions[row],
            rotation=self.rotations[row],
            velocity=self.velocities[row],
            angular_velocity=self.angular_velocities[row],
            sleeping=bool(self.sleeping[row]),
        )

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and name in self._names.rows

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __len__(self) -> int:
        return len(self.names)

    def __repr__(self) -> str:
        return f"<Bodies: {len(self)} named {reprlib.repr(self.names)}>"


@dataclass(frozen=True)
class State:
    """A world at one moment, which (epoch, tick, revision) names. It never changes.

    Attributes:
        epoch: Raised by each reset and load.
        tick: Ticks run in this epoch.
        revision: Commands applied since that tick.
        time: In simulated seconds.
        physics_steps: Physics steps run in this epoch.
        hash: As `World.hash` gives it. None in a watched state, because frames carry none.
        bodies: By name, or as whole arrays.
    """

    epoch: int
    tick: int
    revision: int
    time: float
    physics_steps: int
    hash: str | None
    bodies: Bodies


@dataclass(frozen=True)
class WatchedState(State):
    """A state from `World.watch`, with the world's `status` at the same moment."""

    status: Status = field(repr=False)


def read_state(message: state_pb2.State, known: Names) -> tuple[State, Names]:
    """Reads the reply to a request that said it holds `known`. Also gives the names to hold next."""
    names = known if message.names_key == known.key else Names(tuple(message.names), message.names_key)
    state = State(
        epoch=message.epoch,
        tick=message.tick,
        revision=message.revision,
        time=message.time,
        physics_steps=message.physics_steps,
        hash=message.hash,
        bodies=Bodies(names, unpack(message.columns)),
    )
    return state, names


def no_such_body(name: object, by_name: Mapping[str, object]) -> NotFoundError:
    """Makes the error for a failed lookup."""
    if not isinstance(name, str):
        return NotFoundError(f"there is no body named {reprlib.repr(name)}; bodies are looked up by name")
    candidates: Iterable[str] = by_name if len(by_name) <= _MOST_NAMES_TO_SUGGEST_FROM else ()
    return NotFoundError(f"there is no body named {name!r}{did_you_mean(name, candidates)}")
