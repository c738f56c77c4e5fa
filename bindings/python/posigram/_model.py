"""State machines over symbols of any hashable type."""

from __future__ import annotations

import json
import os
import shutil
import struct
from array import array
from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import chain
from pathlib import Path
from typing import IO, Any, Generic

from . import _aalpy, _suite
from ._alphabet import Alphabet, S, as_separator, split
from ._batches import Batcher
from ._command import FileError, call
from ._library import (
    Error,
    Pointer,
    allocate,
    ask,
    check,
    fetch,
    ffi,
    gather,
    grow,
    lib,
    sized,
    verdict,
)
from ._live import LiveMonitor
from ._monitor import Monitor, Verdict
from ._reading import Readable, staged, warn
from ._shapes import Source, as_files, as_trace, as_traces

MODES = {
    lib.POSIGRAM_MODE_SESSIONS: "sessions",
    lib.POSIGRAM_MODE_OPEN_ENDED: "open-ended",
    lib.POSIGRAM_MODE_STREAM: "stream",
}


class Model(Generic[S]):
    """A minimal deterministic automaton with its counts. It never changes. State 0 is the start.

    Two models are equal when they accept the same traces.
    """

    def __init__(self, table: bytes, symbols: Iterable[S]) -> None:
        """Not for direct use: see `learn`, `load` and `Model.from_edges`."""
        self._table = table
        self._alphabet = Alphabet(symbols)
        self._view = _load(table)
        self._outlooks: dict[int, tuple[tuple[S, ...], bool]] = {}

    @classmethod
    def _copy(cls, view: Pointer, symbols: Iterable[S]) -> Model[S]:
        """A model of its own from a canonical one in somebody's block."""
        return cls(_save(view), symbols)

    @classmethod
    def _minimal(cls, view: Pointer, symbols: Iterable[S], min_count: int = 0) -> Model[S]:
        block = allocate(ask("size_t", lib.posigram_model_prune_memory, view))
        minimal = ffi.new("PosigramModel *")
        check(lib.posigram_model_prune(view, min_count, block, len(block), minimal))
        return cls._copy(minimal, symbols)

    @classmethod
    def from_edges(
        cls,
        edges: Iterable[tuple[Hashable, S, Hashable]],
        accepting: Iterable[Hashable],
        start: Hashable = 0,
        symbols: Iterable[S] = (),
    ) -> Model[S]:
        """The minimal model of these (source, symbol, target) edges. A missing edge rejects.

        `symbols` come first in the model's alphabet.
        """
        alphabet, states = Alphabet(symbols), {start: 0}

        def number(state: Hashable) -> int:
            if state not in states and len(states) == lib.POSIGRAM_MAX_STATES:
                raise Error(lib.POSIGRAM_TOO_MANY_STATES)
            return states.setdefault(state, len(states))

        rows = sorted({(number(a), alphabet[symbol], number(b)) for a, symbol, b in edges})
        ends = set(accepting)
        flags = bytes(state in ends for state in states)
        block = allocate(lib.posigram_model_build_memory(len(flags), len(rows)))
        view = ffi.new("PosigramModel *")
        check(lib.posigram_model_build(flags, len(flags), rows, len(rows), block, len(block), view))
        return cls._minimal(view, alphabet.symbols)

    @classmethod
    def from_aalpy(cls, automaton: Any) -> Model[Any]:
        """The model of a `Dfa`, or of a `MealyMachine` with (input, output) pairs as symbols."""
        edges, accepting, start, is_mealy = _aalpy.parts(automaton)
        model = cls.from_edges(edges, accepting, start)
        return model._with(mode="open-ended").with_separator() if is_mealy else model

    @property
    def symbols(self) -> tuple[S, ...]:
        """Its symbols, in the order of their numbers in a saved model."""
        return tuple(self._alphabet.symbols)

    @property
    def states(self) -> int:
        """How many states it has."""
        return int(ask("size_t", lib.posigram_model_states, self._view))

    @property
    def accepting(self) -> frozenset[int]:
        """The states in which a trace may end."""
        accepts = lib.posigram_model_is_accepting
        return frozenset(q for q in range(self.states) if ask("bool", accepts, self._view, q))

    @property
    def edges(self) -> list[tuple[int, S, int]]:
        """Each edge as (source, symbol, target)."""
        symbols = self._alphabet.symbols
        return [(source, symbols[number], target) for source, number, target in _edges(self._view)]

    @property
    def counts(self) -> dict[tuple[int, S], int]:
        """How often the traces read each symbol in each state. It is empty if that is not known."""
        edges = _edges(self._view) if self._info.has_counts else ()
        symbols = self._alphabet.symbols
        return {(state, symbols[number]): self._count(state, number) for state, number, _ in edges}

    @property
    def end_counts(self) -> dict[int, int]:
        """How many traces ended in each accepting state. It is empty if that is not known."""
        states = sorted(self.accepting) if self._info.has_counts else ()
        return {state: self._count(state, lib.POSIGRAM_END_OF_TRACE) for state in states}

    @property
    def mode(self) -> str:
        """What a trace's start and end mean: "sessions", "open-ended" or "stream"."""
        return MODES[self._info.mode]

    @property
    def rejection_chance(self) -> float | None:
        """An estimate of the chance that it rejects the next good trace, or event of a stream."""
        return None if self._info.rejection_chance < 0 else float(self._info.rejection_chance)

    @property
    def is_per_event(self) -> bool:
        """Whether it was learned from one long trace, so that `rejection_chance` is per event."""
        return bool(self._info.is_per_event)

    @property
    def separator(self) -> str | None:
        """What stands between request and response in a symbol's name, if it is a Mealy machine."""
        return text_of(self._info.separator) or None

    @cached_property
    def _info(self) -> Pointer:
        info = sized("PosigramModelInfo")
        check(lib.posigram_model_info(self._view, info))
        return info

    def _count(self, state: int, number: int) -> int:
        return int(ask("uint32_t", lib.posigram_model_count, self._view, state, number))

    def accepts(self, trace: Iterable[S]) -> bool:
        """Whether it accepts the trace. It rejects any symbol that it does not know."""
        word = self._alphabet.encode_known(trace)
        return verdict(lib.posigram_model_accepts(self._view, word, len(word)))

    def check(self, trace: Iterable[S]) -> Verdict[S]:
        """Whether it accepts the trace and, if not, where that goes wrong and what was expected."""
        word, found = self._alphabet.encode_known(trace), ffi.new("PosigramVerdict *")
        ended = [*word, lib.POSIGRAM_END_OF_TRACE]
        ask("size_t", lib.posigram_model_check_many, self._view, ended, len(ended), found, 1)
        return self._verdict(found.accepted, found.position, found.state)

    def accepts_many(self, traces: Source, **reading: object) -> list[bool]:
        """`accepts` for each trace of any kind that `learn` takes, and much faster.

        Files are read and judged as by `posigram check`: as the model's own were read, and with
        their senders, times and payloads.
        """
        if files := as_files(traces):
            return list(map(bool, array("Q", self._judge("check", files, reading))[::3]))
        judge = lib.posigram_model_check_many
        verdicts = self._each(traces, reading, "PosigramVerdict", judge, self._view)
        return [found.accepted for found in verdicts]

    def check_many(self, traces: Source, **reading: object) -> list[Verdict[S]]:
        """`check` for each trace of any kind that `accepts_many` takes, and much faster."""
        describe = lru_cache(None)(self._verdict)
        if files := as_files(traces):
            found = struct.iter_unpack("3Q", self._judge("check", files, reading))
            return [describe(*verdict) for verdict in found]
        judge = lib.posigram_model_check_many
        verdicts = self._each(traces, reading, "PosigramVerdict", judge, self._view)
        return [describe(found.accepted, found.position, found.state) for found in verdicts]

    def _verdict(self, accepted: int, position: int, state: int) -> Verdict[S]:
        if state not in self._outlooks:
            row = fetch("PosigramEdge", lib.posigram_model_edges, self._view, state)
            may_end = ask("bool", lib.posigram_model_is_accepting, self._view, state)
            expected = self._alphabet.decode(edge.symbol for edge in row)
            self._outlooks[state] = expected, may_end or self.mode == "stream"
        return Verdict(bool(accepted), position, *self._outlooks[state])

    def _judge(self, job: str, sources: list[Readable], reading: dict[str, object]) -> bytes:
        """The array that a job gives for the traces in files."""
        with staged(sources, reading) as files:
            texts = {value: text for text, value in files.values.items()}
            named = zip(self.symbols, self._alphabet.names(self.separator), strict=True)
            table = _save(self._view, [texts.get(symbol, name) for symbol, name in named])
            results, skipped = files.call(job, table)
        warn(json.loads(skipped), 1)
        return results

    def score(self, trace: Iterable[S]) -> float:
        """The natural logarithm of the trace's probability. It is finite for a rejected one too."""
        word = self._alphabet.encode_known(trace)
        score = ffi.new("PosigramScore *")
        check(lib.posigram_scorer_score(self._scorer[0], word, len(word), score))
        return float(score.log_probability)

    def score_many(self, traces: Source, **reading: object) -> list[float]:
        """`score` for each trace of any kind that `accepts_many` takes, and much faster."""
        if files := as_files(traces):
            return list(array("d", self._judge("score", files, reading)))
        judge = lib.posigram_scorer_score_many
        scores = self._each(traces, reading, "PosigramScore", judge, self._scorer[0])
        return [score.log_probability for score in scores]

    def surprises(self, trace: Iterable[S]) -> list[float]:
        """Minus the logarithm of the probability of each symbol and then of a session's end."""
        word = self._alphabet.encode_known(trace)
        return list(fetch("float", lib.posigram_scorer_surprises, self._scorer[0], word, len(word)))

    def predict(self, prefix: Iterable[S] = (), count: int = 5) -> list[tuple[S | None, float]]:
        """The likeliest symbols after `prefix`, with their probabilities. None is the end."""
        word, symbols = self._alphabet.encode_known(prefix), self._alphabet.symbols
        best = ffi.new("PosigramPrediction[]", min(count, len(symbols) + 1))
        arguments = self._scorer[0], word, len(word), best, len(best)
        return [
            (symbols[item.symbol] if item.symbol < len(symbols) else None, item.probability)
            for item in best[0 : ask("size_t", lib.posigram_scorer_predict, *arguments)]
        ]

    @cached_property
    def _scorer(self) -> tuple[Pointer, Pointer]:
        """With the block that it lives in."""
        block = allocate(ask("size_t", lib.posigram_scorer_memory, self._view))
        create = lib.posigram_scorer_create
        return ask("PosigramScorer *", create, block, len(block), self._view), block

    def _each(
        self, traces: Source, reading: dict[str, object], kind: str, judge: Pointer, by: Pointer
    ) -> Iterator[Pointer]:
        """The result, of C type `kind`, that a function for many traces gives for each."""
        results: list[Pointer] = []
        Batcher(self._alphabet.find).run(
            as_traces(traces, reading),
            lambda symbols: results.append(fetch(kind, judge, by, symbols, len(symbols))),
        )
        return chain.from_iterable(results)

    def with_separator(self, separator: str = "/") -> Model[S]:
        """The same as a Mealy machine.

        Each symbol is a (request, response) pair, or a string with `separator` between the two.
        """
        mealy = self._with(separator=as_separator(separator))
        mealy._responses  # noqa: B018  It raises unless each request has one response.
        return mealy

    def respond(self, requests: Iterable[Hashable]) -> list[Any]:
        """What a Mealy machine answers to each request, from the start on.

        A request that was never seen in its state raises KeyError.
        """
        responses, answers, state = self._responses, [], 0
        for position, request in enumerate(as_trace(requests)):
            if (state, request) not in responses:
                raise KeyError(f"{request!r} has no known response at position {position}")
            answer, state = responses[state, request]
            answers.append(answer)
        return answers

    @cached_property
    def _responses(self) -> dict[tuple[int, Hashable], tuple[Any, int]]:
        """The response and the next state for each state and request."""
        if self.separator is None:
            raise Error(lib.POSIGRAM_NOT_MEALY, "see with_separator")
        table: dict[tuple[int, Hashable], tuple[Any, int]] = {}
        for source, symbol, target in self.edges:
            pair = split(symbol, self.separator)
            if (source, pair[0]) in table:
                raise Error(lib.POSIGRAM_CONFLICTING_RESPONSES, f"{pair[0]!r} in state {source}")
            table[source, pair[0]] = pair[1], target
        return table

    def _with(self, *, separator: str | None = None, mode: str | None = None) -> Model[S]:
        number = next((number for number, name in MODES.items() if name == mode), None)
        text = None if separator is None else ffi.new("char[]", separator.encode())
        return Model(_save(self._view, separator=text, mode=number), self.symbols)

    def prune(self, min_count: int) -> Model[S]:
        """The minimal model without the edges and ends that were taken fewer times than this."""
        return self._minimal(self._view, self.symbols, min_count)

    def monitor(self) -> Monitor[S]:
        """A monitor, for traces that come a symbol at a time."""
        return Monitor(self._view, self._table, self._alphabet)

    def watch(self, cases: int = 1, *, incidents: bool = False, timing: bool = True) -> LiveMonitor:
        """A monitor for live traffic, with up to `cases` conversations open at once.

        It joins a stream anywhere, and checks senders, payloads and `timing` too. With `incidents`,
        it gives only the first alarm of each fault in a stream.
        """
        tick_nanos, is_stream = self._info.tick_nanos * timing, self.mode == "stream"
        return LiveMonitor(self._view, self._alphabet, tick_nanos, is_stream, cases, incidents)

    def generate(
        self, count: int = 1, *, seed: int = 0, by_counts: bool = False
    ) -> list[tuple[S, ...]]:
        """Accepted traces, by a seeded walk that picks evenly or, `by_counts`, as traces did."""
        memory, create = lib.posigram_generator_memory, lib.posigram_generator_create
        if by_counts:
            memory = lib.posigram_generator_by_counts_memory
            create = lib.posigram_generator_create_by_counts
        block, draw = allocate(ask("size_t", memory, self._view)), lib.posigram_generator_next
        generator = ask("PosigramGenerator *", create, block, len(block), self._view, seed)
        return [
            self._alphabet.decode(fetch("PosigramSymbol", draw, generator)) for _ in range(count)
        ]

    def cover(self, extra_states: int = 0) -> Iterator[_suite.Test]:
        """Tests that tell it from every other machine with up to so many more states."""
        return _suite.tests(self.to_bytes(), self.symbols, self.separator, extra_states)

    def difference(self, other: Model[S]) -> tuple[S, ...] | None:
        """A shortest trace that exactly one of the two accepts, or None if there is none."""
        # The library matches names, and equal symbols need not print alike. So each gets a number.
        numbers: dict[S, str] = {}
        files = [
            _save(model._view, [numbers.setdefault(s, str(len(numbers))) for s in model.symbols])
            for model in (self, other)
        ]
        views = [_load(file) for file in files]

        def compare(block: Pointer) -> tuple[S, ...] | None:
            result = ffi.new("PosigramDifference *")
            check(lib.posigram_model_compare(*views, True, block, len(block), result))
            alphabet = (self if result.first_accepts else other)._alphabet
            return alphabet.decode(result.word[0 : result.length]) if result.found else None

        return grow(compare)

    def merge(self, other: Model[S]) -> Model[S]:
        """The model that accepts what either does, with their counts and their wider limits."""
        both = Alphabet(self.symbols + other.symbols)
        names = both.names(self.separator)
        files = [_save(it._view, [names[both[s]] for s in it.symbols]) for it in (self, other)]
        views, merged = [_load(file) for file in files], ffi.new("PosigramModel *")

        def work(block: Pointer) -> bytes:
            check(lib.posigram_model_merge(*views, block, len(block), merged))
            return _save(merged)

        table, symbols = grow(work), dict(zip(names, both.symbols, strict=True))
        return Model(table, map(symbols.__getitem__, names_in(table)))

    def changes(self, newer: Model[Any]) -> list[dict[str, Any]]:
        """What has changed in `newer`, as `posigram diff --json` lists it. Each has a "text"."""
        changes, is_cut = json.loads(call("changes", self.to_bytes(), newer.to_bytes())[0])
        warn(["there may be more changes: the search met too many pairs of states"] * is_cut)
        return list(changes)

    def to_bytes(self) -> bytes:
        """The model in the binary format, with `str(symbol)` as each symbol's name."""
        return _save(self._view, self._alphabet.names(self.separator))

    def to_json(self) -> str:
        """All of the model as JSON."""
        return self._render("model.json").decode()

    def to_dot(self) -> str:
        """The model in Graphviz's language, as AALpy and LearnLib load it."""
        return self._render("model.dot").decode()

    def to_att(self) -> str:
        """The model in OpenFst's text format."""
        return self._render("model.att").decode()

    def to_header(self, stem: str = "model") -> str:
        """A monitor as a stand-alone C header, whose identifiers begin with `stem`."""
        return self._render(f"{stem}.h").decode()

    def to_mermaid(self, min_count: int = 0) -> str:
        """A Mermaid flowchart, without the edges that were taken fewer than `min_count` times."""
        return self._render("model.mmd", min_count).decode()

    def to_svg(self, min_count: int = 0) -> str:
        """The same as a picture. It needs Graphviz."""
        return self._render("model.svg", min_count).decode()

    def to_aalpy(self) -> Any:
        """An `aalpy.Dfa` with a rejecting state for the missing edges, or a `MealyMachine`."""
        if self.separator:
            return _aalpy.to_mealy(self.states, self._responses)
        return _aalpy.to_dfa(self.states, self.edges, self.accepting, self.symbols)

    def save(self, path: str | os.PathLike[str], *, min_count: int = 0) -> None:
        """Writes any format of the command, by its extension. Symbols become `str(symbol)`."""
        Path(path).write_bytes(self._render(path, min_count))

    def _render(self, path: str | os.PathLike[str], min_count: int = 0) -> bytes:
        if Path(path).suffix.lower() in (".svg", ".png", ".pdf") and not shutil.which("dot"):
            raise FileNotFoundError("a picture needs `dot` from Graphviz on the PATH")
        data, notes = call("render", self.to_bytes(), path, str(min_count))
        warn(json.loads(notes), 1)
        return data

    def _repr_svg_(self) -> str | None:
        try:
            return self.to_svg()
        except (Error, FileNotFoundError, ValueError):
            return None  # The notebook shows text instead, and `to_svg` says why.

    def __repr__(self) -> str:
        return f"<posigram.Model: {self.states} states, {self._info.edges} edges>"

    def __eq__(self, other: object) -> bool:
        try:
            return self.difference(other) is None if isinstance(other, Model) else NotImplemented
        except Error as error:
            if error.status != lib.POSIGRAM_DIFFERENT_SENDERS:
                raise
            return False

    def __reduce__(self) -> tuple[object, ...]:
        return Model, (self._table, self.symbols)


def load(source: str | os.PathLike[str] | bytes | IO[str] | IO[bytes]) -> Model[str]:
    """Reads a model in any format that the command reads, from a path, an open file or bytes.

    The symbols of a model that was saved without names are its CAN identifiers, or else "0", "1"
    and so on.
    """
    path = ""
    if isinstance(source, str | os.PathLike):
        path, data = os.fspath(source), Path(source).read_bytes()
    else:
        contents = source if isinstance(source, bytes) else source.read()
        data = contents.encode() if isinstance(contents, str) else contents
    if not data.startswith(b"PDFA") or not names_in(data):
        try:
            data = call("load", path, data)[0]
        except FileError as error:
            raise FileError(error.status, ": ".join(filter(None, [path, str(error)]))) from None
    view = _load(data)
    names = names_in(data)
    if len(set(names)) < len(names):
        raise Error(lib.POSIGRAM_MALFORMED, "two symbols have the same name")
    return Model._minimal(view, names)


def names_in(table: bytes) -> list[str]:
    """The names of the symbols in a `.dfa` file."""
    data = ffi.from_buffer(table)
    return list(map(text_of, fetch("PosigramName", lib.posigram_model_load_names, data, len(data))))


def text_of(name: Pointer) -> str:
    return str(ffi.unpack(name.text, name.length).decode())


def _edges(view: Pointer) -> Iterator[tuple[int, int, int]]:
    for state in range(ask("size_t", lib.posigram_model_states, view)):
        row = fetch("PosigramEdge", lib.posigram_model_edges, view, state)
        yield from ((state, edge.symbol, edge.target) for edge in row)


def _load(data: bytes) -> Pointer:
    """A view of a saved model, good for as long as `data` is."""
    view = ffi.new("PosigramModel *")
    check(lib.posigram_model_load(ffi.from_buffer(data), len(data), view))
    return view


def _save(view: Pointer, names: Iterable[str] = (), **details: object) -> bytes:
    """A `.dfa` file with these names, if any, and these fields of `PosigramModelDetails`."""
    texts = [ffi.from_buffer(name.encode()) for name in names]
    views = ffi.new("PosigramName[]", [(text, len(text)) for text in texts])
    given = sized("PosigramModelDetails", names=views, name_count=len(views), **details)
    return gather(lib.posigram_model_write_dfa, view, given)
