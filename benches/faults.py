"""How many lost and inserted frames does `posigram check` catch on a CAN bus?

    python benches/faults.py EARLIER.log LATER.log [FLAGS]

Both files are logs of `candump -l`. The command learns the first with the flags given. A fault is
one frame of the second taken out, or a copy of one put in at a random time. It is caught if it adds
a finding within three seconds. Frames whose identifier is new are no false alarms, and never the
fault.
"""

import argparse
import bisect
import json
import os
import random
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

Frame = tuple[float, str]

COMMAND = os.environ.get("POSIGRAM", "posigram")
RUNS = 20
SPACING = 3.0


def read(path: Path) -> list[Frame]:
    rows = (line.split() for line in path.read_text().splitlines() if line.startswith("("))
    return [(float(row[0].strip("()")), row[2]) for row in rows]


def identifier(frame: Frame) -> str:
    return frame[1].partition("#")[0]


def alarms(model: Path, frames: list[Frame], *flags: str) -> list[tuple[float, str]]:
    """The time and the kind of each finding."""
    log = model.with_suffix(".log")
    log.write_text("".join(f"({time:.6f}) can0 {text}\n" for time, text in frames))
    done = subprocess.run([COMMAND, "check", "--json", *flags, model, log], capture_output=True)
    return [(found["time"], found["kind"]) for found in json.loads(done.stdout)["findings"]]


def caught(model: Path, frames: list[Frame], known: list[Frame], inserts: bool) -> float:
    """Faults are far enough apart for each new alarm to be put down to one."""
    rng, clean, hits = random.Random(1), [time for time, _ in alarms(model, frames)], []
    for _ in range(RUNS):
        spoiled, moments, start = list(frames), [], frames[0][0] + rng.uniform(1, SPACING)
        while start + 2 * SPACING < frames[-1][0]:
            near = known[bisect.bisect(known, (start,)) + rng.randrange(100)]
            if inserts:
                bisect.insort(spoiled, (start, rng.choice(known)[1]), key=lambda frame: frame[0])
            else:
                spoiled.remove(near)
            moments.append(start)
            start += SPACING
        found = [time for time, _ in alarms(model, spoiled)]
        for moment in moments:
            before, after = (sum(0 <= t - moment < SPACING for t in ts) for ts in (clean, found))
            hits.append(after > before)
    return sum(hits) / len(hits)


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("earlier", type=Path)
    parser.add_argument("later", type=Path)
    args, flags = parser.parse_known_args()
    frames, seen = read(args.later), set(map(identifier, read(args.earlier)))
    known = [frame for frame in frames if identifier(frame) in seen]
    with tempfile.TemporaryDirectory() as scratch:
        model = Path(scratch, "model.dfa")
        subprocess.run([COMMAND, "learn", args.earlier, "-o", model, *flags], check=True)
        for label, form in [("alarms", ["--each-alarm"]), ("findings", [])]:
            false = Counter(kind for _, kind in alarms(model, frames, *form) if kind != "unknown")
            rate = 1000 * false.total() / len(frames)
            print(f"False {label} in 1,000 frames: {rate:.2f}; {dict(false)}")
        for label, inserts in [("Lost", False), ("Inserted", True)]:
            print(f"{label} frames caught: {caught(model, frames, known, inserts):.0%}")


if __name__ == "__main__":
    main()
