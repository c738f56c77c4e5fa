"""Symbols of any hashable type, and the numbers that the library knows them by."""

from array import array
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, TypeVar

from ._library import Error, Pointer, ffi, lib
from ._shapes import as_trace, is_missing

S = TypeVar("S", bound=Hashable)

UNKNOWN: int = lib.POSIGRAM_UNKNOWN_SYMBOL


class Alphabet(dict[S, int]):
    """Numbers symbols in the order in which they are first looked up."""

    def __init__(self, symbols: Iterable[S] = ()) -> None:
        self.symbols: list[S] = []
        as_symbols(map(self.__getitem__, symbols))

    def __missing__(self, symbol: S) -> int:
        if len(self) > lib.POSIGRAM_MAX_SYMBOL:
            raise Error(lib.POSIGRAM_SYMBOL_OUT_OF_RANGE, f"there are over {len(self):,} symbols")
        if is_missing(symbol):
            raise ValueError(f"a missing value, {symbol!r}, is no symbol")
        symbol = _plain(symbol)
        self[symbol] = len(self)
        self.symbols.append(symbol)
        return self[symbol]

    def find(self, symbol: S) -> int:
        """The number of a symbol, or one that every model rejects."""
        return self.get(symbol, UNKNOWN)

    def encode(self, word: Iterable[S]) -> Pointer:
        """The word as a C array. New symbols join the alphabet."""
        return as_symbols(map(self.__getitem__, as_trace(word)))

    def encode_known(self, word: Iterable[S]) -> Pointer:
        """The word as a C array, with a number out of range for each unknown symbol."""
        return as_symbols([self.get(symbol, UNKNOWN) for symbol in as_trace(word)])

    def encode_within(self, word: Iterable[S]) -> Pointer:
        """The word as a C array. An unknown symbol is an error."""
        symbols = list(as_trace(word))
        for symbol in symbols:
            if symbol not in self:
                raise Error(lib.POSIGRAM_SYMBOL_OUT_OF_RANGE, f"{symbol!r} is not in the alphabet")
        return self.encode(symbols)

    def decode(self, numbers: Iterable[int]) -> tuple[S, ...]:
        return tuple(map(self.symbols.__getitem__, numbers))

    def names(self, separator: str | None = None) -> list[str]:
        """The symbols as a file has them. `separator` joins those that are pairs."""
        named: dict[str, S] = {}
        for symbol in self.symbols:
            name = name_of(symbol, separator)
            if named.setdefault(name, symbol) is not symbol:
                raise ValueError(f"the symbols {named[name]!r} and {symbol!r} have the same name")
        return list(named)


def name_of(symbol: Hashable, separator: str | None = None) -> str:
    """A symbol as a file has it."""
    if not (separator and isinstance(symbol, tuple) and len(symbol) == 2):
        return str(symbol)
    name = separator.join(map(str, symbol))
    if name.find(separator) != len(str(symbol[0])):
        raise ValueError(f"the request {symbol[0]!r} holds the separator")
    return name


def of_sender(symbol: Any, sender: object) -> Any:
    """The symbol of an event that this sender has sent, if it has one."""
    if sender is None or str(sender) == symbol:
        return symbol
    return f"{symbol}@{str(sender).replace('@', '＠')}"


def split(symbol: Hashable, separator: str) -> Sequence[Hashable]:
    """The request and the response that a symbol stands for."""
    pair = symbol if isinstance(symbol, tuple) else str(symbol).split(separator, 1)
    if len(pair) != 2:
        raise Error(lib.POSIGRAM_NOT_MEALY, f"{symbol!r} is no request with its response")
    return pair


def as_separator(mealy: bool | str) -> str | None:
    """What the option `mealy` puts between request and response."""
    if not isinstance(mealy, str):
        return "/" if mealy else None
    if not mealy or "\0" in mealy:
        raise ValueError(f"{mealy!r} cannot be a separator")
    return mealy


def _plain(symbol: Any) -> Any:
    """Python's own value in place of an equal one of NumPy."""
    if type(symbol).__module__ == "numpy" and hash(item := symbol.item()) == hash(symbol):
        return item
    return symbol


def as_symbols(numbers: Iterable[int]) -> Pointer:
    return ffi.from_buffer("PosigramSymbol[]", array("H", numbers))
