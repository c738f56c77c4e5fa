//! Models whose symbols are a request and its response.

use super::view::Model;
use crate::{Error, Result, State, Symbol};

/// What a Mealy machine does on a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Response<'a> {
    /// What it answers.
    pub text: &'a str,
    /// The symbol of the request with this response.
    pub symbol: Symbol,
    /// The state that it goes to.
    pub target: State,
}

impl<'a> Model<'a> {
    /// As a Mealy machine, in which each symbol is named by a request, `separator` and the
    /// response. The first separator in a name is the one that counts. An empty one undoes this.
    pub fn with_separator(self, separator: &'a str) -> Self {
        Self { separator, ..self }
    }

    pub(crate) fn set_separator(&mut self, separator: &'a str) {
        self.separator = separator;
    }

    /// What stands between request and response, if it is a Mealy machine.
    pub fn separator(&self) -> Option<&'a str> {
        Some(self.separator).filter(|separator| !separator.is_empty())
    }

    /// The request and the response that `symbol` stands for.
    pub fn pair(&self, symbol: Symbol) -> Option<(&'a str, &'a str)> {
        let (name, separator) = (str::from_utf8(self.names.get(symbol)?).ok()?, self.separator()?);
        name.char_indices().find_map(|(at, _)| {
            let (request, rest) = name.split_at_checked(at)?;
            Some((request, rest.strip_prefix(separator)?))
        })
    }

    /// The response to `request` in `state`, or `None` if that request was never seen there.
    ///
    /// It fails if the model is no Mealy machine, or has two responses to the request.
    ///
    /// ```
    /// # use posigram::{Model, dfa::Builder};
    /// # let mut table = [0; 3];
    /// # let mut builder = Builder::new(&mut table, 1)?;
    /// # builder.state(true)?;
    /// # builder.edge(0, 0)?;
    /// # let dfa = builder.finish()?;
    /// let model = Model::new(dfa).with_names(&["ping/pong"])?.with_separator("/");
    /// assert_eq!(model.response(0, "ping")?.map(|response| response.text), Some("pong"));
    /// assert_eq!(model.response(0, "quit")?, None);
    /// # Ok::<(), posigram::Error>(())
    /// ```
    pub fn response(
        &self,
        state: State,
        request: impl AsRef<[u8]>,
    ) -> Result<Option<Response<'a>>> {
        self.separator().ok_or(Error::NotMealy)?;
        if !self.states().contains(&state) {
            return Err(Error::StateOutOfRange);
        }
        let mut found = None;
        for edge in self.dfa.edges(state) {
            let (asked, text) = self.pair(edge.symbol).ok_or(Error::NotMealy)?;
            let response = Response { text, symbol: edge.symbol, target: edge.target };
            if asked.as_bytes() == request.as_ref() && found.replace(response).is_some() {
                return Err(Error::ConflictingResponses);
            }
        }
        Ok(found)
    }
}
