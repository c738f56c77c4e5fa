//! Denis's algorithms, against the paper's examples and against its definitions taken literally.

mod encoding;
mod learner;
mod plain;
mod plan;
mod saved;
mod search;
mod sources;
mod teaching;
