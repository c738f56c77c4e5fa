"""Denis's algorithms T and A."""

from collections.abc import Iterable
from typing import Generic

from ._alphabet import Alphabet, S
from ._library import MAX_MEMORY, Error, Pointer, allocate, ask, check, fetch, ffi, lib, sized
from ._model import Model

FLAWS = {
    lib.POSIGRAM_DENIS_FLAW_KIND_CONFLICT: (
        "the prefixes {first} and {second} pair with the same suffixes, but not after {letter!r}"
    ),
    lib.POSIGRAM_DENIS_FLAW_KIND_MISSING_PREFIX: "no pair has the prefix {first}",
    lib.POSIGRAM_DENIS_FLAW_KIND_MISSING_EMPTY_SUFFIX: "no pair has the empty suffix",
    lib.POSIGRAM_DENIS_FLAW_KIND_MISSING_PAIR: "the pair of {first} and {second} is missing",
    lib.POSIGRAM_DENIS_FLAW_KIND_REJECTED_PAIR: "no path accepts the pair of {first} and {second}",
}
"""Why algorithm A refuses a set of pairs."""

FRESH_BYTES = 64 << 20
"""The room for the examples that a model is checked on. Its pages cost nothing until used."""


class DenisLearner(Generic[S]):
    """Learns a language of at most `max_states` states over `symbols` from simple examples.

    Phase one draws `phase_one` examples to find the prefixes and suffixes that have at least the
    share `threshold`, and phase two draws `phase_two` more. Without a threshold, it finds one that
    works. Given the number of `examples` that there are, the phases share them; otherwise each
    defaults to the paper's formula for the risk `delta`. Without `memory`, in bytes, it takes what
    it needs.
    """

    def __init__(
        self,
        symbols: Iterable[S],
        max_states: int,
        *,
        examples: int | None = None,
        threshold: float | None = None,
        phase_one: int | None = None,
        phase_two: int | None = None,
        delta: float | None = None,
        memory: int | None = None,
    ) -> None:
        self._alphabet = Alphabet(symbols)
        settings = sized(
            "PosigramDenisSettings",
            max_states=max_states,
            alphabet=len(self._alphabet),
            threshold=threshold,
            phase_one=phase_one,
            phase_two=phase_two,
            delta=delta,
            search=threshold is None,
            examples=examples,
        )
        plan = sized("PosigramDenisPlan")
        check(lib.posigram_denis_plan(settings, plan))
        enough = min(plan.memory + FRESH_BYTES, MAX_MEMORY)
        self._block = block = allocate(enough if memory is None else memory)
        self._denis = ask("PosigramDenis *", lib.posigram_denis_create, block, len(block), settings)

    @property
    def remaining(self) -> int:
        """How many more examples it needs."""
        return int(self._progress().remaining)

    @property
    def threshold(self) -> float:
        """The threshold that was given, or that gave the latest model."""
        return float(self._progress().threshold)

    def feed(self, example: Iterable[S]) -> None:
        """Takes one example."""
        word = self._alphabet.encode_within(example)
        self._check(lib.posigram_denis_push(self._denis, word, len(word)))

    def feed_many(self, examples: Iterable[Iterable[S]]) -> None:
        """Takes as many examples as it needs, if there are so many. They may be endless."""
        for _, example in zip(range(self.remaining), examples, strict=False):
            self.feed(example)

    def model(self) -> Model[S]:
        """The automaton of the pairs so far. If they give none, the error says why."""
        view, flaw = ffi.new("PosigramModel *"), ffi.new("PosigramDenisFlaw *")
        status = lib.posigram_denis_model(self._denis, view, flaw)
        if status == lib.POSIGRAM_NO_TEACHING_SET:
            raise Error(status, self._describe(flaw))
        if status == lib.POSIGRAM_REJECTS_DRAWN_WORDS:
            word = fetch("PosigramSymbol", lib.posigram_denis_rejected_word, self._denis)
            raise Error(status, f"such as {self._alphabet.decode(word)}")
        self._check(status)
        return Model._copy(view, self._alphabet.symbols)

    def _check(self, status: int) -> None:
        if status == lib.POSIGRAM_BLOCK_TOO_SMALL:
            raise Error(status, f"{self._progress().memory_needed} bytes are needed")
        check(status)

    def _progress(self) -> Pointer:
        progress = sized("PosigramDenisProgress")
        check(lib.posigram_denis_progress(self._denis, progress))
        return progress

    def _describe(self, flaw: Pointer) -> str:
        pairs = ffi.new("PosigramDenisSet *")
        check(lib.posigram_denis_pairs(self._denis, pairs))
        first, second = (
            self._alphabet.decode(fetch("PosigramSymbol", lib.posigram_denis_set_word, pairs, word))
            for word in (flaw.first, flaw.second)
        )
        letter = self._alphabet.symbols[flaw.letter]
        return FLAWS.get(flaw.kind, "").format(first=first, second=second, letter=letter)
