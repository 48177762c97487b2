"""The results of slow analyses, kept so that ten cells on one bootstrap run it once."""

from itertools import count
from typing import Any
from weakref import WeakKeyDictionary

from sheetfit.core.catalogue import Analysis, Tables
from sheetfit.core.model import Model
from sheetfit.core.results import Result, ResultTable
from sheetfit.core.worksheet.cache import Cache


def _bytes(tables: Tables) -> int:
    """An estimate. The tables share one account of the rows."""
    grids = [each for each in tables.values() if isinstance(each, ResultTable)]
    columns = [grid[name] for grid in grids for name in grid.columns]
    account = next((each.account for each in tables.values() if each.account), None)
    remarks = len(account.excluded) + len(account.converted) if account else 0
    cells = sum(each.nbytes + 100 * each.size * each.dtype.hasobject for each in columns)
    return cells + 300 * remarks + 20_000


RESULTS = Cache(64 * 2**20, _bytes)

# Equal arguments give the very same model, so a number for each model stands for its content.
_NUMBERS: WeakKeyDictionary[Model, int] = WeakKeyDictionary()
_UNUSED = count()


def remembered(analysis: Analysis, subject: Any, options: dict[str, Any]) -> Tables:
    """Those with a seed are the slow ones: they fit again for each resample or fold."""
    if analysis.takes != "model" or "seed" not in options:
        return analysis.run(subject, **options)
    return RESULTS.get(
        (analysis.name, _NUMBERS.setdefault(subject, next(_UNUSED)), options),
        lambda: {name: _bare(each) for name, each in analysis.run(subject, **options).items()},
    )


def _bare(result: Result) -> Result:
    """What a cell can show, without the model and the draws that lie behind it."""
    if not isinstance(result, ResultTable):
        return result
    columns = {name: result[name].copy() for name in result.columns}
    return ResultTable(result.title, columns, result.notes, result.account, result.verbatim)
