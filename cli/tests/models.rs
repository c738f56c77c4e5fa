//! Reading and writing models, and what other tools make of the files.

mod common;

use std::fs::File;
use std::process::Command;

use common::{Folder, GREETING, Run, is_installed};
use posigram::{Monitor, Symbol};
use posigram_files::model::Model;
use serde_json::json;

/// Names that mean something in one of the output formats, or that are easily confused.
const AWKWARD: [&str; 30] = [
    "\"",
    "\\",
    "*/",
    "<b>",
    "-->",
    "??/",
    "a\\",
    "\\n",
    "\\N",
    "&lt;",
    "R&D",
    "{x}",
    "x",
    "X",
    "#35;",
    "|",
    "`",
    "**x**",
    "%%",
    "$$x$$",
    "@name@",
    "__start0 -> s1",
    "label=\"y\"",
    "é合😀",
    "a b",
    " ",
    "two\nlines",
    "\x1b[0m",
    "ε",
    "7",
];

/// A ring with an edge for each name, and a way back from every third state.
fn ring(names: &[&str]) -> String {
    let step = |(at, name)| json!([at, name, (at + 1) % names.len()]);
    let back = (2..names.len()).step_by(3).map(|at| json!([at, names[0], at / 2]));
    let edges: Vec<_> = names.iter().enumerate().map(step).chain(back).collect();
    json!({"start": 0, "accept": [0, 3], "edges": edges}).to_string()
}

fn has_graphviz() -> bool {
    is_installed(Command::new("dot").arg("-V"))
}

/// Accepted traces of `m.json`, and then as many near misses.
fn probes(folder: &Folder) -> String {
    folder.run("generate m.json -n 200").ok().out
        + &folder.run("generate m.json -n 200 --rejected").ok().out
}

fn names(model: &str) -> Vec<String> {
    let model = Model::parse(model.as_bytes()).unwrap();
    let mut names: Vec<_> = model.symbols.names().map(String::from).collect();
    names.sort();
    names
}

#[track_caller]
fn refused(text: impl AsRef<[u8]>, words: &str) {
    let message = format!("{:#}", Model::parse(text.as_ref()).unwrap_err());
    assert!(message.contains(words), "`{words}` is not in: {message}");
}

#[test]
fn awkward_names_come_back_from_every_model_format() {
    let folder = Folder::with(&[("m.json", &ring(&AWKWARD))]);
    let mut expected = AWKWARD;
    expected.sort();
    for copy in ["c.json", "c.dfa", "c.dot", "c.att"] {
        folder.run(&format!("convert m.json -o {copy}")).ok();
        folder.run(&format!("diff m.json {copy}")).ok();
        assert_eq!(names(&folder.run_on(copy, "convert - -o -").ok().out), expected);
    }
    folder.write("t.txt", probes(&folder));
    folder.run("check c.dot t.txt").exits(1).says("200 accepted, 200 rejected");
}

#[test]
fn graphviz_shows_awkward_names_as_text() {
    if !has_graphviz() {
        return;
    }
    let folder = Folder::with(&[("m.json", &ring(&AWKWARD))]);
    folder.run("convert m.json -o m.svg -o m.dot").ok();
    let from_dot = Run::of(folder.program("dot").args(["-Tsvg", "m.dot"])).ok();
    assert_eq!(from_dot.err, "");
    for svg in [folder.read("m.svg"), from_dot.out] {
        let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
        let picture = roxmltree::Document::parse_with_options(&svg, options).unwrap();
        let texts = picture.descendants().filter(|node| node.has_tag_name("text"));
        let shown: Vec<_> = texts.map(|text| text.text().unwrap().trim()).collect();
        for name in AWKWARD {
            let name = if name == " " {
                "␣".into()
            } else {
                name.replace('\n', "␊").replace('\x1b', "␛")
            };
            assert!(shown.contains(&&*name), "{name} is not among {shown:?}");
        }
    }
}

#[test]
fn mermaid_gets_no_punctuation_from_names() {
    let folder = Folder::with(&[("m.json", &ring(&["\"", "-->", "<b>", "#35;", "a_b *c*"]))]);
    let chart = folder.run("convert m.json --print mmd").ok().out;
    for label in ["#34;", "#45;#45;#62;", "#60;b#62;", "#35;35#59;", "a_b #42;c#42;"] {
        assert!(chart.contains(&format!("|\"{label}\"|")), "{label} is not in {chart}");
    }
}

#[test]
fn pictures_bundle_parallel_edges_and_draw_traffic_thicker() {
    let folder = Folder::with(&[("m.json", GREETING)]);
    let chart = folder.run("convert m.json --print mmd").ok().out;
    assert!(chart.contains("s0 -->|\"HELO\"| s1\n  linkStyle 1 stroke-width:4.0px"), "{chart}");
    assert!(
        chart.contains("s1 -.->|\"NOOP, RSET\"| s1\n  linkStyle 3 stroke-width:1.7px"),
        "{chart}"
    );
    if has_graphviz() {
        let svg = folder.run("convert m.json --print svg").ok().out;
        assert_eq!(svg.matches("<title>s1&#45;&gt;s1</title>").count(), 1);
        assert!(svg.contains("NOOP, RSET") && svg.contains("stroke-width=\"4\""), "{svg}");
    }
}

#[test]
fn rare_paths_can_be_left_out_of_pictures_only() {
    let model = r#"{"start": 0, "accept": [1, 2], "edges": [[0, "often", 1, 50], [0, "seldom", 2, 1], [2, "loop", 2, 99]]}"#;
    let folder = Folder::with(&[("m.json", model)]);
    let chart = folder.run("convert m.json --min-count 2 --print mmd -o m.dot").ok().out;
    assert!(chart.contains("often") && chart.contains("2 edges on paths taken fewer than 2"));
    assert!(!chart.contains("seldom") && !chart.contains("loop") && !chart.contains("s2"));
    folder.run("diff m.json m.dot").ok();
}

#[test]
fn a_long_picture_repeats_its_exit_and_a_huge_one_is_refused() {
    let ladder = |rungs: usize| {
        let rung = |at| [json!([at, "on", at + 1]), json!([at, "stop", "exit"])];
        let edges: Vec<_> = (0..rungs).flat_map(rung).collect();
        json!({"start": 0, "accept": ["exit"], "edges": edges}).to_string()
    };
    let folder = Folder::with(&[("long.json", &ladder(20)), ("huge.json", &ladder(251))]);
    let chart = folder.run("convert long.json --print mmd").ok().out;
    assert_eq!(chart.matches("(((2)))").count(), 20);
    folder.run("convert huge.json -o m.svg").fails("at most 500 arrows").says("write a .dot file");
    let edges: Vec<_> = (0..600).map(|at| json!([at, "on", at + 1, 1000 - at])).collect();
    folder.write("fading.json", json!({"start": 0, "accept": [600], "edges": edges}).to_string());
    folder.run("convert fading.json --print mmd --min-count 501").fails("--min-count 502,");
    folder.run("convert fading.json --print mmd --min-count 502").ok();
}

#[test]
fn a_missing_graphviz_is_found_before_any_work() {
    let folder = Folder::with(&[("m.json", GREETING)]);
    Run::of(folder.command("convert m.json -o m.svg -o m.dot").env("PATH", folder.path("none")))
        .fails("needs `dot` from Graphviz");
    assert!(!folder.path("m.svg").exists() && !folder.path("m.dot").exists());
}

#[test]
fn aalpy_loads_the_same_language_and_its_own_file_loads_here() {
    let python = std::env::var_os("PYTHON").unwrap_or("python3".into());
    if !is_installed(Command::new(&python).args(["-c", "import aalpy"])) {
        return;
    }
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs/aalpy_round_trip.py");
    let model = ring(&["ClientHello/ServerHello & Done", "7", "-->", "<b>", "*/", "??/", "é"]);
    let folder =
        Folder::with(&[("m.json", &model.replace("[2,\"-->\"", "[1,\"a,b\",2],[2,\"-->\""))]);
    folder.write("t.txt", probes(&folder));
    for (flags, warns) in [("", true), ("--complete", false)] {
        folder.run(&format!("convert m.json -o m.dot {flags}")).ok();
        let mut aalpy = folder.program(&python);
        let run = Run::of(aalpy.args(["-Xutf8", script, "m.dot", "t.txt", "back.dot"])).ok();
        assert_eq!(run.out, "1\n".repeat(200) + &"0\n".repeat(200));
        assert_eq!(run.err.contains("not input complete"), warns);
        folder.run("diff m.json back.dot").ok();
    }
}

#[test]
fn the_c_header_agrees_with_the_library() {
    let nothing = r#"{"start": 0, "accept": [], "edges": []}"#;
    for text in [ring(&AWKWARD), nothing.into()] {
        let folder = Folder::with(&[("m.json", &text), ("g.json", GREETING)]);
        folder.run("convert m.json -o wire-2.h").ok();
        folder.run("convert g.json -o other.h").ok();
        folder.write("monitor.c", include_str!("programs/monitor.c"));
        let flags = "-std=c99 -pedantic -Wall -Wconversion -Werror monitor.c -o monitor";
        Run::of(folder.program("cc").args(flags.split(' '))).ok();

        let model = Model::parse(text.as_bytes()).unwrap();
        let lines = if text == nothing { "ε\n".into() } else { probes(&folder) };
        let (mut input, mut expected) = (String::new(), String::new());
        expected.extend(model.symbols.names().map(|name| format!("{name}\0")));
        for line in lines.lines() {
            let words = line.split(' ').filter(|_| line != "ε");
            let trace: Vec<Symbol> = words.map(|word| model.symbols.get(word).unwrap()).collect();
            input.extend(trace.iter().map(|symbol| format!(" {symbol}")).chain(["\n".into()]));
            let mut monitor = Monitor::new(model.view().dfa());
            let good = trace.iter().filter(|&&symbol| monitor.push(symbol)).count();
            expected += &format!("{good} {}\n", u8::from(monitor.end()));
        }
        folder.write("input", input);
        let input = File::open(folder.path("input")).unwrap();
        assert_eq!(Run::of(folder.program(folder.path("monitor")).stdin(input)).ok().out, expected);
    }
}

#[test]
fn a_macro_of_the_c_header_means_its_own_symbol() {
    let folder = Folder::with(&[("m.json", &ring(&["+", "-", "1", "0"]))]);
    let header = folder.run("convert m.json --print h").ok().out;
    let value = |name: &str| {
        let mut lines = header.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
        lines.find(|words| words.starts_with(&["#define", name])).map(|words| words[2].to_owned())
    };
    assert_eq!(value("MODEL_SYMBOL_1").unwrap().trim_end_matches('u'), "2", "{header}");
    assert_eq!(value("MODEL_SYMBOL_0").unwrap().trim_end_matches('u'), "3", "{header}");
}

#[test]
fn complete_adds_one_sink_and_loading_takes_it_away() {
    let folder = Folder::with(&[("m.json", GREETING)]);
    folder.run("convert m.json --complete -o c.json").ok();
    let complete: serde_json::Value = serde_json::from_str(&folder.read("c.json")).unwrap();
    assert_eq!(complete["edges"].as_array().unwrap().len(), 4 * 4);
    assert_eq!(complete["edges"][1], json!([0, "NOOP", 3]));
    assert_eq!(Model::parse(&folder.bytes("c.json")).unwrap().size(), "3 states, 4 edges");
    folder.run("diff m.json c.json").ok();
}

#[test]
fn the_table_shows_counts_and_thin_edges() {
    let table = Folder::with(&[("m.json", GREETING)]).run("convert m.json").ok().out;
    let expected = "\
state  symbol  next  count
    0  HELO       1     90
    1  NOOP       1      9  thin
       RSET       1      1  thin
       QUIT       2     90
    2  (end)
";
    assert_eq!(table, expected);
}

#[test]
fn models_of_other_tools_load() {
    let expected =
        Model::parse(br#"{"start":0,"accept":[1],"edges":[[0,"a",1],[1,"7",0]]}"#).unwrap();
    let others = [
        r#"{"start": 90, "accept": [4, 5], "edges": [[90, "a", 4, 0.5, {}], [4, 7, 90]], "by": "x"}"#,
        "\u{feff}{\"start\": \"p\", \"accept\": [\"q\"],\r\n\"edges\": [[\"p\",\"a\",\"q\"],[\"q\",\"7\",\"p\"]]}",
        "digraph g {\n\ts0 [shape=\"circle\" label=\"0\"];\n\ts1 [shape=\"doublecircle\" label=\"1\"];\n\
         \ts0 -> s1 [label=\"a\"];\n\ts1 -> s0 [label=\"7\"];\n\n\
         __start0 [label=\"\" shape=\"none\" width=\"0\"];\n__start0 -> s0;\n}\n",
        "/* by hand */ digraph { rankdir=LR; node [shape=doublecircle]; \"the end\"\n\
         node [shape=circle] // the rest\n__start0->p p->\"the end\"[label=a] \"the end\"->p[label=7] }",
        "digraph { in [shape=point]; in -> p; subgraph { q [label=<q<sub>1</sub>>, shape=doubleoctagon] }\n\
         p:e -> q [label=a]; q -> p [label=<7>] }",
        "5\t3\ta\ta\t0.5\n3\t5\t7\t7\n3\t1.25\n",
    ];
    for text in others {
        let model = Model::parse(text.as_bytes()).unwrap();
        assert_eq!(model.as_bytes(), expected.as_bytes(), "{text}");
        assert!(model.symbols.names().eq(["a", "7"]));
    }
}

#[test]
fn a_faulty_model_is_refused_with_its_cause() {
    refused("", "empty");
    refused("HELO QUIT\n", "the model comes first");
    refused("{\"start\": 0,\n\"accept\": [1,", "line 2");
    refused(r#"{"start": 0, "edges": []}"#, "\"accept\"");
    refused(r#"{"start": 0, "accept": [], "edges": [[0, "a"]]}"#, "[FROM, SYMBOL, TO]");
    refused(
        r#"{"start": 0, "accept": [], "edges": [[0, "a", 0], [0, "a", 1]]}"#,
        "two edges for `a`",
    );
    let chain: Vec<_> = (0..65_535).map(|state| json!([state, "a", state + 1])).collect();
    refused(
        json!({"start": 0, "accept": [], "edges": chain}).to_string(),
        "more than 65535 states",
    );

    refused("digraph { a [shape=doublecircle] }", "__start0");
    refused("digraph {\n__start0 -> a\na -> b\n}", "an edge has no label");
    refused("digraph { __start0 -> a; a -> b [label=in] }", "neither a DFA nor a Mealy");
    refused("digraph {\n__start0 -> a\na -> b [label=\"x\\ny\"] }", "line 3");
    refused("digraph { __start0 -> a; a -> { b c } }", "an edge to a subgraph");
    let dfa =
        |edge: &str| format!("digraph {{ s [shape=point]; s -> p; p [peripheries=2]; {edge} }}");
    refused(dfa("p -> p [label=\"( / push(()\"]"), "pushdown");
    refused(dfa("p -> p [label=ε]"), "reads nothing");
    refused(dfa("p -> p [label=<<b>x</b>>]"), "HTML markup");
    refused(dfa("s -> q"), "two start states");
    refused("0\t1\t<eps>\n1\n", "fstrmepsilon");
    refused("0\t1\t7\n1\t2\t0\n2\n", "fstrmepsilon");
    refused("0\t1\ta\n0\t0\ta\n1\n", "line 2");
    refused("digraph { __start0 -> a; a [shape=doublecircle]", "cut off");

    let folder = Folder::with(&[("m.json", GREETING)]);
    folder.run("convert m.json -o m.dfa").ok();
    let mut bytes = folder.bytes("m.dfa");
    refused(&bytes[..bytes.len() - 1], "cut off");
    *bytes.last_mut().unwrap() ^= 1;
    refused(bytes, "checksum");
}
