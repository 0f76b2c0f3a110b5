"""The checkpoints that a client has to delete, because nobody named them and so nobody else can find them."""

import atexit
import threading
from collections import deque
from collections.abc import Callable

from tickd import fork

# These outlive their clients, so that one that was never closed still leaves nothing in the server.
_unsettled: set["Leases"] = set()


class Leases:
    """A finalizer can run inside gRPC, so it only says that a lease is over, and the client's next call deletes.

    Args:
        delete: Tries once to delete a checkpoint, and gives whether it is gone.
        server_outlives_client: False for a private daemon, which takes its checkpoints with it.
    """

    def __init__(self, delete: Callable[[str], bool], *, server_outlives_client: bool) -> None:
        self._delete = delete
        self._server_outlives_client = server_outlives_client
        self._held: set[str] = set()
        self._lock = threading.Lock()
        self.over: deque[str] = deque()

    def begin(self, checkpoint: str) -> None:
        """Takes charge of a checkpoint, until its name is put in `over`."""
        with self._lock:
            self._held.add(checkpoint)
            if self._server_outlives_client:
                _unsettled.add(self)

    def settle(self) -> None:
        """Deletes those that are over. What cannot be deleted now is left for the next time."""
        with self._lock:
            while self.over and self._delete(self.over[0]):
                self._held.discard(self.over.popleft())
            if not self._held:
                _unsettled.discard(self)

    def end_all(self) -> None:
        """Deletes them all, as the client closes."""
        _unsettled.discard(self)
        if self._server_outlives_client and not fork.inherited():
            self.over.extend(self._held.difference(self.over.copy()))
            self.settle()


@atexit.register
def _end_all_leases() -> None:
    for leases in list(_unsettled):
        leases.end_all()
