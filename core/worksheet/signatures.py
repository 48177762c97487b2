"""The order of arguments. Saved formulas give them by position, so none may ever move."""

from collections.abc import Iterable

from sheetfit.core.worksheet.function import Argument

# What stands before `show` and `options`. A line never changes: newer options go after those two.
_BEFORE_SHOW = {
    "SF_DIAGNOSE": "all_rows",
    "SF_PREDICT": "new_rows",
    "SF_CORRELATION": "confidence",
    "SF_DUMMIES": "coding reference",
    "SF_ANOVA": "type_",
    "SF_COMPARE": "other_model",
    "SF_TEST": "hypothesis",
    "SF_TUKEY": "category",
    "SF_BOOTSTRAP": "resamples seed method interval new_rows at",
    "SF_PERMUTATION_TEST": "term permutations seed",
    "SF_SAMPLING": "size samples seed replace",
    "SF_BEST_SUBSETS": "criterion keep max_size folds seed",
    "SF_STEPWISE": "criterion direction keep max_size folds seed",
    "SF_CROSS_VALIDATE": "folds seed holdout all_rows",
    "SF_RIDGE": "penalty rule folds seed new_rows at",
    "SF_LASSO": "penalty rule folds seed new_rows at",
    "SF_ELASTIC_NET": "penalty mix rule folds seed new_rows at",
    "SF_PCA": "components own_units scores",
    "SF_PCR": "components rule folds seed new_rows at",
    "SF_ANOVA_SINGLE": "by_rows alpha",
    "SF_ANOVA_TWO_FACTOR": "rows_per_sample alpha",
    "SF_TOOLPAK_CORRELATION": "by_rows",
    "SF_COVARIANCE": "by_rows",
    "SF_DESCRIBE": "by_rows confidence largest smallest",
}


def in_fixed_order(name: str, arguments: Iterable[Argument]) -> tuple[Argument, ...]:
    """Whatever the order of an analysis's options in the catalogue."""
    fixed = [*_BEFORE_SHOW.get(name, "").split(), "show", "options"]
    places = {each: place for place, each in enumerate(fixed)}
    return tuple(sorted(arguments, key=lambda a: (a.optional, places.get(a.name, len(fixed)))))
