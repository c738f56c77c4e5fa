//! The UART, the flash, the stack and the reset. A product would take most from its chip's HAL.

pub use uart::{BLOCK_BYTES, init, write};

/// The address of a register that the board has.
#[derive(Clone, Copy)]
struct Register(usize);

impl Register {
    fn get(self) -> u32 {
        // SAFETY: only this module makes registers, and only of the UART.
        unsafe { (self.0 as *const u32).read_volatile() }
    }

    fn set(self, value: u32) {
        // SAFETY: as in `get`.
        unsafe { (self.0 as *mut u32).write_volatile(value) }
    }
}

#[cfg(board = "microbit")]
mod uart {
    use super::Register;

    /// The RAM that the board can spare for the learner.
    pub const BLOCK_BYTES: usize = 12 << 10;

    const START_TX: Register = Register(0x4000_2008);
    const TX_READY: Register = Register(0x4000_211C);
    const ENABLE: Register = Register(0x4000_2500);
    const TX: Register = Register(0x4000_251C);
    const ENABLED: u32 = 4;

    pub fn init() {
        ENABLE.set(ENABLED);
        START_TX.set(1);
    }

    pub fn write(byte: u8) {
        TX.set(byte.into());
        while TX_READY.get() == 0 {}
        TX_READY.set(0);
    }
}

#[cfg(board = "mps2-an386")]
mod uart {
    use super::Register;

    /// The RAM that the board can spare for the learner.
    pub const BLOCK_BYTES: usize = 3 << 20;

    const DATA: Register = Register(0x4000_4000);
    const STATE: Register = Register(0x4000_4004);
    const CONTROL: Register = Register(0x4000_4008);
    const DIVIDER: Register = Register(0x4000_4010);
    const TX: u32 = 1;

    pub fn init() {
        DIVIDER.set(25_000_000 / 115_200);
        CONTROL.set(TX);
    }

    pub fn write(byte: u8) {
        while STATE.get() & TX != 0 {}
        DATA.set(byte.into());
    }
}

/// The part of the flash that holds a snapshot, unless it is blank.
pub fn store() -> Option<&'static [u8]> {
    unsafe extern "C" {
        static store_start: u8;
        static store_end: u8;
    }
    let (start, end) = (&raw const store_start, &raw const store_end);
    // SAFETY: `memory.x` puts these around flash that nothing writes to.
    let store = unsafe { core::slice::from_raw_parts(start, end.addr() - start.addr()) };
    (!matches!(store.first(), Some(0x00 | 0xFF))).then_some(store)
}

/// The most bytes of stack that have been used, by the paint that is left from the start.
pub fn stack_used() -> usize {
    unsafe extern "C" {
        static _stack_start: u32;
    }
    let mut mark = cortex_m_rt::heap_start();
    // SAFETY: the stack may grow down to the heap, which is empty. This frame ends the search.
    while unsafe { mark.read_volatile() } == cortex_m_rt::STACK_PAINT_VALUE {
        mark = mark.wrapping_add(1);
    }
    (&raw const _stack_start).addr() - mark.addr()
}

pub fn reset() -> ! {
    cortex_m::peripheral::SCB::sys_reset()
}
