"""What each group of a world's calls starts from."""

from tickd._core.connection import Connection


class Handle:
    """A world's name, and the way to its server."""

    def __init__(self, connection: Connection, name: str, *, made_it: bool = False) -> None:
        self._connection = connection
        self._made_it = made_it
        self._call = connection.call
        self._stub = connection.stub
        self._name = name

    @property
    def name(self) -> str:
        """The world's name on the server."""
        return self._name
