//! How a model's input was read, so that later input is read in the same way.

use super::view::Model;
use crate::{Error, Result};

impl<'a> Model<'a> {
    /// With the options of the readers of files: names and values in turn, with a NUL after each. The
    /// library only keeps them.
    pub fn with_reading(self, reading: &'a str) -> Result<Self> {
        let ends = reading.bytes().filter(|&byte| byte == 0).count();
        let is_whole = ends.is_multiple_of(2) && reading.bytes().last().is_none_or(|it| it == 0);
        if is_whole { Ok(Self { reading, ..self }) } else { Err(Error::Malformed) }
    }

    /// What [`Self::with_reading`] was given.
    pub fn reading_text(&self) -> &'a str {
        self.reading
    }

    /// The name and the value of each such option. A name may come several times.
    pub fn reading(&self) -> impl Iterator<Item = (&'a str, &'a str)> + Clone + use<'a> {
        let mut parts = self.reading.as_bytes().split(|&byte| byte == 0);
        let mut next = move || str::from_utf8(parts.next()?).ok();
        core::iter::from_fn(move || Some((next()?, next()?)))
    }
}
