//! The sources whose events have fields, the pipeline behind them, and the manual's recipes.

mod analysers;
mod can;
mod captures;
#[path = "../common/mod.rs"]
mod common;
mod logs;
mod packets;
mod pipeline;
mod recipes;
