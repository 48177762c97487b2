"""The entries for ANOVA by term, model comparison, Wald tests and Tukey's comparisons."""

from collections.abc import Sequence

from sheetfit.core.catalogue.entries import Analysis, Tables
from sheetfit.core.comparison import side_by_side
from sheetfit.core.model import Model
from sheetfit.core.options import Option


def _compare(models: Sequence[Model]) -> Tables:
    comparison = side_by_side(models)
    return {"models": comparison, "coefficients": comparison.coefficients}


_TYPE = Option("type", "the type of the sums of squares", int, 2, (1, 2, 3))
_HYPOTHESIS = Option(
    "hypothesis", 'an equation such as "Hours = Sleep"', many=True, placeholder="EQUATION"
)
_CATEGORY = Option(
    "category", "the category to compare (default: the only one)", placeholder="COLUMN"
)

ENTRIES = (
    Analysis(
        "anova",
        "ANOVA",
        "Test each term of a model by its sum of squares.",
        "model",
        lambda model, type: {"anova": model.regression_anova, "terms": model.anova(type)},
        (_TYPE,),
    ),
    Analysis(
        "compare",
        "Model comparison",
        "Compare models side by side, and test nested ones.",
        "models",
        _compare,
    ),
    Analysis(
        "test",
        "Hypothesis tests",
        "Test linear hypotheses about a model's coefficients.",
        "model",
        lambda model, hypothesis: {"tests": model.test(*hypothesis)},
        (_HYPOTHESIS,),
    ),
    Analysis(
        "tukey",
        "Tukey comparisons",
        "Compare each pair of a category's levels.",
        "model",
        lambda model, category: {"pairs": model.tukey(category)},
        (_CATEGORY,),
    ),
)
