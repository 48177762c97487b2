"""What a command is, and its options as flags."""

import argparse
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from pkgutil import resolve_name
from typing import Any

from sheetfit.core.options import Option
from sheetfit.workbooks.analysing.options import number

FILE = Option("file", "an xlsx, xlsm, xlsb, xls, ods or csv file")


@dataclass(frozen=True)
class Command:
    """`run` gets every option as a keyword, and returns something to print that has `to_dict()`.

    If that has a true attribute `failed`, the exit status is 1.
    """

    name: str
    help: str
    run: Callable[..., Any]
    operands: tuple[Option, ...] = (FILE,)
    groups: Mapping[str, Iterable[Option]] = field(default_factory=dict)

    def describe(self, parser: argparse.ArgumentParser) -> None:
        shown = []
        for each in self.operands:
            name = "|".join(each.choices) or each.name.upper()
            shown.append(name + "..." * each.many)
            count = "*" if each.many else None
            parser.add_argument(
                each.name, metavar=name, nargs=count, choices=each.choices or None, help=each.help
            )
        parser.usage = " ".join(["sheetfit", self.name, *shown, "[options]"])
        parser.add_argument("--json", action="store_true", help="print the results as JSON")
        parser.set_defaults(run=self.run)
        for title, options in self.groups.items():
            group = parser.add_argument_group(title)
            for option in options:
                _add_flag(group, option)

    def complaint(self, stray: str) -> str:
        """What to say of an argument that nothing took."""
        if not stray.startswith("--"):
            return (
                f'"{stray}" belongs to no option; give each value its flag, as in --x Hours '
                '--x Sleep, and put one with spaces in quotes, as in --model "Score ~ Hours".'
            )
        typed = stray.partition("=")[0]
        flags = [_flag(option) for options in self.groups.values() for option in options]
        near = get_close_matches(typed[2:], [each[2:] for each in flags], n=1)
        mend = f"did you mean --{near[0]}?" if near else f'see "sheetfit {self.name} --help".'
        return f"{self.name} has no option {typed}; {mend}"


def deferred(function: str, *arguments: Any, **keywords: Any) -> Callable[..., Any]:
    """Like `partial`, for "module:name", which is imported only if its command is run."""
    return lambda **options: resolve_name(function)(*arguments, **keywords, **options)


def _flag(option: Option) -> str:
    return f"--{'no-' * (option.default is True)}{option.name.replace('_', '-')}"


def _add_flag(group: Any, option: Option) -> None:
    flag, text = _flag(option), option.help.replace("%", "%%")
    if option.kind is not bool:
        if option.choices and option.placeholder:
            text += f": {', '.join(option.choices)}"
        text += "; may be repeated" * option.many
        text += "" if option.default is None else f" (default: {option.default})"
        group.add_argument(
            flag,
            action="append" if option.many else "store",
            type=number if option.kind is float else option.kind,
            metavar=option.placeholder or "|".join(map(str, option.choices)) or None,
            help=text,
        )
    elif option.default is None:
        group.add_argument(flag, action=argparse.BooleanOptionalAction, help=text)
    elif option.default:
        group.add_argument(flag, action="store_false", dest=option.name, help=text)
    else:
        group.add_argument(flag, action="store_true", help=text)
