"""Models for other programs: JSON, Graphviz and AALpy."""

from __future__ import annotations

import json
import subprocess
from collections import defaultdict
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ._model import Model

START = "__start0"
"""The invisible node whose edge marks the start, as AALpy and LearnLib call it."""

ESCAPES = str.maketrans(
    {"\\": "\\\\", '"': "&quot;", "&": "&amp;"}
    | {chr(code): chr(0x2400 + code) for code in range(32)}  # Unicode's pictures of them
)


def to_json(model: Model[Any], names: list[str]) -> str:
    edges = [[source, str(symbol), target] for source, symbol, target in model.edges]
    document = {"start": 0, "accept": sorted(model.accepting), "symbols": names, "edges": edges}
    return json.dumps(document, ensure_ascii=False) + "\n"


def to_dot(model: Model[Any], *, share_arrows: bool) -> str:
    arrows = [
        (source, target, str(symbol).translate(ESCAPES)) for source, symbol, target in model.edges
    ]
    if share_arrows:
        shared = defaultdict(list)
        for source, target, label in arrows:
            shared[source, target].append(label)
        arrows = [(*ends, "\\n".join(labels)) for ends, labels in shared.items()]
    accepting = model.accepting
    shapes = ["doublecircle" if state in accepting else "circle" for state in range(model.states)]
    lines = [
        "rankdir=LR;",
        *(f's{state} [label="{state}", shape={shape}];' for state, shape in enumerate(shapes)),
        f'{START} [label="", shape=none];',
        f'{START} -> s0 [label=""];',
        *(f's{source} -> s{target} [label="{label}"];' for source, target, label in arrows),
    ]
    return "digraph model {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def to_svg(model: Model[Any]) -> str:
    source = to_dot(model, share_arrows=True)
    try:
        return subprocess.check_output(["dot", "-Tsvg"], input=source, encoding="utf-8")
    except FileNotFoundError:
        raise FileNotFoundError("a picture needs `dot` from Graphviz on the PATH") from None


def to_aalpy(model: Model[Any], symbols: list[Any]) -> Any:
    from aalpy.automata import Dfa, DfaState

    accepting = model.accepting
    states = [DfaState(f"s{state}", state in accepting) for state in range(model.states)]
    for source, symbol, target in model.edges:
        states[source].transitions[symbol] = states[target]
    if any(len(state.transitions) < len(symbols) for state in states):
        states.append(DfaState("sink", False))
        for state in states:
            state.transitions = dict.fromkeys(symbols, states[-1]) | state.transitions
    return Dfa(states[0], states)
