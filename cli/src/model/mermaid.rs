//! Automata as Mermaid flowcharts, which many sites draw inside Markdown.

use anyhow::Result;

use super::Model;
use super::picture::Picture;

pub fn write(model: &Model) -> Result<String> {
    let picture = Picture::new(model);
    let mut text = format!("flowchart {}\n", if picture.runs_across() { "LR" } else { "TB" });
    for (state, row) in model.rows.iter().enumerate() {
        let (open, close) = if row.accepting { ("(((", ")))") } else { ("((", "))") };
        text += &format!("  s{state}{open}{state}{close}\n");
    }
    text += "  start[\" \"] --> s0\n  style start fill:none,stroke:none\n";
    // Styles refer to links by their rank, and the start's is 0.
    for (link, arrow) in (1..).zip(picture.arrows()?) {
        let lines: Vec<_> = arrow.lines.iter().map(|line| escape(line)).collect();
        let shaft = if arrow.look.thin { "-.->" } else { "-->" };
        text += &format!("  s{} {shaft}|\"{}\"| s{}\n", arrow.from, lines.join("<br>"), arrow.to);
        if let Some(width) = arrow.look.width {
            text += &format!("  linkStyle {link} stroke-width:{width:.1}px\n");
        }
    }
    Ok(text)
}

/// A label passes through Mermaid's own syntax, Markdown and HTML, so nearly all punctuation
/// means something to one of them. As a numeric code it means nothing to any.
fn escape(line: &str) -> String {
    let letters: Vec<char> = line.chars().collect();
    let is_plain = |at: usize| letters.get(at).is_some_and(|letter| letter.is_alphanumeric());
    let escape = |(at, &letter): (usize, &char)| {
        let joins_words =
            "_-/".contains(letter) && is_plain(at.wrapping_sub(1)) && is_plain(at + 1);
        // Mermaid marks the codes with `ﬂ` and `ß` while it works.
        if is_plain(at) && !"ﬂß".contains(letter) || joins_words || " ,".contains(letter) {
            letter.to_string()
        } else {
            format!("#{};", u32::from(letter))
        }
    };
    letters.iter().enumerate().map(escape).collect()
}
