//! `sot run`: the engine without a screen.

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::choices::{Choices, Limits};
use super::in_order::InOrder;
use super::progress::Progress;
use super::selection::{Reading, Selection};
use super::summary::{self, Summary};
use super::{output, record};
use crate::config::Home;
use crate::question::{self, Order, Question};
use crate::trial::{Control, Job, RERUN, Variant};
use crate::workspace::run::{Estimate, Spending, Step, Stop};
use crate::workspace::{Donors, Run, RunKind, SetSource, Workspace};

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
    pub selection: Selection,
    #[command(flatten)]
    reading: Reading,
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

pub fn run(args: Args, home: &Home) -> Result<ExitCode> {
    let (workspace, run, jobs) = plan(&args, home)?;
    super::block_on(execute(&workspace, run, jobs, &args.mode))
}

/// The run that the flags ask for, and its jobs.
pub fn plan(args: &Args, home: &Home) -> Result<(Workspace, Run, impl Iterator<Item = Job> + Clone + use<>)> {
    let workspace = super::open(home, (&args.limits).into())?;
    let library = args.choices.library(home)?;
    output::warn(&library.strays());
    library.techniques()?;
    let setup = args.choices.setup(&workspace, library, |_| {})?;
    output::warn(&setup.library.encoding_warnings);
    let variants = args.choices.checked(&args.choices.multiply(&workspace.settings, &setup)?, &workspace)?;
    let source = args.file.clone().map_or_else(SetSource::samples, |file| args.reading.source(file));
    let set = if args.mode.dry_run { workspace.read_set(&source) } else { workspace.open_set(&source) }?;
    output::warn(&set.warnings);
    let questions = args.selection.apply(&set.questions, setup.seed)?;
    note_fixed_orders(&variants, &questions);
    output::warn(question::note_on_repeats(questions.iter().map(|question| &**question)).as_slice());
    if let Some(share) = args.selection.held_out.filter(|_| !args.mode.dry_run) {
        workspace.store().hold_out(&set.name, share)?;
    }
    let donors = Donors { preferred: questions.clone(), all: set.questions.to_vec() };
    let jobs = Job::all(variants.clone(), questions, args.choices.samples);
    ensure!(
        jobs.clone()
            .take(variants.len())
            .all(|job| job.variant.control != Control::Swapped || donors.assign(job).donor.is_some()),
        "--control swapped needs a set with two different questions"
    );
    let run = Run {
        donors,
        pick: args.selection.pick(),
        ..Run::new(RunKind::Trials { set: set.name }, setup, variants)
    };
    Ok((workspace, run, jobs))
}

fn note_fixed_orders(variants: &[Arc<Variant>], questions: &[Arc<Question>]) {
    if variants.iter().all(|variant| variant.order == Order::Original) {
        return;
    }
    let asked = variants.iter().any(|variant| !matches!(variant.order, Order::Auto | Order::Original));
    let would_move = |question: &Question| asked || question.layout == crate::question::Layout::GoldApart;
    let fixed =
        questions.iter().filter(|q| !q.options.is_empty() && would_move(q) && q.fixed_order()).count();
    if fixed > 0 {
        output::tell(&format!(
            "note: the options of {fixed} of {} questions are not reordered, since they stand inside the \
             question's text or refer to position",
            questions.len()
        ));
    }
}

pub fn print_estimate(workspace: &Workspace, run: &Run, estimate: &Estimate, jsonl: bool) -> Result<()> {
    if jsonl {
        return output::write(output::json_line(&serde_json::to_value(estimate)?));
    }
    let mut lines = vec![format!("variants       {}", run.variants.len())];
    for variant in &run.variants {
        lines.push(format!("  {}", workspace.store().variant_label(variant)?));
    }
    output::print(&[lines, estimate.lines()].concat().join("\n"))
}

/// Likewise for calls that belong to no trial, under a `first` line that says what they are for.
pub fn print_calls(first: &str, estimate: &Estimate, jsonl: bool) -> Result<()> {
    output::warn(estimate.refusal.as_slice());
    match jsonl {
        true => output::write(output::json_line(&serde_json::to_value(estimate)?)),
        false => output::print(&format!("{first}\n{}", estimate.lines()[1..].join("\n"))),
    }
}

pub async fn execute(
    workspace: &Workspace,
    run: Run,
    jobs: impl Iterator<Item = Job> + Clone,
    mode: &Mode,
) -> Result<ExitCode> {
    if mode.dry_run {
        print_estimate(workspace, &run, &workspace.estimate(&run, jobs).await?, mode.jsonl)?;
        return Ok(ExitCode::SUCCESS);
    }
    let judging = matches!(run.kind, RunKind::Judging { .. });
    let (summary, stop) = run_trials(workspace, run.clone(), jobs.clone(), mode.jsonl).await?;
    let spending = workspace.final_spending().await;
    if mode.jsonl {
        output::tell(&summary.text(spending))
    } else {
        output::print(&summary.text(spending))?
    }
    summary::note_samples(workspace, &run, jobs)?;
    output::warn(workspace.damage_warning().as_slice());
    let status = explain_stop(&stop, spending, summary.has_errors() || (judging && summary.not_judged > 0));
    if stop == Ok(None) && summary.has_errors() {
        output::tell("some trials ended in error; the same command tries them again")
    }
    Ok(status)
}

/// Why a run has ended early, if it has. The error stands for Ctrl-C.
pub type Ending = Result<Option<Stop>, ()>;

/// Shows its progress, and with `jsonl` prints each trial.
pub async fn run_trials(
    workspace: &Workspace,
    run: Run,
    jobs: impl Iterator<Item = Job> + Clone,
    jsonl: bool,
) -> Result<(Summary, Ending)> {
    let names = workspace.prepare(&run).await?;
    let variants = run.variants.clone();
    let held_out = match &run.kind {
        RunKind::Trials { set } | RunKind::Judging { set } => workspace.store().held_out(set)?,
        RunKind::Probe => 0.0,
    };
    let labels = variants.iter().map(|variant| workspace.store().variant_label(variant));
    let labels = labels.collect::<Result<Vec<_>, _>>()?;
    let suffix = if jobs.clone().all(|job| job.is_rerun()) { format!(" ({RERUN})") } else { String::new() };
    let rows: Vec<String> = labels.iter().map(|label| format!("{label}{suffix}")).collect();
    let mut progress = Progress::new(Summary::new(jobs.clone().count(), &rows, held_out));
    let sink = progress.sink();
    let mut lines = InOrder::new();
    let (write_failed, mut write_failure) = tokio::sync::mpsc::unbounded_channel();
    let report = |step: Step<'_>| {
        let Step::Ended(position, trial) = step else { return };
        let variant =
            variants.iter().position(|variant| Arc::ptr_eq(variant, &trial.job.variant)).unwrap_or(0);
        // A store that cannot be read has stopped the run already.
        let note = workspace.store().note(&trial).unwrap_or_default();
        progress.count(variant, &trial, &note, workspace.spending());
        let line = trial
            .verdict
            .as_ref()
            .filter(|_| jsonl)
            .map(|verdict| record::trial(&trial, verdict, &note, &names[variant], &labels[variant]));
        let due = lines.add(position, line.as_ref().map(output::json_line));
        if let Err(error) = progress.suspend(|| due.into_iter().flatten().try_for_each(output::write)) {
            let _ = write_failed.send(error);
        }
    };
    stop_waiting_for_the_store_on_ctrl_c();
    let stop = tokio::select! {
        biased;
        _ = crate::signals::ctrl_c() => Err(()),
        Some(error) = write_failure.recv() => return Err(error),
        stop = workspace.run(run, jobs, sink, report) => Ok(stop),
    };
    let summary = progress.finish();
    lines.into_rest().flatten().try_for_each(output::write)?;
    Ok((summary, stop))
}

/// Says why a run has ended early, if it has, and gives its exit status.
pub fn explain_stop(stop: &Ending, spending: Spending, some_failed: bool) -> ExitCode {
    if let Some(words) = spending.uncertainty() {
        output::note(&words);
    }
    let again = "run the same command to go on";
    match stop {
        Err(()) => output::tell(&format!("interrupted; {again}")),
        Ok(Some(Stop::Budget(why))) => output::tell(&format!("stopped: {why}")),
        Ok(Some(Stop::Fatal(why))) => output::tell(&format!("error: {why}")),
        Ok(None) => {}
    }
    match stop {
        Err(()) => ExitCode::from(130),
        Ok(Some(Stop::Budget(_))) => ExitCode::from(3),
        Ok(stop) => ExitCode::from(u8::from(some_failed || matches!(stop, Some(Stop::Fatal(_))))),
    }
}

/// On a thread of its own, since the run's one thread sees no signal while it waits for another process's lock.
fn stop_waiting_for_the_store_on_ctrl_c() {
    std::thread::spawn(|| {
        if super::block_on(async { Ok(crate::signals::ctrl_c().await?) }).is_ok() {
            crate::workspace::store::stop_waiting();
        }
    });
}
