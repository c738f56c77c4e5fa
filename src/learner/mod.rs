//! The default learner: a state machine from good traces alone.
