//! Numbers come in as in `c/wire.c`, and frames of defmt go out over the UART.

use core::ops::Range;

use posigram::Symbol;
use semihosting::fs::File;
use semihosting::io::Read;

use crate::board;

pub enum Message {
    EndOfTrace,
    StartWatching,
    Quit,
    Symbol(Symbol),
}

/// The host's file of settings and messages, which is read by semihosting.
pub struct Input {
    file: File,
    bytes: [u8; 32],
    unread: Range<usize>,
}

impl Input {
    pub fn open() -> Self {
        Self { file: File::open(c"input").expect("the host gives it"), bytes: [0; _], unread: 0..0 }
    }

    fn byte(&mut self) -> u8 {
        if self.unread.is_empty() {
            self.unread = 0..self.file.read(&mut self.bytes).unwrap_or(0);
        }
        self.bytes[self.unread.next().expect("the input ends with an order to quit")]
    }

    /// The next setting. It has seven bits to a byte, and the top bit says that more follow.
    pub fn number(&mut self) -> u32 {
        let mut number = 0;
        for shift in (0..32).step_by(7) {
            let byte = self.byte();
            number |= u32::from(byte & 0x7F) << shift;
            if byte < 0x80 {
                break;
            }
        }
        number
    }

    pub fn message(&mut self) -> Message {
        match self.number() {
            0 => Message::EndOfTrace,
            1 => Message::StartWatching,
            2 => Message::Quit,
            number => Message::Symbol((number - 3) as Symbol),
        }
    }
}

#[defmt::global_logger]
struct Logger;

fn with_encoder(work: impl FnOnce(&mut defmt::Encoder)) {
    static mut ENCODER: defmt::Encoder = defmt::Encoder::new();
    let encoder = &raw mut ENCODER;
    // SAFETY: no interrupt is enabled, and `work` does not log.
    work(unsafe { &mut *encoder });
}

fn send(bytes: &[u8]) {
    bytes.iter().copied().for_each(board::write);
}

// SAFETY: there is one thread and no interrupt, so frames cannot interleave.
unsafe impl defmt::Logger for Logger {
    fn acquire() {
        with_encoder(|encoder| encoder.start_frame(send));
    }

    unsafe fn write(bytes: &[u8]) {
        with_encoder(|encoder| encoder.write(bytes, send));
    }

    unsafe fn release() {
        with_encoder(|encoder| encoder.end_frame(send));
    }

    unsafe fn flush() {}
}
