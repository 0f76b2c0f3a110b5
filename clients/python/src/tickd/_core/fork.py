"""What becomes of the library in a child of `fork()`.

gRPC's threads do not survive a fork, and its sockets and locks are shared with the parent, so a call could hang or
steal a reply. Once a process has made a channel, its forked children therefore refuse to call at all.
"""

import ctypes
import os
import weakref

from tickd._core.errors import ForkError

_grpc_started = False
_inherited = False
_grpc_objects: weakref.WeakSet[object] = weakref.WeakSet()


def note_grpc_start() -> None:
    """Called before each channel is made."""
    global _grpc_started
    check()
    _grpc_started = True


def spare_in_child(grpc_object: object) -> None:
    """Keeps a child from destroying its copy of a channel or a call, which would cancel it on the parent's socket."""
    _grpc_objects.add(grpc_object)


def inherited() -> bool:
    """Whether this process was forked from one that had connected. If so, every client in it is the parent's."""
    return _inherited


def check() -> None:
    """Refuses to go on in such a process."""
    if _inherited:
        raise ForkError(
            "this process was forked from one that had connected to tickd, and gRPC does not survive fork(); "
            'use multiprocessing.get_context("spawn") or "forkserver", or fork before the first connect() or launch()'
        )


def _enter_child() -> None:
    global _inherited
    _inherited = _grpc_started
    # Any ordinary reference would be dropped when the interpreter exits.
    for grpc_object in _grpc_objects:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(grpc_object))


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_enter_child)
