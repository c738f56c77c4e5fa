"""Learning from live traffic while watching it."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, fields
from typing import Any

from ._library import allocate, ask, check, ffi, gather, lib, sized
from ._live import Alarm, Live
from ._model import MODES, Model

PHASES = {
    lib.POSIGRAM_PHASE_LEARNING: "learning",
    lib.POSIGRAM_PHASE_FINISHING: "finishing",
    lib.POSIGRAM_PHASE_WATCHING: "watching",
}


@dataclass(frozen=True)
class Progress:
    """How far a watcher has come."""

    phase: str
    """Either "learning" or "watching". Only in the second does no alarm mean that all is well."""
    events: int
    evicted: int
    """The cases that had to make way for others."""
    models: int
    tried: int
    """The events of a stream, or the traces, that the latest model has watched."""
    alarms: int
    """The alarms that the latest model has raised."""
    homeless: int
    """The events whose keys or senders it had no room for."""
    dropped: int
    """The models that had more edges than there is room for."""
    is_crowded: bool
    """Whether the automaton has outgrown `memory`, so that the model accepts too much."""


class Watcher(Live):
    """Learns from events with raw 32-bit identifiers, watches them with the last model while it
    learns the next, and goes over to watching alone, as a device does. It skips no event.

    The settings are those of `PosigramWatcherSettings`, with room that suits a host.
    """

    def __init__(
        self,
        *,
        mode: str = "stream",
        sender_mask: int = 0,
        timing: bool = False,
        payload: int = 0,
        incidents: bool = False,
        one_in: int = 0,
        keys: int = 1024,
        senders: int = 1024,
        cases: int = 1,
        edges: int = 8192,
        memory: int = 16 << 20,
    ) -> None:
        numbers = {name: number for number, name in MODES.items()}
        if mode not in numbers:
            raise ValueError(f"the mode {mode!r} is none of {', '.join(numbers)}")
        settings = sized(
            "PosigramWatcherSettings",
            **dict(mode=numbers[mode], sender_mask=sender_mask, timing=timing, one_in=one_in),
            **dict(payload=payload, incidents=incidents),
            **dict(
                keys=keys, senders=senders, cases=cases, edges=edges, learner=memory, queue=65535
            ),
        )
        self._block = allocate(ask("size_t", lib.posigram_watcher_memory, settings))
        create = lib.posigram_watcher_create
        handle = ask("PosigramWatcher *", create, self._block, len(self._block), settings)
        super().__init__(handle, "watcher", 1000 * timing, mode == "stream")
        self._keys: dict[int, None] = {}
        self._pending = ffi.new("bool *")

    def push(
        self,
        key: int,
        time: float | None = None,
        *,
        case: Hashable = None,
        payload: bytes | None = None,
    ) -> Alarm | None:
        """Takes an event, and gives the alarm that the latest model has for it."""
        given: tuple[Any, ...] = key, self._clock(time), self._number(case)
        push = lib.posigram_watcher_push
        if payload is not None:
            push, given = lib.posigram_watcher_push_frame, (*given, payload, len(payload))
        alarm = self._judge(push, *given, symbol=key)
        if key not in self._keys and self.progress.phase == "learning":
            self._keys[key] = None
        self._work()
        return alarm

    def advance(self) -> None:
        """Ends learning, and goes over to watching."""
        check(lib.posigram_watcher_advance(self._handle))
        self._work()

    @property
    def progress(self) -> Progress:
        """How far it has come."""
        status = sized("PosigramWatcherStatus")
        check(lib.posigram_watcher_status(self._handle, status))
        counts = {field.name: getattr(status, field.name) for field in fields(Progress)}
        counts["is_crowded"] = bool(counts["is_crowded"])
        return Progress(PHASES[counts.pop("phase")], **counts)

    def model(self) -> Model[int]:
        """The model that it watches with, once learning is over. Its symbols are the keys."""
        return Model(gather(lib.posigram_watcher_save_model, self._handle), self._keys)

    def _work(self) -> None:
        self._pending[0] = True
        while self._pending[0]:
            check(lib.posigram_watcher_step(self._handle, 2**32 - 1, self._pending))
