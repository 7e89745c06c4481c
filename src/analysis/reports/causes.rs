//! Why trials failed, by the analyst and by the user's tags; and the score with and without each hunch.

use std::collections::BTreeSet;

use crate::analysis::causes::{Heading, HunchTest, TrialGroup, groups};
use crate::analysis::selection::{Selection, Split};
use crate::analysis::{Cell, Report, Shade, Table, counted};
use crate::trial::{Opinion, Results};

pub fn tables(split: &Split) -> Vec<Table> {
    let of_variant = |one: &Selection| {
        ranking(split.results, &one.indices, one.name(), |cell| cell.with_variant(one.named()))
    };
    let mut tables: Vec<Table> = split.selections.iter().filter_map(of_variant).collect();
    let all: Vec<usize> = split.selections.iter().flat_map(|one| &one.indices).copied().collect();
    if split.selections.len() > 1 {
        tables.splice(..0, ranking(split.results, &all, "all variants", |cell| cell));
    }
    if let Some(first) = tables.first_mut() {
        explain(first, split, &groups(split.results, &all));
    }
    tables.extend(hunches(split));
    tables
}

/// `None` where nothing has been said of any trial. `mark` adds fields to the first cell of each row.
fn ranking(results: &Results, trials: &[usize], whose: &str, mark: impl Fn(Cell) -> Cell) -> Option<Table> {
    let mut groups = groups(results, trials);
    groups.retain(|group| group.heading.ask().is_none());
    groups.iter().find(|group| group.heading != Heading::Unexplained)?;
    let subject = |index: &usize| results.questions[results.trials[*index].question].subject.to_lowercase();
    let subjects: BTreeSet<String> = groups.iter().flat_map(|group| &group.trials).map(subject).collect();
    let failures =
        |trials: &[usize]| trials.iter().filter(|&&index| results.trials[index].needs_cause()).count();
    let all = failures(trials);
    let row = |group: &TrialGroup| {
        let share = (all > 0).then(|| failures(&group.trials) as f64 / all as f64);
        let mut cells = vec![
            mark(Cell::label("cause", &group.heading.name())),
            Cell::tally("trials", group.trials.clone()),
            Cell { shade: share.map_or(Shade::None, Shade::Bar), ..Cell::percent("of failures", share) },
            Cell::label("mostly in", group.usual_stage(results).map_or("", |(_, label)| label)),
        ];
        cells.extend(subjects.iter().filter(|name| !name.is_empty()).map(|name| {
            let trials = group.trials.iter().copied().filter(|index| subject(index) == *name);
            Cell::tally(&format!("in {}", crate::text::one_line(name)), trials.collect())
        }));
        cells
    };
    let title = format!("Causes of {} in {whose}", counted(all, "failure"));
    Table::new(Report::Causes, &title, groups.iter().map(row).collect())
}

fn analysts<'a>(opinions: impl Iterator<Item = &'a Opinion>) -> String {
    Vec::from_iter(BTreeSet::from_iter(opinions.map(|opinion| opinion.analyst.as_str()))).join(" and ")
}

fn explain(table: &mut Table, split: &Split, groups: &[TrialGroup]) {
    let analysts = analysts(split.trials().filter_map(|trial| trial.opinion(None)));
    if !analysts.is_empty() {
        table.note(&format!(
            "Causes are a model's opinion, that of {analysts}. Read some before you rely on them."
        ));
    }
    if let own @ 1.. = split.trials().filter_map(|trial| trial.own_cause()).count() {
        table.note(&format!("You gave the cause of {}.", counted(own, "failure")));
    }
    if groups.iter().any(|group| matches!(group.heading, Heading::Tag(_))) {
        table.note("Rows with # are your tags, which may be on passes too.");
    }
    for group in groups {
        if let Some(meaning) = group.proposed(split.results) {
            table.note(&format!("The analyst proposed {}: {meaning}", group.heading.name()));
        }
    }
}

fn hunches(split: &Split) -> Vec<Table> {
    let opinions = || split.trials().flat_map(|trial| &trial.opinions);
    let table = |ask: &str| {
        let rows = split.selections.iter().filter_map(|selection| hunch_row(selection, ask));
        let mut table = Table::new(Report::Causes, &format!("Hunch: {ask}"), rows.collect())?;
        table.show_if("not asked", table.counts_any("not asked"));
        table.note(&format!(
            "Yes and no are a model's opinion, that of {}, which was shown no gold answer or outcome.",
            analysts(opinions().filter(|opinion| opinion.ask() == Some(ask)))
        ));
        table.note("The two sides are different questions, so a difference is no proof of a cause. p is Fisher's, and is not corrected for the number of hunches.");
        Some(table)
    };
    BTreeSet::from_iter(opinions().filter_map(Opinion::ask)).into_iter().filter_map(table).collect()
}

fn hunch_row(selection: &Selection, ask: &str) -> Option<Vec<Cell>> {
    let HunchTest { trials: [yes, no], unasked, scores, difference, interval, p } =
        HunchTest::new(selection.results, &selection.indices, ask);
    yes.first().or(no.first())?;
    Some(vec![
        selection.label().with("ask", ask),
        Cell::tally("yes", yes),
        Cell::percent("score with", scores[0]),
        Cell::tally("no", no),
        Cell::percent("score without", scores[1]),
        Cell::points("difference", difference),
        Cell::points_interval("difference", interval),
        Cell::p("p", p),
        Cell::count("not asked", unasked),
    ])
}
