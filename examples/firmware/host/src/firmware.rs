//! Building a firmware, running it, and reading its sizes.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use defmt_decoder::{DecodeError, Table};
use object::{Object, ObjectSection, ObjectSegment, ObjectSymbol};
use posigram_files::memory::show_size;

use crate::board::Board;
use crate::input::Input;
use crate::report::Report;

/// The section into which `c/firmware.ld` puts the library.
const LIBRARY: &str = ".posigram";

/// What the Makefile builds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Program {
    /// `c/learn.c`
    Learn,
    /// `c/blocking.c`
    Blocking,
    /// `c/monitor.c`
    Monitor,
    /// `c/denis.c`
    Denis,
    /// `c/live.c`
    Live,
    /// `c/live_learner.c`
    LiveLearner,
    /// `c/live_monitor.c`
    LiveMonitor,
    /// `rust/`
    Rust,
    /// Only the library's calls to learn and to monitor. It can be measured, but not run.
    Essentials,
}

/// A program, built for a board.
pub struct Firmware {
    pub program: Program,
    pub board: Board,
    path: PathBuf,
    image: Vec<u8>,
}

impl Firmware {
    /// Builds what is out of date.
    pub fn build(program: Program, board: Board) -> Result<Self> {
        ensure!(
            (program, board) != (Program::Rust, Board::Virt),
            "the Rust firmware runs on microbit and mps2-an386 only"
        );
        let name = match program {
            Program::Learn => "learn",
            Program::Blocking => "blocking",
            Program::Monitor => "monitor",
            Program::Denis => "denis",
            Program::Live => "live",
            Program::LiveLearner => "live_learner",
            Program::LiveMonitor => "live_monitor",
            Program::Rust => "rust",
            Program::Essentials => "essentials",
        };
        let sources = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
        let built = sources.join("../../target/firmware").join(board.to_string());
        fs::create_dir_all(&built).with_context(|| format!("cannot make {}", built.display()))?;
        // Another run may be building for this board.
        let turn = File::create(built.join("lock"))?;
        turn.lock()?;
        let mut make = Command::new("make");
        make.arg("-sC").arg(&sources).args([&format!("BOARD={board}"), name]);
        let status = make.stdout(io::stderr()).status().context("cannot start make")?;
        ensure!(status.success(), "the firmware did not build; docs/firmware.md lists its tools");
        let path = fs::canonicalize(built.join(name).with_extension("elf"))?;
        Ok(Self { program, board, image: fs::read(&path)?, path })
    }

    /// Runs it on `input`, with `stored` in flash: a snapshot, a model or nothing.
    pub fn run(&self, input: &Input, stored: &[u8]) -> Result<Report> {
        let store = self.address("store_start")?;
        let room = (self.address("store_end")? - store) as usize;
        ensure!(stored.len() <= room, {
            let (room, size) = (show_size(room), show_size(stored.len()));
            format!("the flash of {} has room for {room}, and the file takes {size}", self.board)
        });
        let output = self.board.run(&self.path, input.bytes(), stored, store)?;
        let text = match Table::parse(&self.image)? {
            Some(table) => decode(&table, &output)?,
            None => String::from_utf8(output).context("the board's answer is not text")?,
        };
        Report::parse(&text, self.board)
    }

    /// The bytes of flash that it takes.
    pub fn flash(&self) -> Result<u64> {
        Ok(self.elf()?.segments().map(|segment| segment.file_range().1).sum())
    }

    /// Those of them that are the library's, unless it was compiled into the program.
    pub fn library_flash(&self) -> Result<Option<u64>> {
        Ok(self.elf()?.section_by_name(LIBRARY).map(|section| section.size()))
    }

    /// The bytes of RAM in its variables.
    pub fn variables(&self) -> Result<u64> {
        let elf = self.elf()?;
        let sections = [".data", ".bss"].into_iter().filter_map(|name| elf.section_by_name(name));
        Ok(sections.map(|section| section.size()).sum())
    }

    /// The size and the name of each function and table of the library, the largest first.
    pub fn library_parts(&self) -> Result<Vec<(u64, String)>> {
        let elf = self.elf()?;
        let Some(library) = elf.section_by_name(LIBRARY) else { return Ok(Vec::new()) };
        let mut symbols: Vec<_> = elf.symbols().collect();
        symbols.retain(|part| part.section_index() == Some(library.index()) && part.size() > 0);
        symbols.sort_by_key(|part| (u64::MAX - part.size(), part.address()));
        symbols.dedup_by_key(|part| part.address());
        let name = |name| format!("{:#}", rustc_demangle::demangle(name));
        symbols.iter().map(|part| Ok((part.size(), name(part.name()?)))).collect()
    }

    fn elf(&self) -> Result<object::File<'_>> {
        Ok(object::File::parse(&*self.image)?)
    }

    fn address(&self, name: &str) -> Result<u64> {
        let address = self.elf()?.symbol_by_name(name).map(|symbol| symbol.address());
        address.with_context(|| format!("{} has no symbol {name}", self.path.display()))
    }
}

/// A line for each frame of defmt.
fn decode(table: &Table, frames: &[u8]) -> Result<String> {
    let mut decoder = table.new_stream_decoder();
    decoder.received(frames);
    let mut text = String::new();
    loop {
        match decoder.decode() {
            Ok(frame) => text += &format!("{}\n", frame.display_message()),
            Err(DecodeError::UnexpectedEof) => return Ok(text),
            Err(error) => return Err(error).context("the board's log cannot be decoded"),
        }
    }
}
