//! No source file imports, directly or through others, one that imports it.
//!
//! A `mod` line is no import. A name that a crate's root only passes on is taken from its source.
//! Unit tests may import anything.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::{TokenStream, TokenTree};

const CRATES: [&str; 8] = [
    "src",
    "files/src",
    "cli/src",
    "fuzz/src",
    "bindings/c/src",
    "bindings/python/native/src",
    "examples/firmware/host/src",
    "examples/firmware/rust/src",
];
const PYTHON: &str = "bindings/python/posigram";

type Name = Vec<String>;
/// The files that each file imports.
type Imports = BTreeMap<PathBuf, BTreeSet<PathBuf>>;

fn files_in(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let within =
        |path: PathBuf| if path.is_dir() { files_in(&path, extension) } else { vec![path] };
    paths
        .flat_map(within)
        .filter(|path| path.extension().is_some_and(|it| it == extension))
        .collect()
}

/// Adds each path in `tokens` to `found`, after the `prefix` of the braces that it stands in.
fn find_paths(tokens: TokenStream, prefix: &[String], found: &mut Vec<Name>) {
    let (mut path, mut colons, mut before) = (Name::new(), 0, Name::new());
    for token in tokens {
        let is_within = |word: &str| path.last().is_some_and(|last| last == word);
        match token {
            TokenTree::Punct(mark) if mark.as_char() == ':' => {
                colons += 1;
                continue;
            }
            TokenTree::Ident(word) if colons == 2 => path.push(word.to_string()),
            TokenTree::Group(list) if colons == 2 => {
                find_paths(list.stream(), &std::mem::take(&mut path), found)
            }
            TokenTree::Group(_) if is_within("pub") => {}
            // In an inline module, `super` is the file itself.
            TokenTree::Group(body) if before == ["mod"] => {
                let mut inner = Vec::new();
                find_paths(body.stream(), &[], &mut inner);
                inner.iter_mut().filter(|it| it[0] == "super").for_each(|it| drop(it.remove(0)));
                found.extend(inner.into_iter().filter(|_| !is_within("tests")));
            }
            token => {
                before = std::mem::take(&mut path);
                found.push(before.clone());
                match token {
                    TokenTree::Ident(word) => path = [prefix, &[word.to_string()]].concat(),
                    TokenTree::Group(group) => find_paths(group.stream(), &[], found),
                    _ => {}
                }
            }
        }
        colons = 0;
    }
    found.push(path);
    found.retain(|path| path.len() > 1);
}

fn rust_imports(root: &Path) -> Imports {
    let name = |file: &Path| -> Name {
        let parts = file.strip_prefix(root).unwrap().with_extension("");
        let parts = parts.iter().map(|part| part.to_str().unwrap().to_owned());
        parts.filter(|part| part != "mod" && part != "lib").collect()
    };
    let mut modules: BTreeMap<Name, PathBuf> =
        files_in(root, "rs").into_iter().map(|file| (name(&file), file)).collect();
    modules.retain(|name, _| name.last().is_none_or(|last| last != "tests"));
    if let Some(main) = modules.remove(&vec!["main".to_owned()]) {
        modules.entry(Name::new()).or_insert(main);
    }
    let named_in = |module: &Name| -> Vec<Name> {
        let mut paths = Vec::new();
        find_paths(fs::read_to_string(&modules[module]).unwrap().parse().unwrap(), &[], &mut paths);
        let absolute = |path: Name| {
            let ups = path.iter().take_while(|part| *part == "super").count();
            match &*path[0] {
                "crate" => Some(path[1..].to_vec()),
                "self" => Some([module, &path[1..]].concat()),
                "super" => Some([&module[..module.len().checked_sub(ups)?], &path[ups..]].concat()),
                _ => Some([&module[..], &path].concat())
                    .filter(|whole| modules.contains_key(&whole[..=module.len()])),
            }
        };
        paths.into_iter().filter_map(absolute).collect()
    };
    let passed_on = named_in(&Name::new());
    let file_of = |path: Name| {
        let source = passed_on.iter().find(|it| it.last() == path.first());
        let path = source.filter(|_| !modules.contains_key(&path[..1])).unwrap_or(&path);
        (0..=path.len()).rev().find_map(|length| modules.get(&path[..length])).unwrap().clone()
    };
    let imported = |module| named_in(module).into_iter().filter(|it| !it.is_empty()).map(file_of);
    modules.iter().map(|(module, file)| (file.clone(), imported(module).collect())).collect()
}

fn python_imports(root: &Path) -> Imports {
    let imported = |file: &Path| {
        let text = fs::read_to_string(file).unwrap();
        let relative = text.lines().filter_map(|line| line.trim().strip_prefix("from ."));
        let modules = relative.flat_map(|line| match line.split_once(" import ").unwrap() {
            ("", names) => names.split(", "),
            (module, _) => module.split(", "),
        });
        modules.map(|module| root.join(module).with_extension("py")).collect()
    };
    files_in(root, "py").into_iter().map(|file| (file.clone(), imported(&file))).collect()
}

/// The shortest cycle through each file that is in one.
fn cycles(imports: &Imports) -> BTreeSet<Vec<&PathBuf>> {
    let through = |start| {
        let (mut ways, mut seen) = (vec![vec![start]], BTreeSet::new());
        while !ways.is_empty() {
            let way: Vec<&PathBuf> = ways.remove(0);
            let last = way[way.len() - 1];
            for next in imports.get(last).into_iter().flatten().filter(|&next| next != last) {
                if next == start {
                    let mut cycle = way;
                    let first = (0..cycle.len()).min_by_key(|&at| cycle[at])?;
                    cycle.rotate_left(first);
                    return Some(cycle);
                }
                ways.extend(seen.insert(next).then(|| [&way[..], &[next]].concat()));
            }
        }
        None
    };
    imports.keys().filter_map(through).collect()
}

#[test]
fn there_is_no_cycle() {
    let mut imports = python_imports(Path::new(PYTHON));
    imports.extend(CRATES.iter().flat_map(|root| rust_imports(Path::new(root))));
    let listed: Vec<_> = cycles(&imports).iter().map(|cycle| format!("{cycle:?}")).collect();
    assert!(listed.is_empty(), "each file imports the next:\n{}", listed.join("\n"));
}

#[test]
fn each_way_to_import_is_seen() {
    let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join("cycle");
    fs::create_dir_all(root.join("a")).unwrap();
    let files = [
        ("lib.rs", "mod a; mod c; pub use c::Thing;"),
        ("a/mod.rs", "mod b; fn f() { b::g() }"),
        ("a/b.rs", "pub(super) use crate::{Thing};"),
        ("c.rs", "use super::a::{self, f};"),
    ];
    files.iter().for_each(|(name, text)| fs::write(root.join(name), text).unwrap());
    let expected = ["a/b.rs", "c.rs", "a/mod.rs"].map(|name| root.join(name));
    assert_eq!(cycles(&rust_imports(&root)), [expected.iter().collect()].into());
}
