"""Many traces as few arrays of numbers, with an end after each trace."""

import struct
from array import array
from collections.abc import Callable, Hashable, Iterable
from operator import itemgetter
from typing import Any

from ._library import Pointer, ffi, lib
from ._reading import Traces
from ._shapes import PLAIN, as_trace, is_missing

BATCH = 4096
"""How many symbols cross into the library at a time."""

END = object()
"""Ends each trace of a batch."""


class Batcher:
    """Encodes traces, and asks `number` once for each symbol.

    Every loop over the symbols runs in C: a plain dict and `itemgetter` see to that.
    """

    def __init__(self, number: Callable[[Any], int]) -> None:
        self._number = number
        self._numbers: dict[Hashable, int] = {END: lib.POSIGRAM_END_OF_TRACE}

    def run(self, traces: Iterable[Any], take: Callable[[Pointer], object]) -> None:
        """Gives `take` one C array after another."""
        if isinstance(traces, Traces):
            return self._run_read(traces, take)
        batch: list[Hashable] = []
        try:
            for trace in traces:
                batch += trace if type(trace) in PLAIN else as_trace(trace)
                batch.append(END)
                if len(batch) >= BATCH:
                    full, batch = batch, []
                    take(self._encode(full))
        finally:
            # If the source failed, its whole traces still count.
            while batch and batch[-1] is not END:
                batch.pop()
            if batch:
                take(self._encode(batch))

    def _run_read(self, traces: Traces, take: Callable[[Pointer], object]) -> None:
        """They are numbers already, and often the right ones."""
        events, numbers = traces._events, list(map(self._number, traces.symbols))
        if numbers != list(range(len(numbers))):
            table = dict(enumerate(numbers)) | {
                lib.POSIGRAM_END_OF_TRACE: lib.POSIGRAM_END_OF_TRACE
            }
            events = array("H", map(table.__getitem__, events))
        start = 0
        while start < len(events):
            end = events.index(lib.POSIGRAM_END_OF_TRACE, min(start + 64 * BATCH, len(events) - 1))
            take(ffi.from_buffer("PosigramSymbol[]", events[start : end + 1]))
            start = end + 1

    def _encode(self, batch: list[Hashable]) -> Pointer:
        try:
            numbers = itemgetter(*batch, END)(self._numbers)
        except KeyError:
            new = [symbol for symbol in dict.fromkeys(batch) if symbol not in self._numbers]
            if padding := set(filter(is_missing, new)):
                return self._encode(_without(padding, batch))
            self._numbers.update((symbol, self._number(symbol)) for symbol in new)
            numbers = itemgetter(*batch, END)(self._numbers)
        packed = struct.pack(f"{len(numbers)}H", *numbers)
        return ffi.from_buffer("PosigramSymbol[]", packed[:-2])


def _without(padding: set[Hashable], batch: list[Hashable]) -> list[Hashable]:
    kept: list[Hashable] = []
    for symbol in reversed(batch):
        if symbol not in padding:
            kept.append(symbol)
        elif kept[-1] is not END:
            raise ValueError(f"a missing value, {symbol!r}, stands before {kept[-1]!r} in a trace")
    return kept[::-1]
