"""Interleaved turns, and ratios with their spread."""

import random
import time
from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import NDArray

Turn = Callable[[], float]
"""Does the next piece of work, and gives the seconds that it took."""
Times = NDArray[np.float64]


def timed(work: Callable[[], object], clock: Callable[[], float] = time.perf_counter) -> Turn:
    def turn() -> float:
        start = clock()
        work()
        return clock() - start

    return turn


def race(contenders: Mapping[str, Turn], turns: int, *, warm_up: int = 0) -> dict[str, Times]:
    times: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(warm_up + turns):
        for name in random.sample(list(contenders), len(contenders)):
            times[name].append(contenders[name]())
    return {name: np.array(each[warm_up:]) for name, each in times.items()}


def ratio(over: Times, under: Times) -> str:
    low, high = np.percentile(over / under, [10, 90])
    return f"{over.sum() / under.sum():.2f}x ({low:.2f} to {high:.2f})"


def added(over: Times, under: Times, among: int = 1) -> str:
    """How much more the first takes, shared among several causes."""
    low, high = np.percentile(over / under - 1, [10, 90]) / among
    return f"{(over.sum() / under.sum() - 1) / among:+.1%} ({low:+.1%} to {high:+.1%})"


def list_times(times: Mapping[str, Times], count: int, unit: str) -> None:
    """`count` is how many of `unit` a turn holds."""
    for name, each in times.items():
        print(f"  {name}: {each.mean() / count * 1e6:,.1f} us {unit}")
