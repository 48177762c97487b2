import pickle

import numpy as np

from sheetfit.core.fitting import fit


def test_rows_left_out_are_named_as_they_were_when_fitted():
    x, y = np.array([1, np.nan, 3, 4, 5, 7.0]), np.array([2, 1, 5, np.inf, 4, 9.0])
    excluded = fit("y ~ x", {"y": y, "x": x}).account.excluded
    x[:], y[:] = np.nan, 0
    expected = (2, "x, row 2", "blank"), (4, "y, row 4", "infinite")
    assert len(excluded) == 2
    assert pickle.loads(pickle.dumps(excluded)) == expected
    assert excluded == expected
