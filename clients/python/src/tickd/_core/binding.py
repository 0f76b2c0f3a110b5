"""Steps a world with flat arrays, on one long-lived stream."""

from __future__ import annotations

import contextlib
import queue
import threading
import weakref
from collections.abc import Callable, Iterable
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tickd._core import arguments, errors, fork
from tickd._core.changes import upload_files
from tickd._core.checkpoint import Saved
from tickd._core.connection import Connection, Stream
from tickd._core.limits import LEAVE_SECONDS
from tickd._core.readings import Moment, read_moment
from tickd._core.rollout import RolloutResult, roll_out, write_actions, write_starts
from tickd._core.selectors import Selectors
from tickd._core.state import State
from tickd._core.status import Status
from tickd._core.values import flat_bytes, read_numbers, write_numbers
from tickd.commands import Command
from tickd.v1 import binding_pb2, rollout_pb2

Expected: TypeAlias = tuple[int, int] | Moment | State | Status
"""An (epoch, tick), or anything that has both."""

_PATTERNS_CHANGED = "the binding's patterns now match other names than they did; bind again"


class Binding:
    """A chosen list of actions and observations, from `World.bind`. It takes one step at a time.

    Attributes:
        action_names: One for each number of an action, such as "elbow.target_position".
        observation_names: One for each number of an observation.
        observation: The latest, which at first is that of the state when it was bound.
    """

    def __init__(self, connection: Connection, opening: binding_pb2.OpenBinding) -> None:
        self._connection = connection
        self._opening = opening
        self._line: _Line | None = None
        self._closed = False
        self._busy = threading.Lock()
        self._sequence = 0
        # The usual step reuses one message, as building one costs more than all else that is done here.
        self._usual = binding_pb2.BindRequest(step=binding_pb2.BindingStep(action=write_numbers(b"")))
        self._usual_step = self._usual.step
        self._usual_action = self._usual_step.action.packed

        opened = connection.retrying(self._open).opened
        self.action_names = tuple(opened.action_names)
        self.observation_names = tuple(opened.observation_names)
        self._keep(opened.observation)

    @property
    def at(self) -> Moment:
        """The state that `observation` is of."""
        return read_moment(self._latest.at)

    def step(
        self,
        action: ArrayLike | None = None,
        *,
        ticks: int = 1,
        commands: Iterable[Command] = (),
        expect: Expected | None = None,
    ) -> NDArray[np.float64]:
        """Acts, runs ticks and gives the observation after the last, in one round trip.

        It waits while a client-driven world is paused, and for the world's other controllers. If it is interrupted, its
        ticks may still run; the binding stays usable.

        Args:
            action: One number for each of `action_names`. By default, none: targets stay as they are.
            ticks: How many to run. 0 acts and observes only, and works while the server's clock runs.
            commands: From `tickd.commands`, applied before the action: all of them and the action, or none.
            expect: The epoch and tick at which the step must begin, such as this binding's `at`.

        Raises:
            InvalidArgumentError: The action has the wrong length, or a number that is not finite.
            FailedPreconditionError: The server's clock is running, or the world is not where `expect` says.
        """
        fork.check()
        data = None if action is None else flat_bytes("action", action)
        if not self._busy.acquire(blocking=False):
            raise errors.FailedPreconditionError(f"{self!r} is in another step; give each thread or task its own")
        try:
            self._sequence += 1
            if data and type(ticks) is int and ticks == 1 and commands == () and expect is None:
                request, self._usual_action.data, self._usual_step.sequence = self._usual, data, self._sequence
            else:
                request = self._request(data, ticks, commands, expect)
            sent = request.SerializeToString()
            reply = self._connection.retrying(lambda: self._exchange(sent), is_change=True)
        except errors.UnavailableError:
            self._check_open()
            raise
        finally:
            self._busy.release()
        if not reply.HasField("observation"):
            raise self._connection.refusal(reply.refusal)
        return self._keep(reply.observation)

    def rollout(
        self,
        actions: ArrayLike,
        *,
        ticks: int = 1,
        deadline: float | None = None,
        checkpoints: Saved | Iterable[Saved] | None = None,
        start: Selectors | None = None,
        starts: ArrayLike | None = None,
        threads: int = 0,
    ) -> RolloutResult:
        """Tries K sequences of T actions on copies of the world, on all cores. The world neither changes nor waits.

        Each sequence gives the bits that `step` would. One that blows up or is refused fails alone.

        Args:
            actions: Shape (K, T, A).
            ticks: How many to run for each action.
            deadline: Wall seconds after which to give what is done. By default, it waits for all.
            checkpoints: Where to begin: one for all sequences, or one for each. By default, the present state.
            start: What `starts` sets, such as `tickd.bodies("pole").mass`. By default, `tickd.STATE`.
            starts: Numbers to set before the first action: shape (K, S), or (S,) for all. By default, none.
            threads: The most to use, which never changes a result. By default, one for each core.
        """
        self._check_open()
        request = rollout_pb2.RolloutRequest(
            world=self._opening.world,
            act=self._opening.act,
            observe=self._opening.observe,
            expiry=self._opening.expiry if self._opening.HasField("expiry") else None,
            ticks=arguments.count("ticks", ticks, bits=32),
            deadline=arguments.optional_number("deadline", deadline),
            threads=arguments.count("threads", threads, bits=32),
        )
        write_actions(request, actions, len(self.action_names))
        write_starts(request, start, starts)
        result = roll_out(self._connection, request, checkpoints)
        if result.observation_names != self.observation_names:
            raise errors.AbortedError(_PATTERNS_CHANGED)
        return result

    def close(self) -> None:
        """Ends the binding. A controller has left its world when this returns, unless the server cannot be reached."""
        if self._closed or fork.inherited():
            return
        self._closed = True
        line, self._line = self._line, None
        if line is not None and self._busy.locked():
            line.stream.cancel()
        with contextlib.suppress(errors.Error):
            if line is not None and not line.stream.cancelled and line.finish():
                return
            # A broken stream keeps its controller's seat, so it takes a new one to give that up.
            if self._opening.HasField("controller"):
                _Line(self._connection).finish(binding_pb2.BindRequest(open=self._opening))

    def __enter__(self) -> Binding:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        name = self._opening.controller.name
        return (
            f"<Binding of {self._opening.world!r}{f' as {name!r}' if name else ''}: {len(self.action_names)} actions, "
            f"{len(self.observation_names)} observations, {'closed' if self._closed else f'at tick {self.at.tick}'}>"
        )

    def _request(
        self, data: bytes | None, ticks: int, commands: Iterable[Command], expect: Expected | None
    ) -> binding_pb2.BindRequest:
        step = binding_pb2.BindingStep(
            action=None if data is None else write_numbers(data),
            ticks=arguments.count("ticks", ticks, bits=32),
            commands=arguments.commands(commands),
            expect=write_expectation(expect),
            sequence=self._sequence,
        )
        upload_files(self._connection, step.commands)
        return binding_pb2.BindRequest(step=step)

    def _check_open(self) -> None:
        if self._closed:
            raise errors.ClosedError(f"the binding of {self._opening.world!r} is closed") from None

    def _open(self) -> _Line:
        self._check_open()
        line = _Line(self._connection)
        line.opened = line.exchange(binding_pb2.BindRequest(open=self._opening).SerializeToString()).opened
        self._line = line
        return line

    def _exchange(self, request: bytes) -> binding_pb2.BindResponse:
        line = self._line
        if line is None or line.stream.cancelled:
            line = self._open()
            names = tuple(line.opened.action_names), tuple(line.opened.observation_names)
            if names != (self.action_names, self.observation_names):
                self.close()
                raise errors.AbortedError(_PATTERNS_CHANGED)
        return line.exchange(request)

    def _keep(self, observation: binding_pb2.Observation) -> NDArray[np.float64]:
        self._latest = observation
        self.observation = read_numbers(observation.values.packed)
        if observation.warnings:
            errors.warn(observation.warnings)
        return self.observation


class _Line:
    """One Bind stream. Any failure cancels it, since its next reply might be that of an earlier request."""

    opened: binding_pb2.OpenedBinding

    def __init__(self, connection: Connection) -> None:
        requests: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._send: Callable[[bytes | None], None] = requests.put
        self.stream: Stream[binding_pb2.BindResponse] = connection.bind(iter(requests.get, None))
        # This half-closes the stream, and frees the thread on which gRPC waits for the next request.
        self._half_close = weakref.finalize(self, requests.put, None)

    def exchange(self, request: bytes) -> binding_pb2.BindResponse:
        try:
            self._send(request)
            return self.stream.receive()
        except BaseException:
            self.stream.cancel()
            self._half_close()
            raise

    def finish(self, first: binding_pb2.BindRequest | None = None) -> bool:
        """Leaves, and waits for the end of the stream. Gives whether the server saw that."""
        if first is not None:
            self._send(first.SerializeToString())
        self._send(binding_pb2.BindRequest(leave=binding_pb2.LeaveBinding()).SerializeToString())
        self._half_close()
        patience = threading.Timer(LEAVE_SECONDS, self.stream.cancel)
        patience.start()
        try:
            for _ in self.stream:
                pass
        except errors.Error:
            return False
        finally:
            patience.cancel()
            self.stream.cancel()
        return True


def write_expectation(expect: object) -> binding_pb2.Expectation | None:
    """Checks the state in which a step must begin."""
    match expect:
        case None:
            return None
        case (epoch, tick):
            pass
        case Moment() | State() | Status():
            epoch, tick = expect.epoch, expect.tick
        case _:
            raise errors.invalid("expect", expect, "must be (epoch, tick), or a state, status or moment")
    return binding_pb2.Expectation(
        epoch=arguments.count("expect.epoch", epoch), tick=arguments.count("expect.tick", tick)
    )
