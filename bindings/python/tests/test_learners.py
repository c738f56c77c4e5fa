import itertools
import pickle
import random
import signal
from pathlib import Path

import pytest
from posigram import DenisLearner, Error, Grammar, Learner, Model, Rule, learn, learn_grammar

ENDS_IN_1 = Model.from_edges([(q, bit, bit) for q in (0, 1) for bit in (0, 1)], [1])
BRACKETS = ["()", "(())()", "()((()))"]
SHORT_WORDS = [word for n in range(9) for word in itertools.product("()", repeat=n)]


def is_balanced(word):
    depths = list(itertools.accumulate(1 if symbol == "(" else -1 for symbol in word))
    return bool(word) and min(depths) == depths[-1] == 0


def test_learn_gives_the_model_of_the_command(tmp_path, command, sample, sessions):
    assert command("learn", sample, "-o", tmp_path / "model.dfa") == 0
    assert learn(map(iter, sessions)).to_bytes() == (tmp_path / "model.dfa").read_bytes()


def test_batches_whole_traces_and_single_symbols_teach_the_same(sessions):
    traces = [[], *sessions * 3, ["late"], []]
    batched, whole, pushed = (Learner(memory=8192) for _ in range(3))
    batched.feed_many(traces)
    for trace in traces:
        whole.feed(trace)
        for symbol in trace:
            pushed.push(symbol)
        pushed.end()
    assert batched.snapshot() == whole.snapshot() == pushed.snapshot()
    assert batched.stats.traces == len(traces) and batched.stats.forgotten > 0


def test_any_hashable_is_a_symbol():
    traces = [[None, (1, 2), 3.5], [frozenset()], []]
    assert all(map(learn(traces).accepts, traces))
    assert not learn([]).accepts([])


def test_settings_and_bad_traces_reach_the_learner():
    assert learn(["abc"] * 20, open_ended=True).accepts("ab")
    traces = ["a" * n for n in range(8) if n != 5]
    assert learn(traces).accepts("a" * 5) and not learn(traces, bad=["a" * 5]).accepts("a" * 5)
    with pytest.raises(Error, match="both good and bad"):
        learn(["a"], bad=["a"])
    with pytest.raises(Error, match="setting"):
        learn([], risk=2)
    for memory in (0, 100):
        with pytest.raises(Error, match="too small"):
            learn([], memory=memory)


def test_a_count_stands_for_copies():
    counted = Learner()
    counted.feed_counted("abcd", 500)
    assert counted.model().to_bytes() == learn(["abcd"] * 500).to_bytes()
    assert (counted.stats.traces, counted.stats.bounded, counted.stats.lost) == (500, False, 0)


def test_a_bound_on_the_states_holds_and_is_reported(sessions):
    learner = Learner(max_states=4)
    learner.feed_many(sessions)
    assert learner.model().states <= 4 and learner.stats.bounded is True
    with pytest.raises(Error, match="setting"):
        Learner(max_states=-1)


def test_trust_is_per_event_only_for_one_long_trace():
    assert learn(["abc" * 100], open_ended=True).is_per_event
    assert not learn(["abc"] * 100).is_per_event


@pytest.mark.parametrize("noise", [True, 0.001])
def test_noise_is_set_aside_also_after_pickling(sessions, noise):
    spoiled = [[*trace[:-1], trace[-1], trace[-1]] for trace in sessions[:3]]
    learner = pickle.loads(pickle.dumps(Learner(noise=noise)))
    learner.feed_many([*sessions, *spoiled])
    assert learner.model() == learn(sessions) != learn([*sessions, *spoiled])
    assert learner.stats.set_aside == 3
    with pytest.raises(Error, match="setting"):
        Learner(noise=0.9)


def test_a_pickled_learner_goes_on_as_the_original(sessions):
    original = Learner(memory=8192)
    original.feed_many(sessions[:200])
    copy = pickle.loads(pickle.dumps(original))
    for learner in (original, copy):
        learner.feed_many(reversed(sessions[200:]))
    assert copy.model().to_bytes() == original.model().to_bytes()
    assert 0 < copy.rejection_chance() == original.rejection_chance() < 0.1


def test_a_failing_source_leaves_its_whole_traces():
    learner = Learner()
    with pytest.raises(ZeroDivisionError):
        learner.feed_many(["ab", (1 // n for n in (1, 0))])
    assert (learner.stats.traces, learner.stats.symbols) == (1, 2)


def test_one_symbol_too_many_is_refused():
    learner = Learner()
    with pytest.raises(Error, match="65,534 symbols"):
        learner.feed_many([symbol] for symbol in itertools.count())
    learner.feed([0])


def test_denis_draws_what_it_needs_from_an_endless_source():
    learner = DenisLearner([0, 1], 2, threshold=0.02, phase_one=500, phase_two=1000)
    with pytest.raises(Error, match="2 is not in the alphabet"):
        learner.feed([2])
    learner.feed_many(itertools.cycle(ENDS_IN_1.generate(1500)))
    assert learner.remaining == 0 and learner.model() == ENDS_IN_1


def test_denis_says_why_examples_teach_nothing():
    learner = DenisLearner("ab", 3, threshold=0.1, phase_one=2, phase_two=2)
    learner.feed_many(["a", "b", "ab", "ab"])
    with pytest.raises(Error, match="teaching set: no pair has"):
        learner.model()


def test_denis_finds_its_own_threshold_and_checks_its_answer():
    learner = DenisLearner([0, 1], 2, examples=1000)
    learner.feed_many(ENDS_IN_1.generate(1000))
    assert learner.model() == ENDS_IN_1 and 0 < learner.threshold < 0.5
    learner = DenisLearner("ab", 2, threshold=0.9, phase_one=2, phase_two=2)
    learner.feed_many("aaab")
    with pytest.raises(Error, match=r"rejects words that were drawn: such as \('b',\)"):
        learner.model()


def test_a_spent_budget_gives_the_best_grammar_so_far():
    with pytest.raises(Error, match="the best grammar so far is wrong on") as caught:
        learn_grammar(BRACKETS, is_balanced, max_queries=15)
    assert caught.value.best.accepts(caught.value.mistake) != is_balanced(caught.value.mistake)


def first_mistake(grammar):
    return next((word for word in SHORT_WORDS if grammar.accepts(word) != is_balanced(word)), None)


@pytest.mark.parametrize(
    "teacher",
    [
        {},
        {"counterexample": first_mistake},
        {"counterexample": first_mistake, "same_block": Rule.__eq__},
        {"draw": itertools.cycle(BRACKETS).__next__},
    ],
)
def test_a_grammar_is_learned_from_each_kind_of_teacher(teacher):
    grammar = learn_grammar(BRACKETS, is_balanced, **teacher)
    assert first_mistake(grammar) is None
    assert all(map(is_balanced, grammar.generate(20)))


@pytest.mark.parametrize("name", ["is_member", "counterexample", "draw", "same_block"])
@pytest.mark.parametrize("failure", [OSError("the parser died"), KeyboardInterrupt()])
def test_an_exception_in_a_callback_reaches_the_caller(name, failure, capfd):
    def fail(*_):
        raise failure

    with pytest.raises(type(failure)) as caught:
        learn_grammar(BRACKETS, **{"is_member": is_balanced, name: fail})
    assert caught.value is failure and caught.traceback[-1].name == "fail"
    assert capfd.readouterr().err == ""


def test_a_teacher_that_denies_an_example_is_told_which():
    with pytest.raises(Error, match=r"contradicts itself: on \('\(', '\)'\)"):
        learn_grammar(["()"], lambda _: False)


def test_a_grammar_is_saved_for_the_command_and_loaded(tmp_path, command):
    grammar = Grammar([Rule(0, "(", (0, 1)), Rule(0, "x"), Rule(1, ")")], empty_word=True)
    grammar.save(tmp_path / "grammar.json")
    for status, line in enumerate(["( x )", "( x"]):
        (tmp_path / "word.txt").write_text(f"ε\n{line}\n", encoding="utf-8")
        assert command("check", tmp_path / "grammar.json", tmp_path / "word.txt") == status
    for copy in [Grammar.load(tmp_path / "grammar.json"), pickle.loads(pickle.dumps(grammar))]:
        assert (copy.rules, copy.empty_word) == (grammar.rules, True)
    assert str(grammar).splitlines()[0] == "N0 -> '(' N0 N1"
    assert not grammar.accepts("?")


@pytest.mark.parametrize("name", ["mail-v1", "mail-v2", "lock-v2", "bus-v2"])
def test_the_states_of_earlier_releases_go_on(name):
    snapshot = (Path(__file__).parents[3] / f"tests/data/{name}.state").read_bytes()
    learner = Learner.restore(snapshot, stream=name == "bus-v2")
    before = learner.model()
    assert (before.separator == "/") == (name == "lock-v2") and before.states > 1
    traces = before.generate(3)
    learner.feed_many(traces)
    assert all(learner.model().accepts_many(traces)) and learner.symbols == before.symbols


@pytest.mark.parametrize("is_file", [False, True])
def test_ctrl_c_ends_the_making_of_a_model(tmp_path, is_file):
    chance, learner, path, calls = random.Random(1), Learner(), tmp_path / "traces.txt", []
    traces = [chance.choices("abcdefgh", k=12) for _ in range(20_000)]
    path.write_text("\n".join(map(" ".join, traces)))
    learner.feed_many(traces)

    def interrupt(*_):
        # One long call would let only one signal through.
        calls.append(None)
        if len(calls) == 5:
            raise KeyboardInterrupt

    before = signal.signal(signal.SIGALRM, interrupt)
    signal.setitimer(signal.ITIMER_REAL, 0.002, 0.002)
    try:
        with pytest.raises(KeyboardInterrupt):
            learn(path, state=tmp_path / "state") if is_file else learner.model()
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)
    assert not (tmp_path / "state").exists()
