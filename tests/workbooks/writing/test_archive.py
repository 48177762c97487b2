"""Members that are compressed piece by piece, some of them on threads."""

import random
import subprocess
import sys
import threading
import zlib

import pytest

from sheetfit.workbooks.writing import archive

LONG = archive._WORTH_A_THREAD


def pieces():
    digits = random.Random(0).randbytes(LONG).hex().encode()
    return [digits[n : n + size] for n, size in enumerate([9, LONG, 0, 5, *[LONG] * 6, 7])]


def test_the_stream_is_whole_and_the_same_without_threads(monkeypatch):
    member, whole = archive.pack("a", pieces()), b"".join(pieces())
    stream = b"".join(member.stream)
    assert zlib.decompress(stream, wbits=-15) == whole
    assert (member.info.CRC, member.info.file_size) == (zlib.crc32(whole), len(whole))
    assert member.info.compress_size == len(stream)
    monkeypatch.setattr(archive, "_WORTH_A_THREAD", len(whole))
    assert archive.pack("a", pieces()).stream == member.stream


def test_an_interruption_leaves_no_thread():
    def interrupted():
        yield from pieces()
        raise KeyboardInterrupt

    before = set(threading.enumerate())
    with pytest.raises(KeyboardInterrupt):
        archive.pack("a", interrupted())
    assert set(threading.enumerate()) <= before


def test_a_users_thread_may_write_after_the_main_one_has_ended():
    script = f"""
import threading
from sheetfit.workbooks.writing.archive import pack

def write():
    threading.main_thread().join()
    print(pack("a", [bytes({LONG})]).info.file_size)

threading.Thread(target=write).start()
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert (run.stdout.strip(), run.stderr) == (str(LONG), "")
