"""Tajima and Kotani's learner of context-free grammars, with Python functions as its teacher."""

from collections.abc import Callable, Iterable
from typing import Generic

from ._alphabet import Alphabet, S
from ._grammar import Grammar, Rule
from ._library import Error, Pointer, allocate, ask, check, fetch, ffi, lib, sized


class UnfinishedGrammarError(Error, Generic[S]):
    """A budget was spent. It carries the best grammar so far, and a word on which that is wrong."""

    def __init__(self, status: int, best: Grammar[S], mistake: tuple[S, ...]) -> None:
        super().__init__(status, f"the best grammar so far is wrong on {mistake}")
        self.best, self.mistake = best, mistake


def learn_grammar(
    examples: Iterable[Iterable[S]],
    is_member: Callable[[tuple[S, ...]], object],
    *,
    counterexample: Callable[[Grammar[S]], Iterable[S] | None] | None = None,
    draw: Callable[[], Iterable[S]] | None = None,
    same_block: Callable[[Rule[S], Rule[S]], object] | None = None,
    symbols: Iterable[S] = (),
    epsilon: float | None = None,
    delta: float | None = None,
    seed: int = 0,
    max_queries: int | None = None,
    memory: int = 64 << 20,
) -> Grammar[S]:
    """Learns the language that `is_member` decides, of which `examples` are members.

    With `counterexample`, learning goes on until that finds no word on which a grammar is wrong.
    With `draw`, it goes on until a grammar passes a test on random members, for `epsilon` and
    `delta`. With neither, the examples are the test. `same_block` is a partition of the rules.
    The alphabet is `symbols` and whatever the examples hold.

    An exception in any of these functions ends the learning, and reaches the caller.
    """
    alphabet = Alphabet(symbols)
    words = [alphabet.encode(example) for example in examples]
    block = allocate(memory)
    create = lib.posigram_grammar_learner_create
    learner = ask("PosigramGrammarLearner *", create, block, len(block), len(alphabet))

    teacher = Teacher(alphabet)
    teacher.answer("is_member", lambda word, n: bool(is_member(alphabet.decode(word[0:n]))))
    learn, add = lib.posigram_grammar_learn_from_examples, lib.posigram_grammar_learner_add_example
    if counterexample:
        learn, add = lib.posigram_grammar_learn_exact, lib.posigram_grammar_learner_add_sample
        teacher.give("counterexample", lambda view: counterexample(Grammar._copy(view, alphabet)))
    elif draw:
        learn = lib.posigram_grammar_learn_pac
        teacher.give("draw", draw)
    if same_block:
        teacher.answer(
            "same_block",
            lambda a, b: bool(same_block(Rule._decode(a, alphabet), Rule._decode(b, alphabet))),
        )
    for word in words:
        check(add(learner, word, len(word)))

    options = sized(
        "PosigramGrammarOptions", epsilon=epsilon, delta=delta, seed=seed, max_queries=max_queries
    )
    view = ffi.new("PosigramGrammar *")
    status = learn(learner, teacher.callbacks, options, view)
    if teacher.failure:
        raise teacher.failure
    if status == lib.POSIGRAM_TEACHER_CONTRADICTS:
        word = fetch("PosigramSymbol", lib.posigram_grammar_learner_disputed_word, learner)
        raise Error(status, f"on {alphabet.decode(word)}")
    if status == lib.POSIGRAM_BUDGET_SPENT:
        best = lib.posigram_grammar_learner_best_hypothesis
        if best(learner, view, ffi.NULL, 0, ffi.new("size_t *")) != lib.POSIGRAM_WRONG_ORDER:
            word = alphabet.decode(fetch("PosigramSymbol", best, learner, view))
            raise UnfinishedGrammarError(status, Grammar._copy(view, alphabet), word)
    check(status)
    return Grammar._copy(view, alphabet)


class Teacher(Generic[S]):
    """Python functions as C callbacks. An exception in one is kept, and C sees a failure."""

    def __init__(self, alphabet: Alphabet[S]) -> None:
        self.callbacks = sized("PosigramGrammarTeacher")
        self.failure: BaseException | None = None
        self._alphabet = alphabet
        self._alive: dict[str, Pointer] = {}

    def answer(self, name: str, question: Callable[..., bool]) -> None:
        """Sets a callback that says yes or no."""
        kind = ffi.typeof(getattr(self.callbacks, name))
        callback = ffi.callback(kind, lambda _, *rest: question(*rest), -1, self._keep)
        self._alive[name] = callback
        setattr(self.callbacks, name, callback)

    def give(self, name: str, find: Callable[..., Iterable[S] | None]) -> None:
        """Sets a callback that may give a word."""

        def question(*arguments: Pointer) -> bool:
            *inputs, word, length = arguments
            if (found := find(*inputs)) is not None:
                word[0] = self._alive["word"] = symbols = self._alphabet.encode_within(found)
                length[0] = len(symbols)
            return found is not None

        self.answer(name, question)

    def _keep(self, _kind: object, failure: BaseException, traceback: Pointer) -> None:
        self.failure = self.failure or failure.with_traceback(traceback)
