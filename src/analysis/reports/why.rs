//! The why report: how many failures are luck, the story's, stories' or the model's.

use crate::analysis::split::Split;
use crate::analysis::variant_trials::VariantTrials;
use crate::analysis::{Cell, Report, Table, counted};
use crate::trial::{FailureKind, Summary};

const NOT_DIAGNOSED: &str = "not diagnosed";

pub fn tables(split: &Split) -> Vec<Table> {
    let mut failures = split.filter(Summary::is_sure_failure);
    failures.retain(|trials| trials.iter().any(|trial| trial.diagnosis.is_some()));
    let Some(mut table) =
        Table::new(Report::Why, "Why the failures failed", failures.iter().map(row).collect())
    else {
        return Vec::new();
    };
    let diagnosed: f64 = FailureKind::ALL.iter().map(|kind| table.total(kind.name())).sum();
    let commonest = table.largest_total(FailureKind::ALL.map(FailureKind::name));
    table.set_answer(commonest.map(|(verdict, count)| {
        format!(
            "The commonest verdict is {verdict}, on {count} of {}.",
            counted(diagnosed as usize, "diagnosed failure")
        )
    }));
    table.hide_if_zero(NOT_DIAGNOSED);
    let meanings = FailureKind::ALL.map(|kind| format!("{}: {}", kind.name(), kind.meaning()));
    table.note(&format!("Counts are of trials; {}.", meanings.join("; ")));
    table.note("Placed: fresh solves confirmed where it went wrong. No fresh solve counts in any score.");
    vec![table]
}

fn row(failures: &VariantTrials) -> Vec<Cell> {
    let mut row = vec![failures.label(), Cell::tally("failures", failures.indices.clone())];
    for kind in FailureKind::ALL {
        row.push(failures.tally(kind.name(), |trial| trial.failure_kind() == Some(kind)));
    }
    row.push(failures.tally(NOT_DIAGNOSED, |trial| trial.diagnosis.is_none()));
    let is_placed = |trial: &Summary| trial.diagnosis.iter().any(|found| found.confirmed_place().is_some());
    row.push(failures.tally("placed", is_placed));
    row
}
