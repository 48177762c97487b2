"""The Regression sheet: the Analysis ToolPak's output, cell for cell."""

import math
import textwrap
from collections.abc import Iterator

import numpy as np

from sheetfit.core.cells import Cell
from sheetfit.core.distributions import f_upper_tail
from sheetfit.core.model import Model
from sheetfit.core.prediction import Predictions
from sheetfit.core.results import display
from sheetfit.core.summary_output import TITLES, SummaryOutput, summary_output
from sheetfit.workbooks.analysing.outcome import Outcome
from sheetfit.workbooks.layout import Sheet, Style
from sheetfit.workbooks.pictures.regression import chosen_plots, sample_percentiles
from sheetfit.workbooks.reports.live.figures import AS_FITTED, MOST_SORTED, Listing, enliven
from sheetfit.workbooks.reports.live.plan import Plan, plan
from sheetfit.workbooks.reports.margin import finish
from sheetfit.workbooks.reports.page import Column, Page
from sheetfit.workbooks.reports.prediction import add_predictions
from sheetfit.workbooks.style import GREY, HEADER, LABEL, MUTED, PLAIN

_ABOUT_LINE = 68  # characters that fit from column E to I


def lay_out(outcome: Outcome) -> list[Sheet]:
    model, settings = outcome.subject, outcome.settings
    page = Page("Regression")
    row, left = _summary(page, summary_output(model, outcome.headers)) + 3, 1
    overlong = list(_about(page, outcome))
    response = outcome.headers.get(model.design.response, model.design.response)
    wants_standard, wants_sorted = settings["standardized_residuals"], settings["normal_plot"]
    plots_residuals = settings["residual_plots"] or settings["line_fit_plots"]
    wants_residuals = settings["residuals"] or wants_standard or plots_residuals
    sorts_live = wants_sorted and model.solution.n <= MOST_SORTED
    live, live_notes = _live(outcome, 2 * wants_residuals + wants_standard + sorts_live)
    dated = AS_FITTED if live else ""
    if wants_residuals:
        left = _residuals(page, row, model, response, wants_standard)
    if wants_sorted:
        percentiles, ordered = sample_percentiles(model)
        page.heading(row, left, "PROBABILITY OUTPUT" + dated * (not sorts_live), PLAIN)
        columns = [
            Column("Percentile", percentiles, alike=True),
            Column(response, ordered, alike=True),
        ]
        page.table(row + 2, left, columns)
    if isinstance(predictions := outcome.tables.get("predictions"), Predictions):
        top = page.bottom + 4
        add_predictions(page, top, predictions)
        if live:
            page.text(top + 1, 1, "As first fitted: these do not follow the data.", MUTED)
    notes = [*live_notes, *overlong, *outcome.notes, *_toolpak_mistakes(model)]
    plots = [each._replace(title=each.title + dated) for each in chosen_plots(model, settings)]
    sheets = finish(page, outcome.account, notes, plots)
    if live:
        listing = Listing(
            row + 3, wants_residuals, wants_standard, left + 1 if sorts_live else None
        )
        enliven(sheets[0], live, model, listing)
    return sheets


def _live(outcome: Outcome, formulas_a_row: int) -> tuple[Plan | None, list[str]]:
    """The plan of a live report, if one is wanted and can be trusted, and the notes on it."""
    if not outcome.settings["live"]:
        return None, []
    planned = plan(outcome, formulas_a_row)
    if isinstance(planned, str):
        return None, [f"This report holds values, not live formulas: {planned}."]
    return planned, planned.notes


def _summary(page: Page, summary: SummaryOutput) -> int:
    """Returns the first row below it."""
    for row, title in TITLES.items():
        page.text(row, 1, title)
    for part in summary:
        columns = [Column(*each) for each in part.columns]
        if part is summary.coefficients:
            columns[0] = columns[0]._replace(style=LABEL)
        header = HEADER._replace(align="center_across") if part is summary.statistics else HEADER
        below = page.table(part.row, 1, columns, header)
    return below


def _about(page: Page, outcome: Outcome) -> Iterator[str]:
    """Fill the space beside the statistics, and yield as notes what is too long for it."""
    account = outcome.account
    facts = {"Model": outcome.subject.formula, "Data": outcome.source, "Rows": account.summary}
    if account.excluded:
        facts["Left out"] = "; ".join(
            f"{each.cell} ({each.reason})" for each in account.excluded[:9]
        )
    if account.converted:
        facts["Converted"] = ", ".join(each.cell for each in account.converted[:20])
    for row, (name, text) in enumerate(facts.items(), 4):
        page.text(row, 4, f"{name} ", Style(colour=GREY, align="right"))
        shown = text
        if len(text) > _ABOUT_LINE:
            shown = textwrap.shorten(text, _ABOUT_LINE, placeholder=" … (see right)")
            if name in ("Model", "Data"):
                yield f"{name}: {text}"
        page.text(row, 5, shown)


def _residuals(page: Page, row: int, model: Model, response: Cell, wants_standard: bool) -> int:
    """Returns the column where a probability table would start."""
    solution = model.solution
    columns = [
        Column("Observation", np.arange(1, solution.n + 1)),
        Column(f"Predicted {display(response)}", model.fitted, alike=True),
        Column("Residuals", model.residuals, alike=True),
    ]
    if wants_standard:
        # The ToolPak divides by the residuals' own standard deviation, whatever the leverage.
        spread = solution.sigma * math.sqrt(solution.df_residual / (solution.n - solution.constant))
        standard = model.whitened_residuals / (spread or math.nan)
        columns.append(Column("Standard Residuals", standard, alike=True))
    page.heading(row, 1, "RESIDUAL OUTPUT", PLAIN)
    page.table(row + 2, 1, columns)
    page.cell(
        row + 2, len(columns) + 1, "Sheet row", Style(colour=GREY, italic=True, align="right")
    )
    page.column(row + 3, len(columns) + 1, Column(None, model.design.rows, style=MUTED))
    return len(columns) + 2


def _toolpak_mistakes(model: Model) -> Iterator[str]:
    """What a reader who holds this sheet beside the ToolPak's own will find to differ."""
    if model.weights is not None or model.correlated or model.errors != "classical":
        return  # the ToolPak has no such fit
    solution = model.solution
    n, k, df = solution.n, len(model.design.names), solution.df_residual
    if solution.perfect:
        yield "Where this sheet has #N/A, the ToolPak prints 65535, 0, #NUM! or rounding noise."
        return
    if solution.constant and solution.df_model == k:
        return
    adjusted = ((n - 1) * solution.r_squared - k) / df
    significance = float(f_upper_tail(solution.f, k, n - k - 1))
    figures = f"Adjusted R Square {display(adjusted)} and Significance F {display(significance)}"
    if solution.df_model == k:
        yield f"The ToolPak gives {figures}, as it still counts a degree of freedom for a constant."
    else:
        yield (
            f"The ToolPak counts redundant columns as fitted, and so gives Regression df {k}, "
            f"Total df {k + df}, {figures}. It may zero another column, to the same predictions."
        )
