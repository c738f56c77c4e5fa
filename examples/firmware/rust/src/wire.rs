//! What goes over the UART: numbers come in as in `c/wire.c`, and frames of defmt go out.

use posigram::Symbol;

use crate::board;

pub enum Message {
    EndOfTrace,
    StartWatching,
    Quit,
    Symbol(Symbol),
}

/// Waits for a setting. It has seven bits to a byte, and the top bit says that more follow.
pub fn number() -> u32 {
    let mut number = 0;
    for shift in (0..32).step_by(7) {
        let byte = board::read();
        number |= u32::from(byte & 0x7F) << shift;
        if byte < 0x80 {
            break;
        }
    }
    number
}

/// Waits for a message.
pub fn message() -> Message {
    match number() {
        0 => Message::EndOfTrace,
        1 => Message::StartWatching,
        2 => Message::Quit,
        number => Message::Symbol((number - 3) as Symbol),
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
