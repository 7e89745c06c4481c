//! How far two sets of marks agree, and what a judge's counts come to once its bias is known.

use super::interval::{clustered_share, student};
use super::{Interval, mean};

/// How many cases each side has marked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Confusion {
    pub both: u32,
    pub judge_only: u32,
    pub reference_only: u32,
    pub neither: u32,
}

/// From whether the judge and the reference have marked each case.
impl FromIterator<(bool, bool)> for Confusion {
    fn from_iter<I: IntoIterator<Item = (bool, bool)>>(cases: I) -> Self {
        let mut counts = Self::default();
        for case in cases {
            *match case {
                (true, true) => &mut counts.both,
                (true, false) => &mut counts.judge_only,
                (false, true) => &mut counts.reference_only,
                (false, false) => &mut counts.neither,
            } += 1;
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
}

/// Each figure is `None` where it is undefined.
pub struct Agreement {
    pub precision: Option<(f64, Interval)>,
    pub recall: Option<(f64, Interval)>,
    pub f1: Option<(f64, Interval)>,
    pub kappa: Option<f64>,
}

/// Over all the cases of `narratives`. Those of one narrative go right or wrong together, which widens the intervals.
pub fn agreement(narratives: &[Confusion]) -> Agreement {
    let share = |of: fn(Confusion) -> u32| clustered_share(narratives.iter().map(|&one| (one.both, of(one))));
    let sum = |count: fn(Confusion) -> u32| narratives.iter().map(|&one| f64::from(count(one))).sum::<f64>();
    // F1 is no share of cases, but it rises with one: both, of those that either has marked.
    let f1 = |overlap: f64| 2.0 * overlap / (1.0 + overlap);
    let (all, judge, reference) = (
        sum(|one| one.both + one.differing() + one.neither),
        sum(Confusion::by_judge),
        sum(Confusion::by_reference),
    );
    let by_chance = judge * (all - reference) + reference * (all - judge);
    Agreement {
        precision: share(Confusion::by_judge),
        recall: share(Confusion::by_reference),
        f1: share(|one| one.both + one.differing())
            .map(|(overlap, (low, high))| (f1(overlap), (f1(low), f1(high)))),
        kappa: (by_chance > 0.0).then(|| 1.0 - all * sum(Confusion::differing) / by_chance),
    }
}

/// The mean count that a reviewer would give, by prediction-powered inference: the judge's mean over all the
/// narratives, plus the reviewer's mean lead on a random sample of them. `sample` has the judge's count and the
/// reviewer's. `None` for a sample of under two.
pub fn corrected_mean(judged: &[f64], sample: &[(f64, f64)], questions: usize) -> Option<(f64, Interval)> {
    let t = student(sample.len())?;
    let leads = || sample.iter().map(|(judge, reviewer)| reviewer - judge);
    let estimate = mean(judged.iter().copied())? + mean(leads())?;
    // With one more value on each side, since a small sample may hold no disagreement at all.
    let variance = |values: Vec<f64>| {
        let centre = mean(values.iter().copied()).unwrap_or(0.0);
        (values.iter().map(|value| (value - centre).powi(2)).sum::<f64>() + 2.0) / (values.len() + 1) as f64
    };
    let of_narratives = variance(sample.iter().map(|(_, reviewer)| *reviewer).collect()) / questions as f64;
    let of_sampling = variance(leads().collect()) * (1.0 / sample.len() as f64 - 1.0 / judged.len() as f64);
    let reach = t * (of_narratives + of_sampling).sqrt();
    Some((estimate.max(0.0), ((estimate - reach).max(0.0), estimate.max(0.0) + reach)))
}
