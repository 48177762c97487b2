"""Rows in which some predictors move while the others are held still."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np

from sheetfit.core.arrays import Floats
from sheetfit.core.design.build import Design
from sheetfit.core.design.categories import Category
from sheetfit.core.design.encoding import NewRows
from sheetfit.core.design.matrix import Sample
from sheetfit.core.formula.expressions import Expression

Factor: TypeAlias = Expression | Category


def held_rows(design: Design, setting: Mapping[Factor, Any]) -> NewRows:
    """What is not set is held at its mean, or its most common level."""
    size, sample = max(map(np.size, setting.values())), design.sample
    variables: dict[Expression, Floats] = {
        each: np.full(size, setting.get(each, values.mean()), float)
        for each, values in sample.variables.items()
    }
    codes = {
        each: np.full(size, setting.get(each, np.bincount(values).argmax()))
        for each, values in sample.codes.items()
    }
    unknown = dict.fromkeys(design.encoding.inputs, np.full(size, np.nan))
    held = Sample(size, variables, codes)
    return NewRows(design.encoding.columns, held, np.arange(size), unknown, {})
