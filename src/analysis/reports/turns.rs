//! Where the answers of traced trials took over: in which stage, and inside which technique.

use crate::analysis::selection::{Selection, Split};
use crate::analysis::statistics::score_interval;
use crate::analysis::{Cell, Report, Table};
use crate::trial::{Judgement, Part, Summary, Technique, Techniques, Turn};

pub fn tables(split: &Split) -> Vec<Table> {
    let techniques = split.selections.iter().filter_map(by_technique);
    by_stage(split).into_iter().chain(techniques).collect()
}

/// The traced trials that have an answer: the wrong ones, then the others.
fn by_outcome<'a>(selection: &Selection<'a>) -> impl Iterator<Item = (Cell, Selection<'a>)> {
    let traced = selection.filter(|trial| trial.turn().is_some());
    let kind = |trial: &Summary| match trial.score {
        None => (2, "unscored"),
        Some(_) if trial.outcome.is_failure() => (0, "wrong"),
        Some(_) => (1, "right"),
    };
    traced.parts(kind).into_iter().map(|((_, name), trials)| (Cell::label("answers", name), trials))
}

fn by_stage(split: &Split) -> Option<Table> {
    let row = |(answers, traced): (Cell, Selection)| {
        let count = |header, has: &dyn Fn(&Summary) -> bool| Cell::tally(header, traced.filter(has).indices);
        let is_in = |trial: &Summary, part| trial.turning_point().is_some_and(|point| point.part == part);
        vec![
            traced.label(),
            answers,
            count("traced", &|_| true),
            count("from the start", &|trial| trial.turn() == Some(Turn::Before)),
            count("in the story", &|trial| is_in(trial, Part::Story)),
            count("in the reasoning", &|trial| is_in(trial, Part::Reasoning)),
            count("never", &|trial| trial.turn() == Some(Turn::Never)),
            count("stated first", &|trial| {
                trial.trace.iter().any(|trace| trace.stated_first == trial.answer)
            }),
        ]
    };
    let rows = split.selections.iter().flat_map(by_outcome).map(row).collect();
    let mut table = Table::new(Report::Turns, "Where the given answer took over", rows)?;
    table.note("Counts are of trials. Never: made to answer at once, the solver did not favour its answer even at the end. Stated first: its reply opened with the answer.");
    table.note("A trace measures a forced answer, not a cause.");
    Some(table)
}

fn by_technique(selection: &Selection) -> Option<Table> {
    let judged = selection.filter(|trial| trial.judged_turn().is_some());
    let techniques = Techniques::papers_and(&selection.named().variant.techniques);
    let rows = by_outcome(&judged).flat_map(|(answers, turns)| {
        let rows = techniques.iter().filter_map(|technique| row(technique, answers.clone(), &turns));
        rows.collect::<Vec<_>>()
    });
    let title = format!("Turns inside each technique, in {}", selection.name());
    let mut table = Table::new(Report::Turns, &title, rows.collect())?;
    table.note("Of the n questions whose answer turned in a judged story. Covers is the share of those stories' sentences that use the technique, and so the share of turns that chance would put there.");
    table.note(&format!(
        "As marked by {}. A technique that covers no sentence is left out, as is a use by the whole story.",
        selection.named().judge.as_ref()?
    ));
    Some(table)
}

/// `None` for a technique that covers nothing.
fn row(technique: &Technique, answers: Cell, turns: &Selection) -> Option<Vec<Cell>> {
    let is_inside = |trial: &Summary| {
        trial.judged_turn().is_some_and(|(point, judgement)| judgement.uses_at(technique, point.bytes.start))
    };
    let covered = |judgement: &Judgement| {
        let using = judgement.starts.iter().filter(|&&start| judgement.uses_at(technique, start));
        using.count() as f64 / judgement.starts.len().max(1) as f64
    };
    let inside = turns.by_question(|trial| Some(f64::from(is_inside(trial))));
    let interval = score_interval(&inside.values);
    let covers = turns
        .by_question(|trial| Some(covered(trial.judged_turn()?.1)))
        .mean()
        .filter(|&share| share > 0.0)?;
    Some(vec![
        Cell::label("technique", technique.name()),
        answers,
        Cell::count("n", inside.n()).opening(turns.indices.clone()),
        Cell::percent("turns inside", inside.mean()).opening(turns.filter(is_inside).indices),
        Cell::percent_interval("turns inside", interval),
        Cell::percent("covers", Some(covers)),
    ])
}
