//! What OpenFst, FlexFringe, AALpy, LearnLib, Mermaid and grep give and take.

mod common;

use std::process::Command;

use common::{Folder, GREETING, Run, SMTP, is_installed};
use posigram_files::model::Model;
use serde_json::json;

/// A lock that opens once.
const LOCK: &str = r#"{"start": 0, "accept": [0, 1], "mode": "open-ended", "mealy": "~", "edges":
    [[0, "push~stuck", 0], [0, "key~a/b", 1], [1, "push~opens", 1], [1, "key~stuck", 1]]}"#;

fn chain(names: impl Iterator<Item = String>) -> String {
    let edges: Vec<_> = names.enumerate().map(|(at, name)| json!([at, name, at + 1])).collect();
    json!({"start": 0, "accept": [edges.len()], "edges": edges}).to_string()
}

#[test]
fn openfst_compiles_our_text_and_finds_the_same_language() {
    if !is_installed(Command::new("sh").args(["-c", "command -v fstcompile"])) {
        return;
    }
    let awkward =
        chain(["a b", "<eps>", "0", "7", "two\nlines", "é"].into_iter().map(String::from));
    let folder = Folder::with(&[("t.txt", SMTP), ("awkward.json", &awkward)]);
    let shell = |script: &str| Run::of(folder.program("sh").args(["-ec", script]));
    let compile = |name: &str| {
        shell(&format!("fstcompile --acceptor --isymbols=m.syms {name}.att {name}.fst")).ok();
    };
    folder.run("learn t.txt -o smtp.json").ok();
    for model in ["awkward.json", "smtp.json"] {
        folder.run(&format!("convert {model} -o m.att -o m.syms")).ok();
        folder.run(&format!("convert {model} --complete -o complete.att")).ok();
        ["m", "complete"].into_iter().for_each(compile);
        shell("fstconnect complete.fst | fstminimize | fstequivalent m.fst -").ok();
        shell("fstminimize m.fst | fstprint --acceptor --isymbols=m.syms >back.att").ok();
        folder.run(&format!("diff {model} back.att")).ok();
    }
    folder.run("convert smtp.json --prune 100 -o pruned.att").ok();
    compile("pruned");
    shell("fstequivalent m.fst pruned.fst").exits(2);
}

#[test]
fn flexfringes_json_loads_with_its_counts() {
    let node = |id, ends, passages| json!({"id": id, "data": {"total_final": ends, "trans_counts": passages}});
    let edge = |source, name, target| json!({"source": source, "name": name, "target": target});
    let document = json!({
        "types": ["1"],
        "alphabet": ["a", "b"],
        "nodes": [node(-1, 0, json!({"a": "12"})), node(4, 12, json!({"b": "30", "a": "1"}))],
        "edges": [edge("-1", "a", "4"), edge("4", "b", "4"), edge("4", "a", "9")],
    });
    let folder = Folder::with(&[("ff.json", &document.to_string())]);
    let written = folder.run("convert ff.json -o -").ok().says("left out 1 edge").out;
    let model: serde_json::Value = serde_json::from_str(&written).unwrap();
    assert_eq!(model["edges"], json!([[0, "a", 1, 12], [1, "b", 1, 30]]));
    assert_eq!(model["ends"], json!([[1, 12]]));
}

#[test]
fn grep_accepts_by_the_regular_expression_what_the_model_accepts() {
    let awkward = chain(["a.b", "(", "x|y*", "\\", "^$"].into_iter().map(String::from));
    let even = r#"{"start": 0, "accept": [0], "edges": [[0, "a", 1], [1, "a", 0], [1, "b", 1]]}"#;
    for model in [GREETING, &awkward, even] {
        let folder = Folder::with(&[("m.json", model)]);
        let good = folder.run("generate m.json -n 100").ok().out;
        folder.write("t.txt", folder.run("generate m.json -n 100 --rejected").ok().out + &good);
        folder.run("convert m.json -o m.regex").ok();
        assert_eq!(Run::of(folder.program("grep").args(["-Ef", "m.regex", "t.txt"])).out, good);
    }
    let folder = Folder::with(&[("m.json", &chain((0..3000).map(|at| format!("step{at}"))))]);
    folder.run("convert m.json --print regex").fails("--prune");
}

#[test]
fn a_mealy_machine_comes_back_from_each_format_and_answers() {
    let folder = Folder::with(&[("m.json", LOCK), ("t.txt", "push key push\nkey knock key\n")]);
    for copy in ["c.json", "c.dfa", "c.dot"] {
        folder.run(&format!("convert m.json -o {copy}")).ok();
        folder.run(&format!("diff m.json {copy}")).ok();
        let answers = folder.run(&format!("respond {copy} t.txt")).exits(1);
        assert_eq!(answers.says("t.txt:2: `knock`").out, "stuck a/b opens\na/b\n");
    }
    let plain = Model::parse(br#"digraph { p -> p [label="in / out"]; __start0 -> p }"#).unwrap();
    assert_eq!(plain.view().separator(), Some("/"));
    assert!(plain.symbols.names().eq(["in/out"]) && plain.view().accepts(&[]));
    folder.write("g.json", GREETING);
    folder.run("respond g.json t.txt").fails("no Mealy machine");
}

#[test]
fn aalpy_loads_a_mealy_machine_and_its_own_file_loads_here() {
    let python = std::env::var_os("PYTHON").unwrap_or("python3".into());
    if !is_installed(Command::new(&python).args(["-c", "import aalpy"])) {
        return;
    }
    let folder = Folder::with(&[("m.json", LOCK), ("t.txt", "push key push key\n")]);
    folder.run("convert m.json -o m.dot").ok();
    let script = "from aalpy.utils import *\n\
        m = load_automaton_from_file('m.dot', 'mealy')\n\
        print(*m.execute_sequence(m.initial_state, ['push', 'key', 'push', 'key']))\n\
        save_automaton_to_file(m, 'back.dot')";
    let run = Run::of(folder.program(&python).args(["-c", script])).ok();
    assert_eq!(run.out.lines().next(), Some("stuck a/b opens stuck"));
    assert_eq!(folder.run("respond back.dot t.txt").ok().out, "stuck a/b opens stuck\n");
}

#[test]
fn names_that_aalpy_or_learnlib_would_misread_get_a_warning() {
    let folder = Folder::with(&[("m.json", &chain(["01", "1"].into_iter().map(String::from)))]);
    folder.run("convert m.json -o m.dot").ok().says("`01` and `1`");
    for (model, name) in [(LOCK.into(), "`key~a/b`"), (chain(["合".into()].into_iter()), "`合`")]
    {
        folder.write("m.json", model);
        folder.run("convert m.json -o m.dot").ok().says("LearnLib").says(name);
    }
}

#[test]
fn dot_has_no_number_without_quotes_which_learnlib_would_refuse() {
    let dot = Folder::with(&[("m.json", GREETING)]).run("convert m.json --print dot").ok().out;
    let bare: String = dot.split('"').step_by(2).collect();
    assert!(dot.contains("penwidth="));
    assert!(!bare.split('=').any(|value| value.starts_with(|c: char| c.is_ascii_digit())), "{dot}");
}

#[test]
fn mermaid_gets_only_what_it_draws() {
    let chart =
        |model: String| Folder::with(&[("m.json", &model)]).run("convert m.json --print mmd");
    assert!(!chart(chain(["set direction LR".into()].into_iter())).ok().out.contains("direction"));
    chart(chain((0..499).map(|at| format!("e{}", at % 7)))).ok();
    chart(chain((0..500).map(|at| format!("e{}", at % 7)))).fails("500 arrows");
    chart(chain((0..400).map(|at| format!("{at:0>120}")))).fails("50,000 bytes");
}
