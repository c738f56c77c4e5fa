//! Firmware that learns from the host's traces, and then watches them, as `c/learn.c` does.
//!
//! It makes only the bounded calls, so the loop in `work` is the one place to feed a watchdog.

#![no_std]
#![no_main]

mod board;
mod wire;

use defmt::{error, info, warn};
use posigram::Model;
use posigram::learner::{Learner, Settings};
use posigram::memory::words;
use posigram::{Error, Monitor, Result, State};

use crate::board::BLOCK_BYTES;
use crate::wire::{Input, Message};

/// Making a model is work, so the firmware asks whether to trust it only this often, in traces.
const TRUST_INTERVAL: u32 = 100;

#[cortex_m_rt::entry]
fn main() -> ! {
    static mut RAM: [u32; words(BLOCK_BYTES)] = [0; _];

    board::init();
    let input = &mut Input::open();
    let (size, open_ended, enough) = (input.number(), input.number() != 0, input.number());
    let settings = Settings { open_ended, ..Settings::default() };
    match RAM.get_mut(..size as usize / 4).map(|block| run(input, block, settings, enough)) {
        Some(Ok(())) => {
            info!("stack {:x}", board::stack_used());
            info!("done");
        }
        Some(Err(error)) => error!("error {}", error),
        None => error!("room {:x}", BLOCK_BYTES),
    }
    board::reset()
}

fn run(input: &mut Input, block: &mut [u32], settings: Settings, enough: u32) -> Result<()> {
    let mut made = match board::store() {
        Some(snapshot) => Learner::restore(block, snapshot),
        None => Learner::new(block, settings),
    };
    // The learner is nearly 1 KiB of the stack, and to move it out would copy it.
    let learner = made.as_mut().map_err(|error| *error)?;
    let traces = learn(input, learner, f32::from_bits(enough))?;
    let chance = updated_model(learner)?.rejection_chance().to_bits();

    // A product would program its flash here. The host keeps the snapshot for an emulated board.
    learner.save(|bytes| {
        info!("snapshot {=[u8]:x}", bytes);
        Ok(())
    })?;

    let stats = learner.stats();
    let (forgotten, crowded) = (u8::from(stats.forgotten > 0), u8::from(stats.crowded));
    info!("# {}", stats);
    info!("learned {:x} {:x} {:x} {:x}", traces, chance, forgotten, crowded);
    let model = learner.model()?;
    send(&model);
    watch(input, Monitor::new(model.dfa()), traces);
    Ok(())
}

/// Learns until the host says so, or the chance of rejecting a good trace is down to `enough`.
/// It gives the number of traces.
fn learn(input: &mut Input, learner: &mut Learner, enough: f32) -> Result<u32> {
    let mut traces = 0;
    loop {
        match input.message() {
            Message::Symbol(symbol) => feed(learner, |learner| learner.try_push(symbol))?,
            Message::EndOfTrace => {
                feed(learner, Learner::try_end)?;
                traces += 1;
                let is_due = enough > 0.0 && traces % TRUST_INTERVAL == 0;
                if is_due && updated_model(learner)?.rejection_chance() <= enough {
                    return Ok(traces);
                }
            }
            Message::StartWatching | Message::Quit => return Ok(traces),
        }
    }
}

/// A busy learner takes nothing. The message waits here, and later ones are not yet read.
fn feed<'a>(
    learner: &mut Learner<'a>,
    offer: impl Fn(&mut Learner<'a>) -> Result<()>,
) -> Result<()> {
    loop {
        match offer(learner) {
            Err(Error::Busy) => work(learner)?,
            outcome => return outcome,
        }
    }
}

fn work(learner: &mut Learner) -> Result<()> {
    while learner.step(1)? {}
    Ok(())
}

fn updated_model<'a>(learner: &'a mut Learner) -> Result<Model<'a>> {
    learner.request_model()?;
    work(learner)?;
    learner.model()
}

fn send(model: &Model) {
    let dfa = model.dfa();
    for state in 0..dfa.states() as State {
        info!("state {:x} {:x}", u8::from(dfa.is_accepting(state)), model.end_count(state));
        for edge in dfa.edges(state) {
            info!("edge {:x} {:x} {:x}", edge.symbol, edge.target, model.count(state, edge.symbol));
        }
    }
}

/// Reports each bad trace as soon as it goes wrong, until the host quits.
fn watch(input: &mut Input, mut monitor: Monitor, mut trace: u32) {
    let (mut position, mut was_good) = (0u32, true);
    loop {
        let (is_good, is_end) = match input.message() {
            Message::Symbol(symbol) => (monitor.push(symbol), false),
            Message::EndOfTrace => (monitor.end(), true),
            Message::StartWatching => continue,
            Message::Quit => return,
        };
        if was_good && !is_good {
            warn!("rejected {:x} {:x}", trace, position);
        }
        (position, was_good) = if is_end { (0, true) } else { (position + 1, is_good) };
        trace += u32::from(is_end);
    }
}

#[cortex_m_rt::exception]
unsafe fn HardFault(_: &cortex_m_rt::ExceptionFrame) -> ! {
    error!("fault");
    board::reset()
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    error!("panic");
    board::reset()
}
