//! `posigram traces`.

use std::io::{IsTerminal, Write};

use anyhow::Result;
use posigram_files::symbols::Symbols;
use posigram_files::traces::{Label, Traces};

use crate::console::{self, count};

const EXAMPLES: &str = "\
Examples:
  posigram traces bus.log --case source --event pgn | head
  posigram traces mail.pcap --event smtp.req.command | sort | uniq -c | sort -rn
  posigram traces events.csv --labels > events.stamina";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Print every trace, after + if it is good, - if bad and ? if unknown [default: the good ones]
    #[arg(long)]
    labels: bool,

    #[command(flatten)]
    traces: Traces,
}

pub fn run(Args { labels, mut traces }: Args) -> Result<()> {
    traces.progress = (!std::io::stdout().is_terminal()).then_some(console::progress);
    let is_live = traces.paths.iter().any(|path| !path.is_file());
    let mut out = console::stdout();
    let (mut words, mut line, mut others) = (Vec::new(), String::new(), 0);
    let readings = traces.for_each_piece(&mut Symbols::default(), |piece| {
        if piece.label != Label::Good && !labels {
            others += if piece.last { piece.count } else { 0 };
            return Ok(());
        }
        if piece.first && labels {
            line += match piece.label {
                Label::Good => "+ ",
                Label::Bad => "- ",
                Label::Unknown => "? ",
            };
        }
        if piece.first && piece.last && piece.symbols.len() <= 1 {
            line += &piece.names.line(piece.symbols);
        } else {
            let new = words.len()..piece.names.len();
            words.extend(new.map(|symbol| piece.names.word(symbol as posigram::Symbol)));
            for (rank, &symbol) in piece.symbols.iter().enumerate() {
                line.extend((rank > 0 || !piece.first).then_some(' '));
                line += &words[usize::from(symbol)];
            }
        }
        line.extend(piece.last.then_some('\n'));
        // A trace that is printed only once need not fit in memory.
        if piece.last || piece.count == 1 {
            (0..piece.count).try_for_each(|_| out.write_all(line.as_bytes()))?;
            line.clear();
        }
        Ok(if is_live && piece.last { out.flush() } else { Ok(()) }?)
    })?;
    out.flush()?;
    readings.iter().for_each(console::note);
    if others > 0 {
        let others = count(others, "trace");
        console::note(format_args!("Left out {others} labelled bad or unknown; see --labels."));
    }
    Ok(())
}
