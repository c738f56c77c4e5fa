//! With Embassy on a Cortex-M0, an urgent task checks each CAN frame while another learns the bus.

#![no_std]
#![no_main]

mod board;

use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

use embassy_executor::Executor;
use embassy_sync::blocking_mutex::raw::CriticalSectionRawMutex;
use embassy_sync::channel::Channel;
use embassy_sync::signal::Signal;
use embedded_can::{Frame, Id};
use posigram::live::{Checker, Event, Kind, Phase, Settings, Trainer};
use posigram::owned;
use semihosting::println;

const SETTINGS: Settings = Settings { one_in: 200, ..Settings::bus(board::IDENTIFIERS as usize) };

type Watcher = owned::Watcher<{ owned::watcher_bytes(SETTINGS) }>;

static HAS_WORK: Signal<CriticalSectionRawMutex, ()> = Signal::new();
static INCIDENTS: Channel<CriticalSectionRawMutex, (Kind, Option<u32>), 4> = Channel::new();

/// These only measure the example.
static IS_IN_STEP: AtomicBool = AtomicBool::new(false);
static WAS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

#[cortex_m_rt::entry]
fn main() -> ! {
    static mut WATCHER: Watcher = Watcher::new();
    static mut EXECUTOR: Option<Executor> = None;

    let (checker, trainer) = WATCHER.start(SETTINGS).expect("its size follows from the settings");
    board::start().must_spawn(check(checker));
    EXECUTOR.insert(Executor::new()).run(|spawner| spawner.must_spawn(learn_and_report(trainer)))
}

/// The key that `posigram learn` gives the same identifier.
fn key(id: Id) -> u32 {
    match id {
        Id::Standard(id) => id.as_raw().into(),
        Id::Extended(id) => id.as_raw() | u32::from(id.as_raw() <= 0x7FF) << 31,
    }
}

#[embassy_executor::task]
async fn check(mut checker: Checker<'static>) {
    loop {
        let (frame, now) = board::receive().await;
        let mut verdict =
            frame.and_then(|it| checker.push_frame(Event::new(key(it.id()), now), it.data()));
        while let Some(alarm) = verdict.take().or_else(|| checker.tick(now)) {
            // Until learning is over, an alarm only says that the model is not finished.
            if checker.is_watching() {
                _ = INCIDENTS
                    .try_send((alarm.kind, alarm.symbol.map(|it| checker.monitor().key(it))));
            }
        }
        HAS_WORK.signal(());
        if IS_IN_STEP.load(Relaxed) {
            WAS_INTERRUPTED.store(true, Relaxed);
        }
    }
}

#[embassy_executor::task]
async fn learn_and_report(mut trainer: Trainer<'static>) {
    while trainer.status().phase != Phase::Watching {
        IS_IN_STEP.store(true, Relaxed);
        let is_pending = trainer.step(1).expect("a model of a bus always fits");
        IS_IN_STEP.store(false, Relaxed);
        if is_pending { embassy_futures::yield_now().await } else { HAS_WORK.wait().await }
    }
    let status = trainer.status();
    println!("learned from {} frames, and skipped {}", status.events, status.skipped);
    println!("checked frames inside steps: {}", WAS_INTERRUPTED.load(Relaxed));

    // A product would go on for ever.
    let (kind, key) = INCIDENTS.receive().await;
    println!("incident: {:03X} is {}", key.unwrap_or(0), kind.name());
    println!("stack: {} bytes", board::stack_used());
    semihosting::process::exit(0)
}
