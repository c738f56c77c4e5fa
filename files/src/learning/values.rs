//! Noticing that a value, such as an identifier, has been left in the symbols.

use foldhash::HashMap;

use crate::model::Model;
use crate::symbols::excerpt;
use crate::text::count;

/// So many symbols of one shape are suspect if most are rare.
const MANY: usize = 50;
/// So many are suspect however common they are. They are all the values of a byte.
const TOO_MANY: usize = 256;

/// Warns if many symbols differ only in a number.
pub fn warning(model: &Model) -> Option<String> {
    let mut is_common = vec![false; model.symbols.len()];
    for edge in model.view().transitions() {
        is_common[usize::from(edge.symbol)] |= !edge.is_thin();
    }
    let mut shapes = HashMap::<String, Vec<(&str, bool)>>::default();
    for (name, is_common) in model.symbols.names().zip(is_common) {
        shapes.entry(shape(name)).or_default().push((name, is_common));
    }
    let is_suspect = |(shape, names): &(String, Vec<(&str, bool)>)| {
        let rare = names.iter().filter(|(_, is_common)| !is_common).count();
        // A bare number is often the very name of an event.
        names.len() >= TOO_MANY && shape != "#" || names.len() >= MANY && 2 * rare > names.len()
    };
    let suspects = shapes.into_iter().filter(is_suspect).map(|(_, names)| names);
    let names = suspects.max_by_key(|names| (names.len(), names[0]))?;
    let (many, one, other) = (count(names.len(), "symbol"), names[0].0, names[1].0);
    Some(format!(
        "warning: {many} differ only in a value, such as `{}` and `{}`; if that is an \
             identifier or data, leave it out of the symbol with --event or --pattern",
        excerpt(one),
        excerpt(other)
    ))
}

/// The name with one `#` for each number, decimal or hexadecimal.
fn shape(name: &str) -> String {
    let mut shape = String::new();
    let is_alike = |a: &char, b: &char| a.is_ascii_hexdigit() && b.is_ascii_hexdigit();
    for run in Vec::from_iter(name.chars()).chunk_by(is_alike) {
        if !run.iter().any(char::is_ascii_digit) {
            shape.extend(run);
        } else {
            shape.push('#');
        }
    }
    shape
}
