//! Drawing again on some of a variant's questions: the reruns that a comparison lacks, and what they show.

use std::collections::BTreeSet;

use super::pairing::Pairing;
use super::split::Split;
use super::statistics::{ALPHA, Tally, paired};
use super::{Cell, Scope, mean_score, p_text};
use crate::trial::{Job, Outcome, Results, Summary};

/// The reruns of `variant` that its comparison with `beside` lacks, and the reruns that ended in error.
pub fn rerun_jobs(results: &Results, scope: &Scope, variant: usize, beside: usize) -> Vec<Job> {
    let scope = Scope { variants: vec![variant, beside], ..scope.clone() };
    let failed = results.reruns_beside(variant, beside).filter(|trial| trial.outcome == Outcome::Error);
    let mut questions: BTreeSet<usize> = failed.map(|trial| trial.question).collect();
    for split in Split::both(results, &scope) {
        let (Some(own), Some(other)) = (split.scored(variant), split.scored(beside)) else { continue };
        let missing = Pairing::new(&own, &other, &split).missing.into_iter();
        questions.extend(missing.filter(|missing| missing.variant == variant).flat_map(|own| own.questions));
    }

    let (own, edit) = (&results.variants[variant].variant, &results.variants[beside].variant);
    let mut jobs = Vec::new();
    for question in questions {
        let counted = results.cell(beside, question).iter().filter(|trial| trial.is_counted);
        let samples = counted.map(|trial| trial.sample + 1).max().unwrap_or(1);
        let plain = Job::all(vec![own.clone()], vec![results.questions[question].clone()], samples);
        jobs.extend(plain.map(|job| job.rerun_beside(edit)));
    }
    jobs
}

/// An edit and the plain rerun beside it, on the same questions.
pub struct RerunResult {
    /// The rerun's score and the edit's, on each question where both have a score.
    scores: Vec<(f64, f64)>,
}

impl RerunResult {
    pub fn new(results: &Results, baseline: usize, edit: usize, questions: &[usize]) -> Self {
        let reruns: Vec<&Summary> = results.reruns_beside(baseline, edit).collect();
        let both_scores = |&question: &usize| {
            let rerun = mean_score(reruns.iter().copied().filter(|trial| trial.question == question))?;
            Some((rerun, mean_score(results.cell(edit, question))?))
        };
        Self { scores: questions.iter().filter_map(both_scores).collect() }
    }

    /// Says how many questions each fixed, of questions that had failed.
    pub fn fixed_words(&self) -> String {
        self.words("fixed", |score| score == 1.0)
    }

    /// Says how many questions each broke, of questions that had passed.
    pub fn broken_words(&self) -> String {
        self.words("broke", |score| score < 1.0)
    }

    fn words(&self, verb: &str, has_changed: fn(f64) -> bool) -> String {
        let by_rerun = self.scores.iter().filter(|(rerun, _)| has_changed(*rerun)).count();
        let by_edit = self.scores.iter().filter(|(_, edit)| has_changed(*edit)).count();
        format!("The edit {verb} {by_edit} of {}; a plain rerun {verb} {by_rerun}.", self.scores.len())
    }

    /// Says whether the edit and the rerun differ by more than chance.
    pub fn verdict_words(&self) -> String {
        let test = paired(&self.scores);
        let reading = match (test.p < ALPHA, test.difference > 0.0) {
            (false, _) => "Chance alone could make that difference",
            (true, true) => "On these questions, the edit does better than chance would",
            (true, false) => "On these questions, the edit does worse than chance would",
        };
        format!("{reading} (p {}).", p_text(test.p))
    }
}

/// Sums up one variant's trials on one question, whether or not they count: `right in 14 of 20 samples; …`.
/// Returns `None` for a single sample.
pub fn samples_words(trials: &[Summary]) -> Option<String> {
    let scored: Vec<&Summary> = trials.iter().filter(|trial| trial.score.is_some()).collect();
    if scored.first()?.sample == scored.last()?.sample {
        return None;
    }
    let right = scored.iter().filter(|trial| trial.outcome == Outcome::Correct).count() as u32;
    let of = scored.len() as u32;
    let interval = Cell::score_interval(Tally { right, of }.interval()).text;
    Some(format!(
        "right in {right} of {of} samples; the 95% interval of its chance on this question alone is {interval}"
    ))
}
