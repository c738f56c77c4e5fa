//! Reading traces, in every format.

mod analysers;
mod can;
mod captures;
mod events;
mod lines;
mod logs;
mod options;
mod packets;
mod pipeline;
mod reading;
mod tables;
