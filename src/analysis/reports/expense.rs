//! The tokens and dollars of each variant.

use super::techniques::narratives;
use crate::analysis::selection::{Selection, Split};
use crate::analysis::{Cell, Report, Table};
use crate::model::Usage;
use crate::trial::Outcome;

pub fn table(split: &Split) -> Option<Table> {
    let mut table =
        Table::new(Report::Accuracy, "Tokens and cost", split.selections.iter().map(row).collect())?;
    table.note("What each variant would take alone: a shared call counts for every trial that uses it, the judge's for none.");
    table.show_if("judge cost", split.trials().any(|trial| trial.judge_cost() != Some(0.0)));
    if split.trials().any(|trial| trial.usage.estimated) {
        table.note("~ marks an estimate, where a server gave no counts.");
    }
    if split.trials().any(|trial| trial.outcome == Outcome::Error) {
        table.note("Attempts that failed are not in it, though a server may have charged for them.");
    }
    Some(table)
}

fn row(selection: &Selection) -> Vec<Cell> {
    let estimated = selection.trials().any(|trial| trial.usage.estimated);
    let tokens =
        |header, count: u64| Cell::new(header, format!("{}{count}", if estimated { "~" } else { "" }), count);
    let sum =
        |count: fn(Usage) -> u32| selection.trials().map(|trial| u64::from(count(trial.usage))).sum::<u64>();
    let (prompt, completion) = (sum(|usage| usage.prompt_tokens), sum(|usage| usage.completion_tokens));
    let per_trial = ((prompt + completion) as f64 / selection.indices.len() as f64).round() as u64;
    vec![
        selection.label(),
        tokens("prompt tokens", prompt),
        tokens("completion tokens", completion),
        tokens("tokens per trial", per_trial).with("estimated", estimated),
        cost("cost", selection.trials().map(|trial| trial.cost).collect()),
        cost(
            "judge cost",
            narratives(selection)
                .filter_map(|(_, group)| Some(group.trials().next()?.judge_cost()))
                .collect(),
        ),
    ]
}

fn cost(header: &str, costs: Vec<Option<f64>>) -> Cell {
    let known = costs.iter().flatten().fold(0.0, |sum, cost| sum + cost);
    let is_whole = costs.iter().all(Option::is_some);
    let dollars = match known {
        0.0 | 1.0.. => format!("${known:.2}"),
        0.0001.. => format!("${known:.4}"),
        _ => format!("${known:.6}"),
    };
    let text = match (is_whole, known) {
        (true, _) => dollars,
        (false, 0.0) => "unknown".into(),
        (false, _) => format!("at least {dollars}"),
    };
    Cell::new(header, text, is_whole.then_some(known))
}
