//! `sot run`: runs trials without a screen. The other commands that run trials do so through this file too.

use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;

use super::in_order::InOrder;
use super::json_fields::{self, TrialNames};
use super::output;
use super::progress::{self, RunProgress};
use super::run_flags::{Mode, PlannedRun, RunFlags};
use super::summary::{self, RunSummary, SummaryRow};
use crate::config::Home;
use crate::trial::{Job, RERUN};
use crate::workspace::{Estimate, SetRun, Spending, Stop, TrialUpdate, Workspace, statuses_only};

const EXAMPLES: &str = "\
Examples:
  sot run --limit 3
  sot run gpqa-diamond --model ollama:llama3:70b --method zero-shot,story-of-thought
  sot run jeebench --narrator vllm:big --solver ollama:phi3 --ablate single --dry-run
  sot run gpqa-diamond jeebench --experiment story --model ollama:llama3:70b,ollama:qwen3
  sot run --variant story-of-thought --prompts mine --filter outcome:wrong

Finished calls are stored, so the same command goes on from where it stopped.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    mode: Mode,
    #[command(flatten)]
    flags: RunFlags,
}

pub fn run(args: Args, home: &Home) -> Result<ExitCode> {
    let PlannedRun { workspace, sets } = args.flags.plan(home, &args.mode)?;
    super::block_on(execute(&workspace, &sets, &args.mode))
}

/// The lines above the cost in a dry run of trials.
pub fn estimate_heading(workspace: &Workspace, sets: &[SetRun], estimate: &Estimate) -> Result<Vec<String>> {
    let mut lines = Vec::new();
    if sets.len() > 1 {
        let names = Vec::from_iter(sets.iter().map(|set| set.spec.set.as_str()));
        lines.push(format!("sets           {}", names.join(", ")));
    }
    let mut labels = Vec::new();
    for variant in sets.iter().flat_map(|set| &set.spec.variants) {
        let label = format!("  {}", workspace.variant_label(variant)?);
        if !labels.contains(&label) {
            labels.push(label);
        }
    }
    lines.push(format!("variants       {}", labels.len()));
    lines.extend(labels);
    lines.push(format!("trials         {}", estimate.trials));
    Ok(lines)
}

/// Prints the result of a dry run. `heading` says what the calls are for.
pub fn print_estimate(heading: Vec<String>, estimate: &Estimate, mode: &Mode) -> Result<ExitCode> {
    if mode.jsonl {
        output::print_json(&serde_json::to_value(estimate)?)?;
    } else {
        output::print(&[heading, estimate.cost_lines()].concat().join("\n"))?;
    }
    for note in estimate.notes.iter().map(String::as_str).chain(estimate.advice_on_range()) {
        output::note(note);
    }
    Ok(ExitCode::SUCCESS)
}

/// Runs the jobs and prints their summary, or only estimates them in a dry run.
pub async fn execute(workspace: &Workspace, sets: &[SetRun], mode: &Mode) -> Result<ExitCode> {
    if mode.dry_run {
        let estimate = workspace.estimate(sets).await?;
        return print_estimate(estimate_heading(workspace, sets, &estimate)?, &estimate, mode);
    }
    let summary = run_trials(workspace, sets, mode.jsonl).await?;
    let spending = workspace.final_spending().await;
    if mode.jsonl {
        output::eprint(&summary.text(spending))
    } else {
        output::print(&summary.text(spending))?
    }
    for set in sets {
        summary::note_samples(workspace, set)?;
    }
    output::warn(workspace.damage_warning().as_slice());
    let only_judges = sets.iter().all(|set| set.spec.only_judges);
    let has_failures = summary.has_errors() || (only_judges && summary.not_judged > 0);
    let status = report_stop(summary.stop.as_ref(), spending, has_failures);
    if summary.stop.is_none() && summary.has_errors() {
        output::eprint("some trials ended in error; the same command tries them again")
    }
    Ok(status)
}

/// Runs the jobs under a progress bar, until they end or are stopped. With `jsonl`, it prints each trial.
pub async fn run_trials(workspace: &Workspace, sets: &[SetRun], jsonl: bool) -> Result<RunSummary> {
    workspace.prepare(sets).await?;
    // The summary has a row for each set and variant.
    let mut rows = Vec::new();
    let mut names = Vec::new();
    let mut row_of_job = Vec::new();
    for SetRun { spec, jobs } in sets {
        for job in jobs {
            let variant = spec.variants.iter().position(|variant| Arc::ptr_eq(variant, &job.variant));
            row_of_job.push(rows.len() + variant.unwrap_or(0));
        }
        let suffix = if jobs.iter().all(Job::is_rerun) { format!(" ({RERUN})") } else { String::new() };
        let held_out = workspace.held_out(spec, None)?;
        for variant in &spec.variants {
            let label = workspace.variant_label(variant)?;
            rows.push(SummaryRow {
                set: spec.set.clone(),
                label: format!("{label}{suffix}"),
                held_out: held_out.clone(),
            });
            names.push(TrialNames {
                set: spec.set.clone(),
                variant: workspace.variant_name(variant)?,
                label,
            });
        }
    }
    let mut progress = RunProgress::new(RunSummary::new(row_of_job.len(), rows));
    let on_event = statuses_only(progress::show_status(&progress.bar));

    let mut lines = InOrder::new();
    let (write_failed, mut write_failure) = tokio::sync::mpsc::unbounded_channel();
    let on_update = |update: TrialUpdate<'_>| {
        let TrialUpdate::Ended(position, trial) = update else { return };
        let row = row_of_job[position];
        // A store that cannot be read has stopped the run already.
        let note = workspace.note(&trial).unwrap_or_default();
        progress.count(row, &trial, &note, workspace.spending());
        if !jsonl {
            return;
        }
        let record = |verdict| json_fields::trial(&trial, verdict, &note, &names[row]);
        for line in lines.add(position, trial.verdict.as_ref().map(record)).iter().flatten() {
            if let Err(error) = progress.bar.suspend(|| output::print_json(line)) {
                let _ = write_failed.send(error);
            }
        }
    };
    let stop = tokio::select! {
        biased;
        _ = crate::signals::ctrl_c() => Some(Stop::Interrupted),
        Some(error) = write_failure.recv() => return Err(error),
        ended = workspace.run(sets, on_event, on_update) => {
            ended.unwrap_or_else(|error| Some(Stop::Fatal(error.to_string())))
        }
    };
    let mut summary = progress.finish();
    summary.stop = stop;
    for line in lines.into_rest().flatten() {
        output::print_json(&line)?;
    }
    Ok(summary)
}

/// Says why a command's work ended early, if it did, and returns the exit status.
pub fn report_stop(stop: Option<&Stop>, spending: Spending, has_failures: bool) -> ExitCode {
    if let Some(words) = spending.uncertainty() {
        output::note(&words);
    }
    // Ctrl-C cuts short a wait for the store's lock, which the work then takes for a failure.
    let stop = if crate::signals::was_interrupted() { Some(&Stop::Interrupted) } else { stop };
    let (message, status) = match stop {
        None => return ExitCode::from(u8::from(has_failures)),
        Some(Stop::Fatal(why)) => (format!("error: {why}"), 1),
        Some(Stop::Budget(why)) => (format!("stopped: {why}"), 3),
        Some(Stop::Interrupted) => ("interrupted; run the same command to go on".into(), 130),
    };
    output::eprint(&message);
    ExitCode::from(status)
}
