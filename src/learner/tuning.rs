//! Every constant that was chosen by measurement.
//!
//! `cargo bench --features tuning --bench ablation` shows what each is worth. Odds and evidence
//! are logarithms, in tenths of a nat.

#[cfg(feature = "tuning")]
use core::sync::atomic::{AtomicI32, Ordering::Relaxed};

use super::statistics::nats::{Nats, tenths};

/// A tuned constant. With the feature `tuning`, a benchmark can change it.
#[derive(Debug)]
pub struct Tuned {
    #[cfg(not(feature = "tuning"))]
    value: i32,
    #[cfg(feature = "tuning")]
    value: AtomicI32,
}

impl Tuned {
    /// The value.
    pub fn get(&self) -> i32 {
        #[cfg(feature = "tuning")]
        return self.value.load(Relaxed);
        #[cfg(not(feature = "tuning"))]
        self.value
    }

    /// Changes the value for all learners.
    #[cfg(feature = "tuning")]
    pub fn set(&self, value: i32) {
        self.value.store(value, Relaxed);
    }

    pub(super) fn count(&self) -> u32 {
        self.get() as u32
    }

    pub(super) fn nats(&self) -> Nats {
        self.get() * tenths(1)
    }
}

/// Declares each constant as `NAME = value, without other;`. The other value all but switches off
/// what the constant stands for.
macro_rules! tuned {
    ($($(#[$doc:meta])* $name:ident = $value:expr, without $off:expr;)*) => {
        $(
            $(#[$doc])*
            #[cfg(not(feature = "tuning"))]
            pub(super) const $name: Tuned = Tuned { value: $value };
            #[cfg(feature = "tuning")]
            pub(super) static $name: Tuned = Tuned { value: AtomicI32::new($value) };
        )*
        /// Each constant with its name, and a value that all but switches it off.
        #[cfg(feature = "tuning")]
        pub static ALL: &[(&str, &Tuned, i32)] = &[$((stringify!($name), &$name, $off)),*];
    };
}

tuned! {
    // The test of a merge.

    /// Log odds that a symbol is on one side only, for states that are much alike. The first
    /// e-value, for unrelated states, has even odds.
    SIMILAR_ODDS = -10, without -200;
    /// The same for states that differ in one place. It loses least on a large tree.
    TWIN_ODDS = -43, without -200;
    /// How much log odds fall with each fork of the tree, since near differences are the commoner.
    ODDS_PER_DEPTH = 6, without 0;
    /// In whole nats. A greater surprise counts only as its logarithm, since real traffic is not
    /// Markov: a symbol can be far rarer on one path to a state than on another.
    TEMPER = 8, without 1000;
    /// In symbols. With fewer that are on one side only, naming the side costs little. It leans
    /// towards splitting where samples are small.
    FREE_SIDES = 20, without 0;
    /// Evidence taken off that of a single symbol which a busy state has never had.
    NOVELTY = 10, without 1000;
    /// In visits to each symbol. Rates that differ are expected to differ as such samples do.
    SPREAD = 3, without 1;
    /// Evidence added to ln(edges/δ) to give the threshold. Few edges are ever in real doubt.
    BAR = -58, without 0;
    /// Evidence, or log likelihood, from which a candidate is not expected to recover.
    DECISIVE = 100, without 10_000;
    /// In symbols. A state with more sees each too rarely for its rate or its absence to tell much.
    WIDE = 32, without 60_000;
    /// The surprise at which a symbol that has never followed an edge refutes its target, once the
    /// passages themselves are forgotten.
    ABSENCE = 70, without 10_000;
    /// In visits. A state with twice as many, which lacks a symbol that followed the edge, is refuted.
    BUSY = 100, without 1 << 20;

    // The choice among the states that are not refuted.

    /// The prior weight, in even shares, of where the same symbol leads from another state.
    VOTES = 6, without 0;
    /// How much likelier another state must be for an audit by support to turn an edge to it.
    INERTIA = 40, without 0;
    /// In symbols. A trace whose state is unknown must fit for so long, lest it fit by chance.
    CONFIRMATION = 4, without 1;

    // The work.

    /// In forks. A branch of a suffix tree ends there, and so does what is retained of a passage.
    DEPTH = 8, without 2;
    /// A branch also ends when it has less than one in so many of the passages.
    RAREST = 200, without 20;
    /// The cells of the smallest suffix tree.
    FEWEST_CELLS = 24, without 4;
    /// The effort that the budget allows for each cell of each edge's tree.
    CELL_EFFORT = 400, without 1;
    /// In steps for each factor of e. An edge is tested again when a weight has moved a step.
    NEWS = 32, without 1000;

    // The phases.

    /// The most rounds of audits in a phase.
    ROUNDS = 6, without 1;
    /// A round makes headway if it lowers the cost by one part in so many.
    HEADWAY = 1024, without 1 << 30;
    /// A phase by rates ends after so many rounds in a row that make none.
    PATIENCE = 2, without 100;
    /// In percent. The phase by support is undone if it raises the cost by more.
    TOLERANCE = 50, without 1000;
    /// The same for long traces. If their audits do not settle, they must also cost this much less than
    /// their pairs.
    LONG_TOLERANCE = 10, without 0;
    /// The effort for each byte of text that the audits of a phase may take.
    EFFORT = 60, without 10_000;
    /// A growth that has taken so many such budgets is finished by guessing.
    LATE = 8, without 1000;
    /// The effort for each byte of text that an audit spends on stale weights, before it renews them.
    RENEWAL = 8, without 0;
    /// The rough phase has so many times the rounds and the budget of the others.
    ROUGH = 6, without 0;
    /// Beside wide states it has so many times that budget again.
    DEAR = 4, without 1;
    /// The passages that a rough audit looks at. More would tell every mixture from every other.
    ROUGH_SAMPLE = 128, without 1000;
    /// A rough round adds at most one state for so many, and as many more.
    BIRTHS = 4, without 10_000;

    // The stages.

    /// In KiB. A text of up to this size has that size's budget, and is taken in one stage.
    SMALL_TEXT = 320, without 1 << 20;
    /// In KiB. A longer text has no greater budget for its audits.
    LARGE_TEXT = 512, without 1 << 20;
    /// In KiB. The first stage of long traces.
    LONG_TEXT = 96, without 1 << 20;
    /// Each stage has so many times the traffic of the one before, or half as many for long traces.
    GROWTH = 8, without 256;
    /// In bytes. A stage has at least this much of each long trace.
    SHORT_TRACE = 1024, without 0;
    /// In bytes of text for each edge. A stage with less is no good start for the next.
    THICK = 128, without 0;
    /// If the rarest edge has this weight in one stage, it is not thin in the next.
    SATURATED = 4, without 1 << 30;
    /// In bytes, a power of two. A long trace that waits is picked up again this far on, and twice as
    /// far with each replay.
    STRETCH = 64, without 2;
    /// In bytes. Once it has come to this, no trace waits any more.
    LONGEST_STRETCH = 1000, without 1 << 30;

    // Repeats and noise.

    /// A trace with this much more surprise than is needed to come once should not come twice.
    UNLIKELY = 30, without 10_000;
    /// The evidence that an edge needs if noise can explain it.
    NOISE_ODDS = 80, without 0;
    /// The estimate of noise starts at one event in so many.
    FIRST_GUESS = 400, without 1_000_000;
    /// It never rises above one in so many.
    MOST_NOISE = 20, without 1;

    // The contexts of scores.

    /// In KiB. Contexts are fitted to a sample of about so much of the text.
    CONTEXT_TEXT = 1024, without 1;
    /// In KiB. That is left out if they do not pay on so much of it.
    CONTEXT_PILOT = 16, without 1024;

    // Bad traces and responses.

    /// What a merge loses for each bad trace that it lets through, and the surprise at which such a
    /// trace refutes it.
    BLAME = 40, without 10_000;

    // The search. Weights in its score are in tenths.

    /// The weight of each letter that a state has, in the urn from which its counts are drawn.
    CONCENTRATION = 8, without 1;
    /// In quarters of a trace. So much more a trace weighs each time that its copies double.
    COPIES = 2, without 0;
    /// The weight of the rates, which traffic that is not Markov overstates.
    RATES = 5, without 10;
    /// The weight of a conflict, which unsharing must mend. Among classified words an exception costs
    /// less, since the rule that it breaks may still be the best guess.
    CONFLICT = 300, without 10;
    EXCEPTION = 30, without 300;
    /// In edges. So many others with the same symbol tell as much of an edge's target as chance does.
    /// They tell more for a response, and among classified words.
    UNSURE_VOTES = 200, without 3;
    SURE_VOTES = 3, without 200;
    /// In percent. An automaton explains the labels if it takes less of their length than this.
    CONVINCING = 50, without 1000;
    /// An automaton for classified words is taken to be wrong about one trace for so much of its size.
    DOUBT = 160, without 1_000_000;
    /// The first noise of annealing, its passes over the edges, and what the weight of a conflict gains.
    HEAT = 25, without 0;
    SWEEPS = 12, without 1;
    HARDENING = 60, without 1;
    /// So many times hotter and longer it is where only responses guide it.
    MEALY_HEAT = 3, without 1;
    /// A trial that makes more edges than this in old states is given up.
    NEW_EDGES = 12, without 1000;
    /// In millions of events. The effort of one annealing. All small automata together get five times that.
    SEARCH = 150, without 0;
    /// The most small automata that are tried, their most states, and their sample in thousands of events.
    SMALL_ROUNDS = 200, without 1;
    SMALL_STATES = 24, without 2;
    SMALL_SAMPLE = 32, without 4096;
    /// In millions of nodes. The effort at which a beam narrows to one hypothesis.
    BEAM_EFFORT = 40, without 0;
    /// The first beam has 8 hypotheses, and each has four times as many as the one before.
    WIDEST_BEAM = 512, without 8;
}
