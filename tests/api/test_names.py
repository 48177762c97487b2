"""An analysis has one name in Python, on the command line and in a cell."""

import ast
from inspect import getsource

import pytest

import sheetfit as sf
from sheetfit.core.catalogue import ANALYSES
from sheetfit.core.worksheet.analyses import function_of


@pytest.mark.parametrize("command", sorted(ANALYSES.keys() - {"report"}))
def test_one_name_everywhere(command):
    analysis, name = ANALYSES[command], command.replace("-", "_")
    assert function_of(analysis).name == f"SF_{name.upper()}"
    assert callable(getattr(sf.Model if analysis.takes == "model" else sf, name))


def test_editors_and_python_find_the_same_names_in_the_same_places():
    (shown,) = (each.body for each in ast.parse(getsource(sf)).body if isinstance(each, ast.If))
    assert all(each.asname == each.name for line in shown for each in line.names)
    names = {}
    exec(ast.unparse(shown), {}, names)
    assert names == {name: getattr(sf, name) for name in dir(sf)}
