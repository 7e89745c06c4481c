//! The accuracy report's table of the tokens and dollars of each variant.

use super::technique_counts::narratives;
use crate::analysis::split::Split;
use crate::analysis::variant_trials::VariantTrials;
use crate::analysis::{Cell, Report, Table};
use crate::trial::Outcome;

pub fn table(split: &Split) -> Option<Table> {
    let mut table =
        Table::new(Report::Accuracy, "Tokens and cost", split.by_variant.iter().map(row).collect())?;
    table.note("What each variant would take alone: a shared call counts for every trial that uses it, the judge's for none.");
    if split.trials().all(|trial| trial.judge_cost() == Some(0.0)) {
        table.hide("judge cost");
    }
    if split.trials().all(|trial| trial.usage.reasoning_tokens == 0) {
        table.hide("reasoning tokens");
    } else {
        table.note("Reasoning tokens are the completion tokens that went on thinking: by the server's count, or else by the thinking's share of the text.");
    }
    if split.trials().any(|trial| trial.usage.estimated) {
        table.note("~ marks an estimate, where a server gave no counts.");
    }
    if split.trials().any(|trial| trial.outcome == Outcome::Error) {
        table.note("Attempts that failed are not in it, though a server may have charged for them.");
    }
    Some(table)
}

fn row(trials: &VariantTrials) -> Vec<Cell> {
    let is_estimated = trials.iter().any(|trial| trial.usage.estimated);
    let sign = if is_estimated { "~" } else { "" };
    let tokens = |header, count: u64| Cell::new(header, format!("{sign}{count}"), count);
    let prompt: u64 = trials.iter().map(|trial| u64::from(trial.usage.prompt_tokens)).sum();
    let completion: u64 = trials.iter().map(|trial| u64::from(trial.usage.completion_tokens)).sum();
    let reasoning: u64 = trials.iter().map(|trial| u64::from(trial.usage.reasoning_tokens)).sum();
    let per_trial = ((prompt + completion) as f64 / trials.indices.len() as f64).round() as u64;
    let judge_costs = narratives(trials).filter_map(|narrative| Some(narrative.iter().next()?.judge_cost()));
    vec![
        trials.label(),
        tokens("prompt tokens", prompt),
        tokens("completion tokens", completion),
        tokens("reasoning tokens", reasoning),
        tokens("tokens per trial", per_trial).with("estimated", is_estimated),
        cost_cell("cost", trials.iter().map(|trial| trial.cost).collect()),
        cost_cell("judge cost", judge_costs.collect()),
    ]
}

/// Sums `costs`, in which `None` stands for an unknown price.
fn cost_cell(header: &str, costs: Vec<Option<f64>>) -> Cell {
    // `sum` would give -0.0 for no costs.
    let known = costs.iter().flatten().fold(0.0, |sum, cost| sum + cost);
    let dollars = match known {
        0.0 | 1.0.. => format!("${known:.2}"),
        0.0001.. => format!("${known:.4}"),
        _ => format!("${known:.6}"),
    };
    if costs.iter().all(Option::is_some) {
        return Cell::new(header, dollars, known);
    }
    let text = if known == 0.0 { "unknown".into() } else { format!("at least {dollars}") };
    Cell::new(header, text, None::<f64>)
}
