//! Logarithms in fixed point.
//!
//! The learner takes millions of them. Integers give the same bits on every target, and cost a
//! core without a floating-point unit a small part of what `libm` would.

/// A natural logarithm, in units of 1 / [`NAT`].
pub(in crate::learner) type Nats = i32;

/// The logarithm of e.
pub(in crate::learner) const NAT: Nats = 1 << 16;

/// So many tenths of a nat.
pub(in crate::learner) const fn tenths(count: i32) -> Nats {
    count * NAT / 10
}

pub(in crate::learner) const LN_2: Nats = 45426;

/// A weight of one. Weights are counts that may have a fraction.
pub(in crate::learner) const WHOLE: u32 = 1 << 8;

/// The logarithm of [`WHOLE`].
pub(in crate::learner) const LN_WHOLE: Nats = 8 * LN_2;

/// ln(1 + i/128).
const LOGS: [u16; 129] = {
    let mut table = [0; 129];
    let mut i = 0;
    while i < table.len() {
        // The series of 2 atanh(r), where (1 + r) / (1 - r) is the argument.
        let r = i as f64 / (256 + i) as f64;
        let (mut sum, mut power, mut odd) = (0., r, 1.);
        while odd < 20. {
            (sum, power, odd) = (sum + power / odd, power * r * r, odd + 2.);
        }
        table[i] = (2. * sum * NAT as f64 + 0.5) as u16;
        i += 1;
    }
    table
};

/// 2^(-i/16), in units of 2^-15.
const DECAYS: [u16; 17] = {
    let mut table = [0; 17];
    let (mut i, mut value) = (0, 32768.);
    while i < table.len() {
        table[i] = (value + 0.5) as u16;
        (i, value) = (i + 1, value * 0.957_603_280_698_573_7);
    }
    table
};

/// Reads a table between two entries. The low 16 bits of `place` are the fraction.
fn interpolate(table: &[u16], place: u32) -> i32 {
    let entry = |index: usize| table.get(index).copied().map_or(0, i32::from);
    let (low, high) = (entry((place >> 16) as usize), entry((place >> 16) as usize + 1));
    low + (((high - low) * (place & 0xFFFF) as i32 + 0x8000) >> 16)
}

/// The logarithm of `x`, where zero counts as one.
pub(in crate::learner) fn ln(x: u32) -> Nats {
    let zeros = x.max(1).leading_zeros();
    (31 - zeros) as Nats * LN_2 + interpolate(&LOGS, x << zeros << 1 >> 9)
}

/// exp(-x) for x ≥ 0, in units of 2^-15.
pub(in crate::learner) fn decay(x: Nats) -> u32 {
    if !(0..11 * NAT).contains(&x) {
        return 0;
    }
    // It is the number of halvings, with 20 bits of fraction. The factor is 2^12 / ln 2.
    let halvings = (x as u32 * 5909) >> 8;
    interpolate(&DECAYS, halvings & 0xF_FFFF) as u32 >> (halvings >> 20)
}

/// ln(1 + exp(x)).
pub(in crate::learner) fn softplus(x: Nats) -> Nats {
    match decay(x.abs()) {
        // There ln(1 + y) is y to within a thousandth.
        rest @ ..1024 => x.max(0) + 2 * rest as Nats,
        rest => x.max(0) + ln((1 << 15) + rest) - 15 * LN_2,
    }
}

/// ln((w + 1)(w + 2)…(w + n)) for a weight w, taken as an integral. It wraps at 2^15 nats.
pub(in crate::learner) fn rising(weight: u32, n: u32) -> Nats {
    exact_rising(weight, n) as Nats
}

/// The same in full.
pub(in crate::learner) fn exact_rising(weight: u32, n: u32) -> i64 {
    match n {
        0 => 0,
        1 => i64::from(ln(weight + WHOLE) - LN_WHOLE),
        _ => {
            let area = |x: u32| i64::from(x) * i64::from(ln(x) - LN_WHOLE - NAT);
            let from = weight + WHOLE / 2;
            (area(from + n * WHOLE) - area(from)) >> 8
        }
    }
}

/// -ln(x) for a probability, read from its bits so that no floating-point routine is linked.
pub(in crate::learner) fn surprise_of(probability: f32) -> Nats {
    let bits = probability.to_bits();
    (150 - (bits >> 23) as Nats) * LN_2 - ln(bits & 0x7F_FFFF | 0x80_0000)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_near(got: impl Into<i64>, expected: f64, tolerance: f64) {
        let got = got.into() as f64 / f64::from(NAT);
        assert!((got - expected).abs() <= tolerance, "{got} is not {expected}");
    }

    #[test]
    fn agrees_with_libm() {
        for x in (1..5000).chain((1..=u32::MAX).step_by(999_983)) {
            assert_near(ln(x), libm::log(x.into()), 1e-4);
        }
        for x in (-20 * NAT..20 * NAT).step_by(1234) {
            assert_near(softplus(x), libm::log1p(libm::exp(f64::from(x) / f64::from(NAT))), 2e-3);
        }
        for p in [1., 0.5, 0.05, 1e-9] {
            assert_near(surprise_of(p), -libm::log(p.into()), 1e-4);
        }
    }

    #[test]
    fn rising_products_agree_with_the_gamma_function() {
        for weight in [0, 1, 100, 256, 5000, 1 << 20] {
            for n in [0, 1, 2, 7, 300, 2048] {
                let w = f64::from(weight) / f64::from(WHOLE) + 1.;
                let expected = libm::lgamma(w + f64::from(n)) - libm::lgamma(w);
                assert_near(rising(weight, n), expected, 0.25);
            }
        }
    }
}
