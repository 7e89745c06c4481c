//! What stored trials show of the noise and the cost of a comparison that has yet to be run.

use std::collections::BTreeMap;

use super::statistics::{Noise, mean};
use crate::trial::{Digest, Pick, Results, Summary};

pub struct MeasuredNoise {
    pub noise: Noise,
    /// The number of questions that it was measured on.
    pub questions: usize,
    /// Whether some question has two samples, without which chance cannot be told from the questions' differences.
    pub has_repeats: bool,
}

/// A variant's counted trials on each question, by the indices of its set and of the question. Questions that were
/// picked by outcome are left out.
fn cells(sets: &[Results], variant: Digest) -> BTreeMap<(usize, usize), Vec<&Summary>> {
    let mut cells: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (set, results) in sets.iter().enumerate() {
        let trials = results.index_of(variant).map_or(&[][..], |index| results.of_variant(index));
        let is_picked = |trial: &Summary| matches!(trial.origin.pick, Pick::Outcome(_));
        for trial in
            trials.iter().filter(|trial| trial.is_counted && trial.score.is_some() && !is_picked(trial))
        {
            cells.entry((set, trial.question)).or_default().push(trial);
        }
    }
    cells
}

fn samples<'a>(cell: &'a [&'a Summary]) -> impl Iterator<Item = &'a [&'a Summary]> {
    cell.chunk_by(|a, b| a.sample == b.sample)
}

/// The score of each sample, over its rotations.
fn scores(cell: &[&Summary]) -> Vec<f64> {
    samples(cell).filter_map(|sample| mean(sample.iter().filter_map(|trial| trial.score))).collect()
}

impl MeasuredNoise {
    /// The noise between `variant` and an edit of it. `None` without trials on two questions.
    pub fn of_variant(sets: &[Results], variant: Digest) -> Option<Self> {
        let samples = Vec::from_iter(cells(sets, variant).values().map(|cell| scores(cell)));
        Self::new(Noise::of_variant(&samples)?, &[&samples])
    }

    /// The noise between two variants. `None` unless they share two questions.
    pub fn of_pair(sets: &[Results], old: Digest, new: Digest) -> Option<Self> {
        let of_new = cells(sets, new);
        let both = |(question, cell): (_, Vec<_>)| Some((scores(&cell), scores(of_new.get(&question)?)));
        let (old, new): (Vec<_>, Vec<_>) = cells(sets, old).into_iter().filter_map(both).unzip();
        Self::new(Noise::of_pair(&old, &new)?, &[&old, &new])
    }

    fn new(noise: Noise, sides: &[&[Vec<f64>]]) -> Option<Self> {
        let has_repeats = sides.iter().flat_map(|side| side.iter()).any(|scores| scores.len() > 1);
        Some(Self { noise, questions: sides[0].len(), has_repeats }).filter(|measured| measured.questions > 1)
    }
}

/// The mean dollars of one sample of a variant on a question. `None` without trials, or where a price is unknown.
pub fn expense_per_sample(sets: &[Results], variant: Digest) -> Option<f64> {
    let cells = cells(sets, variant);
    let costs = cells
        .values()
        .flat_map(|cell| samples(cell))
        .map(|sample| sample.iter().map(|trial| trial.cost).sum());
    mean(costs.collect::<Option<Vec<f64>>>()?)
}
