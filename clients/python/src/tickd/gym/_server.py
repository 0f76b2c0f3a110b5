"""The server that an environment uses."""

from __future__ import annotations

import os
from typing import Any

from gymnasium.envs.registration import EnvSpec

from tickd._core.client import Client
from tickd._core.errors import InvalidArgumentError
from tickd._core.starting import connect, launch
from tickd._core.tokens import Secret


def reach_server(address: str | None, **settings: Any) -> Client:
    """Connects to `address` or $TICKD_ADDRESS, or with neither starts a private daemon."""
    if address or os.environ.get("TICKD_ADDRESS"):
        return connect(address or None, **settings)
    for name, value in settings.items():
        if value is not None:
            raise InvalidArgumentError(f"{name}: applies only to a running server; give address= or set TICKD_ADDRESS")
    return launch(paused=True)


class DiscreetSpec:
    """An environment's `spec`, in which Gymnasium keeps the keywords of `make`. Training scripts often log it."""

    def __get__(self, env: object, owner: type) -> Any:
        return None if env is None else vars(env).get("spec")

    def __set__(self, env: object, spec: EnvSpec | None) -> None:
        if spec is not None and isinstance(token := spec.kwargs.get("token"), str):
            spec.kwargs["token"] = Secret(token)
        vars(env)["spec"] = spec
