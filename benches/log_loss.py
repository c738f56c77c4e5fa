"""Held-out log-loss, in nats a step, of Posigram, of a smoothed trigram model and of AALpy.

Usage: python log_loss.py TRAIN TEST
"""

import json
import math
import sys
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import posigram

Trace = tuple[str, ...]
END = "\n"
DISCOUNT = 0.75


def trigram(train: Sequence[Trace], test: Sequence[Trace]) -> float:
    """The log-probability by interpolated Kneser-Ney. All unseen symbols are one outcome."""

    def grams(traces: Sequence[Trace]) -> list[Trace]:
        padded = [(END, END, *trace, END) for trace in traces]
        return [row[at : at + 3] for row in padded for at in range(len(row) - 2)]

    following: dict[Trace, Counter[str]] = defaultdict(Counter)
    for gram in grams(train):
        # A shorter context counts each symbol once for each longer context that it was seen in.
        for start in range(3):
            following[gram[start:2]][gram[2]] += 1
            if following[gram[start:2]][gram[2]] > 1:
                break

    def chance(gram: Trace) -> float:
        estimate = 1 / (len(following[()]) + 1)
        for start in (2, 1, 0):
            if seen := following.get(gram[start:2]):
                kept = max(seen[gram[2]] - DISCOUNT, 0)
                estimate = (kept + DISCOUNT * len(seen) * estimate) / seen.total()
        return estimate

    return sum(count * math.log(chance(gram)) for gram, count in Counter(grams(test)).items())


def alergia(train: Sequence[Trace]) -> posigram.Model[str]:
    """AALpy's automaton, with counts. It gives unseen steps no chance, so it gets our smoothing."""
    from aalpy.learning_algs import run_Alergia_GSM

    sys.setrecursionlimit(100_000)
    data = [[("next", symbol) for symbol in (*trace, END)] for trace in train]
    options = {"compat_on_pta_trans": False, "compat_on_pta_count": False, "edsm": True}
    machine = run_Alergia_GSM(data, "smm", eps=0.05, **options)
    passages: Counter[tuple[str, str, str]] = Counter()
    ends: Counter[str] = Counter()
    for trace in train:
        state: Any = machine.initial_state
        for symbol in trace:
            target = next(to for to, output, _ in state.transitions["next"] if output == symbol)
            passages[state.state_id, symbol, target.state_id] += 1
            state = target
        ends[state.state_id] += 1
    document = {
        "start": machine.initial_state.state_id,
        "accept": list(ends),
        "edges": [[*edge, count] for edge, count in passages.items()],
        "ends": list(ends.items()),
    }
    return posigram.load(json.dumps(document).encode())


def main(train_path: str, test_path: str) -> None:
    train, test = posigram.read(train_path), posigram.read(test_path)
    steps = sum(len(trace) + 1 for trace in test)
    print(f"trigram   {-trigram(train, test) / steps:.4f}")
    models = {"AALpy": alergia(train), "Posigram": posigram.learn(train)}
    for name, model in models.items():
        print(f"{name:10}{-sum(model.score_many(test)) / steps:.4f}  {model.states} states")


if __name__ == "__main__":
    main(*sys.argv[1:])
