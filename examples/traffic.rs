//! Learns from events with senders, times and payloads, and goes on where its last run stopped.
//! `traffic.c` is the same in C, and describes the input and the features.
//!
//!     cargo run --example traffic STATE MODEL [FEATURE...] <EVENTS

use std::error::Error;
use std::{env, fs, io};

use posigram::model::Mode;
use posigram::traffic::{Room, Senders, Settings, Traffic};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = Vec::from_iter(env::args().skip(1));
    let [state, model, features @ ..] = &arguments[..] else {
        return Err("usage: traffic STATE MODEL [FEATURE...] <EVENTS".into());
    };
    let mut settings = Settings::default();
    for feature in features {
        match feature.as_str() {
            "open-ended" => settings.mode = Mode::OpenEnded,
            "stream" => settings.mode = Mode::Stream,
            "per-name" => settings.senders = Senders::Named,
            "per-symbol" => settings.senders = Senders::Each,
            "timing" => settings.timing = true,
            "payload" => settings.payload = 64,
            _ => {}
        }
    }
    let room = Room::ample(1 << 24);
    let mut block = vec![0; Traffic::memory_for(&settings, &room) / 4];
    let mut traffic = match fs::read(state) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            Traffic::new(&mut block, &settings, &room)?
        }
        snapshot => Traffic::restore(&mut block, &settings, &room, &snapshot?)?,
    };
    for feature in features {
        match (feature.as_str(), feature.strip_prefix("max-states=").map(str::parse).transpose()?) {
            (_, Some(states)) => traffic.configure(|learner| learner.set_max_states(states))?,
            ("noise", _) => traffic.configure(|learner| learner.set_noise(None))?,
            ("mealy", _) => traffic.set_mealy("/")?,
            _ => {}
        }
    }

    for line in io::stdin().lines() {
        take(&mut traffic, &line?)?;
    }

    let mut block = vec![0; traffic.memory_for_model()? / 4];
    let (mut saved, mut snapshot) = (Vec::new(), Vec::new());
    traffic.model(&mut block)?.save(append_to(&mut saved))?;
    traffic.save(append_to(&mut snapshot))?;
    Ok(fs::write(model, saved).and_then(|()| fs::write(state, snapshot))?)
}

fn take(traffic: &mut Traffic, line: &str) -> Result<(), Box<dyn Error>> {
    match Vec::from_iter(line.split_whitespace())[..] {
        [] => traffic.end(0),
        ["-", ref names @ ..] => {
            let trace =
                Result::<Vec<_>, _>::from_iter(names.iter().map(|it| traffic.symbol(it, None)));
            traffic.feed_bad(&trace?)?;
        }
        [time, name, ref rest @ ..] => {
            let digits = rest.first().copied().unwrap_or_default();
            let bytes = (0..digits.len() / 2).filter_map(|at| digits.get(2 * at..2 * at + 2));
            let payload =
                Result::<Vec<_>, _>::from_iter(bytes.map(|it| u8::from_str_radix(it, 16)));
            let symbol = traffic.symbol(name, None)?;
            traffic.push(symbol, time.parse::<u64>()? as u32, 0, &payload?)?;
        }
        _ => return Err(format!("`{line}` is no event").into()),
    }
    Ok(())
}

fn append_to(bytes: &mut Vec<u8>) -> impl FnMut(&[u8]) -> posigram::Result<()> {
    |part| {
        bytes.extend_from_slice(part);
        Ok(())
    }
}
