//! The causes report: why trials failed, by the analyst and by the user's tags; and the score with and without each hunch.

use std::collections::BTreeSet;

use crate::analysis::causes::{Heading, HunchTest, groups};
use crate::analysis::split::Split;
use crate::analysis::{Cell, Report, Table, counted};
use crate::text;
use crate::trial::{Opinion, Results};

pub fn tables(split: &Split) -> Vec<Table> {
    let all: Vec<usize> = split.by_variant.iter().flat_map(|trials| &trials.indices).copied().collect();
    let mut tables = Vec::new();
    if split.by_variant.len() > 1 {
        tables.extend(ranking(split.results, &all, "all variants"));
    }
    for trials in &split.by_variant {
        let Some(mut table) = ranking(split.results, &trials.indices, &trials.name) else { continue };
        for row in &mut table.rows {
            row[0] = row[0].clone().with_variant(trials.named());
        }
        tables.push(table);
    }
    if let Some(first) = tables.first_mut() {
        first.set_answer(answer(first));
        explain(first, split, &all);
    }
    let asks: BTreeSet<&str> =
        split.trials().flat_map(|trial| &trial.opinions).filter_map(Opinion::ask).collect();
    tables.extend(asks.into_iter().filter_map(|ask| hunch_table(split, ask)));
    tables
}

/// Ranks the causes and tags of `trials`. Returns `None` if no trial has a cause or a tag.
fn ranking(results: &Results, trials: &[usize], whose: &str) -> Option<Table> {
    let mut groups = groups(results, trials);
    groups.retain(|group| group.heading.ask().is_none());
    if groups.iter().all(|group| group.heading == Heading::Unexplained) {
        return None;
    }
    let subject_of =
        |&index: &usize| results.questions[results.trials[index].question].subject.to_lowercase();
    let subjects: BTreeSet<String> = groups.iter().flat_map(|group| &group.trials).map(subject_of).collect();
    let failures = |trials: &[usize]| trials.iter().filter(|&&one| results.trials[one].needs_cause()).count();
    let all_failures = failures(trials);

    let mut rows = Vec::new();
    for group in &groups {
        let share = (all_failures > 0).then(|| failures(&group.trials) as f64 / all_failures as f64);
        let mut row = vec![
            Cell::label("cause", &group.heading.name()),
            Cell::tally("trials", group.trials.clone()),
            Cell::bar("of failures", share),
            Cell::label("mostly in", group.usual_stage(results).map_or("", |stage| stage.label)),
        ];
        for subject in subjects.iter().filter(|subject| !subject.is_empty()) {
            let there = group.trials.iter().copied().filter(|index| subject_of(index) == *subject);
            row.push(Cell::tally(&format!("in {}", text::one_line(subject)), there.collect()));
        }
        rows.push(row);
    }
    Table::new(Report::Causes, &format!("Causes of {} in {whose}", counted(all_failures, "failure")), rows)
}

/// Names the first cause or tag of a ranking.
fn answer(ranking: &Table) -> Option<String> {
    let row = ranking.rows.iter().find(|row| row[0].text != Heading::Unexplained.name())?;
    let unexplained = ranking.rows.iter().find(|row| row[0].text == Heading::Unexplained.name());
    let rest = unexplained.map_or(String::new(), |row| format!(" {} have no cause yet.", row[2].text));
    Some(format!("The commonest cause or tag is {}, on {} of the failures.{rest}", row[0].text, row[2].text))
}

/// Names the models that answered the hunch `ask`, or without a hunch the models that gave causes.
fn analysts(split: &Split, ask: Option<&str>) -> String {
    let opinions = split.trials().flat_map(|trial| &trial.opinions).filter(|opinion| opinion.ask() == ask);
    let names: BTreeSet<&str> = opinions.map(|opinion| opinion.analyst.as_str()).collect();
    Vec::from_iter(names).join(" and ")
}

/// Says where the causes of `trials` come from.
fn explain(table: &mut Table, split: &Split, trials: &[usize]) {
    let analysts = analysts(split, None);
    if !analysts.is_empty() {
        table.note(&format!(
            "Causes are a model's opinion, that of {analysts}. Read some before you rely on them."
        ));
    }
    let lucky = split.trials().filter(|trial| trial.is_sure_failure() && !trial.needs_cause()).count();
    if lucky > 0 {
        table.note(&format!("Left out as luck: {}.", counted(lucky, "failure")));
    }
    let by_user = split.trials().filter_map(|trial| trial.own_cause()).count();
    if by_user > 0 {
        table.note(&format!("You gave the cause of {}.", counted(by_user, "failure")));
    }
    if split.trials().any(|trial| !trial.tags().is_empty()) {
        table.note("Rows with # are your tags, which may be on passes too.");
    }
    for group in groups(split.results, trials) {
        if let Some(meaning) = group.proposed(split.results) {
            table.note(&format!("The analyst proposed {}: {meaning}", group.heading.name()));
        }
    }
}

fn hunch_table(split: &Split, ask: &str) -> Option<Table> {
    let mut rows = Vec::new();
    for trials in &split.by_variant {
        let test = HunchTest::new(split.results, &trials.indices, ask);
        if test.yes.trials.is_empty() && test.no.trials.is_empty() {
            continue;
        }
        rows.push(vec![
            trials.label().with("ask", ask),
            Cell::tally("yes", test.yes.trials.clone()),
            Cell::percent("score with", test.yes.score()),
            Cell::tally("no", test.no.trials.clone()),
            Cell::percent("score without", test.no.score()),
            Cell::points("difference", test.difference),
            Cell::points_interval("difference", test.interval),
            Cell::p("p", test.p),
            Cell::count("not asked", test.unasked),
        ]);
    }
    let mut table = Table::new(Report::Causes, &format!("Hunch: {ask}"), rows)?;
    table.hide_if_zero("not asked");
    table.note(&format!(
        "Yes and no are a model's opinion, that of {}, which was shown no gold answer or outcome.",
        analysts(split, Some(ask))
    ));
    table.note("The two sides are different questions, so a difference is no proof of a cause. p is Fisher's, and is not corrected for the number of hunches.");
    Some(table)
}
