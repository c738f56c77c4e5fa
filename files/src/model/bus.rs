//! What a model says of each symbol of a stream, in words.

use posigram::model::Payload;

/// A time to three digits, in the unit that suits it: "12.5 ms".
pub fn span(nanos: u64) -> String {
    let units = [(1e9, "s"), (1e6, "ms"), (1e3, "µs")];
    let rounded: f64 = format!("{:.2e}", nanos as f64).parse().unwrap_or_default();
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
