"""Posigram learns the state machine behind good traces.

>>> model = learn([["open", "close"], ["open", "read", "close"]])
>>> model.accepts(["open", "close"])
True
"""

from importlib.metadata import version

from ._denis import DenisLearner
from ._grammar import Grammar, Rule
from ._grammar_learner import UnfinishedGrammarError, learn_grammar
from ._learn import learn
from ._learner import Learner, Stats
from ._library import Error
from ._live import Alarm, Incident, LiveMonitor
from ._model import Model, load
from ._monitor import Monitor, Verdict
from ._reading import Traces, read
from ._suite import Test
from ._watcher import Progress, Watcher

__version__ = version("posigram")

__all__ = [
    "Alarm",
    "DenisLearner",
    "Error",
    "Grammar",
    "Incident",
    "Learner",
    "LiveMonitor",
    "Model",
    "Monitor",
    "Progress",
    "Rule",
    "Stats",
    "Test",
    "Traces",
    "UnfinishedGrammarError",
    "Verdict",
    "Watcher",
    "learn",
    "learn_grammar",
    "load",
    "read",
]
