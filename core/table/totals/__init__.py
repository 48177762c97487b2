"""Rows that sum up others: totals, subtotals, averages and the like.

A row is left out only if its numbers are a statistic of the rows next to it, at odds that chance
does not give. The less its label says, the longer the odds must be.

    words       the labels that name a statistic
    suspects    the few rows worth a look: those with such a label, and those that add up
    evidence    the odds against one row's matching by chance
    verdict     the evidence that rows of one kind pool
    trial       the odds that are needed, and which rows reach them
    finding     what the user is told
"""

from sheetfit.core.table.totals.finding import find_totals
from sheetfit.core.table.totals.suspects import find_suspects
from sheetfit.core.table.totals.words import is_summary_label

__all__ = ["find_suspects", "find_totals", "is_summary_label"]
