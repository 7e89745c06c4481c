//! `sot explain --check`: measures an analyst against labels of the first wrong step.

use std::process::ExitCode;

use anyhow::Result;
use serde_json::json;

use super::output;
use super::probe::{self, Printout};
use super::run_flags::Mode;
use crate::analysis::{Tally, counted};
use crate::method::analyst::NoOpinion;
use crate::workspace::Workspace;
use crate::workspace::probe::analyst_check::{AnalystCheck, LabelledSolution};
use crate::workspace::probe::trace::percent;

pub async fn run(workspace: &Workspace, check: AnalystCheck, mode: &Mode) -> Result<ExitCode> {
    let heading = vec![
        format!("analyst        {}", check.analyst.model),
        format!("solutions      {}", check.solutions.len()),
    ];
    probe::drive(workspace, check, mode, heading, |check| Ok(describe(check))).await
}

fn describe(check: &AnalystCheck) -> Printout {
    let mut printout = Printout::default();
    let mut read: Vec<&LabelledSolution> = Vec::new();
    for solution in &check.solutions {
        let Some(answer) = &solution.answer else { continue };
        let opinion = answer.as_ref().ok();
        printout.json_lines.push(json!({
            "id": solution.id(),
            "steps": solution.step_count(),
            "first_wrong_step": solution.first_wrong_step,
            "named_step": solution.named_step(),
            "quote": opinion.and_then(|opinion| Some(&opinion.quote.as_ref()?.words)),
            "reason": opinion.map(|opinion| &opinion.reason),
            "error": answer.as_ref().err().map(ToString::to_string),
        }));
        if let Err(why) = answer
            && !printout.has_failures
        {
            output::eprint(&format!("no opinion: {why}"));
            printout.has_failures = true;
        }
        // A failed call says nothing of the analyst, while a reply that cannot be read is a miss.
        if !matches!(answer, Err(NoOpinion::CallFailed(_))) {
            read.push(solution);
        }
    }
    printout.done = Some(format!("{} of {} read", read.len(), counted(check.solutions.len(), "solution")));

    let count = |holds: fn(Option<usize>, usize) -> bool| {
        read.iter().filter(|one| holds(one.named_step(), one.first_wrong_step)).count() as u32
    };
    let tally = Tally { right: count(|named, label| named == Some(label)), of: read.len() as u32 };
    let (Some(rate), Some(interval)) = (tally.rate(), tally.interval()) else { return printout };
    let earlier = count(|named, label| named.is_some_and(|named| named < label));
    let later = count(|named, label| named > Some(label));
    let none = count(|named, _| named.is_none());
    let chance = read.iter().map(|one| 1.0 / one.step_count() as f64).sum::<f64>() / f64::from(tally.of);
    let always_first = f64::from(count(|_, label| label == 1)) / f64::from(tally.of);
    let conclusion = if interval.low > chance.max(always_first) {
        "That is better than guessing."
    } else {
        "That is not shown to be better than guessing, so do not rely on where this analyst says a mistake is."
    };
    printout.text = format!(
        "{} names the first wrong step in {} of {}: {} ({} to {}).\n\
         Guessing names it in {}, and always saying step 1 in {}. {conclusion}\n\
         It names an earlier step in {earlier}, a later one in {later}, and none in {none}.",
        check.analyst.model,
        tally.right,
        counted(read.len(), "solution"),
        percent(rate),
        percent(interval.low),
        percent(interval.high),
        percent(chance),
        percent(always_first),
    );
    printout.json_lines.push(json!({
        "analyst": check.analyst.model,
        "right": tally.right,
        "of": tally.of,
        "low": interval.low,
        "high": interval.high,
        "chance": chance,
        "always_first": always_first,
        "earlier": earlier,
        "later": later,
        "none": none,
    }));
    printout
}
