//! The tokens and dollars of each variant.

use crate::analysis::selection::{Selection, Split};
use crate::analysis::{Cell, Report, Table};
use crate::model::Usage;

pub fn table(split: &Split) -> Option<Table> {
    let mut table =
        Table::new(Report::Accuracy, "Tokens and cost", split.selections.iter().map(row).collect())?;
    table.note("What each variant would take alone: a shared call counts for every trial that uses it, the judge's for none.");
    if split.trials().any(|trial| trial.usage.estimated) {
        table.note("~ marks an estimate, where a server gave no counts.");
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
        cost(selection),
    ]
}

fn cost(selection: &Selection) -> Cell {
    let known = selection.trials().filter_map(|trial| trial.cost).fold(0.0, |sum, cost| sum + cost);
    let is_whole = selection.trials().all(|trial| trial.cost.is_some());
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
    Cell::new("cost", text, is_whole.then_some(known))
}
