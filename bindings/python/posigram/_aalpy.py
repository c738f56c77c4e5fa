"""Models to and from AALpy."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

Edge = tuple[int, Any, int]


def to_dfa(
    count: int, edges: Iterable[Edge], accepting: Collection[int], symbols: Sequence[Any]
) -> Any:
    from aalpy.automata import Dfa, DfaState

    states = [DfaState(f"s{state}", state in accepting) for state in range(count)]
    for source, symbol, target in edges:
        states[source].transitions[symbol] = states[target]
    if any(len(state.transitions) < len(symbols) for state in states):
        states.append(DfaState("sink", False))
        for state in states:
            state.transitions = dict.fromkeys(symbols, states[-1]) | state.transitions
    return Dfa(states[0], states)


def to_mealy(count: int, responses: Mapping[tuple[int, Any], tuple[Any, int]]) -> Any:
    from aalpy.automata import MealyMachine, MealyState

    states = [MealyState(f"s{state}") for state in range(count)]
    for (source, request), (response, target) in responses.items():
        states[source].transitions[request] = states[target]
        states[source].output_fun[request] = response
    return MealyMachine(states[0], states)


def parts(automaton: Any) -> tuple[list[Edge], list[int], int, bool]:
    """The edges, the accepting states, the start, and whether it is a Mealy machine."""
    from aalpy.automata import Dfa, MealyMachine

    if not isinstance(automaton, Dfa | MealyMachine):
        raise TypeError(f"a {type(automaton).__name__} is neither a Dfa nor a MealyMachine")
    is_mealy = isinstance(automaton, MealyMachine)
    edges = [
        (id(state), (symbol, state.output_fun[symbol]) if is_mealy else symbol, id(target))
        for state in automaton.states
        for symbol, target in state.transitions.items()
    ]
    accepting = [id(state) for state in automaton.states if is_mealy or state.is_accepting]
    return edges, accepting, id(automaton.initial_state), is_mealy
