"""The requests of a Mealy machine's symbols, as the learner numbers them."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from ._library import Error, Pointer, check, lib, sized


def split(symbol: Hashable, separator: str) -> Sequence[Hashable]:
    """The request and the response that a symbol stands for."""
    pair = symbol if isinstance(symbol, tuple) else str(symbol).split(separator, 1)
    if len(pair) != 2:
        raise Error(lib.POSIGRAM_NOT_MEALY, f"{symbol!r} is no request with its response")
    return pair


class Requests:
    """Tells a learner the request of each new symbol."""

    def __init__(self, separator: str, learner: Pointer, told: int) -> None:
        if not separator or "\0" in separator:
            raise ValueError(f"{separator!r} cannot be a separator")
        self.separator, self._learner, self._told = separator, learner, told
        self._numbers: dict[Hashable, int] = {}
        self._of_symbols: list[int] = []

    @classmethod
    def of(cls, mealy: bool | str, learner: Pointer) -> Requests | None:
        """None unless `mealy` asks for them, or a restored learner has them."""
        stats = sized("PosigramLearnerStats")
        check(lib.posigram_learner_stats(learner, stats))
        if isinstance(mealy, str):
            return cls(mealy, learner, stats.mealy_symbols)
        return cls("/", learner, stats.mealy_symbols) if mealy or stats.mealy_symbols else None

    def tell(self, symbols: Sequence[Hashable]) -> bool:
        """Says whether all are told. Inside a trace, none can be."""
        for symbol in symbols[len(self._of_symbols) :]:
            request = split(symbol, self.separator)[0]
            self._of_symbols.append(self._numbers.setdefault(request, len(self._numbers)))
        for request in self._of_symbols[self._told :]:
            status = lib.posigram_learner_set_request(self._learner, self._told, request)
            if status == lib.POSIGRAM_WRONG_ORDER:
                return False
            check(status)
            self._told += 1
        return True
