"""Users' saved formulas give arguments by position."""

from sheetfit.core.catalogue import Analysis
from sheetfit.core.options import Option
from sheetfit.core.results import ResultTable
from sheetfit.core.worksheet import FUNCTIONS, OMITTED
from sheetfit.core.worksheet.analyses import function_of
from tests.core.worksheet.sheets import CLASS, on_sheet

# Add lines, or add to the end of one. Any other change breaks workbooks.
PINNED = """
SF_LINEST y x constant stats order
SF_LOGEST y x constant stats order
SF_TREND y x new_x constant
SF_STEYX y x
SF_REGRESS … options
SF_STAT … statistic term skip_bad options
SF_RESIDUALS … show options
SF_EQUATION … skip_bad options
SF_EXCLUDED … options
SF_COEF … show options
SF_DIAGNOSE … all_rows show options
SF_PREDICT … new_rows show options
SF_VIF … show options
SF_CORRELATION data confidence show options
SF_DESIGN_MATRIX … show options
SF_DUMMIES data coding reference show options
SF_ANOVA … type_ show options
SF_COMPARE … other_model show options
SF_TEST … hypothesis show options
SF_TUKEY … category show options
SF_BOX_COX … show options
SF_BOOTSTRAP … resamples seed method interval new_rows at show options
SF_PERMUTATION_TEST … term permutations seed show options
SF_SAMPLING … size samples seed replace show options
SF_BEST_SUBSETS … criterion keep max_size folds seed show options
SF_STEPWISE … criterion direction keep max_size folds seed show options
SF_CROSS_VALIDATE … folds seed holdout all_rows show options
SF_RIDGE … penalty rule folds seed new_rows at show options
SF_LASSO … penalty rule folds seed new_rows at show options
SF_ELASTIC_NET … penalty mix rule folds seed new_rows at show options
SF_PCA data components own_units scores show options
SF_PCR … components rule folds seed new_rows at show options
SF_ANOVA_SINGLE data by_rows alpha show options
SF_ANOVA_TWO_FACTOR data rows_per_sample alpha show options
SF_TOOLPAK_CORRELATION data by_rows show options
SF_COVARIANCE data by_rows show options
SF_DESCRIBE data by_rows confidence largest smallest show options
SF_WHY cell
""".replace("…", "y_or_table x_or_model")


def test_no_argument_has_moved():
    pinned = {name: rest for name, *rest in map(str.split, PINNED.strip().splitlines())}
    assert {name: [a.name for a in each.arguments] for name, each in FUNCTIONS.items()} == pinned


def test_a_new_option_comes_last_wherever_the_catalogue_has_it():
    def run(model, **options):
        return {"terms": ResultTable("", {name: [value] for name, value in options.items()})}

    options = Option("newer", "a number", int), Option("type", "a number", int)
    function = function_of(Analysis("anova", "", "", "model", run, options))
    assert [each.name for each in function.arguments[2:]] == ["type_", "show", "options", "newer"]
    shown = function.compute(on_sheet(CLASS), "Score ~ Hours", 1.0, OMITTED, OMITTED, 7.0)
    assert shown == [["Newer", "Type"], [7, 1]]
