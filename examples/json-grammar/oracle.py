"""Python's JSON parser as an oracle: it reads a text a line, and answers 1 or 0."""

import json
import sys


def is_json(text: str) -> bool:
    try:
        json.loads(text)
    except json.JSONDecodeError:
        return False
    return True


if __name__ == "__main__":
    for line in sys.stdin:
        print(int(is_json(line)), flush=True)
