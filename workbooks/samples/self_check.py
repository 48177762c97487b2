"""Each function beside Excel's own answer or one known beforehand, with one overall verdict.

No result is saved in it, so PASS can appear only where the functions have really run.
"""

import re
from typing import NamedTuple

from sheetfit.core.cells import Area, Uncalculated
from sheetfit.core.worksheet import FUNCTIONS
from sheetfit.workbooks.layout import Content, Formula, Sheet, Strip, Style
from sheetfit.workbooks.samples.data import data_sheet
from sheetfit.workbooks.style import BANNER, MUTED


class _Check(NamedTuple):
    about: str
    ours: str
    expected: str  # a formula of Excel's own functions, or a constant


_Y, _X, _HOURS, _SLEEP = "Data!A2:A13", "Data!B2:C13", "Data!B2:B13", "Data!C2:C13"
_NIGHT, _TABLE = '(Data!D2:D13="Night")*1', "Data!A1:E13"
_BOTH = "Data!A1:A13,Data!B1:C13"
_FIT = f"LINEST({_Y},{_X},TRUE,TRUE)"
_T_OF_SLEEP = f"INDEX({_FIT},1,1)/INDEX({_FIT},2,1)"
_P_OF_SLEEP = f"TDIST(ABS({_T_OF_SLEEP}),9,2)"
_TESTS = f'SF_DIAGNOSE({_Y},{_HOURS},,"tests")'
_CORRELATION = f"CORREL({_HOURS},{_SLEEP})"
_SLOPE, _SPREAD = f"SLOPE({_Y},{_HOURS})", f"STDEVP({_HOURS})"
_LEVERAGE = f"1/12+({_HOURS}-AVERAGE({_HOURS}))^2/DEVSQ({_HOURS})"

# These stand on a sheet of their own, by row: a check reads the cells that they fill.
_WORKINGS = {
    3: f'SF_COEF({_TABLE},"Score ~ Huors")',
    5: f"SF_LINEST({_Y},{_X},TRUE,TRUE)",
}
_CHECKS = (
    _Check("A slope", f"INDEX(SF_LINEST({_Y},{_X}),1,2)", f"INDEX({_FIT},1,2)"),
    _Check(
        "The intercept first", f'INDEX(SF_LINEST({_Y},{_X},,,"natural"),1,1)', f"INDEX({_FIT},1,3)"
    ),
    _Check(
        "A growth factor",
        f"INDEX(SF_LOGEST({_Y},{_HOURS}),1,1)",
        f"INDEX(LOGEST({_Y},{_HOURS}),1,1)",
    ),
    _Check("A point on the line", f"SF_TREND({_Y},{_HOURS},10)", f"FORECAST(10,{_Y},{_HOURS})"),
    _Check("The standard error of y", f"SF_STEYX({_Y},{_HOURS})", f"STEYX({_Y},{_HOURS})"),
    _Check("The ToolPak's B17", f"INDEX(SF_REGRESS({_BOTH}),17,2)", f"INDEX({_FIT},1,3)"),
    _Check("A p-value", f"INDEX(SF_COEF({_BOTH}),4,5)", _P_OF_SLEEP),
    _Check("R²", f'SF_STAT({_BOTH},"r_squared")', f"INDEX({_FIT},3,1)"),
    _Check(
        "A term's sum of squares",
        f"INDEX(SF_ANOVA({_BOTH},1),2,3)",
        f"RSQ({_Y},{_HOURS})*DEVSQ({_Y})",
    ),
    _Check(
        "F between nested models",
        f'INDEX(SF_COMPARE({_TABLE},"Score ~ Hours","Score ~ Hours + Sleep","F"),3,1)',
        f"({_T_OF_SLEEP})^2",
    ),
    _Check("A Wald test", f'INDEX(SF_TEST({_BOTH},"Sleep = 0","p"),2,1)', _P_OF_SLEEP),
    _Check(
        "A difference of means",
        f'INDEX(SF_TUKEY({_TABLE},"Score ~ Shift",,"difference"),2,1)',
        f"SLOPE({_Y},{_NIGHT})",
    ),
    _Check("A VIF", f"INDEX(SF_VIF({_BOTH}),2,3)", f"1/(1-{_CORRELATION}^2)"),
    _Check("A count of dummies", "SUM(SF_DUMMIES(Data!D1:D13))", f"SUM({_NIGHT})"),
    _Check(
        "A coded cell", f'INDEX(SF_DESIGN_MATRIX({_TABLE},"Score ~ log(Hours)"),2,2)', "LN(Data!B2)"
    ),
    _Check("A correlation", f"INDEX(SF_CORRELATION({_X}),2,3)", _CORRELATION),
    _Check("The ToolPak's correlation", f"INDEX(SF_TOOLPAK_CORRELATION({_X}),3,2)", _CORRELATION),
    _Check("A covariance", f"INDEX(SF_COVARIANCE({_X}),3,2)", f"COVAR({_HOURS},{_SLEEP})"),
    _Check("A mean", f"INDEX(SF_DESCRIBE({_Y}),2,2)", f"AVERAGE({_Y})"),
    _Check(
        "Variation within groups",
        f"INDEX(SF_ANOVA_SINGLE({_X}),3,2)",
        f"DEVSQ({_HOURS})+DEVSQ({_SLEEP})",
    ),
    _Check(
        "Variation between rows",
        f"INDEX(SF_ANOVA_TWO_FACTOR({_X}),2,2)",
        f"DEVSQ({_HOURS}+{_SLEEP})/2",
    ),
    _Check(
        "A prediction",
        f'INDEX(SF_PREDICT({_Y},{_HOURS},10,"predicted"),2,1)',
        f"FORECAST(10,{_Y},{_HOURS})",
    ),
    _Check(
        "A residual",
        f"INDEX(SF_RESIDUALS({_Y},{_HOURS}),2,3)",
        f"Data!A2-FORECAST(Data!B2,{_Y},{_HOURS})",
    ),
    _Check(
        "Durbin-Watson",
        f'INDEX({_TESTS},MATCH("Durbin-Watson",INDEX({_TESTS},0,2),0),3)',
        f"SUMSQ(Data!A3:A13-Data!A2:A12-SLOPE({_Y},{_HOURS})*(Data!B3:B13-Data!B2:B12))"
        f"/(10*STEYX({_Y},{_HOURS})^2)",
    ),
    _Check(  # R's MASS::boxcox finds the power 0.902
        "The best log likelihood",
        f'VLOOKUP("Log likelihood",SF_BOX_COX({_Y},{_HOURS}),2,FALSE)',
        f"-6*(LN(2*PI()*STEYX({_Y}^0.902/0.902,{_HOURS})^2*10/12)+1)-0.098*SUM(LN({_Y}))",
    ),
    _Check(  # Every resample of these rows has the slope 2.
        "A bootstrap of an exact line",
        f'INDEX(SF_BOOTSTRAP(1+2*{_HOURS},{_HOURS},,,,,,,"upper"),3,1)',
        "2",
    ),
    _Check(  # Of the 24 orders of y, only this one and its reverse are so steep.
        "An exact permutation p",
        'INDEX(SF_PERMUTATION_TEST({1;2;3;5},{1;2;3;4},,,,"p"),2,1)',
        "2/24",
    ),
    _Check("The population's slope", f"INDEX(SF_SAMPLING({_Y},{_HOURS}),3,2)", _SLOPE),
    _Check(
        "The best single predictor",
        f"INDEX(SF_BEST_SUBSETS({_BOTH}),3,4)",
        f"MAX(RSQ({_Y},{_HOURS}),RSQ({_Y},{_SLEEP}))",
    ),
    _Check("R² after two steps", f"INDEX(SF_STEPWISE({_BOTH}),4,5)", f"INDEX({_FIT},3,1)"),
    _Check(
        "The leave-one-out error",
        f"INDEX(SF_CROSS_VALIDATE({_Y},{_HOURS},12),2,3)",
        f"SQRT(SUMSQ(({_Y}-TREND({_Y},{_HOURS}))/(1-({_LEVERAGE})))/12)",
    ),
    _Check("A slope halved", f"INDEX(SF_RIDGE({_Y},{_HOURS},1),3,2)", f"{_SLOPE}/2"),
    _Check("A slope lessened", f"INDEX(SF_LASSO({_Y},{_HOURS},1),3,2)", f"{_SLOPE}-1/{_SPREAD}"),
    _Check(
        "A slope under both penalties",
        f"INDEX(SF_ELASTIC_NET({_Y},{_HOURS},2,0.5),3,2)",
        f"({_SLOPE}-1/{_SPREAD})/(1+1/STDEVP({_Y}))",
    ),
    _Check("The first variance", f"INDEX(SF_PCA({_X}),2,2)", f"1+ABS({_CORRELATION})"),
    _Check("A slope on all components", f"INDEX(SF_PCR({_BOTH},2),3,2)", f"INDEX({_FIT},1,2)"),
    _Check("An exact line", 'SF_EQUATION({"y","x";3,1;5,2;7,3},"y ~ x")', '"y = 1 + 2*x"'),
    _Check("The one blank cell", f'INDEX(SF_EXCLUDED({_TABLE},"Score ~ Mock"),2,2)', '"E5"'),
    _Check(
        "Whole columns, a blank", 'SF_STAT(Data!A:A,Data!E:E,"r_squared")', f"RSQ({_Y},Data!E2:E13)"
    ),
    _Check(
        "Whole columns with headers",
        "INDEX(SF_LINEST(Data!A:A,Data!B:C),1,2)",
        f"INDEX({_FIT},1,2)",
    ),
    _Check(
        "Areas apart",
        'SF_STAT(Data!A1:A13,(Data!C1:C13,Data!B1:B13),"estimate","Hours")',
        f"INDEX({_FIT},1,2)",
    ),
    _Check("An error cell is passed on", 'ISNA(SF_STAT({1;2;#N/A;5},{1;2;3;4},"n"))', "TRUE"),
    _Check("A result spills", "Workings!B9", f"INDEX({_FIT},5,2)"),
    _Check(
        "The reason for an error",
        "IF(ISERROR(Workings!A3),SF_WHY(Workings!A3))",
        '"There is no column ""Huors""; did you mean ""Hours""? See character 9: Score ~ >>Huors"',
    ),
)
_TOP = 9
_TOLERANCE = "0.000000001"
_WIDTHS = {1: 190, 2: 200, 3: 170, 4: 170, 5: 60, 6: 720}


def self_check() -> list[Sheet]:
    rows = range(_TOP, _TOP + len(_CHECKS))
    passes = f'SUMPRODUCT(--(E{rows[0]}:E{rows[-1]}="pass"))'
    overall = Formula(f'IF({passes}={len(rows)},"PASS","FAIL")', "NOT RUN")
    names = [next(iter(re.findall(r"SF_\w+", each.ours)), "SF_LINEST") for each in _CHECKS]
    notes = [
        "Load the sheetfit add-in, enable editing, and press Ctrl+Alt+F9. B3 should read PASS.",
        "Numbers must agree to nine digits. If all are #NAME?, run: sheetfit addin doctor",
    ]
    if unchecked := [name for name in FUNCTIONS if name not in names]:
        notes.append(f"Not checked here: {', '.join(unchecked)}.")
    columns: dict[str, list[Content]] = {
        "Function": [*names],
        "What is checked": [each.about for each in _CHECKS],
        "sheetfit": [_live(each.ours) for each in _CHECKS],
        "Expected": [_live(each.expected) for each in _CHECKS],
        "Result": [_live(_verdict(f"C{row}", f"D{row}")) for row in rows],
        "Expected from": [each.expected.replace("Data!", "") for each in _CHECKS],
    }
    sheet = Sheet("Self-check", widths=_WIDTHS, print_area=Area(1, 1, rows[-1], len(columns)))
    sheet.strips += [
        Strip(1, 1, ["SHEETFIT SELF-CHECK", None, "Overall"], Style(bold=True)),
        Strip(3, 2, [overall], Style(bold=True, fill="#E8EEF4", align="center")),
        Strip(4, 1, notes, MUTED),
    ]
    for place, (header, values) in enumerate(columns.items(), 1):
        sheet.strips.append(Strip(_TOP - 1, place, [header], BANNER))
        sheet.strips.append(Strip(_TOP, place, values, Style(align="left")))
    workings = Sheet("Workings", gridlines=True)
    workings.strips.append(Strip(1, 1, ["A mistake made on purpose, and a result that spills."]))
    workings.strips += [Strip(row, 1, [_live(text)]) for row, text in _WORKINGS.items()]
    return [sheet, workings, data_sheet()]


def _verdict(ours: str, expected: str) -> str:
    close = f"ABS({ours}-{expected})<={_TOLERANCE}*ABS({expected})"
    return f'IFERROR(IF(IF(ISNUMBER({expected}),{close},{ours}={expected}),"pass","FAIL"),"FAIL")'


def _live(text: str) -> Formula:
    """As a dynamic array, so that arithmetic on a range works on all of its cells."""
    return Formula(text, Uncalculated(), spill=(1, 1))
