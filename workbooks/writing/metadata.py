"""The mark that tells a dynamic-array formula from one that was entered with Ctrl+Shift+Enter."""

from sheetfit.workbooks.reading.markup import Document, Element
from sheetfit.workbooks.writing.book import BookPart

_KIND = "XLDAPR"
_TYPE = (
    f'<metadataType name="{_KIND}" minSupportedVersion="120000" copy="1" pasteAll="1" '
    'pasteValues="1" merge="1" splitFirst="1" rowColShift="1" clearFormats="1" clearComments="1" '
    'assign="1" coerce="1" cellMeta="1"/>'
)
_BLOCK = (
    '<bk><extLst><ext uri="{bdbb8cdc-fa1e-496e-a857-3c3f30c029c3}"><xda:dynamicArrayProperties '
    'xmlns:xda="http://schemas.microsoft.com/office/spreadsheetml/2017/dynamicarray" '
    'fDynamic="1" fCollapsed="0"/></ext></extLst></bk>'
)
_ORDER = (
    "metadataTypes", "metadataStrings", "mdxMetadata", "futureMetadata", "cellMetadata",
    "valueMetadata", "extLst",
)  # fmt: skip


def dynamic_mark(book: BookPart) -> int:
    """The `cm` attribute of a dynamic-array formula. Ask once, as it adds what is missing."""
    document = book.auxiliary("sheetMetadata", "metadata", "metadata")
    root = document.root
    types = root.first("metadataTypes")
    names = [each.get("name") for each in root.all("metadataTypes", "metadataType")]
    kind = names.index(_KIND) + 1 if _KIND in names else _add(document, types, _ORDER[0], _TYPE)

    blocks = next((e for e in root.all("futureMetadata") if e.get("name") == _KIND), None)
    for mark, record in enumerate(root.all("cellMetadata", "bk"), 1):
        for entry in record.all("rc"):
            if blocks and entry.number("t") == kind and _spills(blocks, entry.number("v")):
                return mark
    block = _add(document, blocks, "futureMetadata", _BLOCK, f' name="{_KIND}"') - 1
    record_xml = f'<bk><rc t="{kind}" v="{block}"/></bk>'
    return _add(document, root.first("cellMetadata"), "cellMetadata", record_xml)


def _spills(blocks: Element, position: int) -> bool:
    return any(
        each.is_on("fDynamic") and not each.is_on("fCollapsed")
        for block in blocks.children[position : position + 1]
        for each in block.all("extLst", "ext", "dynamicArrayProperties")
    )


def _add(document: Document, listing: Element | None, name: str, xml: str, more: str = "") -> int:
    """Add an entry to a list, which is made if there is none, and return its place from 1."""
    if listing is None:
        later = _ORDER[_ORDER.index(name) + 1 :]
        document.add(document.root, f'<{name}{more} count="1">{xml}</{name}>', before=later)
        return 1
    count = sum(child.name != "extLst" for child in listing.children) + 1
    document.add(listing, xml, before=["extLst"])
    document.set(listing, "count", count)
    return count
