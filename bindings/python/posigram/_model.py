"""State machines over symbols of any hashable type."""

from __future__ import annotations

import json
import os
import shutil
from collections.abc import Callable, Hashable, Iterable, Iterator
from pathlib import Path
from typing import Any, Generic

from . import _export
from ._alphabet import Alphabet, S
from ._library import Error, Pointer, allocate, ask, check, fetch, ffi, grow, lib, verdict
from ._monitor import Monitor, Verdict

MAX_PICTURE_EDGES = 500
"""A notebook does not draw a larger model unasked, since Graphviz could take minutes."""


class Model(Generic[S]):
    """A minimal deterministic automaton, which never changes. State 0 is the start.

    Two models are equal when they accept the same traces.
    """

    def __init__(self, table: bytes, symbols: Iterable[S]) -> None:
        """Not for direct use: see `learn`, `load` and `Model.from_edges`."""
        self._table = table
        self._alphabet = Alphabet(symbols)
        self._view = _load(table)

    @classmethod
    def _copy(cls, view: Pointer, symbols: Iterable[S]) -> Model[S]:
        """A model of its own from a canonical one in somebody's block."""
        return cls(_save(view, []), symbols)

    @classmethod
    def _minimal(cls, view: Pointer, symbols: Iterable[S]) -> Model[S]:
        block = allocate(ask("size_t", lib.posigram_model_minimize_memory, view))
        minimal = ffi.new("PosigramModel *")
        check(lib.posigram_model_minimize(view, block, len(block), minimal))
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

    def accepts(self, trace: Iterable[S]) -> bool:
        """Whether it accepts the trace. It rejects any symbol that it does not know."""
        word = self._alphabet.encode_known(trace)
        return verdict(lib.posigram_model_accepts(self._view, word, len(word)))

    def check(self, trace: Iterable[S]) -> Verdict[S]:
        """Whether it accepts the trace and, if not, where that goes wrong and what was expected."""
        monitor = self.monitor()
        position = monitor.push_many(trace)
        return Verdict(monitor.end(), position, monitor.allowed, monitor.may_end)

    def monitor(self) -> Monitor[S]:
        """A monitor, for traces that come a symbol at a time."""
        return Monitor(self._view, self._table, self._alphabet)

    def generate(self, count: int = 1, *, seed: int = 0) -> list[tuple[S, ...]]:
        """Accepted traces, by a seeded random walk."""
        block = allocate(ask("size_t", lib.posigram_generator_memory, self._view))
        create, draw = lib.posigram_generator_create, lib.posigram_generator_next
        generator = ask("PosigramGenerator *", create, block, len(block), self._view, seed)
        return [
            self._alphabet.decode(fetch("PosigramSymbol", draw, generator)) for _ in range(count)
        ]

    def difference(self, other: Model[S]) -> tuple[S, ...] | None:
        """A shortest trace that exactly one of the two accepts, or None if there is none."""
        theirs = Model.from_edges(other.edges, other.accepting, symbols=self.symbols)

        def compare(block: Pointer) -> tuple[S, ...] | None:
            arguments = self._view, theirs._view, True, block, len(block)
            result = ask("PosigramDifference", lib.posigram_model_compare, *arguments)
            return theirs._alphabet.decode(result.word[0 : result.length]) if result.found else None

        return grow(compare)

    def to_bytes(self) -> bytes:
        """The model in the binary format, with `str(symbol)` as each symbol's name."""
        return _save(self._view, self._alphabet.names())

    def to_dot(self) -> str:
        """The model in Graphviz's language."""
        return _export.to_dot(self, share_arrows=False)

    def to_svg(self) -> str:
        """A picture of the model. It needs Graphviz."""
        return _export.to_svg(self)

    def to_aalpy(self) -> Any:
        """The model as an `aalpy.Dfa`, with a rejecting state for its missing edges."""
        return _export.to_aalpy(self, self._alphabet.symbols)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a `.dfa`, `.json`, `.dot` or `.svg` file. Symbols are saved as `str(symbol)`."""
        writers: dict[str, Callable[[], bytes]] = {
            ".dfa": self.to_bytes,
            ".json": lambda: _export.to_json(self, self._alphabet.names()).encode(),
            ".dot": lambda: self.to_dot().encode(),
            ".svg": lambda: self.to_svg().encode(),
        }
        path = Path(path)
        if path.suffix.lower() not in writers:
            raise ValueError(f"{path}: the extension must be one of {', '.join(writers)}")
        path.write_bytes(writers[path.suffix.lower()]())

    def _repr_svg_(self) -> str | None:
        drawable = shutil.which("dot") and len(self.edges) <= MAX_PICTURE_EDGES
        return self.to_svg() if drawable else None

    def __repr__(self) -> str:
        return f"<posigram.Model: {self.states} states, {len(self.edges)} edges>"

    def __eq__(self, other: object) -> bool:
        return self.difference(other) is None if isinstance(other, Model) else NotImplemented

    def __reduce__(self) -> tuple[object, ...]:
        return Model, (self._table, self.symbols)


def load(source: str | os.PathLike[str] | bytes) -> Model[str]:
    """Reads a `.dfa` or `.json` model, from a path or from its bytes.

    The symbols of a model that was saved without names are "0", "1" and so on.
    """
    data = source if isinstance(source, bytes) else Path(source).read_bytes()
    if data.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{"):
        return _from_json(json.loads(data))
    view = _load(data)
    saved = fetch("PosigramName", lib.posigram_model_load_names, ffi.from_buffer(data), len(data))
    names = [ffi.unpack(name.text, name.length).decode() for name in saved]
    if len(set(names)) < len(names):
        raise Error(lib.POSIGRAM_MALFORMED, "two symbols have the same name")
    highest = max((number for _, number, _ in _edges(view)), default=-1)
    return Model._minimal(view, names or map(str, range(highest + 1)))


def _from_json(document: dict[str, Any]) -> Model[str]:
    try:
        edges = [(str(a), str(symbol), str(b)) for a, symbol, b, *_ in document["edges"]]
        accepting, symbols = map(str, document["accept"]), map(str, document.get("symbols", ()))
        return Model.from_edges(edges, accepting, str(document["start"]), symbols)
    except (KeyError, TypeError, ValueError) as error:
        needs = 'a model needs "start", "accept", and "edges" as [FROM, SYMBOL, TO]'
        raise Error(lib.POSIGRAM_MALFORMED, needs) from error


def _edges(view: Pointer) -> Iterator[tuple[int, int, int]]:
    for state in range(ask("size_t", lib.posigram_model_states, view)):
        row = fetch("PosigramEdge", lib.posigram_model_edges, view, state)
        yield from ((state, edge.symbol, edge.target) for edge in row)


def _load(data: bytes) -> Pointer:
    """A view of a saved model, good for as long as `data` is."""
    view = ffi.new("PosigramModel *")
    check(lib.posigram_model_load(ffi.from_buffer(data), len(data), view))
    return view


def _save(view: Pointer, names: list[str]) -> bytes:
    texts = [ffi.from_buffer(name.encode()) for name in names]
    views = [(text, len(text)) for text in texts]
    saved = fetch("char", lib.posigram_model_save, view, views, len(views))
    return bytes(ffi.buffer(saved))
