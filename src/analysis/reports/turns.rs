//! The turns report: where the answers of traced trials took over, by stage and by technique.

use crate::analysis::split::Split;
use crate::analysis::statistics::score_interval;
use crate::analysis::variant_trials::VariantTrials;
use crate::analysis::{Cell, Report, Table, counted};
use crate::trial::{Outcome, Part, Summary, Technique, Techniques, Turn};

pub fn tables(split: &Split) -> Vec<Table> {
    by_stage(split).into_iter().chain(split.by_variant.iter().filter_map(by_technique)).collect()
}

/// How a trial's answer turned out, with the place of that in a table.
fn verdict(trial: &Summary) -> (usize, &'static str) {
    match trial.score {
        Some(_) if trial.outcome == Outcome::Ungraded => (3, "ungraded"),
        Some(_) if trial.outcome.is_failure() => (0, "wrong"),
        Some(_) => (1, "right"),
        None => (2, "unscored"),
    }
}

fn by_stage(split: &Split) -> Option<Table> {
    let turns_in = |trial: &Summary, part| trial.turning_point().is_some_and(|point| point.part == part);
    let is_stated_first =
        |trial: &Summary| trial.trace.iter().any(|trace| trace.stated_first == trial.answer);
    let mut rows = Vec::new();
    for trials in split.filter(|trial| trial.turn().is_some()) {
        for ((_, answers), traced) in trials.group_by(verdict) {
            rows.push(vec![
                traced.label(),
                Cell::label("answers", answers),
                Cell::tally("traced", traced.indices.clone()),
                traced.tally("from the start", |trial| trial.turn() == Some(Turn::Before)),
                traced.tally("in the story", |trial| turns_in(trial, Part::Story)),
                traced.tally("in the thinking", |trial| turns_in(trial, Part::Thinking)),
                traced.tally("in the reasoning", |trial| turns_in(trial, Part::Reasoning)),
                traced.tally("never", |trial| trial.turn() == Some(Turn::Never)),
                traced.tally("stated first", is_stated_first),
            ]);
        }
    }
    let mut table = Table::new(Report::Turns, "Where the given answer took over", rows)?;
    let commonest =
        table.largest_total(["from the start", "in the story", "in the thinking", "in the reasoning"]);
    let traced = counted(table.total("traced") as usize, "traced trial");
    table.set_answer(
        commonest.map(|(place, count)| {
            format!("The answer most often took over {place}: in {count} of {traced}.")
        }),
    );
    table.hide_if_zero("in the thinking");
    table.note("Counts are of trials. Never: made to answer at once, the solver did not favour its answer even at the end. Stated first: its reply opened with the answer.");
    table.note("A trace measures a forced answer, not a cause.");
    Some(table)
}

fn by_technique(trials: &VariantTrials) -> Option<Table> {
    let techniques = Techniques::papers_and(&trials.variant().techniques);
    let mut rows = Vec::new();
    for ((_, answers), turned) in trials.filter(|trial| trial.judged_turn().is_some()).group_by(verdict) {
        rows.extend(techniques.iter().filter_map(|technique| technique_row(technique, answers, &turned)));
    }
    let title = format!("Turns inside each technique, in {}", trials.name);
    let mut table = Table::new(Report::Turns, &title, rows)?;
    table.note("Of the n questions whose answer turned in a judged story. Covers is the share of those stories' sentences that use the technique, and so the share of turns that chance would put there.");
    table.note(&format!(
        "As marked by {}. A technique that covers no sentence is left out, as is a use by the whole story.",
        trials.named().judge.as_ref()?
    ));
    Some(table)
}

/// Returns `None` for a technique that covers no sentence.
fn technique_row(technique: &Technique, answers: &str, turned: &VariantTrials) -> Option<Vec<Cell>> {
    let is_inside = |trial: &Summary| {
        trial.judged_turn().is_some_and(|(point, judgement)| judgement.uses_at(technique, point.bytes.start))
    };
    let share_covered = |trial: &Summary| {
        let (_, judgement) = trial.judged_turn()?;
        let using = judgement.starts.iter().filter(|&&start| judgement.uses_at(technique, start));
        Some(using.count() as f64 / judgement.starts.len().max(1) as f64)
    };
    let covers = turned.by_question(share_covered).mean().filter(|&share| share > 0.0)?;
    let inside = turned.shares(is_inside);
    Some(vec![
        Cell::label("technique", technique.name()),
        Cell::label("answers", answers),
        Cell::count("n", inside.n()).opening(turned.indices.clone()),
        Cell::percent("turns inside", inside.mean()).opening(turned.indices_of(is_inside)),
        Cell::percent_interval("turns inside", score_interval(&inside.values)),
        Cell::percent("covers", Some(covers)),
    ])
}
