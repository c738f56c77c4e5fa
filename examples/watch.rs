//! Learns from one file of traces in 8 KiB, checks another file against the model, and saves it in
//! the format of each extension.
//!
//!     cargo run --example watch GOOD NEW model.dfa model.dot

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use posigram::learner::{Learner, Settings};
use posigram::memory::words;
use posigram::model::SymbolTable;
use posigram::{Model, Monitor, Symbol};

fn main() -> Result<(), Box<dyn Error>> {
    let [good, new, outputs @ ..] = &env::args().skip(1).collect::<Vec<_>>()[..] else {
        return Err("usage: watch GOOD NEW OUT...".into());
    };
    let (mut block, mut room) = ([0; words(8 * 1024)], [0; words(16 * 1024)]);
    let mut learner = Learner::new(&mut block, Settings::default())?;
    let mut symbols = SymbolTable::new(&mut room);
    for line in fs::read_to_string(good)?.lines() {
        line.split_whitespace().try_for_each(|name| learner.push(symbols.intern(name)?))?;
        learner.end()?;
    }
    let model = learner.model()?.with_names(&symbols)?;

    let mut monitor = Monitor::new(model.dfa());
    for (index, line) in fs::read_to_string(new)?.lines().enumerate() {
        let trace = line.split_whitespace().map(|name| symbols.find(name).unwrap_or(Symbol::MAX));
        let right = trace.take_while(|&symbol| monitor.push(symbol)).count();
        if !monitor.end() {
            println!("line {} goes wrong at position {}", index + 1, right + 1);
        }
    }
    outputs.iter().try_for_each(|path| save(model, Path::new(path)))
}

fn save(model: Model, path: &Path) -> Result<(), Box<dyn Error>> {
    let (mut bytes, mut block) = (Vec::new(), vec![0; words(model.memory_to_write())]);
    let write = |part: &[u8]| {
        bytes.extend_from_slice(part);
        Ok(())
    };
    match path.extension().and_then(|extension| extension.to_str()) {
        Some("dfa") => model.save(write),
        Some("json") => model.write_json(write),
        Some("dot") => model.write_dot(write),
        Some("att") => model.write_att(write),
        Some("syms") => model.write_att_symbols(write),
        Some("mmd") => model.write_mermaid(0, &mut block, write),
        Some("h") => model.write_header("model", &mut block, write),
        _ => return Err("unknown extension".into()),
    }?;
    Ok(fs::write(path, bytes)?)
}
