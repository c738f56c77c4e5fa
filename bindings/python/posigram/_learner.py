"""The default learner."""

from __future__ import annotations

import warnings
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any, Generic, get_type_hints

from ._alphabet import Alphabet, S, as_separator, as_symbols, name_of, of_sender, split
from ._batches import Batcher
from ._library import Error, Pointer, allocate, ask, check, ffi, gather, lib, sized
from ._live import Clock
from ._model import Model, text_of
from ._reading import Traces
from ._shapes import Labelled, Source, as_files, as_trace, as_traces, is_missing

DEFAULT_MEMORY = 256 << 20
"""As for the command. Only the part that is needed is ever touched."""

LEAST_MEMORY = 2048

ROOM = {
    "symbols": 65534,
    "most_senders": 65534,
    "text": 1 << 27,
    "pairs": 1 << 16,
    "queue": 1 << 22,
}
"""Also as for the command."""

SENDERS = {
    False: lib.POSIGRAM_SENDERS_ONE,
    True: lib.POSIGRAM_SENDERS_NAMED,
    "symbol": lib.POSIGRAM_SENDERS_EACH,
}

STEP = 1 << 9
"""The work between two chances of an interrupt: some milliseconds."""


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
    bounded: bool
    """Whether `max_states` made the latest model merge states that differ."""
    lost: int
    """About how many of the forgotten traces the latest model rejects."""
    set_aside: int
    """The events and ends that the latest model leaves out as noise."""
    memorised: bool
    """Whether the latest model merely lists its labels, and may be wrong about other traces."""


class Learner(Generic[S]):
    """Learns a state machine from a stream of traces, in `memory` bytes.

    With `open_ended`, where a trace stops says nothing. A lower `risk` merges more states.
    A model has at most `max_states` states. A `stream` has no start and no end, and each trace
    that is fed is a recording of it. With `noise`, what dropped, repeated, swapped or stray events
    explain is left out: pass their share of all events, or True to have it estimated.

    With `mealy`, a state has one response to each request. Each symbol is then a (request,
    response) pair, or a string with a separator between the two: pass that, or True for "/".

    With `per=True` each sender has a machine of its own: `push` takes the sender, and in a trace
    the event E of the sender S is "E@S". With `per="symbol"` each symbol is a sender, as on a CAN
    bus. `timing` learns limits on loops, and on the times that `push` is given, in ticks of `tick`
    seconds. In a stream, fields are looked for in so many bytes of each `payload`, up to 64. Up to
    `cases` conversations can be open at once.
    """

    def __init__(
        self,
        *,
        memory: int = DEFAULT_MEMORY,
        open_ended: bool = False,
        risk: float | None = None,
        max_states: int | None = None,
        stream: bool = False,
        mealy: bool | str = False,
        noise: bool | float = False,
        per: bool | str = False,
        timing: bool = False,
        tick: float = 1e-6,
        payload: int = 0,
        cases: int = 1,
    ) -> None:
        if per not in SENDERS:
            raise TypeError(f"only a file or a data frame has a field {per!r}; see `Learner`")
        if not 1e-9 <= tick <= 1:
            raise ValueError(f"a tick has from a nanosecond to a second, and not {tick} seconds")
        settings = _room(memory, cases)
        settings.mode = _mode(stream, open_ended)
        settings.senders, settings.risk, settings.payload = SENDERS[per], risk or 0, payload
        settings.timing, settings.tick_nanos = timing, round(tick * 1e9)
        self._start(settings, lib.posigram_traffic_create)
        if max_states is not None:
            check(lib.posigram_traffic_set_max_states(self._traffic, max(max_states, 0)))
        if noise:
            check(lib.posigram_traffic_set_noise(self._traffic, 0 if noise is True else noise))
        self._adopt((), mealy)

    @classmethod
    def restore(
        cls,
        snapshot: bytes,
        symbols: Iterable[S] = (),
        *,
        memory: int = DEFAULT_MEMORY,
        stream: bool = False,
        mealy: bool | str = False,
        cases: int = 1,
    ) -> Learner[S]:
        """Goes on from a learner's `snapshot()` and `symbols`, or from the command's `--state`.

        `stream` and `mealy` are for a snapshot of release 0.2, which does not tell them.
        """
        learner, settings = cls.__new__(cls), _room(memory, cases)
        settings.mode = _mode(stream, False)
        check(lib.posigram_traffic_saved_settings(snapshot, len(snapshot), settings))
        try:
            learner._start(settings, lib.posigram_traffic_restore, snapshot, len(snapshot))
        except Error as error:
            if error.status != lib.POSIGRAM_INVALID_SETTING:
                raise
            settings.mode = _mode(stream, True)
            learner._start(settings, lib.posigram_traffic_restore, snapshot, len(snapshot))
        learner._adopt(symbols, mealy)
        return learner

    def _start(self, settings: Pointer, create: Pointer, *given: object) -> None:
        self._settings = settings
        self._block = allocate(ask("size_t", lib.posigram_traffic_memory, settings))
        arguments = self._block, len(self._block), settings, *given
        self._traffic = ask("PosigramTraffic *", create, *arguments)
        self._clock = Clock(settings.tick_nanos, settings.mode == lib.POSIGRAM_MODE_STREAM)
        self._open: dict[Hashable, int] = {}

    def _adopt(self, symbols: Iterable[S], mealy: bool | str) -> None:
        """Takes the symbols that the traffic knows. It needs names only to take them apart."""
        traffic, learner = self._reports()
        saved = text_of(traffic.separator)
        self._separator = as_separator(saved or mealy or learner.mealy_symbols > 0)
        if self._separator:
            check(lib.posigram_traffic_set_mealy(self._traffic, self._separator.encode()))
        name = ffi.new("PosigramName *")
        names: list[Any] = []
        for number in range(traffic.symbols):
            check(lib.posigram_traffic_name(self._traffic, number, name))
            names.append(text_of(name))
        has_senders = self._settings.senders == lib.POSIGRAM_SENDERS_NAMED
        self._has_names = bool(self._separator) or has_senders or any(names)
        self._alphabet: Alphabet[S] = Alphabet()
        self._batcher = Batcher(self._number)
        as_symbols(map(self._number, list(symbols) or (names if any(names) else [])))

    def _number(self, symbol: S) -> int:
        if self._has_names and symbol not in self._alphabet and not is_missing(symbol):
            if self._separator:
                split(symbol, self._separator)
            name = name_of(symbol, self._separator).encode()
            given = self._traffic, name, len(name), ffi.NULL
            number = ask("PosigramSymbol", lib.posigram_traffic_symbol, *given)
            if number != len(self._alphabet):
                raise ValueError(f"another symbol has the name of {symbol!r}, or its number")
        return self._alphabet[symbol]

    def _encode(self, trace: Iterable[S], *end: int) -> Pointer:
        number = self._number if self._has_names else self._alphabet.__getitem__
        return as_symbols([*map(number, as_trace(trace)), *end])

    def _case(self, case: Hashable) -> int:
        """The number of an open case. It is 0 for None."""
        if case not in self._open:
            if len(self._open) == self._settings.cases:
                raise ValueError(f"over {len(self._open)} cases are open at once; raise `cases`")
            if not self._open:
                self._clock.restart()
            free = (number for number in count(1) if number not in self._open.values())
            self._open[case] = 0 if case is None or self._settings.cases == 1 else next(free)
        return self._open[case]

    def feed(self, trace: Iterable[S]) -> None:
        """Takes a good trace, or the rest of one."""
        self._feed_batch(self._encode(trace, lib.POSIGRAM_END_OF_TRACE))

    def feed_counted(self, trace: Iterable[S], count: int) -> None:
        """Takes a good trace that occurred `count` times, which is below 2**32."""
        word = self._encode(trace)
        check(lib.posigram_traffic_feed(self._traffic, word, len(word), count))

    def feed_many(self, traces: Source, **reading: object) -> None:
        """Takes traces of any kind that `learn` takes, much faster than one at a time."""
        settings = self._settings
        if as_files(traces) and (settings.senders or settings.timing or settings.payload):
            raise TypeError("for the senders, times or payloads in files, use `learn` with `state`")
        taken = as_traces(traces, reading)
        if isinstance(taken, Traces) and not all(taken.labels):
            taken = Labelled(zip(taken, taken.labels, strict=True))
        if not isinstance(taken, Labelled):
            return self._batcher.run(taken, self._feed_batch)
        for trace, is_good in taken.pairs:
            if is_good is not None:
                (self.feed if is_good else self.feed_bad)(trace)

    def _feed_batch(self, symbols: Pointer) -> None:
        self._case(None)
        del self._open[None]
        check(lib.posigram_traffic_feed_many(self._traffic, symbols, len(symbols)))

    def feed_bad(self, trace: Iterable[S]) -> None:
        """Takes a trace that the model must reject."""
        word = self._encode(trace)
        status = lib.posigram_traffic_feed_bad(self._traffic, word, len(word))
        if status == lib.POSIGRAM_INVALID_SETTING:
            raise Error(status, "a bad trace is a session, with the events of one sender")
        check(status)

    def push(
        self,
        symbol: S,
        time: float | None = None,
        *,
        case: Hashable = None,
        sender: object = None,
        payload: bytes = b"",
    ) -> None:
        """Takes the next event of a good trace. Its time is in seconds."""
        if sender is not None and not self._settings.senders:
            raise TypeError("a learner tells senders apart only with per=True")
        number, own = self._number(of_sender(symbol, sender)), self._case(case)
        given = number, self._clock(time), own, ffi.from_buffer(payload), len(payload)
        check(lib.posigram_traffic_push(self._traffic, *given))

    def end(self, case: Hashable = None) -> None:
        """Ends the trace, or the recording of a stream, that was pushed."""
        check(lib.posigram_traffic_end(self._traffic, self._case(case)))
        del self._open[case]

    def gap(self, case: Hashable = None) -> None:
        """Says that events were lost here, of this case or of any. No edge is learned across."""
        for own in list(self._open) if case is None and self._open else [case]:
            check(lib.posigram_traffic_gap_in(self._traffic, self._case(own)))

    def abandon(self, case: Hashable = None) -> None:
        """Takes back the trace that has not ended."""
        check(lib.posigram_traffic_abandon(self._traffic, self._case(case)))
        del self._open[case]

    def model(self) -> Model[S]:
        """The model of all that has been fed. Learning can go on afterwards."""
        # It is made in steps, between which Python notices Ctrl-C. The last call tells a failure.
        pending, status = ffi.new("bool *"), lib.POSIGRAM_BUSY
        while status == lib.POSIGRAM_BUSY:
            status = lib.posigram_traffic_request_model(self._traffic)
            while not lib.posigram_traffic_step(self._traffic, STEP, pending) and pending[0]:
                pass
        size, view = ffi.new("size_t *"), ffi.new("PosigramModel *")
        status = lib.posigram_traffic_model_memory(self._traffic, size)
        if status == lib.POSIGRAM_WRONG_ORDER:
            raise Error(status, "the open trace has new responses, so call end() first")
        check(status)
        block = allocate(size[0])
        check(lib.posigram_traffic_model(self._traffic, ffi.NULL, block, len(block), view))
        if self.stats.crowded:
            advice = "the automaton outgrew the memory, so the model accepts too much"
            warnings.warn(advice, RuntimeWarning, stacklevel=2)
        return Model._copy(view, self._alphabet.symbols)

    def rejection_chance(self) -> float:
        """An estimate of the chance that the model rejects the next good trace, or else 1."""
        chance = self.model().rejection_chance
        return 1.0 if chance is None else chance

    @property
    def stats(self) -> Stats:
        """What it has been given, and what it has kept."""
        traffic, report = self._reports()
        report.traces, report.symbols = traffic.traces, traffic.events
        kinds = get_type_hints(Stats)
        return Stats(**{name: kind(getattr(report, name)) for name, kind in kinds.items()})

    def _reports(self) -> tuple[Pointer, Pointer]:
        reports = sized("PosigramTrafficStats"), sized("PosigramLearnerStats")
        check(lib.posigram_traffic_stats(self._traffic, *reports))
        return reports

    @property
    def symbols(self) -> tuple[S, ...]:
        """The symbols so far, in the order of their numbers in a snapshot."""
        return tuple(self._alphabet.symbols)

    def snapshot(self) -> bytes:
        """All that it knows but its symbols, as a device saves it. A pickle holds both.

        With senders or several cases, it lacks the traces that have not ended.
        """
        return gather(lib.posigram_traffic_save, self._traffic)

    def __reduce__(self) -> tuple[object, ...]:
        room = {"memory": self._settings.learner_bytes, "cases": self._settings.cases}
        return partial(self.restore, **room), (self.snapshot(), self.symbols)


def _room(memory: int, cases: int) -> Pointer:
    if memory < LEAST_MEMORY:
        raise Error(lib.POSIGRAM_BLOCK_TOO_SMALL, f"a learner needs {LEAST_MEMORY} bytes")
    if cases < 1:
        raise ValueError(f"there must be room for a case, and not for {cases}")
    learner_bytes = min(memory, 2**32 - 1)
    return sized("PosigramTrafficSettings", learner_bytes=learner_bytes, cases=cases, **ROOM)


def _mode(stream: bool, open_ended: bool) -> int:
    usual = lib.POSIGRAM_MODE_OPEN_ENDED if open_ended else lib.POSIGRAM_MODE_SESSIONS
    return int(lib.POSIGRAM_MODE_STREAM if stream else usual)
