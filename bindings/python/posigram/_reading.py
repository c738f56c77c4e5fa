"""Traces from files and data frames, by the command's readers."""

from __future__ import annotations

import errno
import json
import os
import tempfile
import warnings
from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO, Any, Protocol, overload

from ._command import FileError, call
from ._library import lib

LABELS = {ord("+"): True, ord("-"): False, ord("?"): None}


class Frame(Protocol):
    """A pandas data frame."""

    @property
    def columns(self) -> Any: ...


Readable = str | os.PathLike[str] | IO[str] | IO[bytes] | Frame


class Traces(Sequence[tuple[Any, ...]]):
    """The traces that `read` found, each as a tuple of symbols."""

    def __init__(self, about: dict[str, Any], events: bytes, labels: bytes) -> None:
        """Not for direct use: see `read`."""
        self.symbols: tuple[Any, ...] = tuple(about["names"])
        """The symbols, in the order of their first appearance."""
        self.summary: str = "\n".join(about["summary"])
        """How each file was understood."""
        self._cases: list[str | None] = about["cases"]
        self._events = array("H", events)
        self._labels = labels

    @cached_property
    def cases(self) -> list[str | None]:
        """The case of each trace, where it has one."""
        return self._cases + [None] * (len(self) - len(self._cases))

    @cached_property
    def labels(self) -> list[bool | None]:
        """For each trace, whether it is good, or None if its file says that nobody knows."""
        return [LABELS[letter] for letter in self._labels]

    @cached_property
    def _starts(self) -> array[int]:
        starts = array("q", [0])
        for _ in self._labels:
            starts.append(self._events.index(lib.POSIGRAM_END_OF_TRACE, starts[-1]) + 1)
        return starts

    def __len__(self) -> int:
        return len(self._labels)

    @overload
    def __getitem__(self, index: int) -> tuple[Any, ...]: ...
    @overload
    def __getitem__(self, index: slice) -> list[tuple[Any, ...]]: ...
    def __getitem__(self, index: int | slice) -> tuple[Any, ...] | list[tuple[Any, ...]]:
        if isinstance(index, slice):
            return [self[rank] for rank in range(len(self))[index]]
        rank = range(len(self))[index]
        numbers = self._events[self._starts[rank] : self._starts[rank + 1] - 1]
        return tuple(map(self.symbols.__getitem__, numbers))

    def __repr__(self) -> str:
        return f"<posigram.Traces: {self.summary}>"


def is_readable(source: object) -> bool:
    """Whether `read` takes it. The type is asked, since a frame has its data as attributes."""
    kind = type(source)
    return (
        isinstance(source, str | os.PathLike) or hasattr(kind, "columns") or hasattr(source, "read")
    )


def read(*sources: Readable, **options: object) -> Traces:
    """The traces in files of any format that the command reads, or in data frames.

    A source is a path, an open file, or a pandas data frame with one event a row. The options are
    the command's reading flags: `case="user"` is `--case user`, `split_gap="5ms"` is
    `--split-gap 5ms`, a list repeats its flag, and True gives a flag that takes no value.
    """
    with staged(sources, options) as files:
        about, events, labels = files.call("read")
    details = json.loads(about)
    details["summary"] = map(files.unfiled, details["summary"])
    details["names"] = [files.values.get(name, name) for name in details["names"]]
    warn(details["skipped"])
    return Traces(details, events, labels)


class Files:
    """Sources as files that the readers can open, with the options to read them by."""

    def __init__(
        self, sources: Sequence[Readable], options: dict[str, object], folder: Path
    ) -> None:
        self.folder = folder
        """A place for files that last as long as these."""
        self.values: dict[str, Any] = {}
        """The events of data frames by their text, so that numbers stay numbers."""
        self._options = dict(options)
        self._folders = [folder / str(rank) for rank in range(len(sources))]
        pairs = zip(sources, self._folders, strict=True)
        self._paths = [_path(*pair, self._options, self.values) for pair in pairs]

    def call(self, *job: str | bytes) -> list[bytes]:
        """The results of a job that reads them."""
        try:
            return call(*job, json.dumps(self._options, default=str), *self._paths)
        except FileError as error:
            raise FileError(error.status, self.unfiled(str(error))) from None

    def unfiled(self, text: str) -> str:
        """A message without the folders of the files that had to be made."""
        for folder in self._folders:
            text = text.replace(f"{folder}{os.sep}", "")
        return text


@contextmanager
def staged(sources: Sequence[Readable], options: dict[str, object]) -> Iterator[Files]:
    with tempfile.TemporaryDirectory() as folder:
        yield Files(sources, options, Path(folder))


def warn(remarks: Iterable[str], depth: int = 0) -> None:
    """Warns the caller of a function that is so many calls above the one that calls this."""
    for remark in remarks:
        warnings.warn(remark.removeprefix("warning: "), stacklevel=3 + depth)


def _path(source: Any, folder: Path, options: dict[str, object], values: dict[str, Any]) -> str:
    """A file for the readers. One that has to be made goes in `folder`."""
    if isinstance(source, str | os.PathLike):
        if not os.path.exists(source):
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), os.fspath(source))
        return os.fspath(source)
    if not is_readable(source):
        raise TypeError(f"a {type(source).__name__} is no path, open file or data frame")
    folder.mkdir()
    if hasattr(type(source), "columns"):
        path = folder / "the data frame"
        values |= _write_frame(source, path, options)
    else:
        name = getattr(source, "name", None)
        path = folder / (isinstance(name, str) and Path(name).name or "the open file")
        with path.open("wb") as copy:
            while part := source.read(1 << 20):
                copy.write(part.encode() if isinstance(part, str) else part)
    return str(path)


def _write_frame(frame: Any, path: Path, options: dict[str, object]) -> dict[str, Any]:
    """Writes a table, and gives each event by its text."""
    if not hasattr(type(frame), "to_csv"):
        raise TypeError("only pandas data frames are read; convert this one, as with to_pandas()")
    if options.get("event") is None and options.get("trace") is None:
        raise TypeError(
            "name the columns of a data frame with one event a row, as in case='user', "
            "event='action'; with one trace a row and one event a column, pass frame.to_numpy()"
        )
    options["format"] = "csv"
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(levels) if levels else frame
    column = options.get("trace")
    if column in list(frame.columns) and any(
        isinstance(cell, list | tuple) or hasattr(cell, "ndim") for cell in frame[column]
    ):
        raise TypeError(f"the cells of {column!r} are traces already; pass frame[{column!r}]")
    frame.to_csv(path, index=False)
    if (column := options.get("event")) not in list(frame.columns):
        return {}
    return {str(value): value for value in frame[column].dropna().drop_duplicates().tolist()}
