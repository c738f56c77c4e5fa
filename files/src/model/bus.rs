//! What a model says of each symbol of a stream, in words.

use posigram::Symbol;
use posigram::model::{Mode, Payload, Period, Rhythm, Transition};

use super::owned::Model;
use crate::text::count;

/// How far a period may be from the round number that stands for it.
const ROUNDING: f64 = 0.02;

/// How the text of [`Model::findings`] begins.
pub const HEADING: &str = "What was found:";

/// So many of the symbols that nothing protects are named in one line. The table has them all.
const NAMED: usize = 16;

impl Model {
    /// Whether it is a stream of senders in which the order of events says nothing.
    pub fn is_bus(&self) -> bool {
        let (view, dfa) = (self.view(), self.view().dfa());
        let repeats = |edge: Transition| dfa.next(edge.target, edge.symbol) == Some(edge.target);
        let are_apart = view.senders() == view.alphabet() && view.transitions().all(repeats);
        view.mode() == Mode::Stream && view.has_senders() && (dfa.states() == 1 || are_apart)
    }

    /// For a stream with timing or payloads: a line for each symbol, such as "`1DB`: every 10 ms; byte 6,
    /// bits 0-1 count 0 to 3", and then [`Self::protection`].
    pub fn findings(&self) -> Option<String> {
        let (protection, mut text) = (self.protection()?, format!("{HEADING}\n"));
        for symbol in self.used_symbols() {
            text +=
                &format!("`{}`: {}\n", self.symbols.label(symbol), self.rules(symbol).join("; "));
        }
        Some(format!("{text}{protection}\n"))
    }

    /// For such a stream, a sentence or two on how many symbols have a period, how many have a field that
    /// counts or cycles, and which have neither.
    pub fn protection(&self) -> Option<String> {
        let (view, symbols) = (self.view(), self.used_symbols());
        if view.mode() != Mode::Stream || view.tick_nanos().is_none() && !view.has_payloads() {
            return None;
        }
        let is_timed = |symbol| self.is_timed(symbol);
        let has_field = |symbol| view.payload(symbol).has_fields();
        let [timed, fields] = [&is_timed as &dyn Fn(_) -> _, &has_field]
            .map(|has| symbols.iter().filter(|&&it| has(it)).count());
        let all = count(symbols.len(), if view.keys().len() > 0 { "identifier" } else { "symbol" });
        let fields = if view.has_payloads() {
            format!(", {fields} with a counter or a cycle")
        } else {
            String::new()
        };
        let bare = symbols.iter().filter(|&&symbol| !is_timed(symbol) && !has_field(symbol));
        let bare = Vec::from_iter(bare.map(|&symbol| format!("`{}`", self.symbols.label(symbol))));
        let bare = match bare.split_at_checked(NAMED) {
            Some((first, others @ [_, ..])) => {
                format!("{} and {}", first.join(", "), count(others.len(), "other"))
            }
            _ if bare.is_empty() => "none".into(),
            _ => bare.join(", "),
        };
        Some(format!("{all}: {timed} with a period{fields}. Protected by nothing: {bare}."))
    }

    /// Whether the silence of `symbol` is noticed.
    pub(super) fn is_timed(&self, symbol: Symbol) -> bool {
        self.view().rhythm(symbol).every > 0 || self.view().period(symbol).most < u32::MAX
    }

    /// The symbols that are on an edge, by key or else by name.
    pub(super) fn used_symbols(&self) -> Vec<Symbol> {
        let (view, keys) = (self.view(), Vec::from_iter(self.view().keys()));
        let mut symbols = Vec::from_iter(view.transitions().map(|edge| edge.symbol));
        symbols.sort_by_key(|&symbol| (keys.get(usize::from(symbol)), self.symbols.name(symbol)));
        symbols.dedup();
        symbols
    }

    /// When `symbol` comes, and then each rule for its payloads.
    pub(super) fn rules(&self, symbol: Symbol) -> Vec<String> {
        let payload = self.view().payload(symbol);
        let has_lengths = (2..64).contains(&u64::from_le_bytes(payload.lengths).count_ones());
        let rules = [
            Some(timing(self.view(), symbol)),
            has_lengths.then(|| lengths(&payload)),
            (payload.counter.mask != 0).then(|| payload.counter.to_string()),
            (payload.cycle.mask != 0).then(|| payload.cycle.to_string()),
            (payload.repeats != 0).then(|| "its payload keeps changing".to_owned()),
        ];
        rules.into_iter().flatten().collect()
    }
}

fn timing(view: posigram::Model, symbol: Symbol) -> String {
    let (Period { least, most, bursts, .. }, rhythm) = (view.period(symbol), view.rhythm(symbol));
    let time = |ticks: u32| span(u64::from(ticks) * u64::from(view.tick_nanos().unwrap_or(0)));
    let mut text = match (rhythm.every, least, most) {
        (every @ 1.., ..) => format!("every {}", time(every)),
        (0, 0, u32::MAX) => "at any time".into(),
        (0, 0, _) => format!("at most {} apart", time(most)),
        (0, _, u32::MAX) => format!("at least {} apart", time(least)),
        _ => format!("{} to {} apart", time(least), time(most)),
    };
    if rhythm.least_on_change == Rhythm::SENT_ON_CHANGE && least > 0 {
        text += " and on change";
    }
    if bursts != 0 {
        text +=
            &format!(", in bursts of {}", choices((1..=32).filter(|n| bursts >> (n - 1) & 1 == 1)));
    }
    text
}

/// A time as people would say it: "10 ms" for 9.98 ms, but "12.5 ms".
pub fn span(nanos: u64) -> String {
    let is_near = |rounded: &f64| (rounded - nanos as f64).abs() <= ROUNDING * rounded;
    let mut all =
        (0..3).filter_map(|decimals| format!("{:.decimals$e}", nanos as f64).parse().ok());
    let (rounded, units) =
        (all.find(is_near).unwrap_or(0.0), [(1e9, "s"), (1e6, "ms"), (1e3, "µs")]);
    let (size, unit) = units.into_iter().find(|&(size, _)| rounded >= size).unwrap_or((1.0, "ns"));
    format!("{} {unit}", rounded / size)
}

/// "3 or 8 bytes"
pub fn lengths(payload: &Payload) -> String {
    format!("{} bytes", choices((0..64).filter(|&length| payload.allows_length(length))))
}

/// Rising numbers: "1, 3 to 5 or 8".
fn choices(numbers: impl Iterator<Item = usize>) -> String {
    let numbers = Vec::from_iter(numbers);
    let runs = numbers.chunk_by(|one, next| one + 1 == *next).flat_map(|run| match run {
        [first, _, .., last] => vec![format!("{first} to {last}")],
        _ => run.iter().map(usize::to_string).collect(),
    });
    match &Vec::from_iter(runs)[..] {
        [before @ .., last] if !before.is_empty() => format!("{} or {last}", before.join(", ")),
        few => few.concat(),
    }
}
