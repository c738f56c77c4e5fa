"""Learns from one file of traces in 8 KiB, checks another file against the model, and saves it.

Usage: python watch.py GOOD NEW OUT...
"""

import sys

import posigram


def main(good: str, new: str, *outputs: str) -> None:
    model = posigram.learn(good, memory=8 * 1024)
    for number, verdict in enumerate(model.check_many(new), 1):
        if not verdict:
            print(f"line {number} goes wrong at position {verdict.position + 1}")
    for path in outputs:
        model.save(path)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
