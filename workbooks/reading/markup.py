"""An XML document, to read or to add to while every byte that it had stays as it was.

A tree library would write the whole document anew and rename or drop namespace prefixes, which
Excel takes for damage when mc:Ignorable names them.
"""

import codecs
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from xml.parsers import expat

DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'

_ATTRIBUTE = re.compile(rb"""\s+([^\s=]+)\s*=\s*("[^"]*"|'[^']*')""")
_START_TAG = re.compile(rb"<[^\s/>]+(?:%b)*(?P<close>\s*/?>)" % _ATTRIBUTE.pattern)
_MOST_ELEMENTS = 2_000_000
_SMALL = 1 << 14


class MalformedError(Exception):
    """A workbook is not built as the file format demands."""


@dataclass(slots=True, eq=False)
class Element:
    tag: str
    name: str  # the tag without its prefix
    attributes: dict[str, str]
    start: int
    children: list["Element"]
    content_end: int = 0
    texts: list[str] = field(default_factory=list)

    def all(self, *path: str) -> Iterator["Element"]:
        """The elements reached by a path of names, whatever their prefixes."""
        for child in self.children:
            if child.name == path[0]:
                yield from child.all(*path[1:]) if path[1:] else [child]

    def first(self, *path: str) -> "Element | None":
        return next(self.all(*path), None)

    def get(self, attribute: str) -> str:
        return self.attributes.get(attribute, "")

    def number(self, attribute: str) -> int:
        digits = self.get(attribute).strip()
        if not re.fullmatch(r"[0-9]{1,10}", digits):
            raise MalformedError(f"a {self.name} has no proper {attribute}")
        return int(digits)

    def is_on(self, attribute: str) -> bool:
        return self.get(attribute) in ("1", "true")

    def has_on(self, child: str, attribute: str) -> bool:
        return any(each.is_on(attribute) for each in self.all(child))


class Document:
    """Changes show in `edited()` only: the elements go on describing the original."""

    def __init__(self, source: bytes) -> None:
        if source.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            source = re.sub(r"^<\?xml.*?\?>", "", source.decode("utf-16"), flags=re.S).encode()
        self.source = source
        self.root = (_parse_once if len(source) <= _SMALL else _parse)(source)
        self._edits: list[tuple[int, int, bytes]] = []
        self._appended: dict[Element, list[bytes]] = {}

    def add(self, parent: Element, xml: str, before: Collection[str] = ()) -> None:
        """Put `xml` before the first child of `parent` that has one of those names, or last."""
        follower = next((child for child in parent.children if child.name in before), None)
        if follower:
            self._edits.append((follower.start, follower.start, self.spelt(parent, xml)))
        else:
            self._appended.setdefault(parent, []).append(self.spelt(parent, xml))

    def add_after(self, sibling: Element, xml: str) -> None:
        end = sibling.start + len(self.bytes_of(sibling))
        self._edits.append((end, end, self.spelt(sibling, xml)))

    def remove(self, element: Element) -> None:
        self._edits.append((element.start, element.start + len(self.bytes_of(element)), b""))

    def set(self, element: Element, attribute: str, value: int) -> None:
        end = self._start_tag(element).start("close")
        for found in _ATTRIBUTE.finditer(self.source, element.start, end):
            if found[1] == attribute.encode():
                self._edits.append((*found.span(2), b'"%d"' % value))
                return
        self._edits.append((end, end, f' {attribute}="{value}"'.encode()))

    def spelt(self, parent: Element, xml: str) -> bytes:
        """`xml` with the prefix of `parent`, in ASCII so that it suits any declared encoding."""
        if prefix := parent.tag.removesuffix(parent.name):
            xml = re.sub(r"</?+(?![\w.-]+:)", lambda bracket: bracket[0] + prefix, xml)
        return xml.encode("ascii", "xmlcharrefreplace")

    def bytes_of(self, element: Element) -> bytes:
        tag = self._start_tag(element)
        if tag[0].endswith(b"/>"):
            return tag[0]
        return self.source[element.start : self.source.index(b">", element.content_end) + 1]

    def edited(self) -> bytes:
        edits = list(self._edits)
        for parent, additions in self._appended.items():
            tag, content = self._start_tag(parent), b"".join(additions)
            if tag[0].endswith(b"/>"):
                edits.append(
                    (tag.end() - 2, tag.end(), b">%b</%b>" % (content, parent.tag.encode()))
                )
            else:
                edits.append((parent.content_end, parent.content_end, content))
        pieces, position = [], 0
        for start, end, replacement in sorted(edits, key=lambda edit: edit[:2]):
            pieces += [self.source[position:start], replacement]
            position = end
        return b"".join([*pieces, self.source[position:]])

    def _start_tag(self, element: Element) -> re.Match[bytes]:
        tag = _START_TAG.match(self.source, element.start)
        if not tag:
            raise MalformedError("a part is in an unknown encoding")
        return tag


def _parse(source: bytes) -> Element:
    parser = expat.ParserCreate()
    open_elements = [Element("", "", {}, 0, [])]
    seen = 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal seen
        seen += 1
        if seen > _MOST_ELEMENTS:
            raise MalformedError(f"a part has more than {_MOST_ELEMENTS:,} elements")
        element = Element(tag, tag.rpartition(":")[2], attributes, parser.CurrentByteIndex, [])
        open_elements[-1].children.append(element)
        open_elements.append(element)

    def end(_tag: str) -> None:
        open_elements.pop().content_end = parser.CurrentByteIndex

    def refuse_doctype(*_: object) -> None:
        raise MalformedError("a part declares a document type")

    parser.StartElementHandler = start
    parser.EndElementHandler = end
    parser.CharacterDataHandler = lambda text: open_elements[-1].texts.append(text)
    parser.StartDoctypeDeclHandler = refuse_doctype
    try:
        parser.Parse(source, True)
    except (expat.ExpatError, LookupError, ValueError) as error:
        raise MalformedError(f"a part is not XML: {error}") from error
    return open_elements[0].children[0]


# A file is examined before it is saved, and files from one template share most small parts.
_parse_once = lru_cache(64)(_parse)
