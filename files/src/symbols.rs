//! The names of symbols, and how they are spelled where a blank would separate them.

use anyhow::{Result, bail, ensure};
use foldhash::HashMap;
use posigram::limits::MAX_SYMBOL;
use posigram::text::{is_hidden, visible};
use posigram::{Dfa, ModelFile, Symbol};
use unicode_normalization::UnicodeNormalization;

/// The longest name, in bytes of UTF-8. Escaped, it still fits a string of Graphviz or of C99.
pub const MAX_NAME_BYTES: usize = 2048;

/// What a line holds to stand for the empty trace.
pub const EMPTY_TRACE: &str = "ε";

/// Stands for a blank inside a name.
const BLANK: char = '␣';
/// Stands for nothing. It tells the trace of the one symbol `ε` from the empty trace.
const NOTHING: char = '␀';
/// Stands for the delete character.
const DELETE: char = '␡';

/// Names, numbered from 0 in the order of their first appearance.
#[derive(Clone, Debug, Default)]
pub struct Symbols {
    names: Vec<Box<str>>,
    numbers: HashMap<Box<str>, Symbol>,
    is_verbatim: bool,
}

impl Symbols {
    /// An empty table that takes any name as it is, since a program and not a person spelled it.
    pub fn verbatim() -> Self {
        Self { is_verbatim: true, ..Self::default() }
    }

    /// Numbers `names` in the order given. They must differ.
    pub fn from_names(names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        let mut symbols = Self::default();
        for (rank, name) in names.into_iter().enumerate() {
            let name = name.as_ref();
            ensure!(usize::from(symbols.intern(name)?) == rank, "two symbols are named `{name}`");
        }
        Ok(symbols)
    }

    /// A binary model of `dfa` with these names.
    pub fn to_file(&self, dfa: Dfa) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        ModelFile::save(dfa, self.names(), |part| {
            bytes.extend_from_slice(part);
            Ok(())
        })?;
        Ok(bytes)
    }

    /// The symbol called `name`, which gets the next number if it is new.
    pub fn intern(&mut self, name: &str) -> Result<Symbol> {
        if let Some(&symbol) = self.numbers.get(name) {
            return Ok(symbol);
        }
        let name = if self.is_verbatim { name.into() } else { canonical(name) };
        if let Some(&symbol) = self.numbers.get(&*name) {
            return Ok(symbol);
        } else if !self.is_verbatim {
            check_name(&name)?;
        }
        let Some(symbol) = Symbol::try_from(self.len()).ok().filter(|&next| next <= MAX_SYMBOL)
        else {
            bail!(
                "there are more than {} distinct symbols, such as `{}`; \
                 take times, counters and addresses out of them",
                self.len(),
                excerpt(&name)
            );
        };
        self.names.push(name.as_str().into());
        self.numbers.insert(name.into(), symbol);
        Ok(symbol)
    }

    /// The symbol called `name`, if there is one.
    pub fn get(&self, name: &str) -> Option<Symbol> {
        self.numbers.get(&*canonical(name)).copied()
    }

    /// The number of symbols.
    pub fn len(&self) -> usize {
        self.names.len()
    }

    /// Whether there is no symbol.
    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    /// The name of a symbol of this table.
    pub fn name(&self, symbol: Symbol) -> &str {
        &self.names[usize::from(symbol)]
    }

    /// Every name, in the order of the numbers.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.names.iter().map(|name| &**name)
    }

    /// A name as people see it: on one line, with nothing invisible in it.
    pub fn label(&self, symbol: Symbol) -> String {
        Self::label_of(self.name(symbol))
    }

    /// The same for any name.
    pub fn label_of(name: &str) -> String {
        let mut label = String::new();
        if name.trim() == name {
            label = visible(name).to_string()
        } else {
            spell(name, &mut label)
        }
        label
    }

    /// A name as one word of a line file.
    pub fn word(&self, symbol: Symbol) -> String {
        let mut word = String::new();
        spell(self.name(symbol), &mut word);
        word
    }

    /// A trace as a line of a line file, without the line end. Reading it gives the trace back.
    pub fn line(&self, trace: &[Symbol]) -> String {
        let mut line = String::new();
        for &symbol in trace {
            spell(self.name(symbol), &mut line);
            line.push(' ');
        }
        line.pop();
        match &*line {
            "" => line.push_str(EMPTY_TRACE),
            EMPTY_TRACE => line.push(NOTHING),
            _ => {}
        }
        line
    }

    /// Two names that differ only in letter case, letter width or a last full stop.
    pub fn lookalikes(&self) -> Option<(&str, &str)> {
        let mut seen = HashMap::default();
        self.names().filter(|name| name.chars().nth(2).is_some()).find_map(|name| {
            let folded: String = name.strip_suffix('.').unwrap_or(name).nfkc().collect();
            seen.insert(folded.to_lowercase(), name).map(|first| (first, name))
        })
    }
}

/// The one form of a name: composed accents, plain blanks, and stand-ins undone.
pub fn canonical(name: &str) -> String {
    let name = with_hidden_letters(name);
    let plain = name.chars().filter_map(|letter| match letter {
        NOTHING | '\u{feff}' => None,
        BLANK => Some(' '),
        DELETE => Some('\x7f'),
        '␁'..='␟' => char::from_u32(u32::from(letter) - u32::from(NOTHING)),
        _ if letter.is_whitespace() && !letter.is_ascii() => Some(' '),
        _ => Some(letter),
    });
    plain.nfc().collect()
}

/// Undoes the codes, such as `<U+202E>`, that [`visible`] shows.
fn with_hidden_letters(name: &str) -> String {
    let mut parts = name.split("<U+");
    let mut plain = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let coded = part.split_at_checked(4).and_then(|(code, rest)| {
            let letter = char::from_u32(u32::from_str_radix(code, 16).ok()?)?;
            Some((letter, rest.strip_prefix('>').filter(|_| is_hidden(letter))?))
        });
        match coded {
            Some((letter, rest)) => plain.extend([letter].into_iter().chain(rest.chars())),
            None => plain.extend(["<U+", part]),
        }
    }
    plain
}

/// The start of some text from a file, fit for a message.
pub fn excerpt(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{}…", visible(&text[..end])),
        None => visible(text).to_string(),
    }
}

fn check_name(name: &str) -> Result<()> {
    ensure!(!name.is_empty(), "a symbol has no name");
    ensure!(
        !name.contains(['\0', '\u{fffe}', '\u{ffff}']),
        "`{}` holds a NUL or another character that is not text; \
         for UTF-16 without a byte-order mark, pass --encoding utf-16le",
        excerpt(name)
    );
    ensure!(name.len() <= MAX_NAME_BYTES, too_long(name));
    Ok(())
}

/// The error for a name above [`MAX_NAME_BYTES`].
pub(crate) fn too_long(name: &str) -> anyhow::Error {
    anyhow::anyhow!(
        "the symbol `{}` is longer than {MAX_NAME_BYTES} bytes; \
         if each character is a symbol, pass --format chars",
        excerpt(name)
    )
}

fn spell(name: &str, line: &mut String) {
    if name.bytes().all(|byte| byte.is_ascii_graphic()) {
        line.push_str(name);
    } else {
        let shown = visible(name).to_string();
        line.extend(shown.chars().map(|letter| if letter == ' ' { BLANK } else { letter }));
    }
}
