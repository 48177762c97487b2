"""The add-in as a file: pyOpenVBA's empty one, with our modules, dialogs and ribbon."""

import re
from importlib.resources import files
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from pyopenvba import ExcelFile, VBAModuleKind

from sheetfit.addin.building.launch import Launch
from sheetfit.addin.building.modules import modules
from sheetfit.addin.ribbon.tab import ribbon_xml
from sheetfit.workbooks.writing.package import Package

FORM = "SheetfitDialog"
_RIBBON_LINK = "http://schemas.microsoft.com/office/2006/relationships/ui/extensibility"
_RIBBON_PART = "customUI/customUI.xml"


def xlam(launch: Launch) -> bytes:
    with TemporaryDirectory() as folder:
        path = Path(folder, "sheetfit.xlam")
        with ExcelFile.create_new(Path(folder, "empty.xlam")) as book:
            _add_modules(book, modules(launch))
            add_form(book)
            book.save(path)
        package = Package(BytesIO(path.read_bytes()))
    package.add(_RIBBON_PART, "application/xml", [ribbon_xml().encode()])
    package.link("", _RIBBON_LINK, _RIBBON_PART)
    package.edit_head("docProps/core.xml", _by_sheetfit)
    file = BytesIO()
    package.write(file)
    return file.getvalue()


def _add_modules(book: ExcelFile, sources: dict[str, str]) -> None:
    project = book.vba_project()
    project.delete_module("Module1")
    for file_name, text in sources.items():
        name, extension = file_name.split(".")
        # pyOpenVBA writes the header that each kind of module needs.
        code = re.sub(r"\AAttribute VB_Name.*\n", "", text).replace("\n", "\r\n")
        if name in project.module_names():
            book.set_module(name, code)
        else:
            kind = VBAModuleKind.standard if extension == "bas" else VBAModuleKind.other
            project.add_module(name, code, kind=kind)


def add_form(book: ExcelFile) -> None:
    """The form has only its buttons. The other controls are added each time that it is shown."""
    form = book.add_form(FORM, caption="sheetfit")
    for name in ("OkButton", "CancelButton", "DataButton", "MoreButton"):
        form.add_control("CommandButton", name)
    code = (files("sheetfit.addin") / "vba" / f"{FORM}.frm").read_text(encoding="utf-8")
    book.set_module(FORM, code.replace("\n", "\r\n"))


def _by_sheetfit(properties: bytes) -> bytes:
    return re.sub(rb"(<dc:creator>|<cp:lastModifiedBy>)[^<]*", rb"\1sheetfit", properties)
