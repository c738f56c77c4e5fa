"""The default learner."""

from __future__ import annotations

import struct
import warnings
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, fields
from functools import partial
from operator import itemgetter
from typing import Generic, cast

from ._alphabet import Alphabet, S
from ._library import Pointer, allocate, ask, check, ffi, lib, sized
from ._model import Model

DEFAULT_MEMORY = 256 << 20
"""As for the command. Only the part that is needed is ever touched."""

BATCH = 4096
"""How many symbols cross into the library at a time."""

END = object()
"""Ends each trace of a batch."""


@dataclass(frozen=True)
class Stats:
    """What a learner has been given, and what it has kept."""

    traces: int
    symbols: int
    bad_traces: int
    forgotten: int
    """Symbols and ends of which at most a count remains. While it is zero, the model accepts
    every good trace."""
    memory_used: int
    crowded: bool
    """Whether the automaton outgrew the memory, so that states were merged although they differ."""


class Learner(Generic[S]):
    """Learns a state machine from a stream of traces, in `memory` bytes.

    With `open_ended`, where a trace stops says nothing. A lower `risk` merges more states.
    """

    def __init__(
        self, *, memory: int = DEFAULT_MEMORY, open_ended: bool = False, risk: float | None = None
    ) -> None:
        settings = sized("PosigramLearnerSettings", open_ended=open_ended, risk=risk)
        self._start((), memory, lib.posigram_learner_create, settings)

    @classmethod
    def restore(
        cls, snapshot: bytes, symbols: Iterable[S], *, memory: int = DEFAULT_MEMORY
    ) -> Learner[S]:
        """Goes on from a learner's `snapshot()` and `symbols`."""
        learner = cls.__new__(cls)
        learner._start(symbols, memory, lib.posigram_learner_restore, snapshot, len(snapshot))
        return learner

    def _start(self, symbols: Iterable[S], memory: int, create: Pointer, *given: object) -> None:
        self._alphabet = Alphabet(symbols)
        self._numbers: dict[Hashable, int] = {END: lib.POSIGRAM_END_OF_TRACE}
        self._block = allocate(memory)
        self._learner = ask("PosigramLearner *", create, self._block, memory, *given)

    def feed(self, trace: Iterable[S]) -> None:
        """Takes a good trace, or the rest of one."""
        word = self._alphabet.encode(trace)
        check(lib.posigram_learner_feed(self._learner, word, len(word)))

    def feed_many(self, traces: Iterable[Iterable[S]]) -> None:
        """Takes good traces, much faster than one at a time."""
        batch: list[Hashable] = []
        try:
            for trace in traces:
                batch += trace
                batch.append(END)
                if len(batch) >= BATCH:
                    full, batch = batch, []
                    self._feed_batch(full)
        finally:
            # If the source failed, its whole traces still count.
            while batch and batch[-1] is not END:
                batch.pop()
            self._feed_batch(batch)

    def _feed_batch(self, batch: list[Hashable]) -> None:
        """Every loop over the symbols runs in C: a plain dict and `itemgetter` see to that."""
        if not batch:
            return
        look_up = itemgetter(*batch, END)
        try:
            numbers = look_up(self._numbers)
        except KeyError:
            new = [symbol for symbol in dict.fromkeys(batch) if symbol not in self._numbers]
            self._numbers.update(zip(new, self._alphabet.encode(cast(list[S], new)), strict=True))
            numbers = look_up(self._numbers)
        symbols = ffi.from_buffer("PosigramSymbol[]", struct.pack(f"{len(numbers)}H", *numbers))
        check(lib.posigram_learner_feed_many(self._learner, symbols, len(batch)))

    def feed_bad(self, trace: Iterable[S]) -> None:
        """Takes a trace that the model must reject."""
        word = self._alphabet.encode(trace)
        check(lib.posigram_learner_feed_bad(self._learner, word, len(word)))

    def push(self, symbol: S) -> None:
        """Takes the next symbol of a good trace."""
        check(lib.posigram_learner_push(self._learner, self._alphabet[symbol]))

    def end(self) -> None:
        """Ends the trace that was pushed."""
        check(lib.posigram_learner_end(self._learner))

    def model(self) -> Model[S]:
        """The model of all that has been fed. Learning can go on afterwards."""
        view = ffi.new("PosigramModel *")
        check(lib.posigram_learner_model(self._learner, view))
        if self.stats.crowded:
            advice = "the automaton outgrew the memory, so the model accepts too much"
            warnings.warn(advice, RuntimeWarning, stacklevel=2)
        return Model._copy(view, self._alphabet.symbols)

    def rejection_chance(self) -> float:
        """An estimate of the chance that the model rejects the next good trace."""
        trust = sized("PosigramLearnerTrust")
        check(lib.posigram_learner_trust(self._learner, trust))
        return float(trust.rejection_chance)

    @property
    def stats(self) -> Stats:
        """What it has been given, and what it has kept."""
        report = sized("PosigramLearnerStats")
        check(lib.posigram_learner_stats(self._learner, report))
        counts = {field.name: getattr(report, field.name) for field in fields(Stats)}
        return Stats(**counts | {"crowded": bool(report.crowded)})

    @property
    def symbols(self) -> tuple[S, ...]:
        """The symbols so far, in the order of their numbers in a snapshot."""
        return tuple(self._alphabet.symbols)

    def snapshot(self) -> bytes:
        """All that it knows but its symbols, as a device saves it. A pickle holds both."""
        saved = bytearray()

        def write(_context: Pointer, piece: Pointer, size: int) -> int:
            saved.extend(ffi.buffer(piece, size))
            return 0

        callback = ffi.callback("PosigramWrite", write, -1)
        check(lib.posigram_learner_save(self._learner, callback, ffi.NULL))
        return bytes(saved)

    def __reduce__(self) -> tuple[object, ...]:
        return partial(self.restore, memory=len(self._block)), (self.snapshot(), self.symbols)


def learn(
    traces: Iterable[Iterable[S]],
    *,
    bad: Iterable[Iterable[S]] = (),
    memory: int = DEFAULT_MEMORY,
    open_ended: bool = False,
    risk: float | None = None,
) -> Model[S]:
    """The state machine behind good `traces`. It rejects those in `bad`. See `Learner`."""
    learner: Learner[S] = Learner(memory=memory, open_ended=open_ended, risk=risk)
    learner.feed_many(traces)
    for trace in bad:
        learner.feed_bad(trace)
    return learner.model()
