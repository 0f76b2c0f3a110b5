"""Follows a Watch stream. HTTP/2 would buffer stale frames for a slow reader, so a thread drains and merges them."""

from __future__ import annotations

import threading
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np

from tickd._core import columns, fork
from tickd._core.chunks import whole_messages
from tickd._core.connection import Connection, Stream
from tickd._core.errors import ProtocolError, UnavailableError
from tickd._core.events import Event, read_events
from tickd._core.joint_description import MOVABLE_KINDS
from tickd._core.limits import MAX_QUEUED_EVENTS
from tickd._core.named import Names
from tickd._core.state import Bodies, Joints, WatchedState
from tickd._core.status import read_status
from tickd.v1 import service_pb2


class Watcher(Iterator[WatchedState]):
    """Yields the newest state of a world, waiting if it has been yielded already.

    It ends when closed, or when nothing refers to it: so leaving `for state in world.watch()` is enough. If the world
    is deleted or the server goes away, it raises after the last state that arrived.
    """

    def __init__(self, connection: Connection, request: service_pb2.WatchRequest) -> None:
        self._world = request.world
        self._newest = _Newest()
        stream = connection.stream(connection.stub.Watch, request)
        # Neither the thread nor the finalizer may refer to this object, or it would never be collected.
        self._cancel = weakref.finalize(self, stream.cancel)
        self._thread = threading.Thread(
            target=_drain,
            args=(stream, self._newest, connection.address, request.velocities),
            name="tickd-watch",
            daemon=True,
        )
        self._thread.start()
        self._read(self._newest.peek)

    def __next__(self) -> WatchedState:
        fork.check()
        return self._read(self._newest.take)

    def close(self) -> None:
        """Ends the stream, and any loop over it, even one in another thread."""
        if fork.inherited():
            return
        self._newest.close()
        self._cancel()
        self._thread.join()

    def __enter__(self) -> Watcher:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Watcher of {self._world!r}{'' if self._cancel.alive else ', closed'}>"

    def _read(self, read: Callable[[], WatchedState]) -> WatchedState:
        try:
            return read()
        except BaseException:
            # A traceback, such as that of Ctrl-C at a prompt, would keep this object and its stream alive.
            self.close()
            raise


class _Newest:
    """Hands the newest state, the events and at last the reason for the end, from the thread to the reader."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._state: WatchedState | None = None
        self._events: deque[Event] = deque(maxlen=MAX_QUEUED_EVENTS)
        self._events_due = 0
        self._error: Exception | None = None
        self._closed = False

    def put(self, state: WatchedState) -> None:
        with self._changed:
            self._state = state
            self._events.extend(state.events)
            self._events_due += len(state.events) + state.missed_events
            self._changed.notify_all()

    def fail(self, error: Exception) -> None:
        with self._changed:
            self._error = error
            self._changed.notify_all()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def peek(self) -> WatchedState:
        with self._changed:
            while not self._closed:
                if self._state is not None:
                    return self._state
                if self._error is not None:
                    raise self._error
                self._changed.wait()
            raise StopIteration

    def take(self) -> WatchedState:
        with self._changed:
            state, self._state = self.peek(), None
            if self._events_due:
                state = replace(state, events=tuple(self._events), missed_events=self._events_due - len(self._events))
                self._events.clear()
                self._events_due = 0
            return state


def _drain(stream: Stream[service_pb2.WatchResponse], newest: _Newest, address: str, velocities: bool) -> None:
    try:
        for state in merge_frames(whole_messages(stream, service_pb2.Frame), velocities=velocities):
            newest.put(state)
        newest.fail(UnavailableError(f"cannot reach tickd at {address}: the stream ended"))
    except Exception as error:
        newest.fail(error)
    finally:
        stream.cancel()


def merge_frames(frames: Iterable[service_pb2.Frame], *, velocities: bool = True) -> Iterator[WatchedState]:
    """Turns frames, each of which holds only what changed, into whole states."""
    names: Names | None = None
    joint_names = Names()
    rows = columns.unpack(service_pb2.Frame().columns)
    for frame in frames:
        changed = columns.unpack(frame.columns) if velocities else columns.unpack_poses(frame.columns)
        if frame.HasField("description"):
            described = frame.description.bodies
            names = Names(tuple(entry.body.name for entry in described))
            joints = frame.description.joints if velocities else ()
            joint_names = Names(tuple(it.name for it in joints if it.kind in MOVABLE_KINDS))
            rows = columns.merge(np.array([entry.id for entry in described], np.uint32), rows, changed)
        elif names is None:
            raise ProtocolError("the first frame has no description")
        elif len(changed.ids):
            rows = columns.merge(rows.ids, rows, changed)
        if frame.HasField("compact_poses"):
            rows = columns.merge(rows.ids, rows, columns.unpack_compact(frame.compact_poses))
        status = read_status(frame.status)
        yield WatchedState(
            epoch=status.epoch,
            tick=status.tick,
            revision=status.revision,
            time=status.time,
            physics_steps=status.physics_steps,
            hash=None,
            bodies=Bodies(names, rows),
            joints=Joints(joint_names, frame.joint_columns),
            status=status,
            events=read_events(frame.events),
            missed_events=frame.missed_events,
        )
