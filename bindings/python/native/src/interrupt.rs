//! Letting Python end a long job, as it wants to after Ctrl-C.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, Read};

/// Says whether to stop.
type Question = Box<dyn Fn() -> bool>;

thread_local! {
    static QUESTION: RefCell<Option<Question>> = const { RefCell::new(None) };
}

/// Sets whom [`check`] asks on this thread.
pub fn ask(question: Option<Question>) {
    QUESTION.set(question);
}

/// Fails if the job is to stop.
pub fn check() -> io::Result<()> {
    // It is taken out meanwhile, since a signal's handler may begin another job.
    let question = QUESTION.take();
    let stops = question.as_ref().is_some_and(|stops| stops());
    QUESTION.set(question);
    if stops { Err(io::Error::other("interrupted")) } else { Ok(()) }
}

/// A file that checks before each read.
pub fn reader(_name: &str, file: File) -> Box<dyn Read + Send> {
    struct Checking(File);

    impl Read for Checking {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            check().and_then(|()| self.0.read(buffer))
        }
    }
    Box::new(Checking(file))
}
