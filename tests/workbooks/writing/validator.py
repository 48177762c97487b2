"""Checks of a written workbook: Microsoft's Open XML validator, and what that overlooks."""

import json
import math
import posixpath
import re
import shutil
import subprocess
import zipfile
from collections import Counter
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
from openpyxl.formula import Tokenizer
from openpyxl.utils.cell import coordinate_to_tuple

ERROR_CODES = {"#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#N/A"}


def validator_errors(path):
    """The validator's findings, counted. The test is skipped where it is not installed."""
    program = shutil.which("ooxml-validator")
    if program is None:
        pytest.skip("ooxml-validator is not on PATH")
    run = subprocess.run([program, str(path)], capture_output=True, encoding="utf-8", check=False)
    assert run.returncode in (0, 1), run.stderr
    errors = json.loads(run.stdout)["errors"]
    assert bool(errors) == bool(run.returncode)
    # A file that cannot be opened would hide every other error, in the input as in the output.
    assert {error["errorType"] for error in errors} <= {"Schema", "Semantic"}, errors
    return Counter((error["path"], error["xPath"], error["description"]) for error in errors)


def assert_valid(path, original=None):
    """No error in `path` that the workbook it was made from did not have."""
    errors = validator_errors(path)
    if errors and original:
        errors -= validator_errors(original)
    assert not errors, list(errors)


def targets(archive, owner):
    """The relationships of a part, as id: (kind, part)."""
    folder, name = posixpath.split(owner)
    holder = posixpath.join(folder, "_rels", f"{name}.rels")
    entries = ElementTree.fromstring(archive.read(holder)) if holder in archive.namelist() else []
    links = {
        entry.get("Id"): (
            entry.get("Type").rpartition("/")[2],
            posixpath.normpath(posixpath.join("/", folder, unquote(entry.get("Target"))))[1:],
        )
        for entry in entries
    }
    assert len(links) == len(entries), "a relationship id is used twice"
    return links


def assert_sound(path, new_sheets):
    """What the validator misses, in the package and in its last `new_sheets` sheets."""
    with zipfile.ZipFile(path) as archive:
        assert archive.testzip() is None
        _assert_distinct(name.lower() for name in archive.namelist())
        types = ElementTree.fromstring(archive.read("[Content_Types].xml"))
        overrides = [entry.get("PartName").lower() for entry in types.findall("{*}Override")]
        _assert_distinct(overrides)
        part = dict(targets(archive, "").values())["officeDocument"]
        book, links = ElementTree.fromstring(archive.read(part)), targets(archive, part)
        sheets = book.findall("{*}sheets/{*}sheet")
        names = [sheet.get("name") for sheet in sheets]
        _assert_distinct(name.casefold() for name in names)
        _assert_distinct(sheet.get("sheetId") for sheet in sheets)
        defined = book.findall("{*}definedNames/{*}definedName")
        _assert_distinct((name.get("name").lower(), name.get("localSheetId")) for name in defined)

        parts = [links[_link_id(sheet)][1] for sheet in sheets]
        trees = [ElementTree.fromstring(archive.read(part)) for part in parts]
        view = "{*}sheetViews/{*}sheetView[@workbookViewId='0']"
        selected = [
            place
            for place, tree in enumerate(trees)
            if any(each.get("tabSelected") in ("1", "true") for each in tree.findall(view))
        ]
        active = int(book.find("{*}bookViews/{*}workbookView").get("activeTab"))
        assert selected == [active], "sheets would open grouped"

        styles = ElementTree.fromstring(archive.read(dict(links.values())["styles"]))
        for place in range(len(sheets) - new_sheets, len(sheets)):
            _assert_legal_name(names[place])
            _assert_cells(trees[place], styles)
            assert trees[place].tag.split("}")[0] == book.tag.split("}")[0], "mixed namespaces"
            references = [name.text for name in defined if name.get("localSheetId") == str(place)]
            for _, drawing in targets(archive, parts[place]).values():
                for _, chart in targets(archive, drawing).values():
                    assert f"/{chart}".lower() in overrides
                    tree = ElementTree.fromstring(archive.read(chart))
                    references += [formula.text for formula in tree.findall(".//{*}f")]
            assert {_sheet_of(reference) for reference in references} <= {names[place]}


def _link_id(sheet):
    return next(value for key, value in sheet.items() if key.endswith("}id"))


def _assert_distinct(items):
    assert [item for item, times in Counter(items).items() if times > 1] == []


def _assert_legal_name(name):
    assert re.fullmatch(r"(?!')[^][:*?/\\\x00-\x1f]+(?<!')", name)
    assert len(name.encode("utf-16-le")) <= 62
    assert name.lower() != "history"


def _sheet_of(reference):
    found = re.fullmatch(r"(?:'((?:[^']|'')+)'|(\w+))!\$[A-Z]+\$\d+(?::\$[A-Z]+\$\d+)?", reference)
    assert found, reference
    return found[2] or found[1].replace("''", "'")


def _assert_cells(sheet, styles):
    rows = sheet.findall("{*}sheetData/{*}row")
    numbers = [int(row.get("r")) for row in rows]
    assert numbers == sorted(set(numbers)), "rows are out of order"
    used = set()
    for number, row in zip(numbers, rows, strict=True):
        places = [coordinate_to_tuple(cell.get("r")) for cell in row]
        assert places == sorted({(number, column) for _, column in places}), "cells out of order"
        for cell in row:
            used.add(int(cell.get("s", 0)))
            kind, value, formula = cell.get("t"), cell.findtext("{*}v"), cell.findtext("{*}f")
            assert kind in (None, "b", "e", "inlineStr", "str")
            assert kind != "e" or value in ERROR_CODES
            assert kind or value is None or math.isfinite(float(value)), "not a number"
            if formula is not None:
                ends = Counter(token.subtype for token in Tokenizer(f"={formula}").items)
                assert ends["OPEN"] == ends["CLOSE"], f"bad formula {formula}"
                assert not formula.startswith("="), f"bad formula {formula}"
    codes = {"0"} | {entry.get("numFmtId") for entry in styles.findall("{*}numFmts/{*}numFmt")}
    for index in used - {0}:
        cell_format = styles.find("{*}cellXfs")[index]
        assert cell_format.get("numFmtId") in codes
        for kind in ("font", "fill", "border"):
            assert int(cell_format.get(f"{kind}Id")) < len(styles.find(f"{{*}}{kind}s"))
