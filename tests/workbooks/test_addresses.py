"""References in formulas. The expected texts are written by hand."""

from hypothesis import given
from hypothesis import strategies as st

from sheetfit.core.cells import Area
from sheetfit.workbooks.addresses import copied, fixed, references, without_references


def test_references_to_sheets_are_found_outside_texts():
    formula = """-Data!$A$1:$A$9&"Hi!""B!A1"&SUM('Jo''s "x"!'!C:C,Café!#REF!,B2)"""
    assert references(formula) == ["Data!$A$1:$A$9", """'Jo''s "x"!'!C:C""", "Café!#REF!"]
    assert without_references(formula) == '-!&"Hi!""B!A1"&SUM(!,!,B2)'


def test_a_copy_moves_what_has_no_dollar():
    formula = """LOG10(A1)+$B2+C$3+$D$4+'E5'!Z6&"F7"&Q1!A1"""
    assert copied(formula, 2, 1) == """LOG10(B3)+$B4+D$3+$D$4+'E5'!AA8&"F7"&Q1!B3"""


@given(st.text(min_size=1, max_size=31), st.text())
def test_any_sheet_is_found_beside_any_text(sheet, text):
    reference, literal = fixed(Area(1, 1, 9, 2, sheet)), text.replace('"', '""')
    assert references(f'IF("{literal}"={reference},{reference})') == [reference] * 2
