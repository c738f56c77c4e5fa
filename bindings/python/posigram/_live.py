"""Watching live traffic: streams, gaps, many conversations, senders and timing."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from itertools import count
from typing import Any
from zlib import crc32

from ._alphabet import UNKNOWN, Alphabet, of_sender
from ._library import Pointer, allocate, ask, check, ffi, lib, verdict

KINDS = {
    getattr(lib, name): name.removeprefix("POSIGRAM_ALARM_").lower().replace("_", " ")
    for name in dir(lib)
    if name.startswith("POSIGRAM_ALARM_")
}

ABOUT_TIME = {"too early", "too late", "overdue", "missing", "drifted", "flood", "clock"}

LONGEST_PAUSE = 2**31 - 1
"""In ticks. It is past every limit, and does not wrap the library's clock."""


@dataclass(frozen=True)
class Alarm:
    """A departure from the model."""

    kind: str
    """What the command calls it, such as "unexpected", "too late" or "wrong count"."""
    symbol: Any
    """The event that came or is overdue, if the alarm is about one."""
    case: Hashable
    found: float
    """The seconds that passed, or else the count or the value. Zero for alarms of order."""
    limit: float
    """The nearest value that is allowed."""
    incident: int = 0
    """The number of the incident that it opens, if the monitor gathers those."""


@dataclass(frozen=True)
class Incident:
    """The alarms of one fault, once it is over."""

    number: int
    kind: str
    """That of its first alarm."""
    alarms: int
    subjects: int
    """How many symbols they were about."""
    length: float
    """In seconds or, where times play no part, in events."""


class Clock:
    """Turns seconds into the ticks of a 32-bit clock. Only that of a stream can step back."""

    def __init__(self, tick_nanos: int, is_stream: bool) -> None:
        self.tick = (tick_nanos or 1000) / 1e9
        self._least_step = -LONGEST_PAUSE if is_stream else 0
        self._ticks = 0
        self._latest: int | None = None

    def restart(self) -> None:
        """Says that the next time has nothing to do with those before."""
        self._latest = None

    def __call__(self, time: float | None) -> int:
        """It stands still without a time."""
        if time is not None:
            now = round(time / self.tick)
            step = 0 if self._latest is None else now - self._latest
            if step >= 0 or self._least_step:
                self._ticks += min(max(step, self._least_step), LONGEST_PAUSE)
                self._latest = now
        return self._ticks % 2**32


class Live:
    """What a live monitor and a watcher share. Times are in seconds, and a case is any hashable."""

    def __init__(self, handle: Pointer, kind: str, tick_nanos: int, is_stream: bool) -> None:
        self._handle, self._prefix = handle, f"posigram_{kind}_"
        self._clock = Clock(tick_nanos, is_stream)
        self._is_timed = tick_nanos > 0
        self._numbers: dict[Hashable, int] = {}
        self._cases: dict[int, Hashable] = {}
        self._fresh = count()
        self._alarm = ffi.new("PosigramAlarm *")

    def end(self, case: Hashable = None) -> Alarm | None:
        """Ends a case. Only a session can end too soon."""
        alarm = self._judge(self._call("end"), self._number(case))
        self._forget(case)
        return alarm

    def abandon(self, case: Hashable = None) -> None:
        """Drops a case without a verdict."""
        check(self._call("abandon")(self._handle, self._number(case)))
        self._forget(case)

    def gap(self, case: Hashable = None) -> None:
        """Says that events were lost here: of this case or, without one, of any."""
        if case is None:
            return check(self._call("gap")(self._handle))
        check(self._call("gap_in")(self._handle, self._number(case)))

    def tick(self, now: float) -> list[Alarm]:
        """What should have happened by now. Each silence is told once."""
        tick, ticks = self._call("tick"), self._clock(now)
        return list(iter(lambda: self._judge(tick, ticks), None))

    def closed(self) -> list[Incident]:
        """The incidents that have ended since the last call. Ask after `tick` or `end`."""
        found, it = [], ffi.new("PosigramIncident *")
        while not verdict(self._call("closed")(self._handle, it)):
            length = it.length * (self._clock.tick if self._is_timed else 1)
            found.append(Incident(it.number, KINDS[it.kind], it.alarms, it.subjects, length))
        return found

    def _call(self, name: str) -> Callable[..., int]:
        function: Callable[..., int] = getattr(lib, self._prefix + name)
        return function

    def _forget(self, case: Hashable) -> None:
        del self._cases[self._numbers.pop(case)]
        if not self._cases:
            self._clock.restart()

    def _number(self, case: Hashable) -> int:
        if case not in self._numbers:
            number = self._numbers[case] = next(self._fresh) % 2**32
            self._cases[number] = case
        return self._numbers[case]

    def _judge(self, function: Callable[..., int], *given: Any, symbol: Any = None) -> Alarm | None:
        status, alarm = function(self._handle, *given, self._alarm), self._alarm
        if status != lib.POSIGRAM_REJECTED:
            check(status)
            return None
        kind = KINDS[alarm.kind]
        if alarm.symbol == lib.POSIGRAM_NONE:
            symbol = symbol if kind == "unknown" else None
        elif symbol is None:
            symbol = self._symbol(alarm)
        unit = self._clock.tick if kind in ABOUT_TIME else 1
        case = self._cases.get(alarm.case_id)
        return Alarm(kind, symbol, case, alarm.found * unit, alarm.limit * unit, alarm.incident)

    def _symbol(self, alarm: Pointer) -> Any:
        return int(alarm.key)


class LiveMonitor(Live):
    """Watches live traffic with a model. `Model.watch` makes one.

    In a stream it joins anywhere, and finds its place again after each alarm.
    """

    def __init__(
        self,
        view: Pointer,
        alphabet: Alphabet[Any],
        tick_nanos: int,
        is_stream: bool,
        cases: int,
        incidents: bool,
    ) -> None:
        self._alphabet = alphabet
        self._block = allocate(ask("size_t", lib.posigram_live_monitor_memory, view, cases))
        create = lib.posigram_live_monitor_create
        handle = ask("PosigramLiveMonitor *", create, self._block, len(self._block), view, cases)
        super().__init__(handle, "live_monitor", tick_nanos, is_stream)
        if incidents:
            check(lib.posigram_live_monitor_gather_incidents(handle))
        if not tick_nanos:
            check(lib.posigram_live_monitor_ignore_times(handle))

    def push(
        self,
        symbol: Hashable,
        time: float | None = None,
        *,
        case: Hashable = None,
        sender: object = None,
        payload: bytes | None = None,
    ) -> Alarm | None:
        """Takes an event. For a model learned `per` a field, `sender` is that field's value."""
        symbol = of_sender(symbol, sender)
        number = self._alphabet.get(symbol)
        if number is None:
            # Different strangers are different incidents, as far as there are numbers for them.
            spare = UNKNOWN + 1 - len(self._alphabet)
            number = UNKNOWN - crc32(repr(symbol).encode()) % spare
        given: tuple[Any, ...] = number, self._clock(time), self._number(case)
        if payload is None:
            return self._judge(lib.posigram_live_monitor_push_symbol, *given, symbol=symbol)
        push, data = lib.posigram_live_monitor_push_symbol_frame, ffi.from_buffer(payload)
        return self._judge(push, *given, data, len(data), symbol=symbol)

    def _symbol(self, alarm: Pointer) -> Any:
        return self._alphabet.symbols[alarm.symbol]
