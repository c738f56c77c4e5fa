//! `posigram grammar`, and grammars as models of `check` and `generate`.

#![cfg(unix)]

mod common;

use std::fs::File;
use std::io::Read;
use std::process::{Command, Stdio};

use common::{Folder, Run};

/// A validator of lists like `( x ( x ) )`. It is an oracle if it is given no argument.
const LISTS: &str = r#"
valid() {
    depth=0 done=
    for symbol; do
        [ "$done" ] && return 1
        case $symbol in
        '(') depth=$((depth + 1)) ;;
        ')') depth=$((depth - 1)) ;;
        esac
        [ $depth -lt 0 ] && return 1
        [ $depth = 0 ] && done=yes
    done
    [ "$done" ]
}
set -f
if [ $# -gt 0 ]; then read -r line; valid $line; exit; fi
while read -r line; do valid $line && echo 1 || echo 0; done
"#;

const LISTS_EBNF: &str = "S ::= \"(\" S* \")\" | \"x\"\n";
const LISTS_BNF: &str = "<S> ::= \"(\" <A> | \"x\"\n<A> ::= \"(\" <A> <A> | \"x\" <A> | \")\"\n";

fn lists() -> Folder {
    Folder::with(&[("lists.sh", LISTS), ("good.txt", "( x ( x ) )\n\n( )\nx\n")])
}

/// Learns from `good.txt` with `options`, the last of which takes `command`.
fn learn(folder: &Folder, options: &str, command: &str) -> Run {
    Run::of(folder.command(&format!("grammar good.txt {options}")).arg(command))
}

#[test]
fn both_kinds_of_oracle_teach_the_same_grammar() {
    let run = learn(&lists(), "--oracle", "sh lists.sh").ok().says("2 nonterminals and 5 rules");
    assert_eq!(run.out, LISTS_EBNF);
    for command in ["sh lists.sh once", "sh lists.sh once <\"$1\""] {
        assert_eq!(learn(&lists(), "--epsilon 0.2 --oracle-each", command).ok().out, LISTS_EBNF);
    }
}

#[test]
fn the_json_is_a_model_for_check_and_generate() {
    let folder = lists();
    assert_eq!(learn(&folder, "-o g.json -o g.bnf --oracle", "sh lists.sh").ok().out, "");
    assert_eq!(folder.read("g.bnf"), LISTS_BNF);

    let drawn = folder.run("generate g.json -n 50 --seed 3").ok().out;
    assert_eq!(drawn, folder.run("generate g.json -n 50 --seed 3").ok().out);
    folder.write("drawn.txt", drawn);
    let drawn = File::open(folder.path("drawn.txt")).unwrap();
    assert_eq!(Run::of(folder.program("sh").arg("lists.sh").stdin(drawn)).out, "1\n".repeat(50));
    folder.run("check g.json drawn.txt good.txt").ok();

    folder.write("bad.txt", "( x ) )\n( y )\n( (\n");
    let report = folder.run("check g.json bad.txt").exits(1).out;
    assert_eq!(report.lines().count(), 3, "{report}");
    assert!(report.contains("bad.txt:2: position 2: found `y`"), "{report}");
    folder.run("convert g.json -o g.dot").fails("a grammar is written as");
}

#[test]
fn json_is_learned_from_the_parser_of_python() {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/json-grammar/compare.py");
    let run = Run::of(Command::new("python3").args(["-B", script, env!("CARGO_BIN_EXE_posigram")]));
    let printed = run.ok().out;
    assert!(
        printed.contains("agree on 100,000 texts") && printed.lines().count() < 12,
        "{printed}"
    );
}

#[test]
fn the_characters_of_json_take_few_questions_and_fit_on_a_screen() {
    let example = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/json-grammar");
    let mut command = Command::new(env!("CARGO_BIN_EXE_posigram"));
    command.current_dir(example).args(["grammar", "characters.txt", "--format", "chars"]);
    command.args(["--separator", "", "--max-queries", "70000", "--oracle", "python3 -B oracle.py"]);
    let grammar = Run::of(&mut command).ok().out;
    assert!(grammar.lines().count() <= 24 && grammar.contains("\"true\""), "{grammar}");
}

#[test]
fn it_says_what_was_tested_and_bounds_what_is_lacking_only_if_it_can() {
    let folder = lists();
    let run = learn(&folder, "-o g.json --oracle", "sh lists.sh").ok();
    run.says("Tested: it accepts the 3 examples").says("too few to bound what it lacks");
    folder.write("good.txt", folder.run("generate g.json -n 300").ok().out);
    learn(&folder, "--oracle", "sh lists.sh").ok().says("% of traces like the examples");
}

#[test]
fn a_spent_budget_prints_the_best_grammar_with_its_mistake_and_writes_no_file() {
    let folder = lists();
    let run = learn(&folder, "--max-rounds 2 -o g.json --oracle", "sh lists.sh").fails("wrongly");
    let (warning, grammar) = run.out.split_once('\n').unwrap();
    assert!(warning.starts_with("/* UNFINISHED") && warning.contains("wrongly rejects: ( "));
    assert!(grammar.starts_with("S ::= ") && !folder.path("g.json").exists());
}

#[test]
fn the_empty_trace_and_a_separator_reach_the_oracle() {
    let folder = Folder::with(&[("good.txt", "a b\nε\na b a b\n")]);
    let oracle = "grep -qxE '(a-b(-a-b)*)?'";
    let options = "--epsilon 0.2 --separator - -o g.json -o g.bnf --oracle-each";
    learn(&folder, options, oracle).ok();
    assert!(folder.read("g.bnf").starts_with("<start> ::= <S> | \"\"\n"));
    folder.write("more.txt", "ε\na b a b a b\n");
    folder.run("check g.json more.txt").ok();
}

#[test]
fn symbols_stay_text() {
    let line = r#"$(touch␣x) "\ <S> ; `id`"#;
    let folder = Folder::with(&[("good.txt", line)]);
    let options = "--epsilon 0.5 -o g.json -o g.bnf --oracle-each";
    learn(&folder, options, "grep -qxFf good.txt").ok();
    assert!(!folder.path("x").exists());
    assert!(folder.read("g.bnf").contains("<A> ::= \"\\\"\\\\\" <"), "{}", folder.read("g.bnf"));
    assert_eq!(folder.run("generate g.json -n 1").ok().out.trim_end(), line);
}

#[test]
fn a_faulty_oracle_is_named_with_its_trace() {
    let faults = [
        ("--oracle", "echo no such table >&2; exit 3", "last message was: no such table"),
        ("--oracle", "read line; echo 1", "--oracle-each"),
        ("--oracle", "no-such-program", "cannot be run"),
        ("--oracle", "while read line; do echo True; done", "it printed `True`, not 1 or 0"),
        ("--oracle", "while read line; do echo 1; echo 1; done", "out of step"),
        ("--oracle", "while read line; do echo 0; done", "good.txt:1: the oracle rejects"),
        ("--timeout 0.2 --oracle", "cat >/dev/null", "no answer came within 200ms"),
        ("--oracle-each", "no-such-program", "cannot be run"),
        ("--oracle-each", "kill -SEGV $$", "it crashed"),
        (
            "--oracle-each",
            "echo bad x >&2; grep -qv '^x'",
            "good.txt:4: the oracle rejects the example `x`\nits last message was: bad x",
        ),
        ("--timeout 0.2 --oracle-each", "sleep 600", "did not exit within 200ms"),
    ];
    for (options, command, message) in faults {
        let folder = lists();
        learn(&folder, &format!("-o g.json {options}"), command).fails(message);
        assert!(!folder.path("g.json").exists());
    }
}

#[test]
fn a_hung_oracle_is_ended_with_its_children() {
    let folder = lists();
    Run::of(folder.program("mkfifo").arg("held")).ok();
    let mut command = folder.command("grammar good.txt --timeout 1 --oracle");
    let mut child = command.arg("(sleep 600; :) 3>held; :").stderr(Stdio::null()).spawn().unwrap();
    // The read ends only when no process holds the other end.
    assert_eq!(File::open(folder.path("held")).unwrap().read(&mut [0]).unwrap(), 0);
    assert_eq!(child.wait().unwrap().code(), Some(2));
}

#[test]
fn no_oracle_outlives_a_command_that_is_killed() {
    for option in ["--oracle", "--oracle-each"] {
        let folder = lists();
        Run::of(folder.program("mkfifo").arg("held")).ok();
        let mut command = folder.command(&format!("grammar good.txt {option}"));
        let mut child = command.arg("(sleep 600; :) 3>held; :").spawn().unwrap();
        // The opening waits for the oracle, and the read for its end.
        let mut held = File::open(folder.path("held")).unwrap();
        child.kill().and_then(|()| child.wait()).unwrap();
        assert_eq!(held.read(&mut [0]).unwrap(), 0);
    }
}

#[test]
fn an_oracle_that_accepts_everything_gets_a_warning() {
    learn(&lists(), "--oracle", "while read line; do echo 1; done").ok().says("every trace valid");
}

#[test]
fn limits_and_bad_options_name_their_flag() {
    let refusals = [
        ("--max-queries 5", "budget of 5 questions (--max-queries)"),
        ("--max-rounds 2", "budget of 2 rounds (--max-rounds)"),
        ("--max-steps 50", "budget of 50 steps (--max-steps)"),
        ("--memory 700", "(--memory)"),
        ("--memory 100", "pass --memory 1KiB or more"),
        ("--epsilon 1", "between 0 and 1"),
        ("--timeout nan", "number of seconds"),
        ("-o g.dot", "a grammar is written as"),
        ("--oracle-each true", "cannot be used with"),
    ];
    for (options, message) in refusals {
        learn(&lists(), &format!("{options} --oracle"), "sh lists.sh").fails(message);
    }
    lists().run("grammar good.txt").fails("--oracle");
    learn(&Folder::with(&[("good.txt", "\n")]), "--oracle", "cat").fails("no good trace");
}

#[test]
fn a_written_grammar_may_be_ambiguous_and_have_any_names() {
    let rules = r#"[["sum", "n"], ["sum", "n", "more"], ["more", "+", "sum"], ["more", "+", "sum", "more"]]"#;
    let model = format!(r#"{{"start": "sum", "rules": {rules}}}"#);
    let folder = Folder::with(&[("g.json", &model), ("t.txt", &("n + ".repeat(200) + "n"))]);
    folder.run("check g.json t.txt").ok();
    folder.write("t.txt", "n + n n");
    assert!(folder.run("check g.json t.txt").exits(1).out.contains("position 4"));
}

#[test]
fn a_malformed_grammar_is_refused_with_its_rule() {
    let faults = [
        (r#""start": "S", "rules": 1"#, "\"rules\" is not a list"),
        (r#""rules": [["S", "a"]]"#, "\"start\""),
        (r#""start": "T", "rules": [["S", "a"]]"#, "the start `T` has no rule"),
        (r#""start": "S", "empty": 1, "rules": []"#, "\"empty\""),
        (r#""start": "S", "rules": [["S", "a"], ["S", "b", "B"]]"#, "rule 2"),
        (r#""start": "S", "rules": [["S", "a", "S", "S", "S"]]"#, "up to two nonterminals"),
        (r#""start": "S", "rules": [["S", ""]]"#, "no name"),
        (r#""start": "S", "rules": [["S", "a", "S"]]"#, "accepts no word"),
    ];
    for (members, message) in faults {
        Folder::with(&[("g.json", &format!("{{{members}}}"))])
            .run("generate g.json")
            .fails(message);
    }
}
