//! What every command that runs a probe shares: the dry run, the progress bar, Ctrl-C, the output and the exit status.

use std::pin::pin;
use std::process::ExitCode;

use anyhow::Result;
use serde_json::{Value, json};

use super::run::{self, report_stop};
use super::run_flags::{Mode, PlannedRun};
use super::{output, progress};
use crate::answer::Answer;
use crate::text;
use crate::trial::{Outcome, Trial};
use crate::workspace::probe::Probe;
use crate::workspace::{Priority, SetRun, Stop, Workspace};

/// What a probe has found. `json_lines` is printed under `--jsonl` and `text` otherwise, so the other may stay empty.
#[derive(Default)]
pub struct Printout {
    pub text: String,
    pub json_lines: Vec<Value>,
    /// How much of the work is done, such as `3 trials traced`. The calls and their cost are printed after it.
    pub done: Option<String>,
    /// A sentence that is printed last.
    pub advice: Option<&'static str>,
    /// Whether some part of the work failed, which makes the exit status 1.
    pub has_failures: bool,
}

/// The trials of a run, as far as they are stored. `only_failures` keeps those that fail or have yet to end, and are
/// not held out.
pub fn stored_trials(planned: &PlannedRun, only_failures: bool) -> Result<Vec<Trial>> {
    let PlannedRun { workspace, sets } = planned;
    let mut trials = Vec::new();
    for SetRun { spec, jobs } in sets {
        let held_out = workspace.held_out(spec, None)?;
        for job in jobs {
            let trial = workspace.look_up(spec.donors.assign(job.clone()), &spec.setup)?;
            let outcome = trial.counted_outcome(&workspace.note(&trial)?);
            let may_be_failure = outcome
                .is_none_or(|outcome| outcome.is_failure() && outcome != Outcome::Ungraded)
                && !held_out.has(&job.question);
            if may_be_failure || !only_failures {
                trials.push(trial);
            }
        }
    }
    Ok(trials)
}

/// Runs the trials that are missing, and then the probe that `choose` makes of them. `describe` gets that probe.
pub async fn run_after_trials<P: Probe>(
    planned: &PlannedRun,
    mode: &Mode,
    choose: impl FnOnce() -> Result<P>,
    describe: impl FnOnce(&P) -> Result<Printout>,
) -> Result<ExitCode> {
    let PlannedRun { workspace, sets } = planned;
    let summary = run::run_trials(workspace, sets, false).await?;
    if summary.stop.is_some() {
        return finish(workspace, Printout::default(), summary.stop, mode).await;
    }
    let mut probe = choose()?;
    let stop = run(workspace, &mut probe, |_| None).await?;
    let mut printout = describe(&probe)?;
    printout.has_failures |= summary.has_errors();
    finish(workspace, printout, stop, mode).await
}

/// The line that names a trial above its finding.
pub fn trial_heading(workspace: &Workspace, trial: &Trial) -> Result<String> {
    let job = &trial.job;
    let mut name = job.question.id.clone();
    if job.sample + job.rotation > 0 {
        name += &format!(" ({}.{})", job.sample + 1, job.rotation + 1);
    }
    let fields = trial_fields(workspace, trial)?;
    let [answer, gold] = ["answer", "gold"].map(|field| fields[field].as_str().unwrap_or("none"));
    Ok(text::one_line(&format!(
        "{name} · {} · answered {answer}, right answer {gold}",
        workspace.variant_label(&job.variant)?
    )))
}

/// The JSON fields that say which trial a finding is on, and how it ended.
pub fn trial_fields(workspace: &Workspace, trial: &Trial) -> Result<Value> {
    Ok(json!({
        "id": trial.question.id,
        "variant": workspace.variant_name(&trial.job.variant)?,
        "sample": trial.job.sample,
        "rotation": trial.job.rotation,
        "answer": trial.answer(&workspace.note(trial)?).map(Answer::for_programs),
        "gold": trial.question.gold.as_ref().map(Answer::as_gold_for_programs),
    }))
}

/// Runs a probe and prints what `describe` makes of it. A dry run prints `heading` and the probe's cost instead.
pub async fn drive<P: Probe>(
    workspace: &Workspace,
    mut probe: P,
    mode: &Mode,
    heading: Vec<String>,
    describe: impl FnOnce(&P) -> Result<Printout>,
) -> Result<ExitCode> {
    if mode.dry_run {
        let estimate = workspace.estimate_probe(&probe).await?;
        if let Some(why) = &estimate.refusal {
            output::warn(&[why.to_string()]);
        }
        return run::print_estimate(heading, &estimate, mode);
    }
    let stop = run(workspace, &mut probe, |_| None).await?;
    finish(workspace, describe(&probe)?, stop, mode).await
}

/// Runs a probe under a bar that counts its calls, until it ends or is stopped. `news` may give a line to print
/// each time that the finding has grown.
pub async fn run<P: Probe>(
    workspace: &Workspace,
    probe: &mut P,
    mut news: impl FnMut(&P) -> Option<String> + Send,
) -> Result<Option<Stop>> {
    let checked = workspace.check_probe(probe).await?;
    let bar = progress::bar(checked.calls_to_make, "calls");
    let on_finding = |probe: &P| {
        if let Some(line) = news(probe) {
            bar.suspend(|| output::eprint(&line));
        }
    };
    let mut spending = workspace.spending();
    let calls_before = spending.calls;
    let mut running = pin!(checked.run(probe, Priority::Background, progress::show_status(&bar), on_finding));
    let stop = loop {
        tokio::select! {
            biased;
            _ = crate::signals::ctrl_c() => break Some(Stop::Interrupted),
            stop = &mut running => break stop,
            now = workspace.spending_after(spending) => spending = now,
        }
        bar.set_position(spending.calls - calls_before);
        bar.set_prefix(spending.label());
    };
    bar.finish_and_clear();
    Ok(stop)
}

/// Prints the finding, what it cost and why the probe stopped early if it did. Returns the exit status.
pub async fn finish(
    workspace: &Workspace,
    printout: Printout,
    stop: Option<Stop>,
    mode: &Mode,
) -> Result<ExitCode> {
    if mode.jsonl {
        for line in &printout.json_lines {
            output::print_json(line)?;
        }
    } else if !printout.text.is_empty() {
        output::print(printout.text.trim_end_matches('\n'))?;
    }
    let spending = workspace.final_spending().await;
    let mut line = format!("{} new calls, {}.", spending.calls, spending.label());
    if let Some(done) = printout.done {
        line = format!("{done}; {line}");
    }
    if let Some(advice) = printout.advice {
        line = format!("{line} {advice}");
    }
    output::eprint(&line);
    Ok(report_stop(stop.as_ref(), spending, printout.has_failures))
}
