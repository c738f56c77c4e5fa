//! The whole model: its file, its names, comparing, pruning, scoring and sampling.

use posigram::dfa::Builder;
use posigram::memory::words;
use posigram::model::{Mode, Names, Sampler, Scorer, SymbolTable, Trust};
use posigram::rand_core::{Rng, SeedableRng};
use posigram::rand_pcg::Pcg32;
use posigram::{Dfa, Error, Model, ModelFile, Result, State, Symbol};

/// The example of version 2 in `docs/formats.md`.
const VERSION_2: &[u8] = include_bytes!("data/model-v2.dfa");

const NAMES: [&str; 3] = ["open", "read", "close"];

fn block(bytes: usize) -> &'static mut [u32] {
    vec![0xA5A5_A5A5; words(bytes)].leak()
}

/// A row is whether the state accepts, and its edges.
fn table(rows: &[(bool, &[(Symbol, State)])]) -> Dfa<'static> {
    let edges = rows.iter().map(|row| row.1.len()).sum();
    let mut builder =
        Builder::new(block(Builder::memory_for(rows.len(), edges)), rows.len()).unwrap();
    for (accepting, edges) in rows {
        builder.state(*accepting).unwrap();
        edges.iter().for_each(|&(symbol, target)| builder.edge(symbol, target).unwrap());
    }
    builder.finish().unwrap()
}

/// 100 traces `open read… close`, with 300 of `read`.
fn files() -> Model<'static> {
    let dfa = table(&[(false, &[(0, 1)]), (false, &[(1, 1), (2, 2)]), (true, &[])]);
    Model::new(dfa).with_names(&NAMES).unwrap().with_counts(&[100, 300, 100, 0, 0, 100]).unwrap()
}

fn random_table(rng: &mut Pcg32) -> Dfa<'static> {
    let mut below = |bound: u32| (rng.next_u32() % bound) as u16;
    let states = 1 + below(6);
    let mut row = |_| {
        let edges = (0..3)
            .filter_map(|symbol| Some((symbol, below(states.into()))).filter(|_| below(4) > 0));
        let edges = &*Vec::from_iter(edges).leak();
        (below(3) > 0, edges)
    };
    table(&Vec::from_iter((0..states).map(&mut row)))
}

fn gathered(write: impl FnOnce(&mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()>) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut keep = |part: &[u8]| {
        bytes.extend(part);
        Ok(())
    };
    write(&mut keep).unwrap();
    bytes
}

fn json(model: Model) -> String {
    String::from_utf8(gathered(|write| model.write_json(write))).unwrap()
}

/// A file after a change, with a checksum that is right again.
fn forged(file: &[u8], change: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    let mut bytes = file[..file.len() - 4].to_vec();
    change(&mut bytes);
    let shift = |crc: u32, _| (crc >> 1) ^ ((crc & 1) * 0xEDB8_8320);
    let crc = bytes.iter().fold(!0, |crc, &byte| (0..8).fold(crc ^ u32::from(byte), shift));
    [&bytes[..], &(!crc).to_le_bytes()].concat()
}

#[test]
fn version_2_loads_and_is_what_is_saved() {
    let model = Model::load(VERSION_2).unwrap();
    assert_eq!((model.count(1, 1), model.end_count(1), &*model.name(1)), (7, 20, "b"));
    assert_eq!(model.trust(), Some(Trust::PerTrace(0.25)));
    assert_eq!(gathered(|write| model.save(write)), VERSION_2);
    let old = include_bytes!("data/model-v1.dfa");
    assert_eq!(ModelFile::load(VERSION_2).unwrap().dfa(), Model::load(old).unwrap().dfa());
    assert_eq!(gathered(|write| Model::load(old)?.save(write)), old);
}

#[test]
fn every_part_comes_back_from_a_file() {
    let names = Vec::from_iter((0..100).map(|n| format!("{}->{n}", "x".repeat(n % 7))));
    let names = &names[..];
    let model = files().with_names(&names).unwrap().with_separator("->").with_mode(Mode::Stream);
    let model = model.with_trust(Some(Trust::PerEvent(1e-7)));
    let bytes = [&[0], &*gathered(|write| model.save(write))].concat();
    let loaded = Model::load(&bytes[1..]).unwrap();
    assert_eq!(json(loaded), json(model));
    assert_eq!(
        (loaded.alphabet(), loaded.symbol("x->99"), loaded.symbol("x")),
        (100, Some(99), None)
    );
    assert!(json(loaded).contains("\"rejection_estimate\": 0.0000001,"));
}

#[test]
fn an_unknown_section_is_skipped() {
    let longer = forged(VERSION_2, |bytes| {
        bytes.extend(b"LATE\x03\0\0\0abc");
        bytes[42] += 11;
    });
    assert_eq!(json(Model::load(&longer).unwrap()), json(Model::load(VERSION_2).unwrap()));
    let last = ModelFile::load(&longer).unwrap().sections().last();
    assert_eq!(last, Some(Ok((*b"LATE", &b"abc"[..]))));
}

#[test]
fn a_cut_or_forged_file_is_refused_or_is_sound() {
    for at in 0..VERSION_2.len() {
        assert_eq!(Model::load(&VERSION_2[..at]).err(), Some(Error::Truncated));
    }
    for (at, value) in (4..VERSION_2.len() - 4).flat_map(|at| [0, 1, 9, 255].map(|v| (at, v))) {
        let bytes = forged(VERSION_2, |bytes| bytes[at] = value);
        let Ok(model) = Model::load(&bytes) else { continue };
        let scorer = Scorer::new(model, block(Scorer::memory_for(model))).unwrap();
        assert!(scorer.score(&[0, 1, 5]).log_probability.is_finite());
        assert_eq!(Model::load(&gathered(|write| model.save(write))).unwrap().dfa(), model.dfa());
    }
}

#[test]
fn an_estimate_comes_back_from_json_to_the_bit() {
    let mut rng = Pcg32::seed_from_u64(1);
    let random = (0..2000).map(|_| f32::from_bits(rng.next_u32() % 1f32.to_bits()));
    for chance in random.chain([0.0, 1.0, 0.011, f32::from_bits(1)]) {
        let text = json(files().with_trust(Some(Trust::PerTrace(chance))));
        let read: serde_json::Value = serde_json::from_str(&text).unwrap();
        assert_eq!(read["rejection_estimate"].as_f64().unwrap() as f32, chance);
    }
    assert_eq!(files().with_trust(Some(Trust::PerTrace(f32::NAN))).trust(), None);
}

#[test]
fn a_symbol_table_fills_its_block_exactly_and_stays_usable() {
    let names = Vec::from_iter((0..65_534).map(|n| format!("é{n}")));
    let bytes = SymbolTable::memory_for(names.len(), names.concat().len());
    let mut symbols = SymbolTable::new(block(bytes));
    for _ in 0..2 {
        assert!(names.iter().zip(0..=u16::MAX).all(|(name, n)| symbols.intern(name) == Ok(n)));
    }
    assert_eq!(symbols.intern("more"), Err(Error::SymbolOutOfRange));
    assert_eq!(symbols.name(7), Some("é7".as_bytes()));

    let mut symbols = SymbolTable::new(block(12));
    assert_eq!(symbols.intern("close"), Err(Error::BlockTooSmall { needed: 16 }));
    assert_eq!([symbols.intern(""), symbols.intern(b"\xff")], [Err(Error::BadName); 2]);
    assert_eq!((symbols.intern("open"), symbols.find("close")), (Ok(0), None));
}

#[test]
fn writers_refuse_what_is_no_text_and_stop_at_a_failure() {
    let never = |_: &[u8]| unreachable!("nothing is written");
    assert_eq!(files().with_names(&["a", "b"]).err(), Some(Error::SymbolOutOfRange));
    assert_eq!(
        files().with_names(&[b"a", b"b", b"\xff"]).unwrap().write_dot(never),
        Err(Error::BadName)
    );
    assert_eq!(files().with_separator("/").write_json(never), Err(Error::NotMealy));
    let mut calls = 0;
    let outcome = files().write_dot(|_| {
        calls += 1;
        Err(Error::WriteFailed)
    });
    assert_eq!((outcome, calls), (Err(Error::WriteFailed), 1));
}

#[test]
fn models_are_compared_by_name() {
    let dfa = table(&[(false, &[(0, 1)]), (false, &[(1, 2)]), (true, &[])]);
    let one = Model::new(dfa).with_names(&["open", "close"]).unwrap();
    let other = Model::new(dfa).with_names(&["close", "open"]).unwrap();
    let found = one.difference(&other, block(one.memory_to_compare(&other))).unwrap().unwrap();
    assert_eq!((found.word, found.first_accepts), (&[0, 1][..], true));
    assert_eq!(one.difference(&Model::new(dfa), block(999)), Ok(None));
    assert_eq!(one.word_outside(&files(), block(999)), Ok(None));
    let found = one.difference(&files(), block(999)).unwrap().unwrap();
    assert_eq!((found.word, found.first_accepts), (&[0, 1, 2][..], false));
}

#[test]
fn a_difference_is_as_short_as_the_search_of_all_pairs_finds() {
    let mut rng = Pcg32::seed_from_u64(2);
    for _ in 0..2000 {
        let one = Model::new(random_table(&mut rng)).with_names(&["a", "b", "c"]).unwrap();
        let names = [&["c", "a", "b"], &["b", "d", "a"]][rng.next_u32() as usize % 2];
        let other = Model::new(random_table(&mut rng)).with_names(names).unwrap();
        let outside = |a: &Model, b| a.word_outside(b, &mut [0; 512]).unwrap().map(<[_]>::len);
        let shortest = [outside(&one, &other), outside(&other, &one)].into_iter().flatten().min();
        let found = one.difference(&other, block(one.memory_to_compare(&other))).unwrap();
        assert_eq!(found.map(|found| found.word.len()), shortest);
        let Some(found) = found else { continue };
        let (yes, no) = if found.first_accepts { (one, other) } else { (other, one) };
        let renamed = found.word.iter().map(|&symbol| no.symbol(&*yes.name(symbol)).unwrap_or(9));
        assert!(yes.dfa().accepts(found.word) && !no.dfa().accepts(&Vec::from_iter(renamed)));
    }
}

#[test]
fn minimising_adds_up_counts_and_pruning_drops_rare_paths() {
    // The reading state twice, and a rare way back to the start.
    let dfa = table(&[
        (false, &[(0, 1)]),
        (false, &[(1, 2), (2, 3)]),
        (false, &[(0, 0), (1, 1), (2, 3)]),
        (true, &[]),
    ]);
    let model = Model::new(dfa).with_names(&NAMES).unwrap().with_trust(Some(Trust::PerTrace(0.5)));
    assert_eq!(model.prune(2, block(999)).err(), Some(Error::NoCounts));
    let model = model.with_counts(&[100, 170, 60, 1, 130, 40, 0, 0, 0, 100]).unwrap();
    assert_eq!(json(model.minimize(block(model.memory_to_prune())).unwrap()), json(model));
    assert_eq!(json(model.prune(2, block(model.memory_to_prune())).unwrap()), json(files()));
    assert_eq!(model.prune(101, block(999)).unwrap().dfa(), Dfa::EMPTY);
}

#[test]
fn each_state_shares_out_all_its_probability_and_what_it_forbids_gets_least() {
    let mut rng = Pcg32::seed_from_u64(3);
    for mode in Mode::ALL.into_iter().cycle().take(300) {
        let dfa = random_table(&mut rng);
        let counts =
            Vec::from_iter((0..dfa.edge_count() + dfa.states()).map(|_| rng.next_u32() % 4));
        let model = Model::new(dfa).with_counts(&counts).unwrap().with_mode(mode);
        let scorer = Scorer::new(model, block(Scorer::memory_for(model))).unwrap();
        for state in model.states() {
            // The last symbol stands for all that the model lacks.
            let step =
                |symbol| (dfa.next(state, symbol).is_some(), scorer.step(&mut { state }, symbol));
            let end =
                (mode == Mode::Sessions).then(|| (dfa.is_accepting(state), scorer.end(state)));
            let outcomes = Vec::from_iter((0..=dfa.alphabet() as Symbol).map(step).chain(end));
            let sum: f32 = outcomes.iter().map(|(_, surprise)| (-surprise).exp()).sum();
            assert!((sum - 1.0).abs() < 1e-5, "{sum}");
            let (allowed, forbidden): (Vec<_>, Vec<_>) = outcomes.iter().partition(|(ok, _)| *ok);
            let is_ahead = |a: &(bool, f32)| forbidden.iter().all(|b: &(bool, f32)| a.1 < b.1);
            assert!(allowed.iter().all(is_ahead));
        }
    }
}

#[test]
fn a_score_has_the_verdict_of_the_model_and_is_the_sum_of_its_surprises() {
    let mut rng = Pcg32::seed_from_u64(4);
    for (round, mode) in Mode::ALL.into_iter().cycle().take(300).enumerate() {
        let dfa = random_table(&mut rng);
        let senders = Vec::from_iter((0..50).map(|_| rng.next_u32() % 3 * 20));
        let model = Model::new(dfa).with_mode(mode);
        let model = if round % 2 == 0 { model } else { model.with_senders(&senders, "").unwrap() };
        let scorer = Scorer::new(model, block(Scorer::memory_for(model))).unwrap();
        for length in (0..8).cycle().take(40) {
            let symbols = dfa.alphabet() as u32 + 1;
            let trace = Vec::from_iter((0..length).map(|_| (rng.next_u32() % symbols) as Symbol));
            let (score, mut written) = (scorer.score(&trace), vec![9.; scorer.steps_in(&trace)]);
            scorer.write_surprises(&trace, &mut written);
            assert_eq!(score.accepted, model.accepts(&trace));
            assert_eq!(Vec::from_iter(scorer.surprises(&trace)), written);
            assert!((score.log_probability + f64::from(written.iter().sum::<f32>())).abs() < 1e-3);
        }
    }
}

#[test]
fn scores_follow_the_counts_and_rank_faults_by_their_number() {
    let scorer = Scorer::new(files(), block(Scorer::memory_for(files()))).unwrap();
    let good = scorer.score(&[0, 1, 2]);
    assert!(good.accepted && (good.log_probability - (0.75f64 * 0.25).ln()).abs() < 0.03);
    let steps: f32 = scorer.surprises(&[0, 1, 2]).sum();
    assert!((f64::from(steps) + good.log_probability).abs() < 1e-5);

    let [one, two] = [&[0, 0, 1, 2][..], &[0, 0, 1, 999, 2]].map(|trace| scorer.score(trace));
    assert!(!one.accepted && !two.accepted && two.log_probability.is_finite());
    assert!(
        two.log_probability < one.log_probability && one.log_probability < good.log_probability
    );
    // After the fault it finds its place again.
    assert!(scorer.surprises(&[1, 1, 2]).skip(1).eq(scorer.surprises(&[0, 1, 2]).skip(1)));

    let next = |prefix| Vec::from_iter(scorer.predict(prefix).map(|next| next.symbol));
    assert_eq!((next(&[0]), next(&[0, 2])), (vec![Some(1), Some(2)], vec![None]));
    assert!((scorer.predict(&[0]).next().unwrap().probability - 0.75).abs() < 0.01);
}

#[test]
fn samples_are_as_long_as_the_traces_were() {
    let polling = files().with_counts(&[10, 5000, 10, 0, 0, 10]).unwrap();
    let open =
        Model::new(table(&[(true, &[(0, 1)]), (true, &[(1, 1)])])).with_mode(Mode::OpenEnded);
    for (model, mean) in
        [(files(), 5.0), (polling, 502.0), (open.with_counts(&[10, 90, 0, 0]).unwrap(), 10.0)]
    {
        let sampler = Sampler::new(model, block(Sampler::memory_for(model))).unwrap();
        let mut rng = Pcg32::seed_from_u64(4);
        let words = Vec::from_iter((0..1000).map(|_| Vec::from_iter(sampler.word(&mut rng))));
        assert!(words.iter().all(|word| model.dfa().accepts(word)));
        let found = words.concat().len() as f64 / 1000.0;
        assert!((found / mean - 1.0).abs() < 0.1, "{found} instead of {mean}");
    }
    assert_eq!(Sampler::new(open, block(999)).err(), Some(Error::NoCounts));
}

#[test]
fn a_mealy_machine_answers_requests() {
    let model = files().with_names(&["open~ok", "read~a~b", "close~"]).unwrap().with_separator("~");
    let answer =
        |state, request| model.response(state, request).unwrap().map(|r| (r.text, r.target));
    assert_eq!(
        [answer(1, "read"), answer(1, "close"), answer(0, "read")],
        [Some(("a~b", 1)), Some(("", 2)), None]
    );
    assert_eq!(model.response(3, "open"), Err(Error::StateOutOfRange));
    assert_eq!(files().response(0, "open"), Err(Error::NotMealy));
    let torn = model.with_names(&["a~b", "a~b2", "a~c"]).unwrap();
    assert_eq!(torn.response(1, "a"), Err(Error::ConflictingResponses));
}
