"""A sweep's inputs, and what comes of them."""

from __future__ import annotations

import itertools
import math
import os
import reprlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, TypeAlias, TypeVar, cast

from tickd._core.checkpoint import Saved, is_saved
from tickd._core.errors import Error, ResourceExhaustedError, invalid
from tickd._core.limits import MAX_SWEEP_CASES
from tickd._core.scene import Scene

Parameters: TypeAlias = Mapping[str, Iterable[Any]] | Iterable[Mapping[str, Any]]
"""A grid, as the values that each name takes; or a list of dicts, each one combination."""

_Value = TypeVar("_Value", covariant=True)


class CaseError(Error):
    """A case of a sweep failed. The message names the case, and holds the traceback from its worker."""


@dataclass(frozen=True)
class Result(Generic[_Value]):
    """One case of a sweep.

    Attributes:
        index: Its place in the sweep's results.
        scene: As it was given.
        parameters: The function's keywords.
        attempts: How many times it was begun: 1, unless a worker was lost.
        error: Why it failed, or None.
    """

    index: int
    scene: Scene | Saved
    parameters: dict[str, Any]
    attempts: int
    error: CaseError | None
    _value: _Value | None = field(repr=False)

    @property
    def value(self) -> _Value:
        """What the function returned. If the case failed, this raises its `error`."""
        if self.error is not None:
            raise self.error
        return cast("_Value", self._value)

    def __repr__(self) -> str:
        outcome = reprlib.repr(self._value) if self.error is None else "failed"
        return f"<Result of {case_name(self.index, self.scene, self.parameters)}: {outcome}>"


def case_name(index: int, scene: Scene | Saved, parameters: Mapping[str, Any]) -> str:
    """Names a case, for a message."""
    is_path = isinstance(scene, os.PathLike) or (isinstance(scene, str) and "\n" not in scene)
    shown = [str(scene) if is_path else reprlib.repr(scene)]
    shown += [f"{name}={reprlib.repr(value)}" for name, value in parameters.items()]
    return f"case {index} ({', '.join(shown)})"


def listed_scenes(scenes: Scene | Saved | Iterable[Scene | Saved]) -> list[Scene | Saved]:
    """Takes one scene or several."""
    if isinstance(scenes, str | bytes | Mapping) or is_saved(scenes) or not isinstance(scenes, Iterable):
        return [cast("Scene", scenes)]
    return _bounded(scenes)


def combinations(parameters: Parameters | None) -> list[dict[str, Any]]:
    """Spells out a grid, whose last name changes fastest."""
    if parameters is None:
        return [{}]
    if isinstance(parameters, Mapping):
        axes = [_axis(name, values) for name, values in parameters.items()]
        check_case_count(math.prod(map(len, axes)))
        rows: list[Any] = [dict(zip(parameters, row, strict=True)) for row in itertools.product(*axes)]
    else:
        rows = _bounded(parameters) if isinstance(parameters, Iterable) else [parameters]
    if not all(isinstance(row, Mapping) and all(isinstance(name, str) for name in row) for row in rows):
        raise invalid("parameters", parameters, "must be a dict of lists by name, or a list of dicts")
    return [dict(row) for row in rows]


def check_case_count(count: int) -> None:
    """Refuses more cases than the driver should hold."""
    if count > MAX_SWEEP_CASES:
        raise ResourceExhaustedError(f"a sweep may have at most {MAX_SWEEP_CASES} cases; split it")


def _axis(name: object, values: object) -> list[Any]:
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        raise invalid(f"parameters[{name!r}]", values, "must be a list of values; put a single one in brackets")
    if isinstance(values, set | frozenset):
        raise invalid(f"parameters[{name!r}]", values, "must have an order, which a set lacks; sort it")
    return _bounded(values)


def _bounded(items: Iterable[Any]) -> list[Any]:
    listed = list(itertools.islice(items, MAX_SWEEP_CASES + 1))
    check_case_count(len(listed))
    return listed
