//! Checking files with a model, as `posigram check` does. The model says how they are read and judged.
//!
//! ```no_run
//! use posigram_files::checking::{Report, Settings, check};
//! use posigram_files::model::Model;
//! use posigram_files::traces::{Options, Traces};
//!
//! let model = Model::load("bus.dfa".as_ref())?;
//! let mut traces = Traces::new(["today.log"], Options::default());
//! check(&model, &mut traces, &Settings::default(), &mut |report| {
//!     if let Report::Finding(finding) = report {
//!         println!("{}", finding.text(&model));
//!     }
//!     Ok(())
//! })?;
//! # anyhow::Ok(())
//! ```

// Each module imports only from those above it.
mod finding;
mod silence;
mod totals;

mod judge;

mod run;

pub use self::finding::{Fault, Finding, choices};
pub use self::judge::{Judged, Report};
pub use self::run::{Settings, check};
pub use self::totals::Totals;
