"""The evidence that rows of one kind pool, such as all those labelled "Subtotal"."""

import math
from dataclasses import dataclass, field

from sheetfit.core.table.totals.evidence import Claim

_A_FAILURE = math.log(10)  # the evidence against a kind in each row that does not add up
_MOST_FAILURES = 20  # beyond the successes, as each may cost a pass over the table
# Weighing is slow, so the first rows decide for their kind: at least these, and at most those.
_FEWEST_WEIGHED, _MOST_WEIGHED = 50, 500


@dataclass
class Verdict:
    lacking: float  # the evidence that the rows still need
    held: list[tuple[Claim, float]] = field(default_factory=list)  # each with its own evidence
    patterns: set[object] = field(default_factory=set)
    failed: int = 0
    proven: bool = False  # it is past doubt, so the rows to come need only hold

    @property
    def stands(self) -> bool:
        enough = self.lacking + self.failed * _A_FAILURE <= 0
        return self.proven or (enough and len(self.patterns) > 2 * self.failed)

    @property
    def is_hopeless(self) -> bool:
        too_weak = not self.proven and len(self.held) > _MOST_WEIGHED
        return too_weak or self.failed - len(self.held) > _MOST_FAILURES

    def add(self, claim: Claim, weight: float, pattern: object) -> None:
        self.held.append((claim, weight))
        if weight and pattern not in self.patterns:  # 1, 2, 3, 1, 2, 3 is one coincidence
            self.patterns.add(pattern)
            self.lacking -= weight
        self.proven = len(self.held) >= _FEWEST_WEIGHED and self.stands
