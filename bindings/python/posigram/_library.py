"""The C library, and the conventions of calling it."""

import mmap
from collections.abc import Callable
from typing import Any, TypeVar

from ._native import ffi as _ffi
from ._native import lib as _lib

ffi: Any = _ffi
lib: Any = _lib

T = TypeVar("T")

Pointer = Any
"""An object of cffi."""

MAX_MEMORY = 1 << 30
"""The most bytes that are taken unasked."""


class Error(Exception):
    """A call into the library failed. Whatever it was called on is still usable."""

    def __init__(self, status: int, detail: str = "") -> None:
        super().__init__(status, detail)
        self.status = status
        """The number of the status in posigram.h."""

    def __str__(self) -> str:
        message = ffi.string(lib.posigram_status_message(self.status)).decode()
        return ": ".join(filter(None, [message, self.args[1]]))


def check(status: int) -> None:
    if status != lib.POSIGRAM_OK:
        raise Error(status)


def verdict(status: int) -> bool:
    """Whether a trace was accepted. One with an unknown symbol is not."""
    if status not in (lib.POSIGRAM_REJECTED, lib.POSIGRAM_SYMBOL_OUT_OF_RANGE):
        check(status)
    return bool(status == lib.POSIGRAM_OK)


def allocate(size: int) -> Pointer:
    """A block of `size` bytes, whose pages cost nothing until they are used."""
    if size < 0:
        raise ValueError(f"memory cannot be {size} bytes")
    flags = {"flags": mmap.MAP_PRIVATE} if hasattr(mmap, "MAP_PRIVATE") else {}
    # A memoryview would do for no bytes too, but CPython may clear one that is still lent out.
    return ffi.from_buffer(mmap.mmap(-1, size, **flags) if size else bytearray())


def ask(kind: str, function: Callable[..., int], *arguments: object) -> Any:
    """The result, of C type `kind`, that a function writes through its last parameter."""
    result = ffi.new(f"{kind} *")
    check(function(*arguments, result))
    return result[0]


def sized(kind: str, **fields: object) -> Pointer:
    """A struct whose first field is its size. None leaves a field at its default."""
    fields = {name: value for name, value in fields.items() if value is not None}
    return ffi.new(f"{kind} *", {"size": ffi.sizeof(kind), **fields})


def fetch(kind: str, function: Callable[..., int], *arguments: object) -> Pointer:
    """The array that a function ending in `buffer, capacity, count` delivers."""
    count = ffi.new("size_t *")
    status = function(*arguments, ffi.NULL, 0, count)
    items = ffi.new(f"{kind}[]", count[0])
    if status == lib.POSIGRAM_BUFFER_TOO_SMALL:
        status = function(*arguments, items, len(items), count)
    check(status)
    return items


def collect(function: Callable[..., int], *arguments: object) -> tuple[int, list[bytes]]:
    """The status of a function ending in `write, context`, and each piece that it writes."""
    pieces: list[bytes] = []

    def write(_context: Pointer, piece: Pointer, size: int) -> int:
        if piece:
            pieces.append(bytes(ffi.buffer(piece, size)))
        return 0

    failures: list[BaseException] = []
    callback = ffi.callback("PosigramWrite", write, -1, lambda _, why, __: failures.append(why))
    status = function(*arguments, callback, ffi.NULL)
    if failures:
        raise failures[0]
    return status, pieces


def gather(function: Callable[..., int], *arguments: object) -> bytes:
    """All that such a function writes, in many small pieces. It runs twice, first for the size."""
    write, buffer = lib.posigram_buffer_write, ffi.new("PosigramBuffer *")
    check(function(*arguments, write, buffer))
    room = ffi.new("uint8_t[]", buffer.written)
    check(function(*arguments, write, ffi.new("PosigramBuffer *", (room, len(room), 0))))
    return bytes(ffi.buffer(room))


def grow(work: Callable[[Pointer], T]) -> T:
    """Runs `work` in a block, and again in one of the size that it asks for."""
    size = 1 << 16
    while True:
        block = allocate(size)
        try:
            return work(block)
        except Error as error:
            needed = lib.posigram_block_needed(block, size)
            size = needed if needed > size else 2 * size
            if error.status != lib.POSIGRAM_BLOCK_TOO_SMALL or size > MAX_MEMORY:
                raise
