//! `sot why`: finds why each failure failed, without a screen.

mod change;
mod diagnosis;

use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;
use serde_json::{Value, json};

use super::output;
use super::probe::{self, Printout};
use super::run;
use super::run_flags::{Mode, PlannedRun, RunFlags};
use crate::analysis::counted;
use crate::config::Home;
use crate::model::ModelSpec;
use crate::trial::{FailureKind, Pick, Trial};
use crate::workspace::Error;
use crate::workspace::probe::why::Diagnoser;
use crate::workspace::probe::{Member, Probe, ProbeSet};
use change::ChangeFlags;

const EXAMPLES: &str = "\
Examples:
  sot why gpqa-diamond --model ollama:llama3:70b --failures --dry-run
  sot why quiz.csv --model ollama:llama3:70b --id q7
  sot why quiz.csv --model ollama:llama3:70b --id q7 --cut 12
  sot why quiz.csv --model ollama:qwen3 --id q7 --fork thinking:5

Missing trials are run first. No fresh solve counts in any score. `sot report why` counts the verdicts.
A place is where this model's answer is decided. That need not be the first wrong statement.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Take the trials that are not right, and not held out [default, without --id]
    #[arg(long)]
    failures: bool,
    /// Allow as many solves again where a verdict is unclear, or no place is confirmed
    #[arg(long)]
    more: bool,
    /// The model that names the mistake at a confirmed place [default: the analyst in the settings, else the judge]
    #[arg(long, value_name = "MODEL")]
    analyst: Option<ModelSpec>,
    #[command(flatten)]
    mode: Mode,
    #[command(flatten)]
    run: RunFlags,
    #[command(flatten)]
    change: ChangeFlags,
}

/// A probe of one trial, as `sot why` prints it.
trait Finding: Probe {
    /// The lines under the trial's heading.
    fn lines(&self) -> Vec<String>;

    /// The fields of a trial's JSON, beside those that name the trial. All are null without a finding.
    fn fields(finding: Option<&Self>) -> Value;

    /// The verdict, if the probe gives one.
    fn verdict(&self) -> Option<FailureKind>;

    /// Why the probe has nothing to show, though it got to its end.
    fn fault(&self) -> Option<&str> {
        None
    }
}

pub fn run(args: Args, home: &Home) -> Result<ExitCode> {
    let planned = args.run.plan(home, &args.mode)?;
    let workspace = &planned.workspace;
    if args.change.is_given() {
        return super::block_on(execute(&planned, &args, |trial| {
            Ok(args.change.blame(workspace, &trial, args.more))
        }));
    }
    workspace.name_models(args.analyst.clone());
    let mut setup = planned.sets[0].spec.setup.clone();
    setup.analyst = args.analyst.clone().or(setup.analyst);
    let diagnose = |trial| match Diagnoser::open(workspace, &setup, trial, args.more) {
        Ok(diagnoser) => Ok(Ok(diagnoser)),
        Err(Error::Diagnosis(why)) => Ok(Err(why.to_string())),
        Err(error) => Err(error.into()),
    };
    super::block_on(execute(&planned, &args, diagnose))
}

/// Runs the trials that are missing, and then their probes. `open` gives a trial's probe, or says why it has none.
async fn execute<P: Finding>(
    planned: &PlannedRun,
    args: &Args,
    open: impl Fn(Arc<Trial>) -> Result<Result<P, String>>,
) -> Result<ExitCode> {
    let PlannedRun { workspace, sets } = planned;
    let mode = &args.mode;
    let choose = || -> Result<ProbeSet<P>> {
        let only_failures = args.failures || args.run.selection.pick() != Pick::Hand;
        let mut members = Vec::new();
        for trial in probe::stored_trials(planned, only_failures)?.into_iter().map(Arc::new) {
            members.push(Member::new(trial.clone(), open(trial)?));
        }
        Ok(ProbeSet { members })
    };
    let chosen = choose()?;
    let mut estimate = workspace.estimate(sets).await?.plus(workspace.estimate_probe(&chosen).await?);
    estimate.trials = chosen.members.len() as u64;
    if mode.dry_run {
        return run::print_estimate(run::estimate_heading(workspace, sets, &estimate)?, &estimate, mode);
    }
    if estimate.calls_to_make > 0 {
        output::eprint(&estimate.lines().join("\n"));
    }
    probe::run_after_trials(planned, mode, choose, |probes| describe(planned, probes, args.change.is_given()))
        .await
}

fn describe<P: Finding>(
    planned: &PlannedRun,
    probes: &ProbeSet<P>,
    is_users_experiment: bool,
) -> Result<Printout> {
    let workspace = &planned.workspace;
    if probes.members.is_empty() {
        output::note("there is no failure among these trials");
    }
    let mut printout = Printout::default();
    let mut findings = Vec::new();
    for one in &probes.members {
        let Some(mut outcome) = one.outcome() else { continue };
        if let Some(why) = outcome.as_ref().ok().and_then(|finding| finding.fault()) {
            outcome = Err(why.into());
        }
        // A trial that is right has no verdict, and that is no fault. An experiment that the user chose must be made.
        printout.has_failures |= outcome.is_err() && (one.probe.is_ok() || is_users_experiment);
        findings.extend(outcome.as_ref().ok().copied());

        let mut line = probe::trial_fields(workspace, &one.trial)?;
        for (name, value) in P::fields(outcome.as_ref().ok().copied()).as_object().into_iter().flatten() {
            line[name] = value.clone();
        }
        line["error"] = json!(outcome.as_ref().err());
        let lines = match outcome {
            Ok(finding) => finding.lines(),
            Err(why) => {
                line["summary"] = format!("Not examined: {why}.").into();
                vec![format!("Not examined: {why}.")]
            }
        };
        printout.json_lines.push(line);
        printout.text +=
            &format!("{}\n  {}\n\n", probe::trial_heading(workspace, &one.trial)?, lines.join("\n  "));
    }

    let mut counts = Vec::new();
    for kind in FailureKind::ALL {
        let count = findings.iter().filter(|finding| finding.verdict() == Some(kind)).count();
        if count > 0 {
            counts.push(format!("{} {count}", kind.name()));
        }
        if count > 0 && kind == FailureKind::Unclear {
            printout.advice = Some("--more makes the further solves.");
        }
    }
    if findings.len() > 1 && !counts.is_empty() {
        printout.text += &format!("Of {}: {}.", counted(findings.len(), "failure"), counts.join(", "));
    }
    let done = format!("{} of {} examined", findings.len(), counted(probes.members.len(), "trial"));
    Ok(Printout { done: Some(done), ..printout })
}
