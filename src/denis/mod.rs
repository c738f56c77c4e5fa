//! Denis's algorithms T and A.
