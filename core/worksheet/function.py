"""What a worksheet function is, and what it answers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from sheetfit.core.cells import Cell

# Words that VBA keeps for itself, among those that an argument might be called.
_RESERVED = {
    *("any", "array", "case", "close", "const", "date", "each", "end", "error", "fix", "function"),
    *("input", "len", "like", "loop", "name", "new", "next", "open", "option", "print", "scale"),
    *("select", "set", "single", "static", "step", "stop", "string", "time", "to", "type"),
    *("width", "write"),
}


def in_vba(name: str) -> str:
    return name + "_" * (name.lower() in _RESERVED)


class Argument(NamedTuple):
    name: str
    help: str
    optional: bool = False


@dataclass(frozen=True)
class Function:
    """`compute` takes a value for each argument, in order, and gives rows of cells."""

    name: str
    help: str
    arguments: tuple[Argument, ...]
    compute: Callable[..., list[list[Any]]]


class Answer(NamedTuple):
    """A rectangle of cells, and the reason if the whole of it is an error."""

    cells: list[list[Cell]]
    reason: str | None = None
