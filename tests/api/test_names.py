"""An analysis and its options have one name in Python, on the command line and in a cell."""

import ast
from inspect import getsource, signature

import pytest

import sheetfit as sf
from sheetfit.core.catalogue import ANALYSES
from sheetfit.core.worksheet.analyses import function_of

# These ask for a table that is an attribute or a method of Python's result.
MORE_TABLES = {"new_rows", "at", "all_rows", "scores"}


@pytest.mark.parametrize("command", sorted(ANALYSES.keys() - {"report", "diagnose"}))
def test_one_name_everywhere(command):
    analysis, name = ANALYSES[command], command.replace("-", "_")
    assert function_of(analysis).name == f"SF_{name.upper()}"
    function = getattr(sf.Model if analysis.takes == "model" else sf, name)
    options = {each.name for each in analysis.options} - MORE_TABLES
    assert options <= signature(function).parameters.keys()


def test_editors_and_python_find_the_same_names_in_the_same_places():
    (shown,) = (each.body for each in ast.parse(getsource(sf)).body if isinstance(each, ast.If))
    names = {}
    exec(ast.unparse(shown), {}, names)
    assert names == {name: getattr(sf, name) for name in dir(sf)}
