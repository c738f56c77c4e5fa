//! The firmware on every board, against the command on the host. `examples/firmware/test` runs
//! these, after building the command.

mod bounds;
mod denis;
mod folder;
mod input;
mod learning;
mod live;
mod rebooting;
mod watching;
