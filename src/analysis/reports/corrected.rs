//! The table of a judge's counts, corrected by the user's labels on a random sample.

use std::collections::{BTreeMap, HashSet};

use super::technique_counts::{looked_for, note_judgements, note_judges, uses};
use crate::analysis::split::Split;
use crate::analysis::statistics::{corrected_mean, mean};
use crate::analysis::variant_trials::VariantTrials;
use crate::analysis::{Cell, Report, Table};
use crate::method::judge::is_of_whole_story;
use crate::trial::{Review, Summary, Technique};

struct JudgedNarrative<'a> {
    /// A trial that has the narrative.
    trial: &'a Summary,
    /// The user's labels, if a review served the narrative at random.
    review: Option<&'a Review>,
}

impl JudgedNarrative<'_> {
    /// The judge's count of `technique`, and the user's.
    fn both_counts(&self, technique: &Technique) -> Option<(f64, f64)> {
        let by_user = self.review?.count(technique, self.trial.judged.as_ref()?.whole.as_ref()?)?;
        Some((uses(self.trial, technique)?, by_user as f64))
    }
}

pub fn table(split: &Split) -> Option<Table> {
    if split.results.narratives.values().all(|narrative| narrative.review.is_none()) {
        return None;
    }
    let (mut rows, mut shown) = (Vec::new(), Vec::new());
    let (mut has_latecomers, mut saw_judge) = (false, false);
    for trials in &split.by_variant {
        let narratives = judged_narratives(trials);
        let reviews: Vec<&Review> = narratives.iter().filter_map(|narrative| narrative.review).collect();
        if reviews.len() < 2 {
            continue;
        }
        rows.extend(looked_for([trials]).iter().filter_map(|technique| row(trials, &narratives, technique)));
        shown.push(trials.clone());
        has_latecomers |= !narratives.is_sorted_by_key(|narrative| narrative.review.is_none());
        saw_judge |= reviews.iter().any(|review| review.saw_judge);
    }
    let mut table = Table::new(Report::Techniques, "Uses per narrative, corrected by your labels", rows)?;
    table.note(
        "The judge's mean, plus how many more you marked on the narratives that a review served at random \
         (prediction-powered inference). In brackets: the 95% interval. Narratives that you picked are not used.",
    );
    if has_latecomers {
        table.note(
            "Some narratives came after the sample was drawn, so it stands for them only if they are like the \
             rest. The next review catches up on them.",
        );
    }
    if saw_judge {
        table.note("Some were labelled with a judge's marks on show, so the correction may be too small.");
    }
    note_judges(&mut table, &shown);
    note_judgements(&mut table, &shown);
    Some(table)
}

/// A variant's judged narratives, in the order of their digests, in which a review serves them.
fn judged_narratives<'a>(trials: &VariantTrials<'a>) -> Vec<JudgedNarrative<'a>> {
    let mut by_digest = BTreeMap::new();
    for trial in trials.iter().filter(|trial| trial.judged.is_some()) {
        let review = trials.results.narrative(trial).and_then(|narrative| narrative.review.as_ref());
        let review = review.filter(|review| review.is_in_sample());
        by_digest.insert(trial.narrative, JudgedNarrative { trial, review });
    }
    by_digest.into_values().collect()
}

fn row(trials: &VariantTrials, narratives: &[JudgedNarrative], technique: &Technique) -> Option<Vec<Cell>> {
    let questions: HashSet<usize> = narratives.iter().map(|narrative| narrative.trial.question).collect();
    let judged: Vec<f64> =
        narratives.iter().filter_map(|narrative| uses(narrative.trial, technique)).collect();
    let sample: Vec<_> = narratives.iter().filter_map(|narrative| narrative.both_counts(technique)).collect();
    let mut corrected = corrected_mean(&judged, &sample, questions.len())?;

    let mut all_counts = judged.iter().chain(sample.iter().map(|(_, by_user)| by_user));
    let is_yes_or_no = is_of_whole_story(technique) && all_counts.all(|&uses| uses <= 1.0);
    if is_yes_or_no {
        for figure in [&mut corrected.value, &mut corrected.interval.low, &mut corrected.interval.high] {
            *figure = figure.min(1.0);
        }
    }
    Some(vec![
        trials.label(),
        Cell::label("technique", technique.name()),
        Cell::count("judged", judged.len()),
        Cell::count("reviewed", sample.len()),
        Cell::decimal("by the judge", mean(judged), 2),
        Cell::estimate("corrected", Some(corrected)),
    ])
}
