//! The host of a board: it builds [`firmware`] for a [`board`], runs it under QEMU with an
//! [`input`], and reads its [`report`].

pub mod board;
pub mod bus;
pub mod costs;
pub mod firmware;
pub mod input;
pub mod report;
