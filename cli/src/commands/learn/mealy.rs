//! `--mealy`: telling the learner the request of each symbol, and finding two traces that have the
//! same requests and different responses.

use std::collections::hash_map::Entry;

use anyhow::{Context, Result, bail, ensure};
use foldhash::HashMap;
use posigram::learner::Learner;
use posigram::{Error, Symbol};
use posigram_files::memory::advise;
use posigram_files::model::Model;
use posigram_files::symbols::{Symbols, excerpt};
use posigram_files::traces::{Label, Traces};

pub struct Requests<'a> {
    separator: &'a str,
    /// The number of each request, and that of the request of each symbol.
    numbers: HashMap<String, Symbol>,
    of_symbols: Vec<Symbol>,
    /// The learner knows the requests of the symbols below this.
    told: usize,
}

impl<'a> Requests<'a> {
    /// None unless there is a separator. A resumed learner may need one.
    pub fn new(
        separator: Option<&'a str>,
        learner: &Learner,
        has_names: bool,
    ) -> Result<Option<Self>> {
        let told = learner.stats().mealy_symbols;
        ensure!(
            separator.is_some() || told == 0 || !has_names,
            "cannot resume: the --state file was begun with --mealy"
        );
        ensure!(separator != Some(""), "the separator of a Mealy machine cannot be empty");
        Ok(separator.map(|separator| Self {
            separator,
            numbers: HashMap::default(),
            of_symbols: Vec::new(),
            told,
        }))
    }

    /// Takes note of new symbols. The learner is told of them as soon as it is outside a trace.
    pub fn update(&mut self, names: &Symbols, learner: &mut Learner) -> Result<()> {
        for symbol in self.of_symbols.len()..names.len() {
            let name = names.name(symbol as Symbol);
            let (request, _) = name.split_once(self.separator).with_context(|| {
                let (name, separator) = (excerpt(name), excerpt(self.separator));
                format!("`{name}` has no `{separator}` between request and response; name the separator with --mealy=SEPARATOR")
            })?;
            let new = self.numbers.len() as Symbol;
            self.of_symbols.push(*self.numbers.entry(request.to_owned()).or_insert(new));
        }
        while let Some(&request) = self.of_symbols.get(self.told) {
            match learner.set_request(self.told as Symbol, request) {
                Err(Error::WrongOrder) => break,
                outcome => outcome.map_err(advise)?,
            }
            self.told += 1;
        }
        Ok(())
    }

    /// The model of a learner that has been fed all of `traces`.
    pub fn model(
        mut self,
        learner: &mut Learner,
        traces: &Traces,
        mut symbols: Symbols,
    ) -> Result<Model> {
        self.update(&symbols, learner)?;
        if self.told < symbols.len() {
            // The recording of a stream ends here.
            learner.gap().map_err(advise)?;
            self.update(&symbols, learner)?;
        }
        let has_failed = learner.model().is_err();
        if (has_failed || learner.stats().lost > 0) && !learner.allows_for_noise() {
            self.check(traces, &mut symbols)?;
        }
        Model::of(learner.model().map_err(advise)?, symbols)?.into_mealy(self.separator)
    }

    /// Refuses two good traces that have the same requests and different responses. That takes a
    /// prefix tree of them all, so it is for when the learner has had trouble.
    fn check(&self, traces: &Traces, symbols: &mut Symbols) -> Result<()> {
        // From a node and a request to the symbol, the next node, and the place that made it.
        let mut tree = HashMap::<(usize, Symbol), (Symbol, usize, usize)>::default();
        let (mut places, mut node, mut position) = (Vec::new(), 0, 0);
        traces.for_each_piece(symbols, |piece| {
            if piece.first {
                (node, position) = (0, 0);
            }
            let place = places.len();
            for &symbol in piece.symbols.iter().filter(|_| piece.label == Label::Good) {
                let (new, request) = (tree.len() + 1, self.of_symbols[usize::from(symbol)]);
                position += 1;
                node = match tree.entry((node, request)) {
                    Entry::Vacant(entry) => {
                        places.resize_with(place + 1, || piece.place.to_string());
                        entry.insert((symbol, new, place)).1
                    }
                    Entry::Occupied(entry) if entry.get().0 == symbol => entry.get().1,
                    Entry::Occupied(entry) => {
                        let (other, _, there) = *entry.get();
                        let [one, other] = [symbol, other].map(|symbol| excerpt(piece.names.name(symbol)));
                        bail!(
                            "after the same requests, event {position} is `{one}` here, but `{other}` at {}; \
                             if a few events are wrong, pass --noise",
                            places[there]
                        );
                    }
                };
            }
            Ok(())
        })?;
        Ok(())
    }
}
