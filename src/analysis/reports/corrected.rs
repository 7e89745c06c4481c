//! A judge's counts, corrected by the user's labels on a random sample.

use std::collections::HashSet;

use super::techniques::{looked_for, note_judges};
use crate::analysis::selection::{Selection, Split};
use crate::analysis::statistics::{corrected_mean, mean};
use crate::analysis::{Cell, Report, Table};
use crate::trial::{Counts, Summary, Technique};

pub fn table(split: &Split) -> Option<Table> {
    let rows = split.selections.iter().map(|selection| (selection, rows(selection)));
    let (shown, rows): (Vec<&Selection>, Vec<_>) = rows.filter(|(_, rows)| !rows.is_empty()).unzip();
    let mut table =
        Table::new(Report::Techniques, "Uses per narrative, corrected by your labels", rows.concat())?;
    table.note(
        "The judge's mean, plus how many more you marked on the narratives that a review served at random \
         (prediction-powered inference). In brackets: the 95% interval. Narratives that you picked are not used.",
    );
    note_judges(&mut table, &shown);
    Some(table)
}

fn rows(selection: &Selection) -> Vec<Vec<Cell>> {
    let mut seen = HashSet::new();
    let judged = selection.trials().filter(|trial| trial.judged.is_some() && seen.insert(trial.narrative));
    let judged: Vec<&Summary> = judged.collect();
    let questions = judged.iter().map(|trial| trial.question).collect::<HashSet<_>>().len();
    let reviewed = |trial: &Summary| {
        let review = selection
            .results
            .narrative(trial)?
            .review
            .as_ref()
            .filter(|review| review.done && review.sampled)?;
        Some(Counts::of_spans(&review.marks, &review.techniques))
    };
    let row = |technique: &Technique| {
        let uses = |counts: &Counts| counts.of(technique).map(f64::from);
        let all: Vec<f64> = judged.iter().filter_map(|trial| uses(trial.counts()?)).collect();
        let pair = |trial: &&Summary| {
            uses(&reviewed(trial)?).and_then(|yours| Some((uses(trial.counts()?)?, yours)))
        };
        let sample: Vec<(f64, f64)> = judged.iter().filter_map(pair).collect();
        let corrected = corrected_mean(&all, &sample, questions)?;
        Some(vec![
            selection.label(),
            Cell::label("technique", technique.name()),
            Cell::count("judged", all.len()),
            Cell::count("reviewed", sample.len()),
            Cell::decimal("by the judge", mean(all), 2),
            Cell::estimate("corrected", Some(corrected), true),
        ])
    };
    looked_for(&[selection]).iter().filter_map(row).collect()
}
