"""The size of `generate --cover` and the time that it takes, beside AALpy's Wp oracle.

    python benches/cover.py POSIGRAM MODEL.json... [--extra K] [--mealy SEPARATOR]

AALpy's time is that of listing its tests without running them. Posigram's is that of the whole
command, with starting it, reading the model and printing.
"""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

from aalpy.automata import Dfa, DfaState, MealyMachine, MealyState
from aalpy.oracles.WpMethodEqOracle import first_phase_it, second_phase_it


def as_dfa(model: dict[str, Any]) -> Any:
    """With a sink for the missing edges."""
    states = {number: DfaState(number, True) for number in model["accept"]}
    for source, symbol, target in model["edges"]:
        ends = [states.setdefault(end, DfaState(end, False)) for end in (source, target)]
        ends[0].transitions[symbol] = ends[1]
    alphabet = sorted({symbol for _, symbol, _ in model["edges"]})
    if any(len(state.transitions) < len(alphabet) for state in states.values()):
        sink = states[-1] = DfaState(-1, False)
        for state in states.values():
            state.transitions = dict.fromkeys(alphabet, sink) | state.transitions
    return Dfa(states[model["start"]], list(states.values()))


def as_mealy(model: dict[str, Any], separator: str) -> Any:
    states = {end: MealyState(end) for edge in model["edges"] for end in edge[::2]}
    for source, symbol, target in model["edges"]:
        request, response = symbol.split(separator, 1)
        states[source].transitions[request] = states[target]
        states[source].output_fun[request] = response
    return MealyMachine(states[model["start"]], list(states.values()))


def untried(machine: Any, tests: set[tuple[str, ...]]) -> int:
    """How many transitions no test takes."""
    left = {(state, letter) for state in machine.states for letter in state.transitions}
    for test in tests:
        state = machine.initial_state
        for letter in test:
            left.discard((state, letter))
            state = state.transitions[letter]
    return len(left)


def by_aalpy(machine: Any, extra: int) -> tuple[int, int, float, int]:
    """The distinct tests that `WpMethodEqOracle.find_cex` runs, their symbols, the seconds, and
    the transitions that they leave out."""
    start = time.perf_counter()
    machine.compute_prefixes()
    alphabet, words = machine.get_input_alphabet(), machine.compute_characterization_set()
    prefixes = {state.prefix for state in machine.states}
    others = {(*prefix, letter) for prefix in prefixes for letter in alphabet} - prefixes
    tests = set(first_phase_it(alphabet, prefixes, extra + 1, words))
    tests.update(second_phase_it(machine, alphabet, others, extra + 1))
    seconds = time.perf_counter() - start
    return len(tests), sum(map(len, tests)), seconds, untried(machine, tests)


def by_posigram(command: str, model: Path, extra: int) -> tuple[int, int, float]:
    start = time.perf_counter()
    arguments = [command, "generate", str(model), f"--cover={extra}"]
    suite = subprocess.run(arguments, capture_output=True, check=True).stdout
    seconds = time.perf_counter() - start
    return suite.count(b"\n"), suite.count(b" "), seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("posigram")
    parser.add_argument("models", nargs="+", type=Path)
    parser.add_argument("--extra", type=int, default=0)
    parser.add_argument("--mealy", metavar="SEPARATOR")
    args = parser.parse_args()
    print("| Model | States | Tests | AALpy's | Symbols | AALpy's | ms | AALpy's | Untried |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|--:|")
    for path in args.models:
        model = json.loads(path.read_text(encoding="utf-8"))
        machine = as_mealy(model, args.mealy) if args.mealy else as_dfa(model)
        if not machine.is_input_complete():
            continue  # AALpy has no suite for a Mealy machine that lacks a response.
        with tempfile.TemporaryDirectory() as folder:
            saved = Path(folder, "model.json")
            mealy = [f"--mealy={args.mealy}"] if args.mealy else []
            subprocess.run([args.posigram, "convert", path, *mealy, "-o", saved], check=True)
            ours, theirs = (
                by_posigram(args.posigram, saved, args.extra),
                by_aalpy(machine, args.extra),
            )
        sizes = [f"{side[column]:,}" for column in (0, 1) for side in (ours, theirs)]
        times = [f"{side[2] * 1000:,.0f}" for side in (ours, theirs)]
        print(
            "|",
            " | ".join([path.stem, str(len(machine.states)), *sizes, *times, str(theirs[3])]),
            "|",
        )


if __name__ == "__main__":
    main()
