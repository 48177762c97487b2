"""A report's sheet as it stands now, with the data and the options that its record leads to."""

from dataclasses import dataclass, replace
from typing import Any

from sheetfit.core.catalogue import ANALYSES
from sheetfit.core.cells import Area
from sheetfit.core.errors import SheetfitError
from sheetfit.core.options import settle
from sheetfit.workbooks.addresses import references
from sheetfit.workbooks.analysing.options import all_options
from sheetfit.workbooks.freshness.fingerprint import areas_digest
from sheetfit.workbooks.freshness.probes import Watched
from sheetfit.workbooks.freshness.record import DAMAGED, Record
from sheetfit.workbooks.freshness.sources import UNRECORDED, hidden_digest, is_filled
from sheetfit.workbooks.reading import Book, Grid
from sheetfit.workbooks.reading.references import parse_range
from sheetfit.workbooks.refreshing.host import Formulas, Host
from sheetfit.workbooks.reports.live import LEVEL
from sheetfit.workbooks.reports.live.below import NEAR_ROWS, Below

_GONE = "Its data, or a column of them, have been deleted; make the report again."


@dataclass(frozen=True, eq=False)
class Report:
    grid: Grid
    place: tuple[int, int]  # of the record
    record: Record
    formulas: Formulas
    watched: list[Watched]
    settings: dict[str, Any]
    has_moved: bool  # its data are not where they were

    @property
    def request(self) -> str:
        """The same for all sheets of one report, whatever level is typed on those that are live."""
        settings = self.settings | ({"confidence": None} if self.settings.get("live") else {})
        return repr((self.record.analysis, settings, [each.area.left for each in self.watched]))

    @property
    def is_stale(self) -> bool:
        pairs = zip(self.watched, self.record.columns, strict=True)
        return self.record.hidden != hidden_digest(self.watched, self.settings) or any(
            now.digest != digest or abs(now.total - total) > now.slack
            for now, (_, digest, total) in pairs
        )


def read_report(book: Book, host: Host, name: str, place: tuple[int, int]) -> Report:
    grid, formulas = book.grid(name), host.formulas(name)
    record, (row, column) = Record.read(str(grid.cell(*place))), place
    columns = len(record.columns) - record.matrix
    anchors = [
        _areas(book, formulas.get((row, column + 1 + at), ""), 3 if at < columns else 1)
        for at in range(len(record.columns) + len(record.ranges))
    ]
    watched: list[Watched] = []
    for (area, *others), (headed, *_) in zip(anchors, record.columns, strict=False):
        home = book.grid(area.sheet or "")
        below = Below(home, *others) if others else Below.of(home, area)
        is_matrix = len(watched) == columns
        watched.append(Watched(home, area, headed, None if is_matrix else below, host.tick))
    ranges = [_grown(area, watched, record.open_ended) for (area,) in anchors[len(watched) :]]
    settings = _settings(record, watched, ranges)
    level = None if LEVEL in formulas else grid.cell(*LEVEL)  # a figure may have moved in
    if record.linest and isinstance(level, float) and 0 < level < 1:
        settings["confidence"] = level
    has_moved = record.places != areas_digest(area for areas in anchors for area in areas)
    return Report(grid, place, record, formulas, watched, settings, has_moved)


def _areas(book: Book, formula: str, count: int) -> list[Area]:
    """The first references of a formula, or its first two and its last."""
    texts = references(formula)
    chosen = [*texts[:2], *texts[2:][-1:]][:count]
    if "#REF!" in formula:  # the rows below the data may have gone with the last of them
        chosen, count = references(formula.partition("#REF!")[0])[:1], 1
    areas = [e for e in map(parse_range, chosen) if e and e.sheet in book.sheet_names]
    if len(areas) < count:
        raise SheetfitError(_GONE if "#REF!" in formula or len(texts) >= count else DAMAGED)
    return areas


def _grown(area: Area, watched: list[Watched], open_ended: bool) -> Area:
    """A range with the rows that were added below it."""
    own = [(e, e.below.near) for e in watched if e.below and e.area.sheet == area.sheet]
    within = (near for e, near in own if e.area.bottom == area.bottom)
    if not (near := next((e for e in within if area.left <= e.left <= area.right), None)):
        return area
    inserted = max(near.bottom - near.top - NEAR_ROWS, 0)  # as above a total
    bottom = area.bottom + inserted
    while open_ended and any(
        is_filled(each.grid, bottom + 1 + each.area.bottom - area.bottom, each.area.left)
        for each, _ in own
    ):
        bottom += 1
    return replace(area, bottom=bottom)


def _settings(record: Record, watched: list[Watched], ranges: list[Area]) -> dict[str, Any]:
    """Whatever the record says, they name no file."""
    if record.analysis not in ANALYSES:
        raise SheetfitError(f'There is no analysis "{record.analysis}"; upgrade to refresh it.')
    options = {name: value for name, value in record.options.items() if name not in UNRECORDED}
    for name, area in zip(record.ranges, ranges, strict=True):
        if isinstance(held := options.get(name), list) and None in held:
            options[name] = [*held[: held.index(None)], str(area), *held[held.index(None) + 1 :]]
        else:
            options[name] = str(area)
    if record.home is not None:
        options["sheet"] = watched[record.home].area.sheet
    return settle(all_options(ANALYSES[record.analysis]), options)
