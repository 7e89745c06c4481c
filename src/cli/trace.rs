//! `sot trace`: where each answer took over, without a screen.

use std::process::ExitCode;

use anyhow::Result;
use futures_util::{StreamExt, stream};

use super::in_order::InOrder;
use super::progress::{self, Progress};
use super::run::{self, Ending, explain_stop};
use super::{output, trace_output};
use crate::analysis::counted;
use crate::config::Home;
use crate::method::Halt;
use crate::model::ModelError;
use crate::trial::{Job, Outcome, Trace, Trial, is_held_out};
use crate::workspace::probe::trace::{Extent, PROVISO, USUAL_SENTENCES};
use crate::workspace::run::{Priority, Stop, stop_for};
use crate::workspace::{Error, Run, RunKind, Workspace};

const EXAMPLES: &str = "\
Examples:
  sot trace gpqa-diamond --model ollama:llama3:70b --failures
  sot trace quiz.csv --model ollama:llama3:70b --id q7

One trial is shown sentence by sentence. `sot report turns` sums up all that are traced.";

#[derive(clap::Args)]
#[group(skip)]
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
    run: run::Args,
}

impl Args {
    fn extent(&self) -> Extent {
        Extent { every_sentence: self.every_sentence, no_solves: self.no_solves }
    }
}

pub fn run(args: Args, home: &Home) -> Result<ExitCode> {
    let (workspace, run, jobs) = run::plan(&args.run, home)?;
    super::block_on(async {
        if args.run.mode.dry_run {
            return dry_run(&workspace, &run, jobs, &args).await.map(|()| ExitCode::SUCCESS);
        }
        let (summary, mut stop) = run::run_trials(&workspace, run.clone(), jobs.clone(), false).await?;
        let mut count = Count::default();
        if stop == Ok(None) {
            let trials = chosen(&workspace, &run, jobs, &args)?;
            if trials.is_empty() {
                output::note(
                    "there is no failure among these trials; leave out --failures to trace the others",
                );
            }
            let print = |(trial, ended): Traced| {
                trace_output::print(&workspace, trial, &ended, args.run.mode.jsonl, trials.len() == 1)
            };
            let mut traced = InOrder::new();
            let take = |position, ended| {
                traced.add(position, (&trials[position], ended)).into_iter().try_for_each(print)
            };
            stop = tokio::select! {
                biased;
                _ = crate::signals::ctrl_c() => Err(()),
                stop = trace_all(&workspace, &trials, &args, &mut count, take) => stop?,
            };
            traced.into_rest().try_for_each(print)?;
        }
        let spending = workspace.final_spending().await;
        let hint = " A trace measures a forced answer, not a cause. `sot report turns` sums them up.";
        output::tell(&format!(
            "{} traced; {} new calls, {}.{}",
            counted(count.traced, "trial"),
            spending.calls,
            spending.label(),
            if count.traced > 0 { hint } else { "" }
        ));
        Ok(explain_stop(&stop, spending, summary.has_errors() || count.failed > 0))
    })
}

/// The trials to trace, as far as they are stored.
fn chosen(
    workspace: &Workspace,
    run: &Run,
    jobs: impl Iterator<Item = Job>,
    args: &Args,
) -> Result<Vec<Trial>> {
    let held_out =
        if let RunKind::Trials { set } = &run.kind { workspace.store().held_out(set)? } else { 0.0 };
    let mut trials = Vec::new();
    for job in jobs.filter(|job| !(args.failures && is_held_out(&job.question, held_out))) {
        let trial = workspace.look_up(run.donors.assign(job), &run.setup)?;
        let corrected =
            workspace.store().note(&trial)?.corrected(&trial.question).map(|(outcome, _)| outcome);
        if !args.failures || corrected.or(trial.outcome()).is_none_or(Outcome::is_failure) {
            trials.push(trial);
        }
    }
    Ok(trials)
}

async fn dry_run(
    workspace: &Workspace,
    run: &Run,
    jobs: impl Iterator<Item = Job> + Clone,
    args: &Args,
) -> Result<()> {
    let mut estimate = workspace.estimate(run, jobs.clone()).await?;
    let (mut unrun, mut may_fall_back) = (0, false);
    for trial in chosen(workspace, run, jobs, args)? {
        let more = if trial.outcome().is_none_or(|outcome| outcome == Outcome::Error) {
            unrun += 1;
            may_fall_back = true;
            workspace.estimate_likely_trace(&trial, args.extent()).await?
        } else {
            let tracer = match workspace.tracer(trial, args.extent()) {
                Err(Error::Trace(_)) => continue,
                tracer => tracer?,
            };
            may_fall_back |= tracer.may_fall_back();
            workspace.estimate_trace(&tracer).await?
        };
        estimate = estimate.plus(&more);
    }
    run::print_estimate(workspace, run, &estimate, args.run.mode.jsonl)?;
    if unrun > 0 {
        output::note(&format!(
            "{} yet to be run, each counted with {USUAL_SENTENCES} sentences of story and as many of reasoning",
            counted(unrun, "trial")
        ));
    }
    if may_fall_back {
        output::tell(PROVISO);
    }
    Ok(())
}

#[derive(Default)]
struct Count {
    traced: usize,
    failed: usize,
}

/// A trial with its trace, or why it has none.
type Traced<'a> = (&'a Trial, Result<Trace, String>);

/// Traces them in shuffled order, so that those done before a stop stand for all. `take` gets each with its position.
async fn trace_all(
    workspace: &Workspace,
    trials: &[Trial],
    args: &Args,
    count: &mut Count,
    mut take: impl FnMut(usize, Result<Trace, String>) -> Result<()>,
) -> Result<Ending> {
    let bar = progress::bar(trials.len(), "traces");
    let sink = Progress::sink_on(&bar);
    let report = |trace: &Trace| bar.set_prefix(counted(trace.asked().count(), "point"));
    let at_once = trials.iter().map(|trial| workspace.traces_at_once(trial)).min().unwrap_or(1);
    let trace = async |&position: &usize| match workspace.tracer(trials[position].clone(), args.extent()) {
        Ok(tracer) => workspace.trace(tracer, Priority::Background, sink.clone(), report).await,
        Err(Error::Trace(why)) => Err(Halt::Blank(why)),
        Err(error) => Err(Halt::Model(ModelError::fatal(error.to_string()))),
    };
    let mut order: Vec<usize> = (0..trials.len()).collect();
    order.sort_by_cached_key(|&position| trials[position].job.start_rank());
    let mut traces =
        std::pin::pin!(stream::iter(&order).map(trace).buffered(at_once).zip(stream::iter(&order)));
    let mut stop = None;
    while let Some((ended, &position)) = traces.next().await {
        match stop_for(ended.as_ref().err().filter(|halt| !matches!(halt, Halt::Blank(_)))) {
            // Calls in flight are paid for, so a spent budget lets them land.
            Some(budget @ Stop::Budget(_)) => stop = Some(budget),
            Some(fatal) => return Ok(Ok(Some(fatal))),
            None => {
                count.traced += usize::from(ended.is_ok());
                count.failed += usize::from(matches!(ended, Err(Halt::Model(_))));
                let ended = ended.map_err(|halt| halt.to_string());
                bar.suspend(|| take(position, ended))?;
            }
        }
        bar.inc(1);
    }
    Ok(Ok(stop))
}
