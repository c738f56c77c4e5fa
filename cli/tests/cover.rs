//! `generate --cover`.

mod common;

use common::{Folder, GREETING};

#[test]
fn the_suite_is_marked_as_the_model_judges_and_finds_a_wrong_edge() {
    let wrong = GREETING.replace(r#""RSET", 1"#, r#""RSET", 0"#);
    let folder = Folder::with(&[("m.json", GREETING), ("wrong.json", &wrong)]);
    let suite = folder.run("generate m.json --cover").ok().says("up to 3 states").out;
    assert!(suite.starts_with("-\n") && suite.contains("+ HELO QUIT\n"), "{suite}");
    folder.write("suite.stamina", &suite);
    folder.run("check m.json suite.stamina").ok();
    folder.run("check wrong.json suite.stamina").exits(1);
    let larger = folder.run("generate m.json --cover=1").ok().says("up to 4 states").out;
    assert!(larger.len() > 3 * suite.len());
}

#[test]
fn a_mealy_machine_gives_requests_with_their_responses() {
    let lock = r#"{"start": 0, "accept": [0, 1], "edges":
        [[0, "key/ok", 1], [0, "open/no way", 0], [1, "open/ok", 1]]}"#;
    let folder = Folder::with(&[("lock.json", lock)]);
    folder.run("convert lock.json --mealy -o m.json").ok();
    let suite = folder.run("generate m.json --cover").ok().says("3 tests of 7 symbols").out;
    assert_eq!(suite, "- key/ok key/?\n- key/ok open/ok key/?\n+ open/no␣way key/ok\n");
}

#[test]
fn what_has_no_suite_or_a_huge_one_is_refused() {
    let stream = GREETING.replacen('{', r#"{"mode": "stream", "#, 1);
    let folder = Folder::with(&[("m.json", GREETING), ("stream.json", &stream)]);
    assert_eq!(folder.run("generate m.json --cover=20").fails("would have at least").out, "");
    folder.run("generate stream.json --cover").fails("no common start");
    folder.run("generate m.json --cover -n 5").fails("cannot be used with");
}
