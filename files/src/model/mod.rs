//! Models that own their bytes, and the files that they are read from and written to.

mod bus;
mod bus_picture;
mod changes;
mod format;
mod graphviz;
mod listing;
mod losses;
mod owned;
mod read;
mod regex;
mod table;

pub use self::changes::Changes;
pub use self::format::{Format, Style};
pub use self::losses::Kept;
pub use self::owned::Model;
pub use self::read::Document;
pub use self::table::{Edge, Row, Table};
