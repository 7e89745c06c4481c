//! Whether a score depends on where the right option stands.

use super::family::Family;
use crate::analysis::selection::{Selection, Split};
use crate::analysis::{Cell, Report, Table};
use crate::answer::Answer;
use crate::question::{Order, letter};
use crate::trial::{Outcome, Summary, Variant};

pub const PAPER_NOTE: &str = "The paper's GPQA results had the right option always first; moving it cost most models points, up to 32.";

pub fn tables(split: &Split) -> Vec<Table> {
    let is_placed = |trial: &Summary| trial.gold_position.is_some() && trial.score.is_some();
    let placed = split.selections.iter().map(|selection| selection.filter(is_placed));
    let placed: Vec<Selection> = placed.filter(|selection| !selection.indices.is_empty()).collect();
    let options = |trial: &Summary| split.results.questions[trial.question].options.len();
    let Some(positions) = placed.iter().flat_map(Selection::trials).map(options).max() else {
        return Vec::new();
    };
    let tables = [
        by_position(&placed, positions, split.results.is_gpqa),
        letters(&placed, positions),
        steadiness(&placed, options),
    ];
    tables.into_iter().flatten().chain(by_order(split)).collect()
}

/// Over enough questions that it is no accident.
pub fn is_gold_always_first(selection: &Selection) -> bool {
    let positions = selection.by_question(|trial| trial.gold_position.map(|position| position as f64));
    let is_asked_for = selection.named().variant.order == Order::GoldFirst;
    positions.mean() == Some(0.0) && (is_asked_for || positions.n() >= 8)
}

fn by_position(placed: &[Selection], positions: usize, is_gpqa: bool) -> Option<Table> {
    let row = |selection: &Selection| {
        let overall = selection.scores().mean();
        let cell = |position: usize| {
            let there = selection.filter(|trial| trial.gold_position == Some(position));
            let scores = there.scores();
            let heat = scores.mean().zip(overall).map(|(score, overall)| (score - overall) / 0.3);
            let cell = Cell::percent(&format!("gold {}", letter(position)), scores.mean());
            cell.out_of(scores.n()).heated(heat).opening(there.indices)
        };
        [selection.label()].into_iter().chain((0..positions).map(cell)).collect()
    };
    let rows = placed.iter().map(row).collect();
    let mut table = Table::new(Report::Order, "Score by the position of the right option", rows)?;
    table.note("Questions with one right option; their number is in brackets. Colour, where shown, is against the row's own score.");
    if placed.iter().any(|selection| selection.named().variant.order != Order::Rotate) {
        table.note("Only under `--order rotate` does every position get the same questions.");
    }
    if is_gpqa {
        table.note(PAPER_NOTE);
    }
    Some(table)
}

fn letters(placed: &[Selection], positions: usize) -> Option<Table> {
    let choice = |trial: &Summary| match &trial.answer {
        Some(Answer::Options(chosen)) if chosen.len() == 1 => chosen.first().copied(),
        _ => None,
    };
    let row = |selection: &Selection| {
        let share =
            |holds: &dyn Fn(&Summary) -> bool| selection.by_question(|one| Some(holds(one).into())).mean();
        let cell = |position: Option<usize>| {
            let is_chosen = |trial: &Summary| choice(trial) == position;
            let chosen = share(&is_chosen);
            let due = position.and_then(|_| share(&|trial| trial.gold_position == position));
            let header =
                position.map_or("no letter".into(), |position| format!("chose {}", letter(position)));
            let heat = chosen.zip(due).map(|(chosen, due)| (chosen - due) / 0.3);
            Cell::percent(&header, chosen).heated(heat).opening(selection.filter(is_chosen).indices)
        };
        let first = [selection.label(), Cell::count("n", selection.scores().n())];
        first.into_iter().chain((0..positions).map(Some).chain([None]).map(cell)).collect()
    };
    let mut table = Table::new(Report::Order, "Letters chosen", placed.iter().map(row).collect())?;
    table.note("Colour, where shown, is against how often the letter was the right one.");
    Some(table)
}

/// For the questions that were asked with the right option in every position.
fn steadiness(placed: &[Selection], options: impl Fn(&Summary) -> usize) -> Option<Table> {
    let is_complete = |question: &Selection| {
        let has = |position| question.trials().any(|trial| trial.gold_position == Some(position));
        question.trials().next().is_some_and(|trial| (0..options(trial)).all(has))
    };
    let row = |selection: &Selection| {
        let questions: Vec<Selection> =
            selection.groups(|trial| trial.question).filter(is_complete).collect();
        let cell = |header, always: bool, ever: bool| {
            let is_right = |trial: &Summary| trial.outcome == Outcome::Correct;
            let fits =
                |one: &&Selection| (one.trials().all(is_right), one.trials().any(is_right)) == (always, ever);
            let trials = questions.iter().filter(fits).flat_map(|question| question.indices.iter().copied());
            Cell::count(header, questions.iter().filter(fits).count()).opening(trials.collect())
        };
        let counts =
            [cell("always right", true, true), cell("sometimes", false, true), cell("never", false, false)];
        let first = [selection.label(), Cell::count("n", questions.len())];
        (!questions.is_empty()).then(|| first.into_iter().chain(counts).collect())
    };
    let mut table =
        Table::new(Report::Order, "Questions asked in every order", placed.iter().filter_map(row).collect())?;
    table.note("Above temperature 0, sampling alone makes some questions right only sometimes.");
    Some(table)
}

fn by_order(split: &Split) -> Vec<Table> {
    fn unordered(variant: &Variant) -> Variant {
        Variant { order: Order::Auto, ..variant.clone() }
    }
    let rank = |variant: &Variant| (variant.order != Order::GoldFirst, variant.order);
    let families = Family::all(split, |variant| Some(unordered(variant)), rank);
    let table = |family: &Family| {
        let title = format!(
            "Option orders for {}",
            split.results.reworded(&unordered(&family.reference().selection.named().variant).family_name())
        );
        family.table(Report::Order, &title, "order", |variant| variant.order.name().into())
    };
    families.iter().filter(|family| family.members.len() > 1).filter_map(table).collect()
}
