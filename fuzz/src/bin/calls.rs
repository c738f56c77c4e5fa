//! Any sequence of C calls returns.
//!
//! A few blocks are reused at random, so handles are of the wrong type, models go stale, and
//! inputs lie where the output goes.

#![no_main]

use std::ffi::{c_int, c_void};
use std::mem::zeroed;
use std::ptr::{null, null_mut};

use libfuzzer_sys::arbitrary::{Result, Unstructured};
use posigram::Symbol;
use posigram::ffi::denis::{learner::*, plan::*, set::*, teacher::*};
use posigram::ffi::grammar::{learner::*, rules::*, teacher::*};
use posigram::ffi::{details::*, file::*, generator::*, learner::*, model::*, monitor::*};
use posigram::ffi::{scorer::*, symbols::*, write::*};

const WORDS: usize = 1200;

/// What a C program might hold. All zeroes is a valid value.
struct Held {
    handles: [*mut c_void; 3],
    models: [PosigramModel; 2],
    monitor: PosigramMonitor,
    set: PosigramDenisSet,
    grammar: PosigramGrammar,
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut input = Unstructured::new(input);
    let mut memory = [(); 3].map(|()| vec![0xA5A5_A5A5_u32; WORDS]);
    let blocks = memory.each_mut().map(|block| block.as_mut_ptr().cast());
    let (mut held, mut saved) = (unsafe { zeroed() }, Vec::new());
    for _ in 0..100 {
        if input.is_empty() || unsafe { call(&mut input, &blocks, &mut held, &mut saved) }.is_err()
        {
            break;
        }
    }
});

/// A few symbols, most of them small.
fn word(input: &mut Unstructured) -> Result<Vec<Symbol>> {
    let length = input.int_in_range(0..=11)?;
    let symbol =
        |&byte: &u8| if byte < 250 { u16::from(byte % 4) } else { 65280 + u16::from(byte) };
    Ok(input.bytes(length)?.iter().map(symbol).collect())
}

/// A teacher whose language is a hash of the word.
unsafe extern "C" fn is_member(salt: *mut c_void, word: *const Symbol, length: usize) -> c_int {
    let word = unsafe { std::slice::from_raw_parts(word, length) };
    let sum = word.iter().fold(0, |sum, &symbol| (sum * 3 + usize::from(symbol) + 1) % 7);
    (salt.addr() >> sum & 1) as c_int
}

unsafe extern "C" fn write(saved: *mut c_void, bytes: *const u8, size: usize) -> c_int {
    unsafe { (*saved.cast::<Vec<u8>>()).extend(std::slice::from_raw_parts(bytes, size)) };
    0
}

/// Makes one call, or a few that belong together.
unsafe fn call(
    input: &mut Unstructured,
    blocks: &[*mut c_void; 3],
    held: &mut Held,
    saved: &mut Vec<u8>,
) -> Result<()> {
    let (choice, picks, small): (u8, u8, u8) = input.arbitrary()?;
    let (slot, which) = (usize::from(picks % 3), usize::from(picks >> 2 & 1));
    let (memory, handle, made) = (blocks[slot], held.handles[slot], &raw mut held.handles[slot]);
    let size = if picks < 192 { 4 * WORDS } else { usize::from(small) * 17 };
    let (model, result) = (&raw const held.models[which], &raw mut held.models[1 - which]);
    let (monitor, set, grammar) = (&raw mut held.monitor, &raw mut held.set, &raw mut held.grammar);
    let word = word(input)?;
    let (symbols, length, symbol) = (word.as_ptr(), word.len(), word.first().map_or(0, |&s| s));
    let (mut buffer, count, flag) = ([0; 64], &mut 0, &mut false);
    let (out, room, seed) = (buffer.as_mut_ptr(), usize::from(small % 65), u64::from(small));
    let mut text = Vec::<u8>::new();
    let text = (&raw mut text).cast();
    unsafe {
        let details = PosigramModelDetails {
            size: size_of::<PosigramModelDetails>() as u32,
            symbols: if small % 2 == 0 {
                null()
            } else {
                held.handles[usize::from(small % 3)].cast()
            },
            ..zeroed()
        };
        match choice % 50 {
            0 => {
                let open_ended = u32::from(small & 1);
                let settings = PosigramLearnerSettings { size: 12, open_ended, risk: 0.0 };
                posigram_learner_create(memory, size, &settings, made.cast())
            }
            1 => posigram_learner_feed(handle.cast(), symbols, length),
            2 => {
                let traffic = word.repeat(small.into());
                posigram_learner_feed_many(handle.cast(), traffic.as_ptr(), traffic.len())
            }
            3 => posigram_learner_feed_bad(handle.cast(), symbols, length),
            4 => posigram_learner_try_push(handle.cast(), symbol),
            5 => posigram_learner_try_end(handle.cast()),
            6 => posigram_learner_request_model(handle.cast()),
            7 => posigram_learner_step(handle.cast(), small.into(), flag),
            8 => posigram_learner_model(handle.cast(), result),
            9 => posigram_learner_count(handle.cast(), small.into(), symbol, &mut 0),
            10 => {
                saved.clear();
                posigram_learner_save(handle.cast(), Some(write), (&raw mut *saved).cast())
            }
            11 => posigram_learner_restore(memory, size, saved.as_ptr(), saved.len(), made.cast()),
            12 => {
                let edges = word.as_chunks::<3>().0;
                let accepting = [small & 1, small & 2, small & 4, small & 8];
                let (states, count) = (accepting.as_ptr(), edges.len());
                posigram_model_build(states, 4, edges.as_ptr().cast(), count, memory, size, result)
            }
            13 => posigram_model_accepts(model, symbols, length),
            14 => posigram_model_edges(model, small.into(), out.cast(), 32, count),
            15 => posigram_model_minimize(model, memory, size, result),
            16 => posigram_model_compare(model, result, small & 1, memory, size, &mut zeroed()),
            17 => {
                posigram_model_save(model, null(), 0, memory, size, count);
                posigram_model_load(memory, size.min(*count), result)
            }
            18 => posigram_monitor_init(monitor, model),
            19 => posigram_monitor_init_indexed(monitor, model, memory, size),
            20 => posigram_monitor_push_many(monitor, symbols, length, count),
            21 => {
                posigram_monitor_end(monitor);
                posigram_monitor_allowed(monitor, out, room, count, flag)
            }
            22 => posigram_generator_create(memory, size, model, seed, made.cast()),
            23 => posigram_generator_next(handle.cast(), out, room, count),
            24 => {
                let settings = PosigramDenisSettings {
                    size: size_of::<PosigramDenisSettings>() as u32,
                    max_states: u32::from(small % 8),
                    alphabet: 4,
                    threshold: 0.2,
                    phase_one: seed / 64,
                    phase_two: 50,
                    search: u64::from(small / 8 % 2),
                    ..zeroed()
                };
                posigram_denis_create(memory, size, &settings, made.cast())
            }
            25 => posigram_denis_push(handle.cast(), symbols, length),
            26 => {
                posigram_denis_push_symbol(handle.cast(), symbol);
                posigram_denis_end_word(handle.cast())
            }
            27 => {
                posigram_denis_pairs(handle.cast(), set);
                posigram_denis_model(handle.cast(), result, null_mut())
            }
            28 => posigram_denis_teacher_create(memory, size, model, seed, made.cast()),
            29 => {
                posigram_denis_teacher_set(handle.cast(), set);
                posigram_denis_teacher_draw_simple(handle.cast(), out, room, count)
            }
            30 => posigram_denis_set_automaton(set, memory, size, result, null_mut()),
            31 => posigram_denis_set_check(set, model, memory, size, null_mut()),
            32 => posigram_denis_set_word(set, small.into(), out, room, count),
            33 => {
                posigram_denis_encode(model, 4, out, 64, count);
                posigram_denis_decode(out, room.min(*count), 4, memory, size, result)
            }
            34 => posigram_grammar_learner_create(memory, size, 4, made.cast()),
            35 => posigram_grammar_learner_add_example(handle.cast(), symbols, length),
            36 => {
                let teacher = PosigramGrammarTeacher {
                    size: size_of::<PosigramGrammarTeacher>() as u32,
                    context: std::ptr::without_provenance_mut(small.into()),
                    is_member: Some(is_member),
                    ..zeroed()
                };
                let options = PosigramGrammarOptions {
                    size: size_of::<PosigramGrammarOptions>() as u32,
                    mode: u32::from(picks >> 3 & 3),
                    max_steps: 50_000,
                    epsilon: 0.5,
                    ..zeroed()
                };
                posigram_grammar_learn_from_examples(handle.cast(), &teacher, &options, grammar)
            }
            37 => {
                posigram_grammar_tidy(grammar, memory, size, &mut zeroed());
                posigram_grammar_accepts(grammar, symbols, length, memory, size)
            }
            38 => posigram_grammar_generator_create(memory, size, grammar, seed, made.cast()),
            39 => posigram_grammar_generator_next(handle.cast(), out, room, count),
            40 => posigram_symbols_create(memory, size, made.cast()),
            41 => posigram_symbols_intern(handle.cast(), symbols.cast(), length, out),
            42 => posigram_model_copy(model, &details, memory, size, result),
            43 => posigram_model_prune(model, (small % 3).into(), memory, size, result),
            44 => posigram_model_info(model, &mut PosigramModelInfo { size: 24, ..zeroed() }),
            45 => posigram_model_write_json(model, &details, Some(write), text),
            46 => posigram_model_write_mermaid(model, &details, 0, memory, size, Some(write), text),
            47 => posigram_scorer_create(memory, size, model, made.cast()),
            48 => posigram_scorer_score(handle.cast(), symbols, length, &mut zeroed()),
            _ => posigram_generator_create_by_counts(memory, size, model, seed, made.cast()),
        };
    }
    Ok(())
}
