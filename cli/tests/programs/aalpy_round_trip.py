"""Load a DOT model in AALpy, print its verdict on each line of a file, and save it again."""

import sys
from contextlib import redirect_stdout
from pathlib import Path

from aalpy.utils import load_automaton_from_file, save_automaton_to_file


def main() -> None:
    source, traces, copy = sys.argv[1:]
    with redirect_stdout(sys.stderr):
        dfa = load_automaton_from_file(source, "dfa")
        save_automaton_to_file(dfa, copy)
    for line in Path(traces).read_text(encoding="utf-8").splitlines():
        state = dfa.initial_state
        for word in line.split() if line != "ε" else []:
            symbol = int(word) if word.isdigit() else word.replace("␣", " ")
            state = state and state.transitions.get(symbol)
        print(int(bool(state and state.is_accepting)))


if __name__ == "__main__":
    main()
