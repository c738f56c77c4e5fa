//! Models as text. Each writer hands its bytes to a callback, a few at a time, and stops calling
//! it after its first failure.

mod att;
mod dot;
mod header;
mod json;
mod mermaid;
mod out;
mod picture;

pub use dot::DOT_START;
pub use mermaid::MAX_MERMAID_BYTES;
pub use picture::MAX_ARROWS;

use self::out::Out;
use self::picture::Picture;
use super::view::Model;
use crate::Result;
use crate::envelope::Sink;
use crate::memory::Arena;

/// Every writer refuses a name that is empty or not UTF-8, before it writes anything.
impl Model<'_> {
    /// Writes JSON, which holds all of the model.
    pub fn write_json(&self, mut write: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        self.write_text(&mut write, &|out| json::write(self, out))
    }

    /// Writes DOT that Graphviz draws, and that AALpy and LearnLib load.
    pub fn write_dot(&self, mut write: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        self.write_text(&mut write, &|out| dot::write(self, out))
    }

    /// Writes an acceptor in OpenFst's text format, with names as labels.
    pub fn write_att(&self, mut write: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        self.write_text(&mut write, &|out| att::write(self, out))
    }

    /// Writes the symbol table that OpenFst needs beside [`Self::write_att`].
    pub fn write_att_symbols(&self, mut write: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        self.write_text(&mut write, &|out| att::write_symbols(self, out))
    }

    /// The bytes that are enough for each writer that takes a block.
    pub fn memory_to_write(&self) -> usize {
        Picture::memory_for(self).max(header::memory_for(self))
    }

    /// Writes a C99 header that monitors traces by itself. Its identifiers begin with `stem`.
    pub fn write_header(
        &self,
        stem: &str,
        block: &mut [u32],
        mut write: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let macros = header::Macros::new(self, Arena::new(block))?;
        self.write_text(&mut write, &|out| header::write(&macros, stem, out))
    }

    /// Writes a Mermaid flowchart, without the edges that were taken fewer than `min_count` times.
    ///
    /// It fails with [`Error::PictureTooLarge`](crate::Error::PictureTooLarge) past [`MAX_ARROWS`]
    /// or [`MAX_MERMAID_BYTES`].
    pub fn write_mermaid(
        &self,
        min_count: u32,
        block: &mut [u32],
        mut write: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let picture = Picture::new(self, min_count, Arena::new(block))?;
        let chart = |out: &mut Out| mermaid::write(&picture, out);
        self.write_text(&mut mermaid::size_check(), &chart)?;
        self.write_text(&mut write, &chart)
    }

    /// Writes the same picture as DOT. Edges between two states share an arrow, so this is for
    /// Graphviz to draw and not for a tool to load.
    pub fn write_picture(
        &self,
        min_count: u32,
        block: &mut [u32],
        mut write: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let picture = Picture::new(self, min_count, Arena::new(block))?;
        self.write_text(&mut write, &|out| dot::draw(&picture, out))
    }

    fn write_text(&self, write: Sink, body: &dyn Fn(&mut Out)) -> Result<()> {
        self.check_names_are_text()?;
        let mut out = Out::new(write);
        body(&mut out);
        out.flush()
    }
}
