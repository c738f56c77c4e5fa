"""Learns JSON's token grammar from Python's parser, then compares the two on 100,000 texts.

Usage: python3 compare.py [POSIGRAM]
"""

import random
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from oracle import is_json

HERE = Path(__file__).resolve().parent
POSIGRAM = sys.argv[1] if len(sys.argv) > 1 else "posigram"
SCALARS = ['"key"', "1", "true", "false", "null"]
TOKENS = [*SCALARS, *"{}[],:"]
EACH_KIND = 25_000


def posigram(*arguments: str | Path) -> str:
    """Runs the command, which must succeed, and returns what it prints."""
    run = subprocess.run([POSIGRAM, *arguments], stdout=subprocess.PIPE, text=True, check=False)
    if run.returncode != 0:
        sys.exit(run.stdout[:2000] or run.returncode)
    return run.stdout


def random_value(rng: random.Random, depth: int) -> list[str]:
    """The tokens of a random value, made without the learned grammar."""
    if depth == 0 or rng.random() < 0.2:
        return [rng.choice(SCALARS)]
    opening, key, closing = rng.choice([("[", [], "]"), ("{", ['"key"', ":"], "}")])
    members = [[",", *key, *random_value(rng, depth - 1)] for _ in range(rng.randrange(4))]
    return [opening, *[token for member in members for token in member][1:], closing]


def edited(rng: random.Random, tokens: list[str]) -> list[str]:
    """The tokens with one of them added, replaced or dropped."""
    at, new = rng.randrange(len(tokens)), [rng.choice(TOKENS)]
    middle = rng.choice([new + [tokens[at]], [tokens[at]] + new, new, []])
    return tokens[:at] + middle + tokens[at + 1 :]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        grammar, ebnf, texts = (Path(folder, name) for name in ("g.json", "g.ebnf", "t.abbadingo"))
        oracle = shlex.join([sys.executable, str(HERE / "oracle.py")])
        posigram("grammar", HERE / "examples.txt", "--oracle", oracle, "-o", grammar, "-o", ebnf)
        print(ebnf.read_text())

        # Words from both sides, so that a grammar with too much fails as well as one too little.
        rng = random.Random(1)
        own = posigram("generate", grammar, "-n", str(EACH_KIND), "--seed", "1").splitlines()
        words = [line.split() for line in own]
        words += [random_value(rng, rng.randint(1, 6)) for _ in range(EACH_KIND)]
        words += [edited(rng, word) for word in words]

        labels = [int(is_json(" ".join(word))) for word in words]
        pairs = zip(labels, words, strict=True)
        lines = [f"{label} {len(word)} {' '.join(word)}\n" for label, word in pairs]
        texts.write_text(f"{len(words)} {len(TOKENS)}\n" + "".join(lines))
        posigram("check", grammar, texts)
        print(f"The grammar and the parser agree on {len(words):,} texts, {sum(labels):,} valid.")


if __name__ == "__main__":
    main()
