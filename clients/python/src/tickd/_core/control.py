"""The calls of a world that work in flat arrays."""

import secrets

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tickd import commands
from tickd._core import arguments
from tickd._core.binding import Binding
from tickd._core.changes import Changes
from tickd._core.errors import InvalidArgumentError
from tickd._core.named import Names
from tickd._core.selectors import STATE, Selectors, write_selectors
from tickd._core.status import Status, read_status
from tickd._core.subscription import Subscription
from tickd._core.values import Values
from tickd.v1 import binding_pb2, service_pb2, state_pb2


class Control(Changes):
    """The calls of `World` that take selectors, such as `tickd.joints("arm/*").position`."""

    def bind(
        self,
        *,
        act: Selectors = (),
        observe: Selectors = (),
        name: str | None = None,
        timeout: float | None = None,
        go_limp: bool = False,
        expiry: float | None = None,
    ) -> Binding:
        """Chooses actions and observations once, to step with flat arrays from then on.

        Args:
            act: What an action sets.
            observe: What an observation holds.
            name: Joins a client-driven world as a controller. A tick then runs once every controller has sent its
                step, and their actions apply in order of name. By default the binding steps the world by itself.
            timeout: Wall seconds for which a controller may keep the others waiting before it is dropped. By default 5.
            go_limp: Release what a controller drives when it is dropped or leaves. Otherwise its targets hold.
            expiry: Simulated seconds after which an action's targets and controls lapse. By default, never.
        """
        opening = binding_pb2.OpenBinding(
            world=self._name,
            act=write_selectors("act", act),
            observe=write_selectors("observe", observe),
            encoding=state_pb2.ENCODING_PACKED,
            binding_id=secrets.token_hex(16),
            controller=_controller(name, timeout, go_limp),
            expiry=arguments.optional_number("expiry", expiry),
        )
        return Binding(self._connection, opening)

    def subscribe(self, observe: Selectors, *, every: int = 1) -> Subscription:
        """Follows some numbers: the present ones, then those of each tick whose number is a multiple of `every`.

        Unlike `watch` it skips nothing unless the reader falls far behind, and then says how much. The world never
        waits for it.
        """
        request = binding_pb2.SubscribeRequest(
            world=self._name,
            observe=write_selectors("observe", observe),
            every=arguments.count("every", every),
            encoding=state_pb2.ENCODING_PACKED,
        )
        return Subscription(self._connection, request)

    def read_values(self, selectors: Selectors, *, tick: int | None = None) -> Values:
        """Reads some numbers with their names, now or at a tick in the history."""
        request = binding_pb2.ReadValuesRequest(
            world=self._name,
            selectors=write_selectors("selectors", selectors),
            encoding=state_pb2.ENCODING_PACKED,
            tick=arguments.optional_count("tick", tick),
        )
        reply = self._call(self._stub.ReadValues, request)
        return Values(Names(tuple(reply.names)), reply.observation)

    def set_values(self, selectors: Selectors, values: ArrayLike) -> Status:
        """Sets some numbers from a flat array: parameters and gains first, then states, then targets and forces."""
        return self.apply([commands.set_values(selectors, values)])

    def flat_state(self, *, tick: int | None = None) -> NDArray[np.float64]:
        """Gives where everything is and how it moves. `read_values(tickd.STATE).names` names the numbers."""
        return self.read_values(STATE, tick=tick).array

    def set_flat_state(self, state: ArrayLike) -> Status:
        """Teleports everything to a `flat_state`, floating bases included. The tick and the targets stay."""
        return self.set_values(STATE, state)

    def evict(self, controller: str) -> Status:
        """Drops a controller as its timeout would, or stops waiting for one to join: see `Status.waiting_for`."""
        request = binding_pb2.EvictControllerRequest(
            world=self._name, controller=arguments.text("controller", controller)
        )
        reply = self._connection.remove(self._stub.EvictController, request)
        if reply is None:
            return read_status(self._call(self._stub.GetStatus, service_pb2.GetStatusRequest(world=self._name)).status)
        return read_status(reply.status)


def _controller(name: str | None, timeout: float | None, go_limp: bool) -> binding_pb2.Controller | None:
    if name is not None:
        return binding_pb2.Controller(
            name=arguments.text("name", name),
            timeout=arguments.optional_number("timeout", timeout),
            go_limp=arguments.flag("go_limp", go_limp),
        )
    if timeout is not None or go_limp:
        raise InvalidArgumentError("timeout and go_limp: apply only to a controller; give a name too")
    return None
