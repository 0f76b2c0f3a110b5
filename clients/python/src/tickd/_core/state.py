"""A world at one moment."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from tickd._core.columns import FLOAT64, Columns, read, unpack
from tickd._core.events import Event
from tickd._core.named import Names, Rows
from tickd._core.status import Status
from tickd.v1 import state_pb2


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


class Bodies(Rows[Body]):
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

    _NOUN = "body"

    def __init__(self, names: Names, columns: Columns) -> None:
        super().__init__(names, len(columns.ids))
        self.ids = columns.ids
        self.positions = columns.positions
        self.rotations = columns.rotations
        self.velocities = columns.velocities
        self.angular_velocities = columns.angular_velocities
        self.sleeping = columns.sleeping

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


@dataclass(frozen=True, slots=True)
class Joint:
    """The state of a revolute joint, in rad and N m, or of a prismatic one, in m and N.

    Attributes:
        name: Unique in its world.
        position: It does not wrap.
        velocity: Per second.
        effort: What its drive and actuators gave in the last physics step. Not a reaction force.
    """

    name: str
    position: float
    velocity: float
    effort: float


class Joints(Rows[Joint]):
    """Every revolute and prismatic joint's state: by name, or as read-only arrays in the description's order.

    Attributes:
        names: The name of each row.
        positions: Shape (N,).
        velocities: Shape (N,).
        efforts: Shape (N,).
    """

    _NOUN = "joint"

    def __init__(self, names: Names, message: state_pb2.JointColumns) -> None:
        self.positions: NDArray[np.float64] = read(message, "positions", FLOAT64, 1)
        self.velocities: NDArray[np.float64] = read(message, "velocities", FLOAT64, 1, len(self.positions))
        self.efforts: NDArray[np.float64] = read(message, "efforts", FLOAT64, 1, len(self.positions))
        super().__init__(names, len(self.positions))

    def __getitem__(self, name: str) -> Joint:
        row = self.index(name)
        return Joint(name, float(self.positions[row]), float(self.velocities[row]), float(self.efforts[row]))


@dataclass(frozen=True)
class State:
    """A world at one moment, which (epoch, tick, revision) names. It never changes.

    Attributes:
        epoch: Raised by each reset, load, restore and rewind.
        tick: Ticks run since the scene began.
        revision: Commands applied since that tick.
        time: In simulated seconds.
        physics_steps: Physics steps run since the scene began.
        hash: As `World.hash` gives it. None in a watched state, because frames carry none.
        bodies: By name, or as whole arrays.
        joints: Likewise.
        events: If they were asked for: those of the step, or since the watcher's last state, oldest first.
        missed_events: How many more there were, which did not fit in the queue.
    """

    epoch: int
    tick: int
    revision: int
    time: float
    physics_steps: int
    hash: str | None
    bodies: Bodies
    joints: Joints
    events: tuple[Event, ...] = field(default=(), compare=False, repr=False, kw_only=True)
    missed_events: int = field(default=0, compare=False, repr=False, kw_only=True)


@dataclass(frozen=True)
class WatchedState(State):
    """A state from `World.watch`, with the world's `status` at the same moment."""

    status: Status = field(repr=False)


@dataclass(frozen=True)
class StoppedState(State):
    """The state at which `World.run_until` stopped.

    Attributes:
        met: Whether a condition holds. If none does, the limit was reached.
        condition: The index of the first that holds, if any.
    """

    met: bool
    condition: int | None


@dataclass(frozen=True)
class KnownNames:
    """The names of a state's rows. A request that gives `key`, the server's digest of them, is spared them."""

    bodies: Names = field(default_factory=Names)
    joints: Names = field(default_factory=Names)
    key: int = 0


def read_state(message: state_pb2.State, known: KnownNames) -> tuple[State, KnownNames]:
    """Reads the reply to a request that said it holds `known`. Also gives the names to hold next."""
    names = known
    if message.names_key != known.key:
        names = KnownNames(Names(tuple(message.names)), Names(tuple(message.joint_names)), message.names_key)
    state = State(
        epoch=message.epoch,
        tick=message.tick,
        revision=message.revision,
        time=message.time,
        physics_steps=message.physics_steps,
        hash=message.hash,
        bodies=Bodies(names.bodies, unpack(message.columns)),
        joints=Joints(names.joints, message.joint_columns),
    )
    return state, names
