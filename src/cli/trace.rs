//! `sot trace`: finds the sentence at which each answer took over, without a screen.

use std::process::ExitCode;

use anyhow::Result;

use super::probe::{self, Printout};
use super::run;
use super::run_flags::{Mode, PlannedRun, RunFlags};
use super::{output, trace_output};
use crate::analysis::counted;
use crate::config::Home;
use crate::workspace::Workspace;
use crate::workspace::probe::trace::{TraceOptions, TraceSet};

const EXAMPLES: &str = "\
Examples:
  sot trace gpqa-diamond --model ollama:llama3:70b --failures
  sot trace quiz.csv --model ollama:llama3:70b --id q7

One trial is shown sentence by sentence. `sot report turns` sums up all that are traced.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Trace only the trials that are not right, and not held out
    #[arg(long)]
    failures: bool,
    /// Ask after every sentence, where a trace would search among them to save calls
    #[arg(long)]
    every_sentence: bool,
    /// Force answers only, and make none of the whole solves, which can be long
    #[arg(long)]
    no_solves: bool,
    #[command(flatten)]
    mode: Mode,
    #[command(flatten)]
    run: RunFlags,
}

pub fn run(args: Args, home: &Home) -> Result<ExitCode> {
    let planned = args.run.plan(home, &args.mode)?;
    super::block_on(execute(&planned, &args))
}

/// Runs the trials that are missing, and then traces them.
async fn execute(planned: &PlannedRun, args: &Args) -> Result<ExitCode> {
    let PlannedRun { workspace, sets } = planned;
    let mode = &args.mode;
    if mode.dry_run {
        let of_traces = workspace.estimate_probe(&choose_trials(planned, args)?).await?;
        let estimate = workspace.estimate(sets).await?.plus(of_traces);
        return run::print_estimate(run::estimate_heading(workspace, sets, &estimate)?, &estimate, mode);
    }
    let choose = || choose_trials(planned, args);
    probe::run_after_trials(planned, mode, choose, |traces| describe(workspace, traces, mode)).await
}

/// The trials to trace, as far as they are stored.
fn choose_trials(planned: &PlannedRun, args: &Args) -> Result<TraceSet> {
    let trials = probe::stored_trials(planned, args.failures)?;
    let options = TraceOptions { every_sentence: args.every_sentence, no_solves: args.no_solves };
    Ok(TraceSet::open(&planned.workspace, trials, options)?)
}

fn describe(workspace: &Workspace, traces: &TraceSet, mode: &Mode) -> Result<Printout> {
    if traces.set.members.is_empty() {
        output::note("there is no failure among these trials; leave out --failures to trace the others");
    }
    let mut printout = Printout::default();
    let mut traced = 0;
    for one in &traces.set.members {
        let Some(outcome) = one.outcome() else { continue };
        traced += usize::from(outcome.is_ok());
        printout.has_failures |= one.failure.is_some();
        let report =
            trace_output::TraceReport::new(workspace, &one.trial, outcome.map(|tracer| &tracer.trace))?;
        if mode.jsonl {
            printout.json_lines.push(report.json());
        } else if traces.set.members.len() == 1 {
            printout.text += &report.every_sentence();
        } else {
            printout.text += &report.brief();
        }
    }
    if traced > 0 {
        printout.advice =
            Some("A trace measures a forced answer, not a cause. `sot report turns` sums them up.");
    }
    Ok(Printout { done: Some(format!("{} traced", counted(traced, "trial"))), ..printout })
}
