"""Writing a zip file, most of whose members come from another one still compressed."""

import struct
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from sheetfit.workbooks.reading.markup import MalformedError
from sheetfit.workbooks.writing import deflate

HEAD_SIZE = 1 << 16
_LOCAL_HEADER = struct.Struct("<26xHH")
_LAST_BLOCK = b"\3\0"  # an empty one
_WORTH_A_THREAD = 1 << 18  # bytes
_THREADS = 4


@dataclass(frozen=True)
class Compressed:
    """A member that is compressed but not yet written."""

    info: ZipInfo
    stream: list[bytes]


def pack(name: str, content: Iterable[bytes], end: bytes = _LAST_BLOCK) -> Compressed:
    info = ZipInfo(name)
    info.compress_type, info.CRC = ZIP_DEFLATED, 0

    def counted(piece: bytes) -> bytes:
        info.CRC = zlib.crc32(piece, info.CRC)
        info.file_size += len(piece)
        return piece

    stream = [*_deflating(map(counted, content)), end]
    info.compress_size = sum(map(len, stream))
    return Compressed(info, stream)


def _deflating(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Threads compress the long pieces while the next is made."""
    waiting = deque[Callable[[], bytes]]()
    with ThreadPoolExecutor(_THREADS) as threads:
        for piece in pieces:
            waiting.append(partial(_deflated, piece))
            if len(piece) >= _WORTH_A_THREAD:
                with suppress(RuntimeError):  # The pool takes no work once the main thread ends.
                    waiting[-1] = threads.submit(_deflated, piece).result
            if len(waiting) > _THREADS:
                yield waiting.popleft()()
        yield from (result() for result in waiting)


def _deflated(piece: bytes) -> bytes:
    # Several times faster than zlib's defaults, for files about a quarter larger.
    deflater = zlib.compressobj(level=1, wbits=-14, memLevel=7)
    return deflater.compress(piece) + deflater.flush(zlib.Z_SYNC_FLUSH)


class ArchiveWriter:
    def __init__(self, file: IO[bytes], source: bytes, opened: ZipFile) -> None:
        """`source` is the zip file that members are copied from, and `opened` reads it."""
        self._file = file
        self._source = memoryview(source)
        self._zip = opened
        self._written: list[ZipInfo] = []

    def add(self, member: Compressed) -> None:
        self._write_header(member.info)
        self._file.writelines(member.stream)

    def copy(self, member: ZipInfo) -> None:
        info = ZipInfo(member.filename, member.date_time)
        for kept in ("compress_type", "compress_size", "file_size", "CRC", "external_attr"):
            setattr(info, kept, getattr(member, kept))
        self._write_header(info)
        self._file.write(self._compressed(member))

    def copy_with_new_head(self, member: ZipInfo, head: bytes) -> None:
        """Copy a member with `head` in the place of its first HEAD_SIZE bytes."""
        stream = self._compressed(member)
        cut = len(stream)
        if member.compress_type == ZIP_DEFLATED and member.file_size > HEAD_SIZE:
            cut = deflate.independent_tail(stream, HEAD_SIZE)
        if cut == len(stream):
            with self._zip.open(member) as content:
                content.read(HEAD_SIZE)
                rest = iter(lambda: content.read(1 << 20), b"")
                self.add(pack(member.filename, chain([head], rest)))
            return

        old_crc = old_size = 0

        def new_start() -> Iterator[bytes]:
            nonlocal old_crc, old_size
            yield head
            for piece in deflate.inflated(stream[:cut]):
                yield piece[max(HEAD_SIZE - old_size, 0) :]
                old_crc, old_size = zlib.crc32(piece, old_crc), old_size + len(piece)

        start = pack(member.filename, new_start(), end=b"")
        info, tail_size = start.info, member.file_size - old_size
        info.CRC = deflate.crc_with_new_head(member.CRC, old_crc, info.CRC, tail_size)
        info.file_size += tail_size
        info.compress_size += len(stream) - cut
        self.add(start)
        self._file.write(stream[cut:])

    def finish(self) -> None:
        # zipfile cannot copy a compressed member, but it can write the directory of any.
        with ZipFile(self._file, "w") as directory:
            directory.filelist.extend(self._written)

    def _write_header(self, info: ZipInfo) -> None:
        info.header_offset = self._file.tell()
        self._file.write(info.FileHeader())
        self._written.append(info)

    def _compressed(self, member: ZipInfo) -> memoryview:
        self._zip.open(member).close()  # Checks the local header, the method and encryption.
        lengths = _LOCAL_HEADER.unpack_from(self._source, member.header_offset)
        start = member.header_offset + _LOCAL_HEADER.size + sum(lengths)
        if start + member.compress_size > len(self._source):
            raise MalformedError(f"{member.filename} is cut short")
        return self._source[start : start + member.compress_size]
