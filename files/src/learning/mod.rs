//! Learning from files, as `posigram learn` does.
//!
//! ```no_run
//! use posigram_files::learning::{Settings, learn};
//! use posigram_files::traces::{Options, Traces};
//!
//! let mut traces = Traces::new(["drive.log"], Options::default());
//! let learned = learn(&mut traces, &Settings::default(), &mut |_| Ok(()))?;
//! std::fs::write("bus.dfa", learned.model.as_bytes())?;
//! # anyhow::Ok(())
//! ```

// Each module imports only from those above it.
mod namer;
mod noise;
mod settings;
mod survey;

mod bad;
mod mealy;
mod origin;
mod values;

mod feeder;
mod plan;
mod summary;

mod run;

pub use self::run::{Learned, learn};
pub use self::settings::{News, Per, Settings};
