//! Which labels are good, and how often a trace occurred.

use anyhow::{Context, Result};

use super::options::Options;
use super::piece::Label;
use crate::symbols::excerpt;
use crate::text::{count, grouped, utf8};

/// How many distinct labels are remembered.
const REMEMBERED: usize = 16;

/// The labels that a format knows by itself.
pub struct Vocabulary {
    good: &'static str,
    bad: &'static str,
    unknown: &'static str,
    /// Goes on from "`x` is not one of the labels".
    advice: &'static str,
}

pub const ABBADINGO: Vocabulary = Vocabulary {
    good: "1",
    bad: "0",
    unknown: "-1",
    advice: "1, 0 and -1; pass --good-label VALUE or --no-label, \
             or --format lines for plain lines of symbols",
};

pub const STAMINA: Vocabulary = Vocabulary {
    good: "+",
    bad: "-",
    unknown: "?",
    advice: "+, - and ?; for plain lines of symbols, pass --format lines",
};

pub const TABLE: Vocabulary = Vocabulary {
    good: "1 + good true yes ok normal positive valid accept accepted pass",
    bad: "0 - bad false no anomaly abnormal negative invalid reject rejected fail",
    unknown: "-1 ? unknown",
    advice: "good, bad, unknown, 1, 0 and -1; say which is good with --good-label VALUE, \
             name another column with --label, or pass --no-label",
};

/// The labels of one file.
pub struct Labels<'a> {
    options: &'a Options,
    seen: Vec<(Box<[u8]>, Label)>,
}

impl<'a> Labels<'a> {
    pub fn new(options: &'a Options) -> Self {
        Self { options, seen: Vec::new() }
    }

    /// What `text` says of its trace.
    #[inline]
    pub fn read(&mut self, text: &[u8], vocabulary: &Vocabulary) -> Result<Label> {
        match self.seen.iter().find(|(known, _)| known.iter().eq(text)) {
            Some(&(_, label)) => Ok(label),
            None => self.learn(text, vocabulary),
        }
    }

    #[cold]
    fn learn(&mut self, text: &[u8], vocabulary: &Vocabulary) -> Result<Label> {
        let Vocabulary { good, bad, unknown, advice } = vocabulary;
        let (value, chosen) = (utf8(text)?, &self.options.good_label);
        let is_among = |words: &str| words.split(' ').any(|word| is_same(word, value));
        let label = match chosen.is_empty() {
            _ if self.options.no_label => Some(Label::Good),
            false if chosen.iter().any(|word| is_same(word, value)) => Some(Label::Good),
            _ if is_among(unknown) => Some(Label::Unknown),
            true if is_among(good) => Some(Label::Good),
            true => is_among(bad).then_some(Label::Bad),
            false => Some(Label::Bad),
        };
        let label = label
            .with_context(|| format!("`{}` is not one of the labels {advice}", excerpt(value)))?;
        if self.seen.len() < REMEMBERED {
            self.seen.push((text.into(), label));
        }
        Ok(label)
    }

    pub fn are_present(&self) -> bool {
        !self.seen.is_empty()
    }

    /// Which labels were taken as good, and how many of the `traces` have them.
    pub fn summary(&self, good: u64, traces: u64) -> Option<String> {
        let listed = |wanted: bool| {
            let labels = self.seen.iter().filter(|(_, label)| (*label == Label::Good) == wanted);
            let quoted =
                labels.map(|(text, _)| format!("`{}`", excerpt(&String::from_utf8_lossy(text))));
            quoted.collect::<Vec<_>>().join(", ")
        };
        let (taken, others) = (listed(true), listed(false));
        let choose = "choose with --good-label VALUE, or take every trace with --no-label";
        let share = format!("{} of {}", grouped(good), count(traces, "trace"));
        (self.are_present() && !self.options.no_label).then(|| match (&*taken, &*others) {
            ("", _) => format!("no label was taken as good, only {others} occurs; {choose}"),
            (_, "") => format!("took the label {taken} as good: {share}"),
            _ => format!("took the label {taken} as good, and not {others}: {share}; {choose}"),
        })
    }
}

/// Letter case does not count, nor the `.0` that a data frame adds to whole numbers.
fn is_same(word: &str, value: &str) -> bool {
    let plain = |text: &str| text.strip_suffix(".0").unwrap_or(text).to_lowercase();
    plain(word) == plain(value)
}

/// The number of occurrences in `text`.
pub fn occurrences(text: &str) -> Result<u64> {
    let whole = text.strip_suffix(".0").unwrap_or(text).parse::<u32>();
    whole.ok().map(u64::from).with_context(|| {
        format!("the count `{}` is not a whole number from 0 to {}", excerpt(text), u32::MAX)
    })
}
