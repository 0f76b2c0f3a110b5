"""How the pytest fixture learns of a test's worlds, so that it can record them."""


class Witness:
    """Is told of the worlds that a client uses. This one, which most clients have, does nothing."""

    def notice(self, world: str, *, made_it: bool = False) -> None:
        """The client has made or found a world, or has stopped recording it."""

    def make_way(self, world: str) -> None:
        """The client is about to start or stop recording a world, which can have only one recording."""
