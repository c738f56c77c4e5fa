//! Denis's algorithms T and A, for C.
