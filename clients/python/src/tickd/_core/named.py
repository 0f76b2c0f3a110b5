"""Things that are looked up by name."""

import reprlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NoReturn, TypeVar

from tickd._core.errors import NotFoundError, ProtocolError, did_you_mean
from tickd._core.limits import MAX_NAMES_TO_SUGGEST_FROM

_Item = TypeVar("_Item")


class ByName(dict[str, _Item]):
    """A dict whose failed lookup suggests a near name."""

    def __init__(self, noun: str, items: Iterable[tuple[str, _Item]]) -> None:
        super().__init__(items)
        self._noun = noun

    def __missing__(self, name: str) -> NoReturn:
        raise _not_found(self._noun, name, self)


@dataclass(frozen=True)
class Names:
    """The name of each row of some arrays. Every state with the same rows shares one."""

    in_order: tuple[str, ...] = ()

    @cached_property
    def rows(self) -> dict[str, int]:
        """The row of each name."""
        return {name: row for row, name in enumerate(self.in_order)}


class Rows(Mapping[str, _Item]):
    """Arrays with a named row for each thing, which also serve as a mapping by name."""

    _NOUN: ClassVar[str]

    def __init__(self, names: Names, count: int) -> None:
        if len(names.in_order) != count:
            raise ProtocolError(f"a reply has {len(names.in_order)} {self._NOUN} names for {count} rows")
        self._names = names
        self.names = names.in_order

    def index(self, name: str) -> int:
        """Gives the row of a name in the arrays."""
        if name not in self:
            raise _not_found(self._NOUN, name, self.names)
        return self._names.rows[name]

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and name in self._names.rows

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __len__(self) -> int:
        return len(self.names)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self)} named {reprlib.repr(self.names)}>"


def _not_found(noun: str, name: object, names: Collection[str]) -> NotFoundError:
    if not isinstance(name, str):
        return NotFoundError(f"there is no {noun} named {reprlib.repr(name)}; they are looked up by name")
    candidates = names if len(names) <= MAX_NAMES_TO_SUGGEST_FROM else ()
    return NotFoundError(f"there is no {noun} named {name!r}{did_you_mean(name, candidates)}")
