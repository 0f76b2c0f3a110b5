"""What a process holds, and the rule by which that is flat."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

MEMORY_ALLOWANCE = 0.05


@dataclass(frozen=True)
class Usage:
    """Memory is resident and anonymous: the program's own pages come and go as the system likes."""

    memory_mb: float
    threads: float
    descriptors: float

    @classmethod
    def of(cls, pid: int) -> "Usage":
        status = dict(line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
        descriptors = len(list(Path(f"/proc/{pid}/fd").iterdir()))
        return cls(int(status["RssAnon"].split()[0]) * 1024 / 1e6, int(status["Threads"]), descriptors)

    def __str__(self) -> str:
        return f"{self.memory_mb:6.1f} MB {self.threads:4.0f} threads {self.descriptors:4.0f} descriptors"


def tenths(samples: Sequence[Usage]) -> list[Usage]:
    """The medians of each tenth of a run."""
    parts = [samples[len(samples) * tenth // 10 : len(samples) * (tenth + 1) // 10] for tenth in range(10)]
    return [Usage(*map(statistics.median, zip(*(vars(it).values() for it in part), strict=True))) for part in parts]


def growth_under_load(samples: Sequence[Usage]) -> list[str]:
    """The first three tenths are for histories, queues and the allocator's arenas to fill."""
    medians = tenths(samples)
    filled, last = medians[3].memory_mb, medians[-1].memory_mb
    return [f"memory grew from {filled:.1f} to {last:.1f} MB"] if last > filled * (1 + MEMORY_ALLOWANCE) else []


def left_at_rest(before: Usage, after: Usage, cores: int) -> list[str]:
    """The server keeps up to one idle thread for each core."""
    allowed = {"threads": before.threads + cores, "descriptors": before.descriptors}
    return [
        f"{getattr(after, what)} {what} are left, of {getattr(before, what)} before"
        for what, most in allowed.items()
        if getattr(after, what) > most
    ]
