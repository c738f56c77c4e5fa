//! Standard output for results; standard error for summaries and progress.

use std::fmt::{self, Display};
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use posigram::text::{is_hidden, visible};

use posigram_files::text::Bytes;
pub use posigram_files::text::count;

/// Buffered standard output. Flush it at the end, or a failed write goes unnoticed.
pub fn stdout() -> impl Write {
    BufWriter::new(Stdout(io::stdout()))
}

/// Writes `text` to standard output.
pub fn print(text: impl AsRef<[u8]>) -> io::Result<()> {
    let mut out = stdout();
    out.write_all(text.as_ref())?;
    out.flush()
}

/// Writes a line to standard error. If nobody reads that, the work goes on all the same.
///
/// Whatever it quotes, such as a file's name or another program's words, cannot steer a terminal.
pub fn note(line: impl Display) {
    let lines: String =
        line.to_string().split('\n').map(|line| format!("{}\n", visible(line))).collect();
    let _ = io::stderr().write_all(lines.as_bytes());
}

/// `value` as JSON in which what could steer a terminal is escaped.
pub fn json(value: &serde_json::Value) -> String {
    let mut text = String::new();
    for letter in value.to_string().chars() {
        if letter.is_control() || is_hidden(letter) {
            text += &format!("\\u{:04X}", u32::from(letter));
        } else {
            text.push(letter);
        }
    }
    text
}

/// Whether `error` says only that the reader of standard output has gone.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let inner = error.root_cause().downcast_ref().and_then(io::Error::get_ref);
    inner.is_some_and(|inner| inner.is::<ClosedPipe>())
}

/// Shows how much of `file` has been read, on a terminal only.
pub fn progress(name: &str, file: File) -> Bytes<'static> {
    let length = file.metadata().map_or(0, |metadata| metadata.len());
    Box::new(bar(name, length).wrap_read(file))
}

/// Shows `message` and the time that has passed, on a terminal only, until it is dropped.
pub fn spinner(message: impl Into<String>) -> ProgressBar {
    let spinner = styled(ProgressBar::new_spinner(), "{spinner} {wide_msg} {elapsed}", message);
    if !spinner.is_hidden() {
        spinner.enable_steady_tick(Duration::from_millis(200));
    }
    spinner
}

/// Shows how much of `total` is done, on a terminal only, until it is dropped.
pub fn bar(message: impl Into<String>, total: u64) -> ProgressBar {
    styled(ProgressBar::new(total), "{wide_msg} {bar:30} {percent:>3}% {eta:>4}", message)
}

fn styled(bar: ProgressBar, template: &str, message: impl Into<String>) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the templates are well formed");
    bar.with_style(style).with_message(message.into()).with_finish(ProgressFinish::AndClear)
}

/// Marks its own broken pipe, which is no fault, unlike one to an oracle or to Graphviz.
struct Stdout(io::Stdout);

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).map_err(mark)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush().map_err(mark)
    }
}

fn mark(error: io::Error) -> io::Error {
    match error.kind() {
        io::ErrorKind::BrokenPipe => io::Error::new(error.kind(), ClosedPipe),
        kind => io::Error::new(kind, format!("cannot write to standard output: {error}")),
    }
}

#[derive(Debug)]
struct ClosedPipe;

impl Display for ClosedPipe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("standard output is closed")
    }
}

impl std::error::Error for ClosedPipe {}
