//! Runs the commands of `docs/recipes.md`, and compares what they print.

use std::process::Command;

use crate::common::{Folder, Run, is_installed};
use crate::packets::{RAW_IP, has_tshark, mail, pcap, plc};

const PAGE: &str = include_str!("../../../docs/recipes.md");
const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../samples/");

#[test]
fn each_recipe_prints_what_the_manual_shows() {
    if !has_tshark() || !is_installed(Command::new("dot").arg("-V")) {
        return;
    }
    let folder = Folder::new();
    folder.write("mail.pcap", pcap(RAW_IP, &mail(25)));
    folder.write("plc.pcap", pcap(RAW_IP, &plc()));
    let recipes: Vec<_> = PAGE.split("\n$ posigram ").skip(1).collect();
    assert!(recipes.len() > 10);
    for recipe in recipes {
        let mut lines = recipe.lines().take_while(|line| *line != "```");
        let line = lines.next().unwrap();
        let parts = line.split('\'').enumerate();
        let words = parts.flat_map(|(rank, part)| match rank % 2 {
            0 => part.split_whitespace().collect(),
            _ => vec![part],
        });
        let args = words.map(|word| word.replace("samples/", SAMPLES));
        let run = Run::of(folder.command("").args(args)).ok();
        let shown: String = lines.map(|line| format!("{line}\n")).collect();
        match shown.strip_suffix("...\n") {
            Some(start) => assert!(run.out.starts_with(start), "{line}\n{}", run.out),
            None => assert_eq!(run.out, shown, "{line}"),
        }
        if let Some((_, picture)) = line.split_once(" -o ") {
            assert!(folder.read(picture).contains("<svg"), "{line}");
        }
    }
}
