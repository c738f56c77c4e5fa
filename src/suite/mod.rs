//! A conformance suite by the HSI method: tests that tell a model from every other machine that has at
//! most K more states. `docs/suites.md` says what that proves.
//!
//! ```
//! use posigram::{Model, dfa::Builder, suite::Suite};
//!
//! // One state, which accepts and has a loop.
//! let mut table = [0; 3];
//! let mut builder = Builder::new(&mut table, 1)?;
//! builder.state(true)?;
//! builder.edge(0, 0)?;
//! let model = Model::new(builder.finish()?);
//!
//! let mut block = [0; 64];
//! let mut suite = Suite::new(&model, 1, &mut block)?;
//! assert_eq!(suite.size().tests, 3);
//! while let Some(test) = suite.next_test()? {
//!     assert_eq!(test.is_good, model.dfa().accepts(test.symbols));
//! }
//! # Ok::<(), posigram::Error>(())
//! ```

mod cover;
mod machine;
mod splitting;
mod walk;

pub use walk::{Size, Suite, Test};
