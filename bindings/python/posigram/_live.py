"""Watching live traffic: streams, gaps, many conversations, senders and timing."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from itertools import count
from typing import Any

from ._alphabet import Alphabet
from ._library import Pointer, allocate, ask, check, ffi, lib

KINDS = {
    lib.POSIGRAM_ALARM_UNKNOWN: "unknown",
    lib.POSIGRAM_ALARM_UNEXPECTED: "unexpected",
    lib.POSIGRAM_ALARM_UNFINISHED: "unfinished",
    lib.POSIGRAM_ALARM_TOO_EARLY: "too early",
    lib.POSIGRAM_ALARM_TOO_LATE: "too late",
    lib.POSIGRAM_ALARM_TOO_OFTEN: "too often",
    lib.POSIGRAM_ALARM_TOO_SELDOM: "too seldom",
    lib.POSIGRAM_ALARM_OVERDUE: "overdue",
}

LONGEST_PAUSE = 2**31 - 1
"""In ticks. It is past every limit, and does not wrap the library's clock."""


@dataclass(frozen=True)
class Alarm:
    """A departure from the model."""

    kind: str
    """One of "unknown", "unexpected", "unfinished", "too early", "too late", "too often",
    "too seldom" and "overdue"."""
    symbol: Any
    """The event that came or is overdue, if the alarm is about one."""
    case: Hashable
    found: float
    """The seconds that passed or, for a loop or a burst, the count. Zero for alarms of order."""
    limit: float
    """The nearest value that is allowed."""


class Live:
    """What a live monitor and a watcher share. Times are in seconds, and a case is any hashable."""

    def __init__(self, handle: Pointer, kind: str, tick_nanos: int) -> None:
        self._handle, self._prefix = handle, f"posigram_{kind}_"
        self._tick = (tick_nanos or 1000) / 1e9
        self._ticks = 0
        self._latest: int | None = None
        self._numbers: dict[Hashable, int] = {}
        self._cases: dict[int, Hashable] = {}
        self._fresh = count()
        self._alarm = ffi.new("PosigramAlarm *")

    def end(self, case: Hashable = None) -> Alarm | None:
        """Ends a case. Only a session can end too soon."""
        alarm = self._judge(self._call("end"), self._number(case))
        del self._cases[self._numbers.pop(case)]
        return alarm

    def abandon(self, case: Hashable = None) -> None:
        """Drops a case without a verdict."""
        check(self._call("abandon")(self._handle, self._number(case)))
        del self._cases[self._numbers.pop(case)]

    def gap(self, case: Hashable = None) -> None:
        """Says that events were lost here: of this case or, without one, of any."""
        if case is None:
            return check(self._call("gap")(self._handle))
        check(self._call("gap_in")(self._handle, self._number(case)))

    def tick(self, now: float) -> list[Alarm]:
        """What should have happened by now. Each silence is told once."""
        tick, ticks = self._call("tick"), self._clock(now)
        return list(iter(lambda: self._judge(tick, ticks), None))

    def _call(self, name: str) -> Callable[..., int]:
        function: Callable[..., int] = getattr(lib, self._prefix + name)
        return function

    def _clock(self, time: float | None) -> int:
        """It never runs backwards, and stands still without a time."""
        if time is not None:
            now = round(time / self._tick)
            latest = now if self._latest is None else self._latest
            self._ticks = (self._ticks + min(max(now - latest, 0), LONGEST_PAUSE)) % 2**32
            self._latest = max(now, latest)
        return self._ticks

    def _number(self, case: Hashable) -> int:
        if case not in self._numbers:
            number = self._numbers[case] = next(self._fresh) % 2**32
            self._cases[number] = case
        return self._numbers[case]

    def _judge(self, function: Callable[..., int], *given: int, symbol: Any = None) -> Alarm | None:
        status, alarm = function(self._handle, *given, self._alarm), self._alarm
        if status != lib.POSIGRAM_REJECTED:
            check(status)
            return None
        if symbol is None and alarm.symbol != lib.POSIGRAM_NONE:
            symbol = self._symbol(alarm)
        kind = KINDS[alarm.kind]
        unit = 1 if kind in ("too often", "too seldom") else self._tick
        return Alarm(
            kind, symbol, self._cases[alarm.case_id], alarm.found * unit, alarm.limit * unit
        )

    def _symbol(self, alarm: Pointer) -> Any:
        return int(alarm.key)


class LiveMonitor(Live):
    """Watches live traffic with a model. `Model.watch` makes one.

    In a stream it joins anywhere, and finds its place again after each alarm.
    """

    def __init__(self, view: Pointer, alphabet: Alphabet[Any], tick_nanos: int, cases: int) -> None:
        self._alphabet = alphabet
        self._block = allocate(ask("size_t", lib.posigram_live_monitor_memory, view, cases))
        create = lib.posigram_live_monitor_create
        handle = ask("PosigramLiveMonitor *", create, self._block, len(self._block), view, cases)
        super().__init__(handle, "live_monitor", tick_nanos)

    def push(
        self,
        symbol: Hashable,
        time: float | None = None,
        *,
        case: Hashable = None,
        sender: object = None,
    ) -> Alarm | None:
        """Takes an event. For a model learned `per` a field, `sender` is that field's value."""
        if sender is not None and str(sender) != symbol:
            symbol = f"{symbol}@{str(sender).replace('@', '＠')}"
        given = self._alphabet.find(symbol), self._clock(time), self._number(case)
        return self._judge(lib.posigram_live_monitor_push_symbol, *given, symbol=symbol)

    def _symbol(self, alarm: Pointer) -> Any:
        return self._alphabet.symbols[alarm.symbol]
