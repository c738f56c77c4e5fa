"""The default learner."""

from __future__ import annotations

import inspect
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, get_type_hints, overload

from ._alphabet import Alphabet, S
from ._batches import Batcher
from ._library import Error, Pointer, allocate, ask, check, ffi, gather, lib, sized
from ._model import Model, load
from ._reading import Traces, is_readable, learn_live
from ._requests import Requests
from ._shapes import Labelled, Source, as_traces

DEFAULT_MEMORY = 256 << 20
"""As for the command. Only the part that is needed is ever touched."""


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


class Learner(Generic[S]):
    """Learns a state machine from a stream of traces, in `memory` bytes.

    With `open_ended`, where a trace stops says nothing. A lower `risk` merges more states.
    A model has at most `max_states` states. A `stream` has no start and no end, and each trace
    that is fed is a recording of it. With `noise`, what dropped, repeated, swapped or stray events
    explain is left out: pass their share of all events, or True to have it estimated.

    With `mealy`, a state has one response to each request. Each symbol is then a (request,
    response) pair, or a string with a separator between the two: pass that, or True for "/".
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
    ) -> None:
        settings = sized("PosigramLearnerSettings", open_ended=open_ended or stream, risk=risk)
        self._is_stream = stream
        self._start((), memory, mealy, lib.posigram_learner_create, settings)
        if max_states is not None:
            check(lib.posigram_learner_set_max_states(self._learner, max(max_states, 0)))
        if noise:
            check(lib.posigram_learner_set_noise(self._learner, 0 if noise is True else noise))

    @classmethod
    def restore(
        cls,
        snapshot: bytes,
        symbols: Iterable[S],
        *,
        memory: int = DEFAULT_MEMORY,
        stream: bool = False,
        mealy: bool | str = False,
    ) -> Learner[S]:
        """Goes on from a learner's `snapshot()` and `symbols`."""
        learner = cls.__new__(cls)
        learner._is_stream = stream
        learner._start(
            symbols, memory, mealy, lib.posigram_learner_restore, snapshot, len(snapshot)
        )
        return learner

    def _start(
        self, symbols: Iterable[S], memory: int, mealy: bool | str, create: Pointer, *given: object
    ) -> None:
        self._alphabet = Alphabet(symbols)
        self._batcher = Batcher(self._alphabet.__getitem__)
        self._block = allocate(memory)
        self._learner = ask("PosigramLearner *", create, self._block, memory, *given)
        self._requests = Requests.of(mealy, self._learner)

    def _tell_requests(self) -> bool:
        """Says whether the library now knows the request of every symbol that has one."""
        return not self._requests or self._requests.tell(self._alphabet.symbols)

    def feed(self, trace: Iterable[S]) -> None:
        """Takes a good trace, or the rest of one."""
        word = self._alphabet.encode(trace)
        self._tell_requests()
        if self._is_stream:
            self._feed_batch(word)
            return self.gap()
        check(lib.posigram_learner_feed(self._learner, word, len(word)))

    def feed_counted(self, trace: Iterable[S], count: int) -> None:
        """Takes a good trace that occurred `count` times, which is below 2**32."""
        word = self._alphabet.encode(trace)
        check(lib.posigram_learner_feed_counted(self._learner, word, len(word), count))

    def feed_many(self, traces: Source, **reading: object) -> None:
        """Takes traces of any kind that `learn` takes, much faster than one at a time."""
        taken = as_traces(traces, reading)
        if isinstance(taken, Traces) and not all(taken.labels):
            taken = Labelled(zip(taken, taken.labels, strict=True))
        if self._is_stream and not isinstance(taken, Labelled):
            taken = Labelled((trace, True) for trace in taken)
        if not isinstance(taken, Labelled):
            return self._batcher.run(taken, self._feed_batch)
        for trace, is_good in taken.pairs:
            if is_good is not None:
                (self.feed if is_good else self.feed_bad)(trace)

    def _feed_batch(self, symbols: Pointer) -> None:
        self._tell_requests()
        check(lib.posigram_learner_feed_many(self._learner, symbols, len(symbols)))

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
        self._tell_requests()

    def gap(self) -> None:
        """Says that events were lost here, so that no edge is learned across them."""
        check(lib.posigram_learner_gap(self._learner))

    def abandon(self) -> None:
        """Takes back the trace that has not ended."""
        check(lib.posigram_learner_abandon(self._learner))

    def model(self) -> Model[S]:
        """The model of all that has been fed. Learning can go on afterwards."""
        self._require_requests()
        view = ffi.new("PosigramModel *")
        check(lib.posigram_learner_model(self._learner, view))
        if self.stats.crowded:
            advice = "the automaton outgrew the memory, so the model accepts too much"
            warnings.warn(advice, RuntimeWarning, stacklevel=2)
        model = Model._copy(view, self._alphabet.symbols)
        if self._requests:
            model = model.with_separator(self._requests.separator)
        return model._with(mode="stream") if self._is_stream else model

    def _require_requests(self) -> None:
        if not self._tell_requests():
            advice = "the open trace has new responses, so call end() or gap() first"
            raise Error(lib.POSIGRAM_WRONG_ORDER, advice)

    def rejection_chance(self) -> float:
        """An estimate of the chance that the model rejects the next good trace."""
        self._require_requests()
        trust = sized("PosigramLearnerTrust")
        check(lib.posigram_learner_trust(self._learner, trust))
        return float(trust.rejection_chance)

    @property
    def stats(self) -> Stats:
        """What it has been given, and what it has kept."""
        report = sized("PosigramLearnerStats")
        check(lib.posigram_learner_stats(self._learner, report))
        kinds = get_type_hints(Stats)
        return Stats(**{name: kind(getattr(report, name)) for name, kind in kinds.items()})

    @property
    def symbols(self) -> tuple[S, ...]:
        """The symbols so far, in the order of their numbers in a snapshot."""
        return tuple(self._alphabet.symbols)

    def snapshot(self) -> bytes:
        """All that it knows but its symbols, as a device saves it. A pickle holds both."""
        return gather(lib.posigram_learner_save, self._learner)

    def __reduce__(self) -> tuple[object, ...]:
        mealy = self._requests.separator if self._requests else False
        restore = partial(
            self.restore, memory=len(self._block), stream=self._is_stream, mealy=mealy
        )
        return restore, (self.snapshot(), self.symbols)


SETTINGS = tuple(inspect.signature(Learner.__init__).parameters)[1:]
"""The keywords of `learn` that are for the learner."""


@overload
def learn(traces: Iterable[Iterable[S]], **options: Any) -> Model[S]: ...
@overload
def learn(traces: Source, **options: Any) -> Model[Any]: ...
def learn(traces: Source, *, bad: Source = (), **options: Any) -> Model[Any]:
    """The state machine behind good `traces`. It rejects those in `bad`.

    `traces` are sequences of hashable symbols, such as lists, the rows of an array, or the items
    of a Series; pairs of a trace and whether it is good; or a path, an open file or a data frame.
    The options are those of `Learner`, such as `memory`, `open_ended` and `risk`, and those of
    `read`, such as `case` and `event`. A file or a data frame can also be learned `per` a field,
    and with `timing`, as the command does.
    """
    per, timing = options.pop("per", None), options.pop("timing", False)
    if per is not None or timing or options.get("stream") and is_readable(traces):
        if not is_readable(traces) or is_readable(bad) or list(as_traces(bad, {})):
            raise TypeError("`per` and `timing` take a file or a data frame, and no `bad` traces")
        return load(learn_live(traces, options | {"per": per, "timing": timing}))
    settings = {name: options.pop(name) for name in SETTINGS if name in options}
    learner: Learner[Any] = Learner(**settings)
    is_bad_read = is_readable(bad)
    learner.feed_many(traces, **({} if is_bad_read and not is_readable(traces) else options))
    rejected = as_traces(bad, options if is_bad_read else {})
    if isinstance(rejected, Labelled):
        raise TypeError("`bad` takes bare traces; pass those with labels as `traces`")
    for trace in rejected:
        learner.feed_bad(trace)
    return learner.model()
