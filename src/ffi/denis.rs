//! Denis's algorithms T and A, for C.

pub mod plan;

pub mod learner;
pub mod set;
pub mod teacher;
