"""The command line: it runs one command, prints its result, and sets the exit status."""

import argparse
import io
import json
import os
import sys
from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any

from sheetfit.commands import COMMANDS
from sheetfit.core.errors import SheetfitError, UsageError, on_command_line
from sheetfit.core.progress import watcher
from sheetfit.workbooks.progress import progress

DONE, DATA_AT_FAULT, WRONG_USAGE, INTERRUPTED = 0, 1, 2, 130


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a header may hold what the console cannot show
    arguments = sys.argv[1:] if arguments is None else arguments
    token, watching = on_command_line.set(True), watcher.set(progress)
    try:
        options = _options(arguments)
        run, as_json = options.pop("run"), options.pop("json")
        result = run(**options)
        status = DATA_AT_FAULT if getattr(result, "failed", False) else DONE
        print(json.dumps(result.to_dict(), allow_nan=False) if as_json else result, flush=True)
    except SheetfitError as error:
        return _fail(str(error), WRONG_USAGE if isinstance(error, UsageError) else DATA_AT_FAULT)
    except MemoryError:
        return _fail("There is not enough memory; use fewer rows or columns.", DATA_AT_FAULT)
    except KeyboardInterrupt:
        return _fail("Interrupted.", INTERRUPTED)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    finally:
        on_command_line.reset(token)
        watcher.reset(watching)
    return status


def _fail(message: str, status: int) -> int:
    print(f"sheetfit: {message}", file=sys.stderr)
    return status


def _options(arguments: Sequence[str]) -> dict[str, Any]:
    """argparse would only say that it does not recognise a word, and not what was meant."""
    commands = {each.name: each for each in COMMANDS}
    if arguments and (name := arguments[0]) not in commands and not name.startswith("-"):
        near = [each for each in commands if name in each] or get_close_matches(name, commands)
        mend = f'did you mean "{near[0]}"?' if near else '"sheetfit --help" lists them.'
        raise UsageError(f'There is no command "{name}"; {mend}')
    options, strays = _parser(arguments).parse_known_args(arguments)
    if strays:
        command = next(commands[each] for each in arguments if each in commands)
        raise UsageError(command.complaint(strays[0]))
    return vars(options)


def _parser(arguments: Sequence[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "sheetfit",
        description="Regression for Excel workbooks.",
        epilog='Start with "sheetfit demo". "sheetfit COMMAND --help" lists the options of each.',
    )
    parser.add_argument("--version", action=_Version, nargs=0, default=argparse.SUPPRESS)
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for each in COMMANDS:
        own = commands.add_parser(
            each.name, allow_abbrev=False, help=each.help, description=each.help
        )
        if each.name in arguments:  # all commands together have a thousand flags
            each.describe(own)
    return parser


class _Version(argparse.Action):
    """argparse's own action would have every command pay for looking the version up."""

    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version

        print(f"sheetfit {version('sheetfit')}")
        parser.exit()
