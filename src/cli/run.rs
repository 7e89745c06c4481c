//! `sot run`: runs trials without a screen. The other commands that run trials do so through this file too.

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::choices::{Choices, Limits};
use super::in_order::InOrder;
use super::progress::{self, RunProgress};
use super::selection::{ReadingFlags, SelectionFlags};
use super::summary::{self, RunSummary};
use super::{json_fields, output};
use crate::config::Home;
use crate::question::{self, Layout, Order, Question};
use crate::trial::{Control, Job, RERUN, Variant};
use crate::workspace::{
    Donors, Estimate, RunSpec, SetSource, Spending, Stop, TrialUpdate, Workspace, statuses_only,
};

const EXAMPLES: &str = "\
Examples:
  sot run --limit 3
  sot run gpqa-diamond --model ollama:llama3:70b --method zero-shot,story-of-thought
  sot run jeebench --narrator vllm:big --solver ollama:phi3 --ablate single --dry-run
  sot run --experiment table-7 --model openrouter:meta-llama/llama-3.3-70b-instruct --budget 2

Finished calls are stored, so the same command goes on from where it stopped.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A file of questions, a data set's name, own, or an experiment's .toml [default: samples]
    file: Option<PathBuf>,
    /// Take the other flags from a TOML file, or from a built-in one: controls, or the paper's table-1 to table-7
    #[arg(long, value_name = "FILE")]
    experiment: Option<PathBuf>,
    #[command(flatten)]
    pub mode: Mode,
    #[command(flatten)]
    choices: Choices,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    pub selection: SelectionFlags,
    #[command(flatten)]
    reading: ReadingFlags,
}

#[derive(clap::Args)]
pub struct Mode {
    /// Count the calls and estimate their cost, without making any
    #[arg(long)]
    pub dry_run: bool,
    /// Print the results as lines of JSON
    #[arg(long)]
    pub jsonl: bool,
}

/// The run that the flags of `sot run` ask for.
pub struct PlannedRun {
    pub workspace: Workspace,
    pub spec: RunSpec,
    pub jobs: Vec<Job>,
}

pub fn run(args: Args, home: &Home) -> Result<ExitCode> {
    let PlannedRun { workspace, spec, jobs } = plan(&args, home)?;
    super::block_on(execute(&workspace, &spec, &jobs, &args.mode))
}

pub fn plan(args: &Args, home: &Home) -> Result<PlannedRun> {
    let workspace = super::open(home, (&args.limits).into())?;
    let library = args.choices.library(home)?;
    output::warn(&library.strays());
    library.techniques()?;
    let setup = args.choices.setup(&workspace, library, |_| {})?;
    output::warn(&setup.library.encoding_warnings);
    let variants = args.choices.checked(&args.choices.multiply(&workspace.settings, &setup)?, &workspace)?;

    let source = match &args.file {
        Some(file) => args.reading.source(file.clone()),
        None => SetSource::samples(),
    };
    let set = if args.mode.dry_run { workspace.read_set(&source) } else { workspace.open_set(&source) }?;
    output::warn(&set.warnings);
    let questions = args.selection.apply(&set.questions, setup.seed)?;
    note_fixed_orders(&variants, &questions);
    output::warn(question::note_on_repeats(questions.iter().map(|question| &**question)).as_slice());
    if let Some(share) = args.selection.held_out
        && !args.mode.dry_run
    {
        workspace.hold_out(&set.name, share)?;
    }

    let donors = Donors { preferred: questions.clone(), all: set.questions.to_vec() };
    let jobs: Vec<Job> = Job::all(variants.clone(), questions, args.choices.samples).collect();
    if let Some(swapped) = jobs.iter().find(|job| job.variant.control == Control::Swapped) {
        let has_donor = donors.assign(swapped.clone()).donor.is_some();
        ensure!(has_donor, "--control swapped needs a set with two different questions");
    }
    let spec = RunSpec { donors, pick: args.selection.pick(), ..RunSpec::new(set.name, setup, variants) };
    Ok(PlannedRun { workspace, spec, jobs })
}

/// Tells the user how many questions keep the order of their options, though a variant would change it.
fn note_fixed_orders(variants: &[Arc<Variant>], questions: &[Arc<Question>]) {
    if variants.iter().all(|variant| variant.order == Order::Original) {
        return;
    }
    let is_order_chosen =
        variants.iter().any(|variant| !matches!(variant.order, Order::Auto | Order::Original));
    let mut fixed = 0;
    for question in questions {
        let would_be_reordered = is_order_chosen || question.layout == Layout::GoldApart;
        if would_be_reordered && !question.options.is_empty() && question.fixed_order() {
            fixed += 1;
        }
    }
    if fixed > 0 {
        output::note(&format!(
            "the options of {fixed} of {} questions are not reordered, since they stand inside the question's text or \
             refer to position",
            questions.len()
        ));
    }
}

/// The lines above the cost in a dry run of trials.
pub fn estimate_heading(workspace: &Workspace, spec: &RunSpec, estimate: &Estimate) -> Result<Vec<String>> {
    let mut lines = vec![format!("variants       {}", spec.variants.len())];
    for variant in &spec.variants {
        lines.push(format!("  {}", workspace.variant_label(variant)?));
    }
    lines.push(format!("trials         {}", estimate.trials));
    Ok(lines)
}

/// Prints the result of a dry run. `heading` says what the calls are for.
pub fn print_estimate(heading: Vec<String>, estimate: &Estimate, mode: &Mode) -> Result<ExitCode> {
    if mode.jsonl {
        output::write(output::json_line(&serde_json::to_value(estimate)?))?;
    } else {
        output::print(&[heading, estimate.cost_lines()].concat().join("\n"))?;
    }
    for note in &estimate.notes {
        output::note(note);
    }
    Ok(ExitCode::SUCCESS)
}

/// Runs the jobs and prints their summary, or only estimates them in a dry run.
pub async fn execute(workspace: &Workspace, spec: &RunSpec, jobs: &[Job], mode: &Mode) -> Result<ExitCode> {
    if mode.dry_run {
        let estimate = workspace.estimate(spec, jobs).await?;
        return print_estimate(estimate_heading(workspace, spec, &estimate)?, &estimate, mode);
    }
    let summary = run_trials(workspace, spec, jobs, mode.jsonl).await?;
    let spending = workspace.final_spending().await;
    if mode.jsonl {
        output::eprint(&summary.text(spending))
    } else {
        output::print(&summary.text(spending))?
    }
    summary::note_samples(workspace, spec, jobs)?;
    output::warn(workspace.damage_warning().as_slice());
    let has_failures = summary.has_errors() || (spec.only_judges && summary.not_judged > 0);
    let status = report_stop(summary.stop.as_ref(), spending, has_failures);
    if summary.stop.is_none() && summary.has_errors() {
        output::eprint("some trials ended in error; the same command tries them again")
    }
    Ok(status)
}

/// Runs the jobs under a progress bar, until they end or are stopped. With `jsonl`, it prints each trial.
pub async fn run_trials(
    workspace: &Workspace,
    spec: &RunSpec,
    jobs: &[Job],
    jsonl: bool,
) -> Result<RunSummary> {
    let names = workspace.prepare(spec).await?;
    let mut labels = Vec::new();
    for variant in &spec.variants {
        labels.push(workspace.variant_label(variant)?);
    }
    let suffix = if jobs.iter().all(Job::is_rerun) { format!(" ({RERUN})") } else { String::new() };
    let rows = labels.iter().map(|label| format!("{label}{suffix}")).collect();
    let mut progress = RunProgress::new(RunSummary::new(jobs.len(), rows, workspace.held_out(&spec.set)?));
    let on_event = statuses_only(progress::show_status(&progress.bar));

    let mut lines = InOrder::new();
    let (write_failed, mut write_failure) = tokio::sync::mpsc::unbounded_channel();
    let on_update = |update: TrialUpdate<'_>| {
        let TrialUpdate::Ended(position, trial) = update else { return };
        let variant =
            spec.variants.iter().position(|variant| Arc::ptr_eq(variant, &trial.job.variant)).unwrap_or(0);
        // A store that cannot be read has stopped the run already.
        let note = workspace.note(&trial).unwrap_or_default();
        progress.count(variant, &trial, &note, workspace.spending());
        if !jsonl {
            return;
        }
        let record = |verdict| json_fields::trial(&trial, verdict, &note, &names[variant], &labels[variant]);
        for line in lines.add(position, trial.verdict.as_ref().map(record)).iter().flatten() {
            if let Err(error) = progress.bar.suspend(|| output::write(output::json_line(line))) {
                let _ = write_failed.send(error);
            }
        }
    };
    let stop = tokio::select! {
        biased;
        _ = crate::signals::ctrl_c() => Some(Stop::Interrupted),
        Some(error) = write_failure.recv() => return Err(error),
        ended = workspace.run(spec, jobs, on_event, on_update) => {
            ended.unwrap_or_else(|error| Some(Stop::Fatal(error.to_string())))
        }
    };
    let mut summary = progress.finish();
    summary.stop = stop;
    for line in lines.into_rest().flatten() {
        output::write(output::json_line(&line))?;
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
