"""What the tab's buttons do. A macro never waits for the user: it posts what to show, and ends."""

import textwrap
from collections.abc import Callable
from dataclasses import replace

from sheetfit.addin.live.book import TICK, LiveBook
from sheetfit.addin.live.link import Link, decode
from sheetfit.addin.live.refreshing import refresh
from sheetfit.addin.live.writer import add_sheets, check_takes_sheets
from sheetfit.addin.ribbon.fields import Answers, fields_of, settings_of
from sheetfit.addin.ribbon.form import INPUT, analysis_form, text_form
from sheetfit.addin.ribbon.memory import Memory
from sheetfit.addin.ribbon.selection import (
    Source,
    first_source,
    selected_columns,
    source_at_selection,
    suggestions,
)
from sheetfit.addin.ribbon.tab import label_of
from sheetfit.core.catalogue import ANALYSES, Analysis
from sheetfit.core.errors import SheetfitError, in_dialog
from sheetfit.core.table import ReadingRules
from sheetfit.workbooks.analysing import analyse
from sheetfit.workbooks.finding import only_table
from sheetfit.workbooks.freshness.stamping import stamped

_LONGEST_MESSAGE = 900  # MsgBox shows about 1,024 characters.
_HOW_TO = (
    "Click in a table, or select just the cells to use, and then a button. The report goes on a "
    "new sheet, and no other cell changes.",
    "On Windows, type =SF_ in a cell for functions whose results follow the data. Refresh "
    "calculates them afresh, and rebuilds the reports whose data have changed.",
)


def run(macro: str, argument: str) -> None:
    """`argument` is an analysis's name if the macro needs one, a "/" and the add-in's file name."""
    import xlwings

    name, _, addin = argument.partition("/")
    link = Link(xlwings.Book.caller(), addin)
    token = in_dialog.set(True)
    try:
        if name and name not in ANALYSES:
            raise SheetfitError('This button is out of date; run "sheetfit addin install".')
        _MACROS[macro](link, name)
    except Exception as error:
        link.ask(("post", "message", _sentence(error)))
    finally:
        in_dialog.reset(token)


def _open(link: Link, name: str) -> None:
    book, memory = LiveBook(link), Memory(link)
    check_takes_sheets(book)
    last = memory.source if memory.source and memory.source.sheet in book.sheet_names else None
    source = source_at_selection(book, deliberate=False) or last or first_source(book)
    if source is None:
        raise SheetfitError(
            f'"{book.name}" holds no table; put the data in columns, each under a header.'
        )
    memory.keep_source(source)
    _show(book, memory, ANALYSES[name])


def _reselect(link: Link, name: str) -> None:
    """The choices go along to the new data, if they are choices there."""
    book, memory, analysis = LiveBook(link), Memory(link), ANALYSES[name]
    answers = _answers(link)
    memory.keep_source(source_at_selection(book, deliberate=True) or _source(memory))
    memory.keep_answers(analysis, fields_of(analysis), answers)
    _show(book, memory, analysis)


def _submit(link: Link, name: str) -> None:
    book, memory, analysis = LiveBook(link), Memory(link), ANALYSES[name]
    answers = _answers(link)
    memory.keep_answers(analysis, fields_of(analysis), answers)
    try:
        settings = settings_of(analysis, answers, _source(memory)._asdict())
        add_sheets(book, stamped(book, analyse(book, analysis, settings), tick=TICK))
    except Exception as error:
        _show(book, memory, analysis, _sentence(error))


def _refresh(link: Link, _: str) -> None:
    done = refresh(LiveBook(link))
    # A message is short, so it tells only of the sheets that need a reason, if any do.
    undone = tuple(each for each in done.reports if each.reason)
    lines = [repr(replace(done, reports=undone or done.reports))] if done.reports else []
    if link.on_mac:
        lines.append("The SF_ functions need Excel for Windows, so their values were left alone.")
    text = "\n".join(lines)[:_LONGEST_MESSAGE]
    link.ask(("post", "message" if link.on_mac else "recalculate", text))


def _help(link: Link, _: str) -> None:
    buttons = [f"{label_of(each)}: {each.help}" for each in ANALYSES.values()]
    form = text_form("sheetfit", [*_HOW_TO, *buttons])
    link.ask(("post", "dialog", form.describe(on_mac=link.on_mac), ""))


_MACROS: dict[str, Callable[[Link, str], None]] = {
    "open": _open,
    "reselect": _reselect,
    "submit": _submit,
    "refresh": _refresh,
    "help": _help,
}


def _show(book: LiveBook, memory: Memory, analysis: Analysis, problem: str = "") -> None:
    """After a `problem` the choices come back just as they were."""
    fields, source = fields_of(analysis), _source(memory)
    kept = memory.answers(analysis, fields)
    answers = {each.name: kept.get(each.name, each.default) for each in fields}
    labels = next(each.value(answers["labels"]) for each in fields if each.name == "labels")
    try:
        found = only_table(book, **source._asdict(), labels=labels, rules=ReadingRules())
    except SheetfitError as error:
        headers: tuple[str, ...] = ()
        about, problem = f"Data: {source.range or source.sheet}", problem or _sentence(error)
    else:
        headers, about = found.headers, f"Data: {found.where}"
        chosen = selected_columns(book, found)
        columns = [each.name for each in fields if each.names_columns and each.section == "subject"]
        fits = all(text in headers for name in columns[:1] for text in answers[name])
        if not problem and (chosen or not fits or fields[0].name not in kept):
            answers |= suggestions(analysis.takes, found, chosen)
        if not columns:
            about += "\nColumns: " + textwrap.shorten(", ".join(headers), 200, placeholder=" …")
    form = analysis_form(label_of(analysis), about, problem, fields, answers, headers)
    book.link.ask(("post", "dialog", form.describe(on_mac=book.link.on_mac), analysis.name))


def _source(memory: Memory) -> Source:
    if memory.source is None:
        raise SheetfitError("The dialog was opened for another workbook; click the button again.")
    return memory.source


def _answers(link: Link) -> Answers:
    ((_, text),) = link.ask(("answers",))
    return {name.removeprefix(INPUT): texts for name, *texts in decode(text)}


def _sentence(error: Exception) -> str:
    text = str(error)
    if not isinstance(error, SheetfitError):
        text = f"sheetfit met a fault that it did not expect ({type(error).__name__}: {text})."
    return textwrap.shorten(text, _LONGEST_MESSAGE, placeholder=" …")
