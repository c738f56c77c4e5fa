"""Models to and from AALpy."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ._model import Model


def to_dfa(model: Model[Any]) -> Any:
    from aalpy.automata import Dfa, DfaState

    accepting, symbols = model.accepting, model.symbols
    states = [DfaState(f"s{state}", state in accepting) for state in range(model.states)]
    for source, symbol, target in model.edges:
        states[source].transitions[symbol] = states[target]
    if any(len(state.transitions) < len(symbols) for state in states):
        states.append(DfaState("sink", False))
        for state in states:
            state.transitions = dict.fromkeys(symbols, states[-1]) | state.transitions
    return Dfa(states[0], states)


def to_mealy(model: Model[Any]) -> Any:
    from aalpy.automata import MealyMachine, MealyState

    states = [MealyState(f"s{state}") for state in range(model.states)]
    for (source, request), (response, target) in model._responses.items():
        states[source].transitions[request] = states[target]
        states[source].output_fun[request] = response
    return MealyMachine(states[0], states)


def from_automaton(kind: type[Model[Any]], automaton: Any) -> Model[Any]:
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
    model = kind.from_edges(edges, accepting, id(automaton.initial_state))
    return model._with(mode="open-ended").with_separator() if is_mealy else model
