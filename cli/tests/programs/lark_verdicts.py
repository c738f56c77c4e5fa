"""Loads a grammar in Lark, and prints 1 or 0 for each line of standard input."""

import sys

import lark

parser = lark.Lark.open(sys.argv[1])
for line in sys.stdin:
    try:
        parser.parse(line.removesuffix("\n"))
        print(1)
    except lark.UnexpectedInput:
        print(0)
