//! The plan, against the formulas worked out with exact integers and another logarithm.

use posigram::Error;
use posigram::denis::{BadSetting, Learner, MAX_PHASE_ONE, Plan, Settings};
use posigram::limits::{MAX_STATES, MAX_SYMBOL};

use crate::plain::block;

#[test]
fn the_draws_are_those_of_the_formulas() {
    let cases = [
        (Settings::new(4, 2), 9840, 8_509_399),
        (Settings { delta: 0.01, ..Settings::new(8, 7) }, 509_634, 4_916_030_789),
        (Settings::new(20, 7), 27_374_659, 4_167_350_376_730),
        (Settings { c3: 0.5, c4: 2., ..Settings::new(3, 1) }, 6470, 801_101),
        (Settings::new(1, 3), 27, 60),
        (Settings { c4: 1e6, ..Settings::new(100, 50) }, 34_687_771_660, 108_963_065_920),
    ];
    for (settings, phase_one, phase_two) in cases {
        let plan = Plan::new(&settings).unwrap();
        assert_eq!((plan.phase_one(), plan.phase_two()), (phase_one, phase_two), "{settings:?}");
    }
}

#[test]
fn a_given_threshold_goes_into_both_formulas() {
    let given = Plan::new(&Settings { threshold: Some(1. / 32.), ..Settings::new(4, 2) });
    assert_eq!(given, Plan::new(&Settings { c3: 0.5, ..Settings::new(4, 2) }));
}

#[test]
fn the_setting_out_of_range_is_named() {
    let usual = Settings::new(4, 2);
    let cases = [
        (Settings::new(0, 2), BadSetting::MaxStates),
        (Settings::new(MAX_STATES + 1, 2), BadSetting::MaxStates),
        (Settings::new(4, 0), BadSetting::Alphabet),
        (Settings::new(4, usize::from(MAX_SYMBOL) + 2), BadSetting::Alphabet),
        (Settings { delta: 0., ..usual }, BadSetting::Delta),
        (Settings { delta: f64::NAN, ..usual }, BadSetting::Delta),
        (Settings { c3: -1., ..usual }, BadSetting::Constant),
        (Settings { c4: f64::INFINITY, ..usual }, BadSetting::Constant),
        (Settings { c3: 17., ..usual }, BadSetting::Threshold),
        (Settings { threshold: Some(f64::NAN), ..usual }, BadSetting::Threshold),
        (Settings { phase_one: Some(0), ..usual }, BadSetting::PhaseOne),
        (Settings { threshold: Some(1e-300), ..usual }, BadSetting::PhaseOne),
        (Settings { phase_two: Some(0), ..usual }, BadSetting::PhaseTwo),
        (Settings::new(1000, 2), BadSetting::PhaseTwo),
    ];
    for (settings, expected) in cases {
        assert_eq!(Plan::new(&settings), Err(expected), "{settings:?}");
    }
}

#[test]
fn the_largest_settings_overflow_nothing() {
    let largest = |phase_one| Settings {
        threshold: Some(f64::MIN_POSITIVE),
        phase_one: Some(phase_one),
        phase_two: Some(u64::MAX),
        ..Settings::new(MAX_STATES, usize::from(MAX_SYMBOL) + 1)
    };
    let plan = Plan::new(&largest(u64::MAX)).unwrap();
    assert_eq!(plan.memory(), usize::MAX);
    assert_eq!(Learner::new(&plan, block(1 << 20)).unwrap_err(), Error::InvalidSetting);

    let plan = Plan::new(&largest(MAX_PHASE_ONE)).unwrap();
    let mut learner = Learner::new(&plan, block(1 << 20)).unwrap();
    learner.push(&[MAX_SYMBOL]).unwrap();
    assert_eq!(learner.progress().remaining, u64::MAX);
}
