//! The order report: whether a score depends on where the right option stands.

use super::family::{AlignedFamily, Family};
use crate::analysis::split::Split;
use crate::analysis::variant_trials::{VariantTrials, count_groups};
use crate::analysis::{Cell, Report, Table};
use crate::answer::Answer;
use crate::method::Factor;
use crate::question::{Order, letter};
use crate::trial::{Outcome, Summary, Variant};

pub const PAPER_NOTE: &str = "The paper's GPQA results had the right option always first; moving it cost most models points, up to 32.";

pub fn tables(split: &Split) -> Vec<Table> {
    let placed = split.filter(|trial| trial.gold_position.is_some() && trial.score.is_some());
    let trials = placed.iter().flat_map(VariantTrials::iter);
    let Some(positions) = trials.map(|trial| split.results.questions[trial.question].options.len()).max()
    else {
        return Vec::new();
    };
    let mut tables = Vec::new();
    tables.extend(by_position(split, &placed, positions));
    tables.extend(letters_chosen(&placed, positions));
    tables.extend(in_every_order(&placed));

    for family in
        Family::with_baseline_of_scope(split, Factor::ORDER).iter().filter(|one| one.members.len() > 1)
    {
        let family = AlignedFamily::new(family);
        let name = family.name(|variant| Variant { order: Order::Auto, ..variant.clone() });
        let title = format!("Option orders for {name}");
        tables.extend(family.table(Report::Order, &title, "order", |variant| variant.order.name().into()));
    }
    tables
}

/// Whether the right option was always first, on request or on too many questions for an accident.
pub fn is_gold_always_first(trials: &VariantTrials) -> bool {
    let positions = trials.by_question(|trial| Some(trial.gold_position? as f64));
    positions.mean() == Some(0.0) && (trials.variant().order == Order::GoldFirst || positions.n() >= 8)
}

/// The colour of a share against the share that is expected. Thirty points get the full colour.
fn heat(share: Option<f64>, expected: Option<f64>) -> Option<f64> {
    Some((share? - expected?) / 0.3)
}

fn by_position(split: &Split, placed: &[VariantTrials], positions: usize) -> Option<Table> {
    let mut rows = Vec::new();
    for trials in placed {
        let overall = trials.scores().mean();
        let mut row = vec![trials.label()];
        for position in 0..positions {
            let there = trials.filter(|trial| trial.gold_position == Some(position));
            let scores = there.scores();
            let cell = Cell::percent(&format!("gold {}", letter(position)), scores.mean());
            row.push(cell.out_of(scores.n()).heated(heat(scores.mean(), overall)).opening(there.indices));
        }
        rows.push(row);
    }
    let mut table = Table::new(Report::Order, "Score by the position of the right option", rows)?;
    table.note("Questions with one right option; their number is in brackets. Colour, where shown, is against the row's own score.");
    if placed.iter().any(|trials| trials.variant().order != Order::Rotate) {
        table.note("Only under `--order rotate` does every position get the same questions.");
    }
    if split.results.is_gpqa {
        table.note(PAPER_NOTE);
    }
    table.set_answer(widest_gap(&table));
    Some(table)
}

/// Says which variant's score depends most on the position. Returns `None` unless some has scores in two.
fn widest_gap(table: &Table) -> Option<String> {
    let mut gaps = Vec::new();
    for row in &table.rows {
        let mut scores =
            Vec::from_iter(row[1..].iter().enumerate().filter_map(|(at, cell)| Some((cell.value()?, at))));
        scores.sort_by(|a, b| a.0.total_cmp(&b.0));
        if let [(low, worst), .., (high, best)] = scores[..] {
            gaps.push((high - low, row, worst, best));
        }
    }
    let (_, row, worst, best) = gaps.into_iter().max_by(|a, b| a.0.total_cmp(&b.0))?;
    Some(format!(
        "By the right option's position, {} ranges from {} at {} to {} at {}; chance alone makes some such gap.",
        row[0].text,
        row[1 + worst].text,
        letter(worst),
        row[1 + best].text,
        letter(best)
    ))
}

fn letters_chosen(placed: &[VariantTrials], positions: usize) -> Option<Table> {
    let mut rows = Vec::new();
    for trials in placed {
        let mut row = vec![trials.label(), Cell::count("n", trials.scores().n())];
        for position in 0..positions {
            let is_chosen = |trial: &Summary| chosen_position(trial) == Some(position);
            let chosen = trials.shares(is_chosen).mean();
            let right = trials.shares(|trial| trial.gold_position == Some(position)).mean();
            let cell = Cell::percent(&format!("chose {}", letter(position)), chosen);
            row.push(cell.heated(heat(chosen, right)).opening(trials.indices_of(is_chosen)));
        }
        let chose_none = |trial: &Summary| chosen_position(trial).is_none();
        let cell = Cell::percent("no letter", trials.shares(chose_none).mean());
        row.push(cell.opening(trials.indices_of(chose_none)));
        rows.push(row);
    }
    let mut table = Table::new(Report::Order, "Letters chosen", rows)?;
    table.note("Colour, where shown, is against how often the letter was the right one.");
    Some(table)
}

/// Returns `None` unless the trial chose exactly one option.
fn chosen_position(trial: &Summary) -> Option<usize> {
    match &trial.answer {
        Some(Answer::Options(chosen)) if chosen.len() == 1 => Some(chosen[0]),
        _ => None,
    }
}

/// Counts how often questions were right, of those that were asked with the right option in every position.
fn in_every_order(placed: &[VariantTrials]) -> Option<Table> {
    let is_right = |trial: &Summary| trial.outcome == Outcome::Correct;
    let mut rows = Vec::new();
    for trials in placed {
        let (mut always, mut sometimes, mut never) = (Vec::new(), Vec::new(), Vec::new());
        for question in trials.chunk_by(|trial| trial.question).filter(has_every_position) {
            if question.iter().all(is_right) {
                always.push(question);
            } else if question.iter().any(is_right) {
                sometimes.push(question);
            } else {
                never.push(question);
            }
        }
        let n = always.len() + sometimes.len() + never.len();
        if n > 0 {
            rows.push(vec![
                trials.label(),
                Cell::count("n", n),
                count_groups("always right", always.iter()),
                count_groups("sometimes", sometimes.iter()),
                count_groups("never", never.iter()),
            ]);
        }
    }
    let mut table = Table::new(Report::Order, "Questions asked in every order", rows)?;
    table.note("Above temperature 0, sampling alone makes some questions right only sometimes.");
    Some(table)
}

/// Whether the trials of one question have its right option in every position.
fn has_every_position(trials: &VariantTrials) -> bool {
    let Some(first) = trials.iter().next() else { return false };
    let mut positions = 0..trials.results.questions[first.question].options.len();
    positions.all(|position| trials.iter().any(|trial| trial.gold_position == Some(position)))
}
