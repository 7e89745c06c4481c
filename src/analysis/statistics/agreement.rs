//! How well a judge's marks agree with a reference's, and the judge's counts corrected for its bias.
//!
//! The reference is the user or a second judge. A case is a sentence that may be marked with a technique.

use super::interval::{Cluster, clustered_share, student_t};
use super::{Interval, WithInterval, mean};

/// A confusion matrix: how many cases the judge and the reference have marked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Confusion {
    pub both: u32,
    pub judge_only: u32,
    pub reference_only: u32,
    pub neither: u32,
}

/// Counts cases, each given as whether the judge marked it and whether the reference did.
impl FromIterator<(bool, bool)> for Confusion {
    fn from_iter<I: IntoIterator<Item = (bool, bool)>>(cases: I) -> Self {
        let mut counts = Self::default();
        for case in cases {
            match case {
                (true, true) => counts.both += 1,
                (true, false) => counts.judge_only += 1,
                (false, true) => counts.reference_only += 1,
                (false, false) => counts.neither += 1,
            }
        }
        counts
    }
}

impl Confusion {
    pub fn by_judge(self) -> u32 {
        self.both + self.judge_only
    }

    pub fn by_reference(self) -> u32 {
        self.both + self.reference_only
    }

    pub fn differing(self) -> u32 {
        self.judge_only + self.reference_only
    }

    fn by_either(self) -> u32 {
        self.both + self.differing()
    }
}

/// The usual measures of agreement. A measure is `None` where it would divide by zero.
pub struct Agreement {
    pub precision: Option<WithInterval>,
    pub recall: Option<WithInterval>,
    /// The share of the reference's unmarked cases that the judge has left unmarked.
    pub specificity: Option<WithInterval>,
    pub f1: Option<WithInterval>,
    /// Cohen's κ.
    pub kappa: Option<f64>,
}

impl Agreement {
    /// The mean of recall and specificity. Its interval adds their reaches in squares (Zou and Donner's method).
    pub fn balanced_accuracy(&self) -> Option<WithInterval> {
        let (a, b) = self.recall.zip(self.specificity)?;
        let value = (a.value + b.value) / 2.0;
        let low = value - (a.value - a.interval.low).hypot(b.value - b.interval.low) / 2.0;
        let high = value + (a.interval.high - a.value).hypot(b.interval.high - b.value) / 2.0;
        Some(WithInterval { value, interval: Interval { low, high } })
    }
}

/// Measures the agreement over all the cases of `narratives`. The cases of one narrative tend to go right or wrong
/// together, so the intervals take each narrative as a cluster.
pub fn agreement(narratives: &[Confusion]) -> Agreement {
    let marked_by_both_among = |cases: fn(Confusion) -> u32| {
        clustered_share(narratives.iter().map(|&one| Cluster { hits: one.both, cases: cases(one) }))
    };
    Agreement {
        precision: marked_by_both_among(Confusion::by_judge),
        recall: marked_by_both_among(Confusion::by_reference),
        specificity: clustered_share(
            narratives.iter().map(|one| Cluster { hits: one.neither, cases: one.neither + one.judge_only }),
        ),
        f1: marked_by_both_among(Confusion::by_either).map(f1_from_jaccard),
        kappa: cohens_kappa(narratives),
    }
}

/// Converts Jaccard's index to F1. The index is a share of cases, and so has an interval, and F1 rises with it.
fn f1_from_jaccard(WithInterval { value, interval }: WithInterval) -> WithInterval {
    let f1 = |jaccard: f64| 2.0 * jaccard / (1.0 + jaccard);
    WithInterval { value: f1(value), interval: Interval { low: f1(interval.low), high: f1(interval.high) } }
}

fn cohens_kappa(narratives: &[Confusion]) -> Option<f64> {
    let sum = |count: fn(Confusion) -> u32| narratives.iter().map(|&one| f64::from(count(one))).sum::<f64>();
    let all = sum(|one| one.by_either() + one.neither);
    let judge = sum(Confusion::by_judge);
    let reference = sum(Confusion::by_reference);
    let differing_by_chance = judge * (all - reference) + reference * (all - judge);
    if differing_by_chance <= 0.0 {
        return None;
    }
    Some(1.0 - all * sum(Confusion::differing) / differing_by_chance)
}

/// Estimates the mean count that a reviewer would give, by prediction-powered inference (Angelopoulos et al., 2023):
/// the judge's mean over all narratives, plus how many more the reviewer counted on a random sample of them.
///
/// `judged` has the judge's count on every narrative, and `sample` the judge's and the reviewer's count on each
/// reviewed one. `questions` is the number of questions behind the narratives. Returns `None` for a sample of under two.
pub fn corrected_mean(judged: &[f64], sample: &[(f64, f64)], questions: usize) -> Option<WithInterval> {
    let t = student_t(sample.len())?;
    let reviewed: Vec<f64> = sample.iter().map(|(_, reviewer)| *reviewer).collect();
    let leads: Vec<f64> = sample.iter().map(|(judge, reviewer)| reviewer - judge).collect();
    let estimate = mean(judged.iter().copied())? + mean(leads.iter().copied())?;

    let from_narratives = padded_variance(&reviewed)? / questions as f64;
    let from_sampling = padded_variance(&leads)? * (1.0 / sample.len() as f64 - 1.0 / judged.len() as f64);
    let reach = t * (from_narratives + from_sampling).sqrt();
    let value = estimate.max(0.0);
    Some(WithInterval { value, interval: Interval { low: (estimate - reach).max(0.0), high: value + reach } })
}

/// The sample variance with two more values, one above the mean and one below, since a small sample may hold no
/// disagreement at all.
fn padded_variance(values: &[f64]) -> Option<f64> {
    let centre = mean(values.iter().copied())?;
    let squares: f64 = values.iter().map(|value| (value - centre).powi(2)).sum();
    Some((squares + 2.0) / (values.len() + 1) as f64)
}
