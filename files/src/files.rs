//! The files that are read and written.

mod draft;
mod input;
mod lock;
mod output;

pub use self::input::{
    extension, input_name, is_one_json_object, is_pipe, is_standard, open, read, read_standard_once,
};
pub use self::lock::Lock;
pub use self::output::OutputFile;
