"""Context-free grammars."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Generic

from ._alphabet import Alphabet, S
from ._library import Error, Pointer, ask, check, fetch, ffi, grow, lib, verdict

NO_NAME = lib.POSIGRAM_NO_NONTERMINAL


@dataclass(frozen=True)
class Rule(Generic[S]):
    """`head` derives `symbol` and then up to two nonterminals. Nonterminal 0 is the start."""

    head: int
    symbol: S
    tail: tuple[int, ...] = ()

    @staticmethod
    def _decode(rule: Pointer, alphabet: Alphabet[S]) -> Rule[S]:
        tail = tuple(name for name in (rule.first, rule.second) if name != NO_NAME)
        return Rule(rule.head, alphabet.symbols[rule.symbol], tail)

    def _encode(self, alphabet: Alphabet[S]) -> tuple[int, ...]:
        if len(self.tail) > 2:
            raise ValueError(f"{self} has more than two nonterminals after its symbol")
        return self.head, alphabet[self.symbol], *(*self.tail, NO_NAME, NO_NAME)[:2]


class Grammar(Generic[S]):
    """A context-free grammar. No rule derives the empty word, so `empty_word` says if it has it."""

    def __init__(self, rules: Iterable[Rule[S]], empty_word: bool = False) -> None:
        self.rules = tuple(rules)
        self.empty_word = empty_word
        self._alphabet: Alphabet[S] = Alphabet()
        table = list({rule._encode(self._alphabet): None for rule in self.rules})
        self._table = ffi.new("PosigramRule[]", table)
        self._view = ffi.new("PosigramGrammar *")
        check(lib.posigram_grammar_build(self._table, len(table), empty_word, self._view))

    @staticmethod
    def _copy(view: Pointer, alphabet: Alphabet[S]) -> Grammar[S]:
        rules = (Rule._decode(view.rules[index], alphabet) for index in range(view.count))
        return Grammar(rules, bool(view.empty_word))

    def accepts(self, word: Iterable[S]) -> bool:
        """Whether it derives the word."""
        symbols = self._alphabet.encode_known(word)
        arguments = self._view, symbols, len(symbols)
        return grow(
            lambda block: verdict(lib.posigram_grammar_accepts(*arguments, block, len(block)))
        )

    def generate(self, count: int = 1, *, seed: int = 0) -> list[tuple[S, ...]]:
        """Words that it derives, drawn at random."""
        create, draw = lib.posigram_grammar_generator_create, lib.posigram_grammar_generator_next

        def words(block: Pointer) -> list[tuple[S, ...]]:
            source = ask("PosigramGrammarGenerator *", create, block, len(block), self._view, seed)
            return [
                self._alphabet.decode(fetch("PosigramSymbol", draw, source)) for _ in range(count)
            ]

        return grow(words)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes it as JSON, which the command takes as a model. Symbols become `str(symbol)`."""
        self._alphabet.names()
        rules = [
            [f"N{r.head}", str(r.symbol), *(f"N{name}" for name in r.tail)] for r in self.rules
        ]
        document = {"start": "N0", "empty": self.empty_word, "rules": rules}
        Path(path).write_text(json.dumps(document, ensure_ascii=False) + "\n", encoding="utf-8")

    @staticmethod
    def load(path: str | os.PathLike[str]) -> Grammar[str]:
        """Reads the JSON that `save` and the command write."""
        document = json.loads(Path(path).read_bytes())
        try:
            names = Alphabet([document["start"]])
            rules = [
                Rule(names[head], str(symbol), tuple(names[name] for name in tail))
                for head, symbol, *tail in document["rules"]
            ]
        except (KeyError, TypeError, ValueError) as error:
            needs = 'a grammar needs "start", and "rules" as [HEAD, SYMBOL, NONTERMINAL...]'
            raise Error(lib.POSIGRAM_MALFORMED, needs) from error
        return Grammar(rules, bool(document.get("empty")))

    def __str__(self) -> str:
        lines = [
            " ".join([f"N{rule.head} ->", repr(rule.symbol), *(f"N{name}" for name in rule.tail)])
            for rule in self.rules
        ]
        return "\n".join(lines + ["and the empty word"] * self.empty_word)

    def __reduce__(self) -> tuple[object, ...]:
        return Grammar, (self.rules, self.empty_word)
