"""Learns from one file of traces in 8 KiB, saves the model, and checks another file against it.

Usage: python watch.py GOOD NEW MODEL.dfa
"""

import sys

import posigram


def main(good: str, new: str, saved: str) -> None:
    with open(good, encoding="utf-8") as lines:
        model = posigram.learn(map(str.split, lines), memory=8 * 1024)
    with open(new, encoding="utf-8") as lines:
        for number, line in enumerate(lines, 1):
            if not (verdict := model.check(line.split())):
                print(f"line {number} goes wrong at position {verdict.position + 1}")
    model.save(saved)


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
