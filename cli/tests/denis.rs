//! `learn --method denis` and `generate --source`.

mod common;

use std::collections::BTreeSet;

use common::Folder;

/// open (read | seek read)* close
const TARGET: &str = r#"{"start": 0, "accept": [3], "edges": [
    [0, "open", 1], [1, "read", 1], [1, "seek", 2], [2, "read", 1], [1, "close", 3]]}"#;

/// A folder with `target.json`, and `count` traces of it in `traces.txt`.
fn sample(source: &str, count: usize) -> Folder {
    let folder = Folder::with(&[("target.json", TARGET)]);
    let drawn = folder.run(&format!("generate target.json --source {source} -n {count}")).ok();
    folder.write("traces.txt", drawn.out);
    folder
}

fn learn(flags: &str) -> String {
    format!("learn traces.txt --method denis -o model.json {flags}")
}

#[test]
fn it_learns_exactly_from_the_simple_source_and_from_the_walk() {
    for source in ["simple", "walk"] {
        let folder = sample(source, 10_000);
        for flags in ["4", "7", "4 --memory 8KiB", "4 --threshold 0.05 --memory 8KiB"] {
            folder.run(&learn(&format!("--max-states {flags}"))).ok();
            folder.run("diff model.json target.json").ok();
        }
    }
}

#[test]
fn neither_the_order_of_a_file_nor_counting_its_traces_matters() {
    let folder = sample("walk", 3000);
    let learn = "--method denis --max-states 4 -o model.json --teaching-set set.txt";
    let outcome = |file: &str| {
        let run = folder.run(&format!("learn {file} {learn}")).ok();
        folder.run("diff model.json target.json").ok();
        let summary = run.err.lines().find(|line| line.starts_with("Phase one")).unwrap();
        (summary.to_owned(), BTreeSet::from_iter(folder.read("set.txt").lines().map(String::from)))
    };
    let drawn = folder.read("traces.txt");
    let mut lines = Vec::from_iter(drawn.lines());
    lines.sort_unstable_by(|a, b| b.cmp(a));
    folder.write("sorted.txt", lines.join("\n"));
    let counted = lines.chunk_by(|a, b| a == b).map(|run| format!("{:7} {}\n", run.len(), run[0]));
    folder.write("counted.txt", String::from_iter(counted));
    assert_eq!(outcome("sorted.txt"), outcome("traces.txt"));
    assert_eq!(outcome("counted.txt --count 1"), outcome("traces.txt"));
}

#[test]
fn the_traces_that_it_asks_for_are_enough() {
    let message = sample("walk", 30).run(&learn("--max-states 4")).fails("no threshold works").err;
    let (_, advice) = message.split_once("Give more traces: about ").unwrap();
    let folder =
        sample("walk", advice.split(' ').next().unwrap().replace(',', "").parse().unwrap());
    folder.run(&learn("--max-states 4")).ok();
    folder.run("diff model.json target.json").ok();
}

#[test]
fn phase_one_takes_n1_traces_or_half_of_them() {
    let folder = Folder::new();
    let learn = "learn - --method denis --max-states 2";
    // For two states and two letters, N1 is 129.
    for (repeats, shares) in
        [(50, "100 traces, and phase two 100"), (250, "129 traces, and phase two 871")]
    {
        folder.write("traces.txt", "b\na b\na a b\nb\n".repeat(repeats));
        folder.run_on("traces.txt", &format!("{learn} --threshold 0.5")).says(shares);
    }
}

#[test]
fn it_writes_the_teaching_set() {
    let folder = Folder::with(&[("traces.txt", "a b\na b\n")]);
    folder.run(&learn("--max-states 3 --teaching-set set.txt")).ok();
    assert_eq!(folder.read("set.txt"), "ε\ta b\na\tb\na b\tε\n");
    folder.run(&learn("--max-states 3 --teaching-set traces.txt")).fails("is also an input");
}

#[test]
fn only_good_traces_are_examples() {
    let folder = Folder::with(&[("traces.dat", "3 2\n1 1 a\n0 1 b\n1 1 a\n")]);
    folder.run("learn traces.dat --method denis --max-states 2 -o model.json").ok();
    folder.run("check model.json traces.dat").ok();
}

#[test]
fn a_failure_says_what_to_change_and_writes_nothing() {
    let folder = sample("simple", 2000);
    let fails = |flags: &str, fault, advice| {
        folder.run(&learn(&format!("{flags} --teaching-set set.txt"))).fails(fault).says(advice);
        assert!(!folder.path("model.json").exists() && !folder.path("set.txt").exists());
    };
    fails(
        "--max-states 4 --threshold 0.001",
        "not a positive teaching set",
        "Leave out --threshold",
    );
    fails("--max-states 3 --threshold 0.2", "more than 3 states", "raise --max-states");
    fails("--max-states 3", "no threshold works", "finds 4 states in these traces: raise");
    fails("--max-states 4 --memory 700", "would in", "raise --memory");
}

#[test]
fn a_part_of_the_language_is_refused_with_a_trace_that_it_lacks() {
    let folder = Folder::with(&[("traces.txt", &("a\n".repeat(99) + "b c\n"))]);
    folder.run(&learn("--max-states 3 --threshold 0.5")).fails("rejects `b c` at traces.txt:100");
}

#[test]
fn the_memory_that_it_asks_for_is_enough() {
    let folder = sample("simple", 10_000);
    let flags = "--max-states 4 --threshold 0.05 --memory";
    let message = folder.run(&learn(&format!("{flags} 800"))).exits(2).err;
    let (before, _) = message.split_once(" bytes)").unwrap();
    folder.run(&learn(&format!("{flags} {}", before.rsplit('(').next().unwrap()))).ok();
}

#[test]
fn wrong_flags_and_too_few_traces_are_named() {
    let folder = Folder::with(&[("traces.txt", "a\n")]);
    folder.run(&learn("")).fails("needs --max-states");
    folder.run(&learn("--max-states 0")).fails("--max-states: ");
    for threshold in ["0", "-1", "1.5", "NaN"] {
        folder
            .run(&learn(&format!("--max-states 2 --threshold {threshold}")))
            .fails("--threshold: ");
    }
    folder.run(&learn("--max-states 2")).fails("each of its two phases, and found 1");
    folder.run("learn traces.txt --threshold 0.1").fails("--method denis");
}

#[test]
fn each_source_is_seeded_and_gives_traces_of_the_model() {
    let mut outputs = vec![];
    for source in ["walk", "simple", "blind"] {
        let folder = sample(source, 50);
        folder.run("check target.json traces.txt").ok();
        for seed in [0, 1] {
            let again =
                folder.run(&format!("generate target.json --source {source} -n 50 --seed {seed}"));
            assert_eq!(again.out == folder.read("traces.txt"), seed == 0);
            assert!(again.out.lines().count() == 50 && !outputs.contains(&again.out));
            outputs.push(again.out);
        }
        folder.write("empty.json", r#"{"start": 0, "accept": [], "edges": []}"#);
        folder.run(&format!("generate empty.json --source {source}")).fails("accepts no");
    }
}
