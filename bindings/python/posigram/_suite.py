"""A conformance suite of a model."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ._alphabet import split
from ._library import Error, allocate, ask, check, ffi, lib, sized


class Test(NamedTuple):
    """A trace to try on an implementation, from its start."""

    trace: tuple[Any, ...]
    """For a Mealy machine these are (request, response) pairs, and the last response of a bad test
    is None."""
    is_good: bool


def tests(
    saved: bytes, symbols: Sequence[Any], separator: str | None, extra_states: int
) -> Iterator[Test]:
    """The suite of a saved model. It is refused at once if it is too large."""
    if extra_states not in range(256):
        raise ValueError(f"extra_states must be from 0 to 255, not {extra_states}")
    view = ffi.new("PosigramModel *")
    check(lib.posigram_model_load(saved, len(saved), view))
    block = allocate(ask("size_t", lib.posigram_suite_memory, view, extra_states))
    suite = ask("PosigramSuite *", lib.posigram_suite_create, block, len(block), view, extra_states)
    size = sized("PosigramSuiteSize")
    check(lib.posigram_suite_size(suite, size))
    if size.symbols > lib.POSIGRAM_MAX_SUITE_SYMBOLS:
        detail = f"at least {size.tests:,} tests of {size.symbols:,} symbols"
        raise Error(lib.POSIGRAM_SUITE_TOO_LARGE, detail)
    if separator:
        symbols = [tuple(split(symbol, separator)) for symbol in symbols]

    def each(_kept_alive: object) -> Iterator[Test]:
        test, found = ffi.new("PosigramTest *"), ffi.new("bool *")
        for _ in range(size.tests):
            check(lib.posigram_suite_next(suite, test, found))
            trace = [symbols[number] for number in ffi.unpack(test.symbols, test.length)]
            if separator and not test.is_good:
                trace[-1] = trace[-1][0], None
            yield Test(tuple(trace), test.is_good)

    return each((saved, block))
