//! Tajima and Kotani's learner of context-free grammars.
