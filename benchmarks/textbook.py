"""A fit by the textbook's formulas, in decimals so long that their condition does not matter."""

from decimal import Decimal, localcontext

import mpmath
import numpy as np

_DIGITS = 80
_decimals = np.frompyfunc(
    lambda each: Decimal(each if isinstance(each, float) else str(each)), 1, 1
)


def figures(design, y, new_rows, lags):
    """Coefficients, their errors, their Newey-West errors, and the errors of predicted means."""
    with localcontext(prec=_DIGITS), mpmath.workdps(_DIGITS):
        x, y, new = map(_decimals, (design, y, new_rows))
        gram = mpmath.matrix([list(map(str, row)) for row in x.T @ x])
        inverse = _decimals(np.array(mpmath.inverse(gram).tolist()))
        slopes = inverse @ (y @ x)
        residuals = y - x @ slopes
        covariance = inverse * (residuals @ residuals / (len(y) - len(slopes)))
        moves = x @ inverse * residuals[:, None]
        robust = (moves * moves).sum(axis=0)
        for lag in range(1, lags + 1):
            robust += 2 * (1 - Decimal(lag) / (lags + 1)) * (moves[lag:] * moves[:-lag]).sum(axis=0)
        variances = covariance.diagonal(), robust, (new @ covariance * new).sum(axis=1)
        return [slopes.astype(float), *(np.sqrt(each).astype(float) for each in variances)]
