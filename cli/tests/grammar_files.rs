//! Grammars in `convert` and `diff`.

mod common;

use std::fs::File;
use std::process::Command;

use common::{Folder, Run, is_installed};
use serde_json::{Value, json};

/// Lists of `atoms` and of lists, with commas between.
fn lists(atoms: &[&str], separator: &str) -> String {
    let mut rules = vec![json!(["S", "[", "A"]), json!(["A", "[", "A", "B"]), json!(["A", "]"])];
    rules.extend([json!(["B", ",", "S", "B"]), json!(["B", "]"])]);
    rules.extend(atoms.iter().flat_map(|atom| [json!(["S", atom]), json!(["A", atom, "B"])]));
    json!({"start": "S", "separator": separator, "rules": Value::from(rules)}).to_string()
}

#[test]
fn each_dialect_has_loops_options_and_classes() {
    let folder = Folder::with(&[("g.json", &lists(&["0", "1", "2", "x"], ""))]);
    let ebnf = "S ::= \"[\" (S (\",\" S)*)? \"]\" | [0-2x]\n";
    assert_eq!(folder.run("convert g.json").ok().out, ebnf);
    folder.run("convert g.json -o g.ebnf -o g.lark -o Lists.g4 -o copy.json").ok();
    assert_eq!(folder.read("g.ebnf"), ebnf);
    assert_eq!(folder.read("g.lark"), folder.run("convert copy.json --print lark").ok().out);
    assert_eq!(
        folder.read("Lists.g4"),
        "grammar Lists;\n\nstart : s EOF ;\n\
         s : '[' (s (',' s)*)? ']' | '0' | '1' | '2' | 'x' ;\n\nUNKNOWN : . ;\n"
    );
    folder.run("convert g.json -o grammar.g4").fails("call the file Grammar.g4");
    folder.run("convert g.json -o my-lists.g4").fails("names a grammar after its file");
    folder.run("convert g.json --complete").fails("a grammar has no --complete");
    folder.run("convert g.json -o g.json").fails("is also an input");
}

#[test]
fn lark_loads_the_same_language() {
    let python = std::env::var_os("PYTHON").unwrap_or("python3".into());
    if !is_installed(Command::new(&python).args(["-c", "import lark"])) {
        return;
    }
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs/lark_verdicts.py");
    let characters = ["\"", "\\", "/", "^", "-", "'", "é", "😀", "a", "b", "c", "."];
    let words = ["\"key\"", "a", "a.b", "//", "%ignore", "\\n", "é"];
    for (atoms, separator) in [(&characters[..], ""), (&words[..], " ")] {
        let folder = Folder::with(&[("g.json", &lists(atoms, separator))]);
        folder.run("convert g.json -o g.lark").ok();
        let (mut texts, mut verdicts) = (String::new(), String::new());
        for atom in atoms.iter().chain(&["z"]) {
            let valid: [&[&str]; 2] = [&[atom], &["[", "[", "]", ",", atom, ",", atom, "]"]];
            let invalid: [&[&str]; 2] = [&[atom, atom], &["[", atom, ",", "]"]];
            for (traces, is_valid) in [(valid, *atom != "z"), (invalid, false)] {
                texts.extend(traces.map(|trace| trace.join(separator) + "\n"));
                verdicts += if is_valid { "1\n1\n" } else { "0\n0\n" };
            }
        }
        folder.write("texts.txt", texts);
        let mut lark = folder.program(&python);
        lark.args(["-X", "utf8", script, "g.lark"]);
        let run = Run::of(lark.stdin(File::open(folder.path("texts.txt")).unwrap())).ok();
        assert_eq!(run.out, verdicts, "{}", folder.read("g.lark"));
    }
}

#[test]
fn diff_finds_a_trace_that_tells_grammars_apart_or_says_that_it_proves_nothing() {
    let flat = r#"{"start": 0, "accept": [2], "edges": [[0, "x", 2], [0, "[", 1], [1, "]", 2]]}"#;
    let folder = Folder::with(&[
        ("a.json", &lists(&["x", "y"], " ")),
        ("b.json", &lists(&["y", "x"], " ")),
        ("c.json", &lists(&["x", "z"], " ")),
        ("flat.json", flat),
    ]);
    folder.run("diff a.json b.json").ok().says("no proof");
    let report = folder.run("diff a.json c.json").exits(1).out;
    assert_eq!(report, "only a.json accepts: y\nonly c.json accepts: z\n");
    assert_eq!(folder.run("diff flat.json c.json").exits(1).out, "only c.json accepts: z\n");
}
