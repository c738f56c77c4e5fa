//! The micro:bit, and a CAN controller that it does not have: a timer's interrupt makes up 1,000 frames a
//! second. A product takes all of this from its chip's HAL.

use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

use cortex_m::interrupt::InterruptNumber;
use cortex_m::peripheral::NVIC;
use embassy_executor::{InterruptExecutor, SendSpawner};
use embassy_sync::blocking_mutex::raw::CriticalSectionRawMutex;
use embassy_sync::channel::Channel;
use embedded_can::{Frame, Id, StandardId};

/// The identifiers that take turns.
pub const IDENTIFIERS: u32 = 6;

/// The frame that never reaches the controller.
const LOST: u32 = 4000;

pub struct CanFrame {
    id: Id,
    data: [u8; 8],
    length: usize,
}

impl Frame for CanFrame {
    fn new(id: impl Into<Id>, bytes: &[u8]) -> Option<Self> {
        let mut data = [0; 8];
        data.get_mut(..bytes.len())?.copy_from_slice(bytes);
        Some(Self { id: id.into(), data, length: bytes.len() })
    }

    fn new_remote(_: impl Into<Id>, _: usize) -> Option<Self> {
        None
    }

    fn is_extended(&self) -> bool {
        matches!(self.id, Id::Extended(_))
    }

    fn is_remote_frame(&self) -> bool {
        false
    }

    fn id(&self) -> Id {
        self.id
    }

    fn dlc(&self) -> usize {
        self.length
    }

    fn data(&self) -> &[u8] {
        &self.data[..self.length]
    }
}

/// As in many controllers, three frames can wait.
static RECEIVED: Channel<CriticalSectionRawMutex, (Option<CanFrame>, u32), 3> = Channel::new();

/// The next frame, or none after a millisecond without one, and the time in microseconds.
pub async fn receive() -> (Option<CanFrame>, u32) {
    RECEIVED.receive().await
}

fn make_up_a_frame() {
    static SLOT: AtomicU32 = AtomicU32::new(0);
    let slot = SLOT.load(Relaxed);
    SLOT.store(slot + 1, Relaxed);
    let id = StandardId::new(0x100 + (slot % IDENTIFIERS) as u16).filter(|_| slot != LOST);
    let data = [(slot.wrapping_mul(2_654_435_761) >> 24) as u8, (slot / IDENTIFIERS % 4) as u8];
    let frame = id.and_then(|id| CanFrame::new(id, &data));
    assert!(RECEIVED.try_send((frame, 1000 * slot)).is_ok(), "a frame was not taken in time");
}

#[derive(Clone, Copy)]
enum Interrupt {
    Timer = 8,
    Software = 20,
}

// SAFETY: these are the numbers of TIMER0 and SWI0 on an nRF51.
unsafe impl InterruptNumber for Interrupt {
    fn number(self) -> u16 {
        self as u16
    }
}

const START: usize = 0;
const HAS_COMPARED: usize = 0x140;
const SHORTCUTS: usize = 0x200;
const INTERRUPTS: usize = 0x304;
const LIMIT: usize = 0x540;

fn set_timer(register: usize, value: u32) {
    // SAFETY: it is a register of TIMER0, which nothing else uses.
    unsafe { ((0x4000_8000 + register) as *mut u32).write_volatile(value) }
}

static URGENT: InterruptExecutor = InterruptExecutor::new();

/// Starts the bus, and an executor whose tasks interrupt those of the main one.
pub fn start() -> SendSpawner {
    const PRESCALER: usize = 0x510;
    let mut nvic = cortex_m::Peripherals::take().expect("it starts once").NVIC;
    // It counts microseconds, and at the limit it interrupts and starts again.
    for (register, value) in
        [(PRESCALER, 4), (LIMIT, 1000), (SHORTCUTS, 1), (INTERRUPTS, 1 << 16), (START, 1)]
    {
        set_timer(register, value);
    }
    // SAFETY: no critical section here rests on priorities or on masking single interrupts.
    unsafe {
        nvic.set_priority(Interrupt::Software, 0x40);
        NVIC::unmask(Interrupt::Timer);
    }
    URGENT.start(Interrupt::Software)
}

#[cortex_m_rt::exception]
unsafe fn DefaultHandler(number: i16) {
    if number == Interrupt::Timer as i16 {
        set_timer(HAS_COMPARED, 0);
        make_up_a_frame();
    } else {
        // SAFETY: the only other interrupt is that of the executor, which has been started.
        unsafe { URGENT.on_interrupt() }
    }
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
