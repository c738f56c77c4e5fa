//! Automata as Mermaid flowcharts, which many sites draw inside Markdown.

use super::Model;
use super::picture::{Arrow, Picture};

pub fn write(model: &Model, picture: &Picture) -> String {
    let mut text = format!("flowchart {}\n", if picture.runs_across { "LR" } else { "TB" });
    for circle in &picture.circles {
        let state = circle.state;
        let (open, close) = if model.rows[state].accepting { ("(((", ")))") } else { ("((", "))") };
        text += &format!("  {circle}{open}{state}{close}\n");
    }
    let caption = picture.caption.as_deref().map_or(" ".into(), escape);
    text += &format!("  start[\"{caption}\"] --> s0\n  style start fill:none,stroke:none\n");
    // Styles refer to links by their rank, and the start's is 0.
    for (link, Arrow { from, to, lines, look }) in (1..).zip(&picture.arrows) {
        let lines: Vec<_> = lines.iter().map(|line| escape(line)).collect();
        let shaft = if look.thin { "-.->" } else { "-->" };
        text += &format!("  {from} {shaft}|\"{}\"| {to}\n", lines.join("<br>"));
        if let Some(width) = look.width() {
            text += &format!("  linkStyle {link} stroke-width:{width:.1}px\n");
        }
    }
    text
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
