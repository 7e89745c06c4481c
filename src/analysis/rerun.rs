//! Drawing again on some of a variant's questions: the reruns that a comparison lacks, and what they show.

use super::cell::p_text;
use super::pairing::{Pairing, Scored};
use super::selection::{Split, mean_score};
use super::statistics::{ALPHA, paired, score_interval};
use super::{Cell, Scope};
use crate::trial::{Job, Outcome, Results, Summary};

/// The reruns of `variant` that its comparison with `beside` lacks, and those that ended in error.
pub fn rerun_jobs(results: &Results, scope: &Scope, variant: usize, beside: usize) -> Vec<Job> {
    let scope = Scope { variants: vec![variant, beside], ..scope.clone() };
    let labels = scope.labels(results);
    let failed = results.reruns_beside(variant, beside).filter(|trial| trial.outcome == Outcome::Error);
    let mut questions: Vec<usize> = failed.map(|trial| trial.question).collect();
    for split in Split::both(results, &scope, &labels) {
        let scored = |variant| Scored::of(&split, variant);
        let (Some(own), Some(other)) = (scored(variant), scored(beside)) else { continue };
        let lacks = Pairing::new(&own, &other, &scope).lacks;
        questions
            .extend(lacks.into_iter().filter(|lack| lack.variant == variant).flat_map(|lack| lack.questions));
    }
    questions.sort_unstable();
    questions.dedup();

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
    /// The rerun's score and the edit's, on each question that both have one for.
    scores: Vec<(f64, f64)>,
}

impl RerunResult {
    pub fn new(results: &Results, baseline: usize, edit: usize, questions: &[usize]) -> Self {
        let reruns: Vec<&Summary> = results.reruns_beside(baseline, edit).collect();
        let scores = |&question: &usize| {
            let rerun = mean_score(reruns.iter().copied().filter(|trial| trial.question == question));
            rerun.zip(mean_score(results.cell(edit, question)))
        };
        Self { scores: questions.iter().filter_map(scores).collect() }
    }

    /// For questions that had failed.
    pub fn fixed_words(&self) -> String {
        self.words("fixed", |score| score == 1.0)
    }

    /// For questions that had passed.
    pub fn broken_words(&self) -> String {
        self.words("broke", |score| score < 1.0)
    }

    fn words(&self, verb: &str, has_changed: fn(f64) -> bool) -> String {
        let by_rerun = self.scores.iter().filter(|(rerun, _)| has_changed(*rerun)).count();
        let by_edit = self.scores.iter().filter(|(_, edit)| has_changed(*edit)).count();
        format!("The edit {verb} {by_edit} of {}; a plain rerun {verb} {by_rerun}.", self.scores.len())
    }

    /// Whether the two differ by more than chance.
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

/// Such as `right in 14 of 20 samples; …`, for one variant's trials on one question, whether or not they count.
/// `None` for a single sample.
pub fn samples_words(trials: &[Summary]) -> Option<String> {
    let scored: Vec<&Summary> = trials.iter().filter(|trial| trial.score.is_some()).collect();
    if scored.first()?.sample == scored.last()?.sample {
        return None;
    }
    let is_right: Vec<f64> =
        scored.iter().map(|trial| f64::from(trial.outcome == Outcome::Correct)).collect();
    Some(format!(
        "right in {} of {} samples; the 95% interval of its chance on this question alone is {}",
        is_right.iter().sum::<f64>(),
        is_right.len(),
        Cell::score_interval(score_interval(&is_right)).text
    ))
}
