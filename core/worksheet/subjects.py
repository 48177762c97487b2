"""From a function's first arguments to what an analysis takes: models, or some columns."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any

from sheetfit.core.cells import Area, Cell, column_letters
from sheetfit.core.columns import Columns
from sheetfit.core.design.coding import distinct
from sheetfit.core.errors import SheetfitError, UsageError
from sheetfit.core.fitting import fit_formula, fit_together, formula_of_columns
from sheetfit.core.formula import Formula, parse
from sheetfit.core.model import Model
from sheetfit.core.names import unlabelled_predictors
from sheetfit.core.options import FITTING, fitting_options, reading_rules
from sheetfit.core.table import RawColumn, ReadingRules, Table
from sheetfit.core.table.split import is_blank, split
from sheetfit.core.worksheet.block import Block, turned
from sheetfit.core.worksheet.cache import Cache
from sheetfit.core.worksheet.headers import header_named_in, header_of_columns, header_over
from sheetfit.core.worksheet.ranges import Range, Value, areas_of, check_side_by_side
from sheetfit.core.worksheet.settings import FOR_MODELS, RULES, filled_cells

Settings = Mapping[str, Any]

_MOST_MODELS = 100  # cells; a larger range holds data


@dataclass(frozen=True)
class Fitted:
    """Models, with what is worth keeping of the cells that they came from."""

    models: tuple[Model, ...]
    places: Mapping[str, Area | None]  # of each column, from left to right
    numeric_headers: Mapping[str, Cell]
    rows: range  # of the table, used or not
    in_rows: bool

    @property
    def model(self) -> Model:
        return self.models[0]


def _bytes(fitted: Fitted) -> int:
    """An estimate, with room for what a model works out later and keeps, such as leverage."""
    return sum(
        8 * model.account.used * (2 * len(model.terms) + 12)
        + 400 * len(model.terms) ** 2
        + 300 * (len(model.account.excluded) + len(model.account.converted))
        + 50_000
        for model in fitted.models
    )


FITS = Cache(256 * 2**20, _bytes)


def fitted(first: Value, others: Sequence[Value], settings: Settings) -> Fitted:
    """From y and the x of each model, or from a table and model formulas."""
    shared = {each.name: settings[each.name] for each in FOR_MODELS}
    groups = [group for each in others if (group := areas_of(each))]
    for group in areas_of(first), *groups:
        check_side_by_side(group)
    formulas = [_formulas(group) for group in groups]
    if all(formulas):
        block = _block(areas_of(first))
        make = partial(_by_formulas, block, [text for each in formulas for text in each], shared)
    elif any(formulas):
        raise UsageError("Give all the models as formulas, or all as x ranges.")
    else:
        block, widths, in_rows = _y_and_x(areas_of(first), groups)
        make = partial(_by_ranges, block, widths, in_rows, shared)
    _, *beside_block = make.args
    return FITS.get(([each.content for each in block.packed], beside_block), make)


def one_fitted(first: Value, second: Value, settings: Settings) -> Fitted:
    found = fitted(first, [second], settings)
    if len(found.models) > 1:
        raise UsageError("Give one model formula; SF_COMPARE takes several.")
    return found


def columns(data: Value, settings: Settings) -> Columns:
    check_side_by_side(areas_of(data))
    block, labels = Block(areas_of(data)), settings["labels"]
    # Where groups are rows, the labels are in the first column and say nothing of a header.
    overruling = None if labels and settings.get("by_rows") else labels
    header = block.settle_header(header_of_columns(block.first_rows), overruling)
    return Columns(block.table(_named(block.columns(header)), _rules(settings)), None, labels)


def _formulas(ranges: tuple[Range, ...]) -> list[str]:
    """The texts of an argument that holds model formulas rather than x."""
    size = sum(len(each.rows) * each.width for each in ranges)
    if size == 1:
        cells = filled_cells("x_or_model", ranges)
    else:
        cells = [
            c for each in ranges if size <= _MOST_MODELS for c in each.cells() if not is_blank(c)
        ]
    texts = [cell for cell in cells if isinstance(cell, str) and (size == 1 or "~" in cell[1:])]
    return texts if len(texts) == len(cells) else []


def _by_formulas(block: Block, texts: list[str], settings: Settings) -> Fitted:
    block.leave_off_footnotes()
    header = block.settle_header(header_named_in(block.first_rows, texts[0]), settings["labels"])
    if header is None and settings["labels"] is None:
        raise SheetfitError(
            "A model formula needs the table's headers; include their row, as in Sales[#All]."
        )
    table = block.table(_named(block.columns(header)), _rules(settings))
    formulas = [parse(text, table.names) for text in texts]
    return _fit(formulas, table, settings, in_rows=False)


def _y_and_x(y: Sequence[Range], groups: list[tuple[Range, ...]]) -> tuple[Block, list[int], bool]:
    """As one block, with the width of each model's x, and whether the variables were rows."""
    ranges = [*y, *(each for group in groups for each in group)]
    widths = [sum(each.width for each in group) for group in groups]
    if in_rows := len(y) == 1 and len(y[0].rows) == 1 < y[0].width:
        ranges = list(map(turned, ranges))
        widths = [sum(len(each.rows) for each in group) for group in groups]
    block = _block(ranges)
    if len(y) > 1 or ranges[0].width > 1:
        raise UsageError(
            'y must be one column; after a whole table, give a model such as "Score ~ Hours".'
        )
    return block, widths, in_rows


def _by_ranges(block: Block, widths: list[int], in_rows: bool, settings: Settings) -> Fitted:
    block.leave_off_footnotes()
    response, *predictors = block.columns(
        block.settle_header(header_over(block.first_rows, [0]), settings["labels"])
    )
    keys = [each.area or number for number, each in enumerate(predictors)]
    once = dict(zip(keys, predictors, strict=True))  # as several models may share a column
    defaults = "Y", *unlabelled_predictors(len(once))
    table = block.table(_renamed([response, *once.values()], defaults), _rules(settings))
    names = map(dict(zip(once, table.names[1:], strict=True)).__getitem__, keys)
    roles = settings.get("weights"), settings.get("cluster")
    formulas = [formula_of_columns(table.names[0], [*islice(names, n)], *roles) for n in widths]
    return _fit(formulas, table, settings, in_rows=in_rows)


def _fit(formulas: list[Formula], table: Table, settings: Settings, *, in_rows: bool) -> Fitted:
    options = fitting_options({each.name: settings.get(each.name) for each in FITTING})
    if len(formulas) == 1:
        models: tuple[Model, ...] = (fit_formula(formulas[0], table, **options),)
    else:
        models = fit_together(formulas, table, **options)
    top = table.columns[0].area.top if table.columns[0].area else 1
    return Fitted(
        models,
        {each.name: each.area for each in table.columns},
        {each.name: each.header for each in table.columns if type(each.header) in (int, float)},
        range(top, top + len(table)),
        in_rows,
    )


def _block(ranges: Sequence[Range]) -> Block:
    """A broken reference or a failed formula arrives as a single error in place of a range."""
    for each in ranges:
        if len(each.rows) == each.width == 1:
            filled_cells("for the data", each)
    return Block(ranges)


def _named(found: list[RawColumn]) -> list[RawColumn]:
    """A table's columns, but for those that have neither a header nor anything in them."""
    kept = [each for each in found if each.name or not split(each.cells).where(is_blank).all()]
    places = (
        column_letters(each.area.left) if each.area else number
        for number, each in enumerate(kept, 1)
    )
    return _renamed(kept, (f"Column {place}" for place in places))


def _renamed(found: list[RawColumn], defaults: Iterable[str]) -> list[RawColumn]:
    names = distinct(each.name or name for each, name in zip(found, defaults, strict=True))
    return [replace(each, name=name) for each, name in zip(found, names, strict=True)]


def _rules(settings: Settings) -> ReadingRules:
    return reading_rules({each.name: settings[each.name] for each in RULES})
