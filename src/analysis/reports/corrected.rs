//! A judge's counts, corrected by the user's labels on a random sample.

use std::collections::{BTreeMap, HashSet};

use super::techniques::{looked_for, note_judgements, note_judges, uses};
use crate::analysis::selection::{Selection, Split};
use crate::analysis::statistics::{Interval, WithInterval, corrected_mean, mean};
use crate::analysis::{Cell, Report, Table};
use crate::method::judge::is_of_whole_story;
use crate::trial::{Review, Summary, Technique};

/// A trial for each judged narrative of a variant, in the order of a review, with the labels of those that one has served.
type Sample<'a> = Vec<(&'a Summary, Option<&'a Review>)>;

pub fn table(split: &Split) -> Option<Table> {
    if split.results.narratives.values().all(|narrative| narrative.review.is_none()) {
        return None;
    }
    let mut samples: Vec<_> =
        split.selections.iter().map(|selection| (selection, sample(selection))).collect();
    samples.retain(|(_, sample)| sample.iter().filter(|(_, review)| review.is_some()).count() > 1);
    let rows = samples.iter().flat_map(|(selection, sample)| rows(selection, sample));
    let mut table =
        Table::new(Report::Techniques, "Uses per narrative, corrected by your labels", rows.collect())?;
    table.note(
        "The judge's mean, plus how many more you marked on the narratives that a review served at random \
         (prediction-powered inference). In brackets: the 95% interval. Narratives that you picked are not used.",
    );
    if samples.iter().any(|(_, sample)| !sample.is_sorted_by_key(|(_, review)| review.is_none())) {
        table.note(
            "Some narratives came after the sample was drawn, so it stands for them only if they are like the \
             rest. The next review catches up on them.",
        );
    }
    if samples
        .iter()
        .flat_map(|(_, sample)| sample)
        .any(|(_, review)| review.is_some_and(|one| one.saw_judge))
    {
        table.note("Some were labelled with a judge's marks on show, so the correction may be too small.");
    }
    let shown: Vec<&Selection> = samples.iter().map(|(selection, _)| *selection).collect();
    note_judges(&mut table, &shown);
    note_judgements(&mut table, &shown);
    Some(table)
}

fn sample<'a>(selection: &Selection<'a>) -> Sample<'a> {
    let judged = selection.trials().filter(|trial| trial.judged.is_some());
    let by_digest: BTreeMap<_, _> = judged.map(|trial| (trial.narrative, trial)).collect();
    let served = |trial| selection.results.narrative(trial)?.review.as_ref().filter(|one| one.is_in_sample());
    by_digest.into_values().map(|trial| (trial, served(trial))).collect()
}

fn rows(selection: &Selection, sample: &Sample<'_>) -> Vec<Vec<Cell>> {
    let questions = sample.iter().map(|(trial, _)| trial.question).collect::<HashSet<_>>().len();
    let row = |technique: &Technique| {
        let all: Vec<f64> = sample.iter().filter_map(|(trial, _)| uses(trial, technique)).collect();
        let pair = |&(trial, review): &(&Summary, Option<&Review>)| {
            let yours = review?.count(technique, trial.judged.as_ref()?.whole.as_ref()?)?;
            Some((uses(trial, technique)?, yours as f64))
        };
        let pairs: Vec<(f64, f64)> = sample.iter().filter_map(pair).collect();
        let is_yes_or_no = is_of_whole_story(technique)
            && all.iter().chain(pairs.iter().map(|(_, yours)| yours)).all(|&uses| uses <= 1.0);
        let most = if is_yes_or_no { 1.0 } else { f64::INFINITY };
        let WithInterval { value, interval } = corrected_mean(&all, &pairs, questions)?;
        let corrected = WithInterval {
            value: value.min(most),
            interval: Interval { low: interval.low.min(most), high: interval.high.min(most) },
        };
        Some(vec![
            selection.label(),
            Cell::label("technique", technique.name()),
            Cell::count("judged", all.len()),
            Cell::count("reviewed", pairs.len()),
            Cell::decimal("by the judge", mean(all), 2),
            Cell::estimate("corrected", Some(corrected), true),
        ])
    };
    looked_for(&[selection]).iter().filter_map(row).collect()
}
