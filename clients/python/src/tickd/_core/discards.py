"""The unnamed checkpoints that nothing refers to any more, which should not wait for the lease to end."""

import threading
from collections import deque
from collections.abc import Callable


class Discards:
    """A finalizer can run inside gRPC, so it only adds to `names`, and the client's next call deletes.

    Args:
        delete: Tries once to delete a checkpoint, and gives whether it is gone.
    """

    def __init__(self, delete: Callable[[str], bool]) -> None:
        self._delete = delete
        self._lock = threading.Lock()
        self.names: deque[str] = deque()

    def delete(self) -> None:
        """What cannot be deleted now is left for the next time."""
        with self._lock:
            while self.names and self._delete(self.names[0]):
                self.names.popleft()
