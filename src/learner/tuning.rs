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
    #[inline(always)]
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

    #[inline(always)]
    pub(super) fn count(&self) -> u32 {
        self.get() as u32
    }

    #[inline(always)]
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
    UNRELATED_ODDS = 5, without -200;
    SIMILAR_ODDS = -10, without -200;
    TWIN_ODDS = -43, without -200;
    ODDS_PER_DEPTH = 6, without 0;
    TEMPER = 8, without 1000;
    FREE_SIDES = 20, without 0;
    RATE_ODDS = 3, without -900;
    STEADINESS = 3000, without 60_000;
    SPREAD = 3, without 1;
    NEW_EDGE = 20, without 0;
    PAD = 160, without 256;
    VOTES = 6, without 0;
    OWN_VOTES = 2, without 0;
    RATES_INERTIA = 6, without 0;
    SUPPORT_INERTIA = 40, without 0;
    RATES_BAR = -56, without -44;
    SUPPORT_BAR = -59, without -44;
    RATES_SAMPLE = 47, without 0;
    BEAM = 120, without 10000;
    INDIRECT = 70, without 10000;
    TRUSTED = 10, without 1;
    WIDE = 32, without 60000;
    DEPTH = 8, without 64;
    RAREST = 100, without 1000;
    ROUNDS = 5, without 1;
    SATURATED = 4, without 255;
    NEWS = 8, without 1000;
    EFFORT = 60, without 100000;
    BLAME = 40, without 10000;
    CONCENTRATION = 4, without 250;
    SEARCH = 2000, without 0;
    REPLAY_SLACK = 7, without 1000;
    LEAD_IN = 8, without 1;
    FUTURE = 12, without 1;
    RETESTS = 2, without 1000;
    FIRST_STAGE = 48, without 1 << 20;
    THICK = 128, without 0;
    /// The evidence that an edge needs if noise can explain it.
    NOISE_ODDS = 100, without 0;
    /// The estimate of noise starts at one event in so many.
    FIRST_GUESS = 400, without 1_000_000;
    NOVELTY = 10, without 1000;
    X_SKEW = 1, without 0;
    X_FAIR = 1, without 0;
    X_WAIT = 1, without 0;
    X_LOOP = 1, without 0;
    X_PAST = 1, without 0;
    X_A = 2, without 1;
    UNLIKELY = 30, without 1;
    X_G = 1, without 1;
    X_H = 2, without 1;
    X_C = 1, without 1;
}
