"""Checking traces, whole or as they happen."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Generic

from ._alphabet import Alphabet, S
from ._library import Pointer, check, fetch, ffi, lib, verdict


@dataclass(frozen=True)
class Verdict(Generic[S]):
    """What a model says of a trace. It is true if the model accepts the trace."""

    accepted: bool
    position: int
    """The index of the first bad symbol, or the length of the trace if there is none."""
    expected: tuple[S, ...]
    """The symbols that may stand at that position."""
    may_end: bool
    """Whether the trace may end there."""

    def __bool__(self) -> bool:
        return self.accepted


class Monitor(Generic[S]):
    """Follows one trace after another through a model. `Model.monitor` makes one.

    Once a trace has gone wrong the monitor stays where it did, and rejects the rest of it.
    """

    def __init__(self, view: Pointer, table: bytes, alphabet: Alphabet[S]) -> None:
        self._table = table  # The C monitor points into it.
        self._alphabet = alphabet
        self._monitor = ffi.new("PosigramMonitor *")
        check(lib.posigram_monitor_init(self._monitor, view))

    def push(self, symbol: S) -> bool:
        """Takes the next symbol, and says whether the trace is still good."""
        return self.push_many([symbol]) == 1

    def push_many(self, symbols: Iterable[S]) -> int:
        """Takes symbols up to the first bad one, and says how many came before that."""
        word, good = self._alphabet.encode_known(symbols), ffi.new("size_t *")
        verdict(lib.posigram_monitor_push_many(self._monitor, word, len(word), good))
        return int(good[0])

    def end(self) -> bool:
        """Ends the trace, and says whether it is accepted. The next push or end begins another."""
        return verdict(lib.posigram_monitor_end(self._monitor))

    @property
    def allowed(self) -> tuple[S, ...]:
        """The symbols that may follow the good part of the trace."""
        return self._alphabet.decode(self._outlook()[0])

    @property
    def may_end(self) -> bool:
        """Whether the end may follow the good part of the trace."""
        return self._outlook()[1]

    def _outlook(self) -> tuple[Pointer, bool]:
        may_end = ffi.new("bool *")
        symbols = fetch(
            "PosigramSymbol",
            lambda *buffer: lib.posigram_monitor_allowed(self._monitor, *buffer, may_end),
        )
        return symbols, may_end[0]
