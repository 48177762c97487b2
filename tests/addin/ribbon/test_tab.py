import re
from collections import Counter
from xml.etree.ElementTree import fromstring

import pytest
import xmlschema
from pyopenvba import ExcelFile
from pyvbaanalysis import analyze_office_file

from sheetfit.addin.building.xlam import FORM, add_form
from sheetfit.addin.ribbon import tab
from sheetfit.core.catalogue import ANALYSES
from tests.addin.live.stand_in import MODULES, vba_source


def buttons():
    return list(fromstring(tab.ribbon_xml()).iterfind(".//{*}button"))


def test_the_xml_follows_microsofts_schema(reference):
    schema = xmlschema.XMLSchema(reference / "ribbon" / "customUI.xsd")
    schema.validate(tab.ribbon_xml())
    assert not schema.is_valid(tab.ribbon_xml().replace("supertip", "tip"))


def test_each_analysis_has_one_button():
    assert Counter(each.get("tag") for each in buttons() if each.get("tag")) == Counter(
        list(ANALYSES)
    )
    assert [each.get("label") for each in buttons() if each.get("size")] == [
        *("Regression", "VIF", "Dummy coding", "ANOVA", "Compare models", "Correlation"),
        *("Predict", "Refresh", "Help"),
    ]


@pytest.mark.parametrize("callback", sorted({each.get("onAction") for each in buttons()}))
def test_each_callback_has_the_signature_of_a_button(callback):
    assert f"\nPublic Sub {callback}(control As IRibbonControl)\n" in vba_source("Ribbon.bas")


def test_the_form_has_the_buttons_that_its_code_names_and_the_vba_has_no_faults(tmp_path):
    with ExcelFile.create_new(tmp_path / "ribbon.xlam") as book:
        sources = {name: vba_source(f"{name}.bas") for name in MODULES}
        sources["Outside"] = "Option Explicit\nSub SheetfitRun(m As String, a As String)\nEnd Sub\n"
        for name, source in sources.items():
            book.vba_project().add_module(name, source.replace("\n", "\r\n"))
        add_form(book)
        book.save()
    with ExcelFile(tmp_path / "ribbon.xlam") as book:
        (form,) = book.forms()
        handled = re.findall(r"Sub (\w+)_Click\(\)", book.get_module(FORM))
        assert [each.name for each in form.walk()] == handled
    found = analyze_office_file(tmp_path / "ribbon.xlam")
    assert {name: [each.message for each in found[name]] for name in (*MODULES, FORM)} == {
        name: [] for name in (*MODULES, FORM)
    }
