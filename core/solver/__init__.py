"""The one least-squares solver: doubles where they keep 12 digits, more where they do not."""

import numpy as np

from sheetfit.core.arrays import Floats
from sheetfit.core.solver.exact import solve_exactly, whiten_and_solve
from sheetfit.core.solver.fast import Start, solve_in_doubles
from sheetfit.core.solver.problem import NotFiniteError, Problem, Products
from sheetfit.core.solver.refined import refine, resume, suits
from sheetfit.core.solver.solution import Solution
from sheetfit.core.solver.whitening import Scaling, Whitening

__all__ = ["NotFiniteError", "Products", "Solution", "solve"]


@np.errstate(all="ignore")
def solve(
    x: Floats,
    y: Floats,
    *,
    constant: bool = True,
    products: Products | None = None,
    whitening: Whitening | None = None,
    plain: Solution | None = None,
) -> Solution:
    """Fit y (n) on the columns of x (n × k). Of redundant columns, the later ones are dropped.

    `plain` is the same fit with no whitening, which saves time if it is at hand.
    """
    problem = Problem(x, y, constant, products, whitening)
    if whitening and plain and plain.elimination.exact and suits(problem):
        return _whitened(problem, resume(problem, plain), plain)
    found = solve_in_doubles(problem) if len(y) >= problem.width or suits(problem) else None
    if isinstance(found, Solution):
        return found
    start = found if suits(problem) else None
    if whitening:
        return _whitened(problem, start, plain)
    return (start and refine(problem, start, None)) or solve_exactly(problem)


def _whitened(problem: Problem, start: Start | None, plain: Solution | None) -> Solution:
    """What is redundant does not depend on the whitening, so the plain fit decides any doubt."""
    x, y, constant, products, whitening = problem
    if start and not plain and isinstance(whitening, Scaling) and start.kept.all():
        solution = refine(problem, start, None)
        if solution and solution.elimination.kept.all():
            return solution
    plain = plain or solve(x, y, constant=constant, products=products)
    return (start and refine(problem, start, plain)) or whiten_and_solve(problem, plain)
