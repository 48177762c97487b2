from contextlib import suppress
from xml.etree import ElementTree
from xml.sax.saxutils import escape, quoteattr

from hypothesis import given
from hypothesis import strategies as st

from sheetfit.workbooks.reading.markup import Document, MalformedError

texts = st.text("<>/'\"= count&é📈", max_size=8)
spaces = st.sampled_from(["", " ", "\r\n"])


@st.composite
def elements(draw, depth=2):
    names = draw(st.lists(st.sampled_from(["count", "discount", "p:count", "a"]), unique=True))
    attributes = "".join(f" {name}{draw(spaces)}={quoteattr(draw(texts))}" for name in names)
    others = texts.map(escape) | st.sampled_from(["<!--</p:e>-->", "<![CDATA[<p:e/>]]>"])
    content = "".join(draw(st.lists(others | elements(depth - 1) if depth else others, max_size=3)))
    start = f'<p:e xmlns:p="urn:p"{attributes}{draw(spaces)}'
    return f"{start}>{content}</p:e{draw(spaces)}>" if draw(st.booleans()) else f"{start}/>"


@given(elements(), st.data())
def test_edits_match_those_of_a_tree_library(xml, data):
    document, expected = Document(xml.encode()), ElementTree.fromstring(xml)
    assert document.edited() == xml.encode()
    element, twin = document.root, expected
    while element.children and data.draw(st.booleans()):
        place = data.draw(st.integers(0, len(twin) - 1))
        element, twin = element.children[place], twin[place]
    document.add(element, '<new name="é"/>')
    document.set(element, "count", 7)
    ElementTree.SubElement(twin, "{urn:p}new", name="é")
    twin.set("count", "7")
    edited = ElementTree.fromstring(document.edited())
    assert ElementTree.tostring(edited) == ElementTree.tostring(expected)


@given(elements(depth=1), st.integers(0, 60), st.binary(max_size=4))
def test_damage_raises_one_kind_of_error(xml, place, junk):
    damaged = xml.encode()[:place] + junk + xml.encode()[place + 1 :]
    with suppress(MalformedError):
        assert Document(damaged).edited() == damaged
