//! The grammar learner, for C.
