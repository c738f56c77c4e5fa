//! Learns from one file of traces in 8 KiB, saves the model, and checks another file against it.
//!
//!     cargo run --example watch GOOD NEW MODEL.dfa

use std::error::Error;
use std::{env, fs};

use posigram::learner::{Learner, Settings};
use posigram::{ModelFile, Monitor, Symbol};

fn main() -> Result<(), Box<dyn Error>> {
    let [good, new, saved] = &env::args().skip(1).collect::<Vec<_>>()[..] else {
        return Err("usage: watch GOOD NEW MODEL.dfa".into());
    };
    let mut names: Vec<String> = Vec::new();
    let mut number = |name: &str| {
        let known = names.iter().position(|known| known == name);
        known.unwrap_or_else(|| {
            names.push(name.into());
            names.len() - 1
        }) as Symbol
    };

    let mut block = [0; posigram::memory::words(8 * 1024)];
    let mut learner = Learner::new(&mut block, Settings::default())?;
    for line in fs::read_to_string(good)?.lines() {
        line.split_whitespace().try_for_each(|name| learner.push(number(name)))?;
        learner.end()?;
    }
    let model = learner.model()?.dfa();

    let mut monitor = Monitor::new(model);
    for (index, line) in fs::read_to_string(new)?.lines().enumerate() {
        let right = line.split_whitespace().take_while(|name| monitor.push(number(name))).count();
        if !monitor.end() {
            println!("line {} goes wrong at position {}", index + 1, right + 1);
        }
    }

    let mut bytes = Vec::new();
    ModelFile::save(model, &names, |part| {
        bytes.extend(part);
        Ok(())
    })?;
    Ok(fs::write(saved, bytes)?)
}
