//! Prints what the grammar learner spends: the figures of `docs/grammar.md`.

#[allow(dead_code)]
#[path = "../tests/grammar/support/mod.rs"]
mod support;

use posigram::Result;
use posigram::grammar::{Accuracy, Mode, Report, Rule, Settings};
use support::targets::{CLASSICS, random_simple_targets};
use support::{ROOMY, Target, Tutor, block, generate, in_mode};

fn main() -> Result<()> {
    println!("| Language | Mode | Membership | Equivalence | Bytes | Rules |");
    for classic in &CLASSICS {
        let (rules, report) = classic.target().learn(&in_mode(classic.mode), 16 * 1024)?;
        let Report { mode, membership_queries, equivalence_queries, peak_bytes, .. } = report;
        let (name, rules) = (classic.name, rules.len());
        println!(
            "| {name} | {mode:?} | {membership_queries} | {equivalence_queries} | {peak_bytes} | {rules} |"
        );
    }

    println!("\n| Teacher | Finished | Exact | Membership | Bytes | Rules |");
    let simple = in_mode(Mode::Simple);
    summarise("Exact, complete sample", |target| target.learn(&simple, ROOMY));
    summarise("Exact, no sample", |target| target.unsampled().learn(&simple, ROOMY));
    summarise("Random source", |target| approximately(target, None));
    summarise("20 examples", |target| approximately(target, Some(20)));
    Ok(())
}

/// Learns with the default settings, from so many `examples` or from an endless source.
fn approximately(target: &Target, examples: Option<usize>) -> Result<(Vec<Rule>, Report)> {
    let (mut block, mut tutor) = (block(ROOMY), Tutor::new(target));
    let mut learner = target.unsampled().learner(&mut block)?;
    let (accuracy, settings) = (Accuracy::default(), Settings::default());
    let grammar = match examples {
        None => learner.learn_pac(&mut tutor, accuracy, &settings)?,
        Some(count) => {
            generate(target.grammar(), 1, count).iter().try_for_each(|w| learner.add_example(w))?;
            learner.learn_from_examples(&mut tutor, accuracy, &settings)?
        }
    };
    Ok((grammar.rules().to_vec(), learner.report()))
}

/// Prints a row for the random simple grammars. A pair is a median and a 95th percentile.
fn summarise(name: &str, learn: impl Fn(&Target) -> Result<(Vec<Rule>, Report)>) {
    let finish = |target: Target| {
        let (rules, report) = learn(&target).ok()?;
        Some((target.is_language_of(&rules), rules.len(), report))
    };
    let runs: Vec<_> = random_simple_targets().filter_map(finish).collect();
    let spread = |figure: fn(&(bool, usize, Report)) -> usize| {
        let mut figures: Vec<_> = runs.iter().map(figure).collect();
        figures.sort_unstable();
        format!("{} / {}", figures[figures.len() / 2], figures[figures.len() * 95 / 100])
    };
    println!(
        "| {name} | {} | {} | {} | {} | {} |",
        runs.len(),
        runs.iter().filter(|run| run.0).count(),
        spread(|run| run.2.membership_queries as usize),
        spread(|run| run.2.peak_bytes),
        spread(|run| run.1),
    );
}
