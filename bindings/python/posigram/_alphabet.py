"""Symbols of any hashable type, and the numbers that the library knows them by."""

from array import array
from collections.abc import Hashable, Iterable
from typing import TypeVar

from ._library import Error, Pointer, ffi, lib

S = TypeVar("S", bound=Hashable)


class Alphabet(dict[S, int]):
    """Numbers symbols in the order in which they are first looked up."""

    def __init__(self, symbols: Iterable[S] = ()) -> None:
        self.symbols: list[S] = []
        self.encode(symbols)

    def __missing__(self, symbol: S) -> int:
        if len(self) > lib.POSIGRAM_MAX_SYMBOL:
            raise Error(lib.POSIGRAM_SYMBOL_OUT_OF_RANGE, f"there are over {len(self):,} symbols")
        self[symbol] = len(self)
        self.symbols.append(symbol)
        return self[symbol]

    def encode(self, word: Iterable[S]) -> Pointer:
        """The word as a C array. New symbols join the alphabet."""
        return as_symbols(map(self.__getitem__, word))

    def encode_known(self, word: Iterable[S]) -> Pointer:
        """The word as a C array, with a number out of range for each unknown symbol."""
        unknown = lib.POSIGRAM_MAX_SYMBOL + 1
        return as_symbols([self.get(symbol, unknown) for symbol in word])

    def encode_within(self, word: Iterable[S]) -> Pointer:
        """The word as a C array. An unknown symbol is an error."""
        symbols = list(word)
        for symbol in symbols:
            if symbol not in self:
                raise Error(lib.POSIGRAM_SYMBOL_OUT_OF_RANGE, f"{symbol!r} is not in the alphabet")
        return self.encode(symbols)

    def decode(self, numbers: Iterable[int]) -> tuple[S, ...]:
        return tuple(map(self.symbols.__getitem__, numbers))

    def names(self) -> list[str]:
        """The symbols as a file has them."""
        named: dict[str, S] = {}
        for symbol in self.symbols:
            if named.setdefault(str(symbol), symbol) is not symbol:
                other = named[str(symbol)]
                raise ValueError(f"the symbols {other!r} and {symbol!r} have the same name")
        return list(named)


def as_symbols(numbers: Iterable[int]) -> Pointer:
    return ffi.from_buffer("PosigramSymbol[]", array("H", numbers))
