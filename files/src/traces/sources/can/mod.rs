//! CAN logs. Each format turns a line into a frame, and so all have the same fields.

pub mod asc;
pub mod candump;
pub mod columns;
pub mod log;
pub mod savvycan;
pub mod trc;
