"""Where the report goes, and that no file is lost on the way."""

import errno
import os
import random
import stat
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest

from sheetfit.core.errors import SheetfitError, UsageError
from sheetfit.workbooks.layout import Sheet
from sheetfit.workbooks.writing import choose_destination, free_path, save, write_workbook
from tests.workbooks.writing.samples import (
    X,
    add_report,
    make_workbook,
    parts_of,
    report,
    substitute,
    write_parts,
)
from tests.workbooks.writing.validator import assert_sound

posix_only = pytest.mark.skipif(os.name == "nt", reason="needs POSIX links and permissions")
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml"
MAIN_TYPES = {
    ".xlsx": XLSX,
    ".xltx": XLSX.replace(".sheet.", ".template."),
    ".xlsm": "application/vnd.ms-excel.sheet.macroEnabled.main+xml",
    ".xltm": "application/vnd.ms-excel.template.macroEnabled.main+xml",
    ".xlsb": "application/vnd.ms-excel.sheet.binary.macroEnabled.main",
}


@pytest.fixture
def source(tmp_path):
    return make_workbook(tmp_path / "Sales.xlsx")


def alter(path, part, old, new):
    parts = parts_of(path)
    substitute(parts, part, old, new)
    return write_parts(path, parts)


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def tabs(path):
    return openpyxl.load_workbook(path).sheetnames


def assert_refused(source, message, output=None, *, in_place=False, force=False):
    before = files(source.parent)
    with pytest.raises(SheetfitError, match=message):
        choose_destination(source, output, in_place=in_place, force=force)
    assert files(source.parent) == before


def test_the_default_is_a_copy_under_a_free_name(source):
    original = source.read_bytes()
    names = [add_report(source, force=True).path.name for _ in range(2)]
    assert names == ["Sales report.xlsx", "Sales report 2.xlsx"]
    assert set(files(source.parent)) == {"Sales.xlsx", *names}
    assert source.read_bytes() == original
    assert free_path(source).name == "Sales 2.xlsx"


@pytest.mark.parametrize("extension", [".xlsx", ".xlsm", ".xltx", ".xltm"])
def test_the_content_decides_the_extension(source, extension):
    alter(source, "[Content_Types].xml", XLSX, MAIN_TYPES[extension])
    misnamed = source.rename(source.with_suffix(".xls"))
    path = add_report(misnamed).path
    assert (path.name, tabs(path)) == (f"Sales report{extension}", ["Data", "Notes", "Regression"])
    wrong = source.with_name("out.xlsm" if extension == ".xlsx" else "out.xlsx")
    assert_refused(misnamed, f'name it "out{extension}"', wrong)


@pytest.mark.parametrize("name", ["old.csv", "old.xls", "old.ods", "old.xlsb", "csv.xlsx"])
def test_other_formats_get_a_companion(source, name):
    other = source.with_name(name)
    other.write_bytes(b"x,y\n1,2\n")
    if name.endswith("ods"):
        write_parts(other, {"mimetype": b"application/vnd.oasis.opendocument.spreadsheet"})
    if name.endswith("xlsb"):
        alter(source, "[Content_Types].xml", XLSX, MAIN_TYPES[".xlsb"]).replace(other)
    assert_refused(other, "cannot take a new sheet", in_place=True)
    saved = add_report(other, [report("data")])
    book = openpyxl.load_workbook(saved.path)
    assert (saved.path.name, saved.sheet_names) == (f"{other.stem} report.xlsx", ("data 2",))
    assert (book.sheetnames, book.active.title) == (["Data", "data 2"], "data 2")
    assert [row[0] for row in book["Data"].values] == X
    assert_sound(saved.path, 2)


def test_the_data_is_not_copied_when_the_workbook_has_it(source):
    destination = choose_destination(source, None, in_place=False, force=False)
    assert destination.takes_splice
    saved = save(destination, [report()], [Sheet("Copy")])
    assert openpyxl.load_workbook(saved.path).sheetnames == ["Data", "Notes", "Regression"]


def test_an_output_is_replaced_only_with_force(source):
    output = source.with_name("OUT.XLSX")
    output.write_bytes(b"precious")
    assert_refused(source, "exists already; give force=True", output)
    with pytest.raises(SheetfitError, match="exists already"):
        write_workbook(output, [report()])
    assert tabs(add_report(source, output=output, force=True).path)[-1] == "Regression"


def test_mistakes_get_a_sentence(source):
    folder = source.parent
    assert_refused(source, "There is no folder", folder / "absent" / "out.xlsx")
    assert_refused(source, "is a folder", folder)
    assert_refused(source, 'name it "out.xlsx"', folder / "out")
    assert_refused(folder / "Sale.xlsx", 'did you mean "Sales.xlsx"')
    with pytest.raises(SheetfitError, match="cannot be written"):
        add_report(source, output=folder / f"{'long' * 99}.xlsx")
    with pytest.raises(UsageError, match="not both"):
        choose_destination(source, folder / "out.xlsx", in_place=True, force=False)


def test_the_input_is_no_output_under_another_spelling(source, monkeypatch):
    monkeypatch.chdir(source.parent)
    os.link(source, "linked.xlsx")
    for spelling in (source.name, f"../{source.parent.name}/{source.name}", "linked.xlsx"):
        assert_refused(source, "is the input; give in_place=True", Path(spelling), force=True)


@posix_only
def test_in_place_follows_a_link_and_keeps_permissions(source):
    link = source.with_name("link.xlsx")
    link.symlink_to(source)
    source.chmod(0o660)
    os.utime(source, (1e9, 1e9))
    assert_refused(source, "is the input", link, force=True)
    assert add_report(link, in_place=True).path == link
    assert link.is_symlink()
    assert tabs(source) == ["Data", "Notes", "Regression"]
    assert stat.S_IMODE(source.stat().st_mode) == 0o660
    assert source.stat().st_mtime > 1e9
    assert set(files(source.parent)) == {"Sales.xlsx", "link.xlsx"}


@posix_only
def test_the_copy_of_a_private_read_only_file_is_private_and_writable(source):
    source.chmod(0o400)
    assert stat.S_IMODE(add_report(source).path.stat().st_mode) == 0o600


@pytest.mark.parametrize(
    ("lock", "program"), [("~$Sales.xlsx", "Excel"), (".~lock.Sales.xlsx#", "LibreOffice")]
)
def test_an_open_workbook_is_copied_but_not_replaced(source, lock, program):
    destination = choose_destination(source, None, in_place=True, force=False)
    source.with_name(lock).touch()
    before = files(source.parent)
    with pytest.raises(SheetfitError, match=f"is open in {program}"):
        save(destination, [report()])
    assert files(source.parent) == before
    assert_refused(source, f"is open in {program}", in_place=True)
    assert_refused(add_report(source).path, f"is open in {program}", source, force=True)


def test_a_read_only_workbook_is_not_replaced(source):
    source.chmod(0o444)
    assert_refused(source, "is read-only", in_place=True)


@pytest.mark.parametrize(
    ("element", "reason"),
    [
        ('<workbookProtection lockStructure="1"/>', "has a protected structure"),
        ('<fileSharing reservationPassword="CF7A"/>', "needs a password to be modified"),
    ],
)
def test_a_protected_workbook_is_copied_with_its_protection(source, element, reason):
    alter(source, "xl/workbook.xml", "<bookViews>", f"{element}<bookViews>")
    assert_refused(source, reason, in_place=True, force=True)
    saved = add_report(source)
    assert reason in saved.note
    assert element.encode() in parts_of(saved.path)["xl/workbook.xml"]


def links(kind, target):
    kind = f"http://schemas.openxmlformats.org/{kind}"
    return f'<Relationship Id="x" Type="{kind}" Target="{target}"/></Relationships>'


def sign(parts):
    kind = "package/2006/relationships/digital-signature"
    origin = links(f"{kind}/origin", "_xmlsignatures/origin.sigs")
    substitute(parts, "_rels/.rels", "</Relationships>", origin)
    signature = "<Relationships>" + links(f"{kind}/signature", "sig1.xml")
    parts["_xmlsignatures/_rels/origin.sigs.rels"] = signature.encode()


def share(parts):
    history = links("officeDocument/2006/relationships/revisionHeaders", "revisions/headers.xml")
    substitute(parts, "xl/_rels/workbook.xml.rels", "</Relationships>", history)


@pytest.mark.parametrize(("seal", "reason"), [(sign, "digitally signed"), (share, "is shared")])
def test_a_signed_or_shared_workbook_gets_a_companion(source, seal, reason):
    parts = parts_of(source)
    seal(parts)
    assert_refused(write_parts(source, parts), reason, in_place=True)
    saved = add_report(source)
    assert reason in saved.note
    assert tabs(saved.path) == ["Data", "Regression"]


@pytest.mark.parametrize("in_place", [False, True])
@pytest.mark.parametrize("moment", ["reading", "writing"])
def test_a_workbook_that_changed_meanwhile_is_left_alone(source, monkeypatch, in_place, moment):
    destination = choose_destination(source, None, in_place=in_place, force=False)
    if moment == "reading":
        make_workbook(source, names=["Newer"])
    else:
        monkeypatch.setattr(os, "fsync", lambda _: make_workbook(source, names=["Newer"]))
    with pytest.raises(SheetfitError, match="changed after it was read"):
        save(destination, [report()])
    assert (list(files(source.parent)), tabs(source)) == (["Sales.xlsx"], ["Newer"])


def failing(code):
    def fail(*_):
        raise OSError(code, os.strerror(code))

    return fail


@pytest.mark.parametrize("hard_links", [True, False])
def test_a_file_that_appears_meanwhile_is_not_overwritten(source, monkeypatch, hard_links):
    if not hard_links:
        monkeypatch.setattr(os, "link", failing(errno.EPERM))
    default = choose_destination(source, None, in_place=False, force=False)
    named = choose_destination(source, default.path, in_place=False, force=False)
    default.path.write_bytes(b"precious")
    with pytest.raises(SheetfitError, match="exists already"):
        save(named, [report()])
    path = save(default, [report()]).path
    assert (path.name, tabs(path)[-1]) == ("Sales report 2.xlsx", "Regression")
    assert default.path.read_bytes() == b"precious"
    assert len(files(source.parent)) == 3


@pytest.mark.parametrize(
    ("call", "code", "message"),
    [("os.fsync", errno.ENOSPC, "No space left"), ("pathlib.Path.replace", errno.EACCES, "Excel")],
)
def test_a_failed_write_leaves_nothing(source, monkeypatch, call, code, message):
    before = files(source.parent)
    monkeypatch.setattr(call, failing(code))
    with pytest.raises(SheetfitError, match=message):
        add_report(source, in_place=True)
    assert files(source.parent) == before


STALLS_HALFWAY = """
import sys
from pathlib import Path
from sheetfit.workbooks.layout import Sheet
from sheetfit.workbooks.writing import archive, choose_destination, save

def stall(writer):
    writer._file.flush()
    print("halfway", flush=True)
    sys.stdin.read()

archive.ArchiveWriter.finish = stall
destination = choose_destination(Path(sys.argv[1]), None, in_place=sys.argv[2] == "1", force=False)
save(destination, [Sheet("Regression")])
"""


@pytest.mark.parametrize("in_place", ["0", "1"])
def test_a_killed_write_leaves_the_original_and_no_result(source, in_place):
    original = source.read_bytes()
    command = [sys.executable, "-c", STALLS_HALFWAY, str(source), in_place]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline().strip() == b"halfway"
        process.kill()
    left = files(source.parent)
    assert left.pop("Sales.xlsx") == original
    ((name, content),) = left.items()
    assert (name[:10], name[-4:], content[:2]) == (".sheetfit-", ".tmp", b"PK")
    assert add_report(source).path.name == "Sales report.xlsx"


def test_a_damaged_zip_raises_nothing_but_a_sentence(source):
    original, chance, refused = source.read_bytes(), random.Random(1), 0
    for _ in range(150):
        damaged = bytearray(original)
        for _ in range(3):
            damaged[-chance.randrange(1, chance.choice([1200, len(damaged)]))] = chance.randrange(
                256
            )
        source.write_bytes(damaged)
        try:
            add_report(source, [Sheet("S")], in_place=True)
        except SheetfitError:
            refused += 1
            assert files(source.parent) == {"Sales.xlsx": damaged}
    assert refused
