//! Mermaid flowcharts, which many sites draw inside Markdown.

use super::out::{Out, has_outer_blank, letters};
use super::picture::{Picture, Piece};
use crate::{Error, Result};

/// The longest flowchart. With its default settings, Mermaid refuses a longer one.
pub const MAX_MERMAID_BYTES: usize = 50_000;

/// A callback that fails once it has been given more than that.
pub fn size_check() -> impl FnMut(&[u8]) -> Result<()> {
    let mut room = MAX_MERMAID_BYTES;
    move |piece| room.checked_sub(piece.len()).map(|left| room = left).ok_or(Error::PictureTooLarge)
}

pub fn write(picture: &Picture, out: &mut Out) {
    out.text("flowchart ").text(if picture.runs_across { "LR\n" } else { "TB\n" });
    for circle in picture.circles() {
        let accepts = picture.model.dfa.is_accepting(circle.state);
        circle.write(out.text("  ")).text_if(accepts, "(").text("((").number(circle.state);
        out.text_if(accepts, ")").text("))\n");
    }
    if picture.has_start || picture.hidden > 0 {
        out.text("  start[\"");
        if picture.hidden > 0 {
            picture.caption(out)
        } else {
            out.text(" ")
        };
        out.text("\"]").text_if(picture.has_start, " --> s0");
        out.text("\n  style start fill:none,stroke:none\n");
    }
    // Styles refer to links by their rank, and the start's is 0.
    for (link, (ends @ [from, to], look)) in (u32::from(picture.has_start)..).zip(picture.arrows())
    {
        from.write(out.text("  ")).text(if look.thin { " -.->|\"" } else { " -->|\"" });
        picture.label(ends, out, &|out, piece| match piece {
            Piece::Name(name) => escape(name, out),
            Piece::Break => _ = out.text("<br>"),
        });
        to.write(out.text("\"| ")).text("\n");
        if let Some(width) = look.width() {
            out.text("  linkStyle ").number(link).text(" stroke-width:").tenths(width).text("px\n");
        }
    }
}

/// A label passes through Mermaid's own syntax, Markdown and HTML, so nearly all punctuation
/// means something to one of them. As a numeric code it means nothing to any.
fn escape(name: &str, out: &mut Out) {
    let mut follows_word = false;
    for (letter, rest) in letters(name) {
        let word_follows = rest.get(1).is_some_and(u8::is_ascii_alphanumeric);
        match letter {
            '_' | '-' | '/' if follows_word && word_follows => _ = out.letter(letter),
            // Mermaid takes any line with this word and a direction for a statement.
            'd' if rest.starts_with(b"direction") => code(out, letter),
            _ => out.visible(letter, has_outer_blank(name), |out, shown| {
                if shown.is_ascii_alphanumeric() || matches!(shown, ' ' | ',') || is_script(shown) {
                    out.letter(shown);
                } else {
                    code(out, shown);
                }
            }),
        }
        follows_word = letter.is_ascii_alphanumeric();
    }
}

/// Whether it lies among the letters of most scripts. That leaves out `ß`, `ﬂ`, `°` and `¶`, with
/// which Mermaid marks the codes while it works.
fn is_script(letter: char) -> bool {
    matches!(letter, '\u{c0}'..='\u{de}' | '\u{e0}'..='\u{1fff}' | '\u{3040}'..='\u{d7ff}')
}

fn code(out: &mut Out, letter: char) {
    out.text("#").number(letter).text(";");
}
