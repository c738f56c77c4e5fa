"""Learning in one call."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from typing import Any, overload

from ._alphabet import S, as_separator, name_of
from ._learner import Learner
from ._model import Model, names_in
from ._reading import Readable, staged, warn
from ._shapes import Labelled, Source, as_files, as_trace, as_traces

Origin = Model[Any] | str | os.PathLike[str]
"""A model, or the path of a model or a state."""

SETTINGS = dict.fromkeys(["stream", "per", "timing", "max_states", "risk", "memory"]) | {
    "open_ended": False,
    "mealy": False,
    "noise": False,
}
"""The keywords that say what to learn, with their defaults for files."""


@overload
def learn(traces: Iterable[Iterable[S]], **options: Any) -> Model[S]: ...
@overload
def learn(traces: Source, **options: Any) -> Model[Any]: ...
def learn(
    traces: Source,
    *,
    bad: Source = (),
    state: str | os.PathLike[str] | None = None,
    from_: Origin | Iterable[Origin] = (),
    **options: Any,
) -> Model[Any]:
    """The state machine behind good `traces`. It rejects those in `bad`.

    `traces` are sequences of hashable symbols, such as lists, the rows of an array, or the items
    of a Series; pairs of a trace and whether it is good; or a path, an open file or a data frame.
    The options are those of `Learner`, such as `memory`, `open_ended` and `risk`, and those of
    `read`, such as `case` and `event`.

    Files and data frames give what `posigram learn` gives. `per` then names a field, and False for
    it, `timing` or `stream` is the flag that begins with `--no`. `state` is a file to resume from
    and to save in, and `from_` has models or states to go on from.
    """
    given = {name: options.pop(name) for name in SETTINGS if name in options}
    settings = {name: value for name, value in given.items() if value is not None}
    sources = as_files(traces)
    if as_files(bad) and isinstance(settings.get("per"), str):
        raise TypeError("with `per`, label the bad traces in their file, and pass that as `traces`")
    rejected = as_traces(bad, options if as_files(bad) else {})
    if isinstance(rejected, Labelled):
        raise TypeError("`bad` takes bare traces; pass those with labels as `traces`")
    origins = [from_] if isinstance(from_, Model | str | os.PathLike) else list(from_)
    if sources:
        return _learn_files(sources, options, SETTINGS | settings, rejected, state, origins)
    if state is not None or origins:
        raise TypeError("`state` and `from_` go with files; pickle a `Learner`, or merge models")
    learner: Learner[Any] = Learner(**settings)
    learner.feed_many(traces, **({} if as_files(bad) else options))
    for trace in rejected:
        learner.feed_bad(trace)
    return learner.model()


def _learn_files(
    sources: list[Readable],
    reading: dict[str, object],
    settings: dict[str, Any],
    bad: Iterable[Any],
    state: str | os.PathLike[str] | None,
    origins: list[Origin],
) -> Model[Any]:
    if settings["per"] is True:
        raise TypeError("name the field that tells senders apart, as in per='source'")
    separator = settings["mealy"] = as_separator(settings["mealy"])
    with staged(sources, reading) as files:
        texts = {value: text for text, value in files.values.items()}
        settings["bad"] = [
            [texts.get(it) or name_of(it, separator) for it in as_trace(trace)] for trace in bad
        ]
        settings["from"], settings["state"] = [], state
        for rank, origin in enumerate(origins):
            path = files.folder / f"model {rank + 1}.dfa"
            if isinstance(origin, Model):
                path.write_bytes(origin.to_bytes())
            settings["from"].append(path if isinstance(origin, Model) else origin)
        table, warnings = files.call("learn", json.dumps(settings, default=_plain))
    warn(map(files.unfiled, json.loads(warnings)), 1)
    return Model(table, [files.values.get(name, name) for name in names_in(table)])


def _plain(value: Any) -> Any:
    """A path or a number of NumPy, as JSON takes it."""
    return os.fspath(value) if isinstance(value, os.PathLike) else value.item()
