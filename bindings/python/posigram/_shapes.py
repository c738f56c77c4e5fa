"""The shapes in which callers hold traces. Each is taken rightly, or refused."""

from __future__ import annotations

import os
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Set
from itertools import chain
from typing import Any

from ._reading import Readable, Traces, is_readable, read

Source = Iterable[Any] | Readable
"""Traces, pairs of a trace and its label, or whatever `read` takes."""

PLAIN = (list, tuple, str)
"""The types of trace that need no closer look."""

PAIRS_TO_BE_SURE = 1000
"""If so many items in a row look like a trace and its label, all are taken to be that."""


class Labelled:
    """Traces, each with whether it is good, or None if nobody knows."""

    def __init__(self, pairs: Iterable[tuple[Any, bool | None]]) -> None:
        self.pairs = pairs

    def __iter__(self) -> Iterator[Any]:
        return (trace for trace, _ in self.pairs)


def is_missing(value: object) -> bool:
    """Whether it is NaN, NaT or pandas's NA, none of which equals itself."""
    differs = value != value
    return differs is value and value is not False or bool(differs)


def as_trace(trace: Any) -> Iterable[Any]:
    """The symbols of one trace, without the padding at its end."""
    if hasattr(trace, "tolist") and getattr(trace, "ndim", 1) == 1:
        trace = trace.tolist()
        while trace and (trace[-1] is None or is_missing(trace[-1]) or trace[-1] == ""):
            trace.pop()
    elif isinstance(trace, list | tuple):
        length = len(trace)
        while length and is_missing(trace[length - 1]):
            length -= 1
        return trace if length == len(trace) else trace[:length]
    elif not isinstance(trace, str) and (
        isinstance(trace, Mapping | Set) or hasattr(trace, "ndim") or is_readable(trace)
    ):
        raise TypeError(f"a trace is a sequence of symbols, and this {_kind(trace)} is not")
    try:
        return trace if isinstance(trace, PLAIN) else iter(trace)
    except TypeError:
        advice = "a trace is a sequence of symbols; put a single trace in a list"
        raise TypeError(f"{trace!r} is no trace: {advice}") from None


def as_files(source: Any) -> list[Readable]:
    """The files or data frames that `source` stands for. There are none if it holds traces."""
    if isinstance(source, list | tuple) and source and isinstance(source[0], os.PathLike):
        return list(source)
    return [source] if is_readable(source) and not hasattr(type(source), "ngroups") else []


def as_traces(source: Any, options: Mapping[str, object]) -> Iterable[Any]:
    """The traces of any source. They are `Traces` if they were read, and may be `Labelled`."""
    if hasattr(type(source), "ngroups"):
        source = (group for _, group in source)
    elif files := as_files(source):
        return read(*files, **options)
    if options:
        raise TypeError(f"{min(options)!r} is no option, unless the traces are in a file or frame")
    if isinstance(source, Traces):
        return source
    if isinstance(source, Counter):
        source = source.elements()
    elif isinstance(source, Mapping):
        raise TypeError(
            "it is not clear what the traces of a dict are: pass its values(), its items() if "
            "those are traces with labels, or a Counter if they are traces with counts"
        )
    items = iter(source)
    head = []
    for item in items:
        head.append(item)
        if len(head) == PAIRS_TO_BE_SURE or not _is_pair(item):
            break
    if head and all(map(_is_pair, head)):
        return Labelled(map(_as_pair, chain(head, items)))
    for item in head:
        _check_first(item, source)
    return chain(head, items)


def _is_pair(item: Any) -> bool:
    if not (isinstance(item, list | tuple) and len(item) == 2):
        return False
    word, label = item
    label = label.item() if getattr(label, "shape", None) == () else label
    is_word = isinstance(word, PLAIN) or getattr(word, "ndim", 0) == 1
    return is_word and isinstance(label, int | float) and label in (-1, 0, 1)


def _as_pair(item: Any) -> tuple[Any, bool]:
    if not _is_pair(item):
        raise TypeError(f"the other items are a trace and True or False, but {item!r} is not")
    if item[1] == -1:
        raise TypeError(
            f"{item!r} looks like a trace and its label, but -1 can mean bad or unknown: pass "
            "False for bad ones, and leave out those that are unknown"
        )
    return item[0], bool(item[1])


def _check_first(item: Any, source: object) -> None:
    """Refuses what would be learned without an error, yet can hardly be meant."""
    if isinstance(item, str):
        advice = "split each into its symbols, or pass map(list, traces) if characters are meant"
        if hasattr(source, "ndim"):
            raise TypeError(f"this {_kind(source)} holds strings, and not traces; {advice}")
        if item.endswith("\n"):
            raise TypeError(f"these are lines of text, and not traces; {advice}")
        if " " in item:
            warnings.warn(f"each character of a string is a symbol; {advice}", stacklevel=4)
    elif isinstance(item, tuple) and [isinstance(part, list | tuple) for part in item] == [1, 0]:
        raise TypeError(
            f"{item!r} looks like a trace and its label, but not every label is True or False; "
            "if it is a trace of two symbols, pass it as a list"
        )


def _kind(value: object) -> str:
    return type(value).__name__
