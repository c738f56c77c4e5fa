"""Times `posigram.learn` against the command on the same 200,000 traces, and prints the ratio.

Usage: python speed.py COMMAND MODEL
"""

import subprocess
import sys
import tempfile
import timeit
from pathlib import Path

import posigram


def main(command: str, model: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "traces.txt")
        path.write_bytes(subprocess.check_output([command, "generate", model, "-n", "200000"]))
        lines = path.read_text(encoding="utf-8").splitlines()
        traces = [line.split() for line in lines]
        contestants = {
            "the command": lambda: subprocess.run(
                [command, "learn", path], capture_output=True, check=True
            ),
            "learn(lists)": lambda: posigram.learn(traces),
            "learn(map(str.split, lines))": lambda: posigram.learn(map(str.split, lines)),
        }
        rounds = [[timeit.timeit(run, number=1) for run in contestants.values()] for _ in range(7)]
    best = [min(times) for times in zip(*rounds, strict=True)]
    print(f"{sum(map(len, traces)):,} symbols")
    for name, seconds in zip(contestants, best, strict=True):
        print(f"{name:30}{seconds:7.3f} s{seconds / best[0]:6.1f}×")


if __name__ == "__main__":
    main(*sys.argv[1:])
