//! The default learner, for C.
