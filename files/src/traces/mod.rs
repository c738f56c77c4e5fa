//! Reading traces from files.
//!
//! A file's name and start tell its format (`detect`). One of the `sources` then reads it. Those
//! with bare symbols hand them straight to the `assembler`. Those whose events have fields go
//! through the `pipeline` first, which filters events, makes their symbols and groups them by case.
//! The assembler numbers the symbols, cuts at markers, and passes traces on in [`Piece`]s, so that
//! no trace has to fit in memory.

mod assembler;
mod detect;
mod fields;
mod filter;
mod format;
mod frame;
mod head;
mod inputs;
mod labels;
mod notation;
mod options;
mod piece;
mod pipeline;
mod remembered;
mod sources;
mod spellings;
mod summary;
mod text_lines;
mod words;

pub use self::format::Format;
pub use self::frame::{frame_key, frame_name};
pub use self::inputs::{Progress, Traces, read};
pub use self::options::{Extras, Options};
pub use self::piece::{Frame, Label, Nanos, Piece, Place, Source, Trace};
pub use self::summary::Reading;
