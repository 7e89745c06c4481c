//! Starting, following and cancelling runs.

use std::time::Instant;

use super::{confirm, recording};
use crate::analysis::counted;
use crate::method::judge;
use crate::model::ModelSpec;
use crate::trial::{Change, Event, Job, JudgeChoice, Outcome, Stage, StageName, Techniques, Trial};
use crate::tui::dialogs::test_edit;
use crate::tui::message::{Effect, RunUpdate, Start};
use crate::tui::session::{Plan, Purpose, Run, RunId};
use crate::tui::{Action, Session};
use crate::workspace::{Donors, RunSpec, Spending, Stop};

/// A run's variants all come up among this many of its first jobs.
const JOBS_CHECKED: usize = 256;

/// Returns whether these trials can be run. If not, it tells the user why.
pub fn can_run(session: &mut Session, jobs: &[Job]) -> bool {
    if recording::refuses(session) {
        return false;
    }
    let [edit, model] = [Action::Edit, Action::Model].map(|action| session.key(action));
    let is_stored = |job: &Job| job.id() == session.shown.id() && session.trial().verdict.is_some();
    if jobs.iter().any(|job| job.variant.origin.is_some() && !is_stored(job)) {
        session.fail(format!("These results were imported, so they cannot be run. {model} chooses a model."));
        return false;
    }
    let mut variants: Vec<_> = jobs.iter().take(JOBS_CHECKED).map(|job| &job.variant).collect();
    variants.dedup();
    for variant in variants {
        let own = &session.setup.own;
        let checked =
            if *variant == session.setup.variant { own.check() } else { own.adopting(variant).check() };
        match checked.as_deref() {
            Ok([]) => {}
            Ok([warning, ..]) => session.say(warning),
            Err(why) => {
                session.fail(format!("{why} ({edit} edits the prompts, {model} the method)"));
                return false;
            }
        }
    }
    true
}

/// A plan to run the trial on show.
pub fn plan_of_shown(session: &Session) -> Plan {
    Plan::new(Purpose::Trial, "", vec![session.shown.job.clone()])
}

/// Runs a plan for the trial on show. It asks first only if a model has to be downloaded.
pub fn run_one(session: &mut Session, plan: Plan) {
    let id = session.shown.id();
    if session.runs.all.iter().any(|run| !run.purpose.is_in_background() && run.live.contains_key(&id)) {
        return;
    }
    if may_download(session) {
        return confirm::propose(session, plan);
    }
    if !can_run(session, &plan.jobs) {
        return;
    }
    let trial = session.trial();
    let is_stored =
        trial.verdict.is_some() && !trial.stages.is_empty() && trial.stages.iter().all(Stage::is_finished);
    if is_stored && plan.ask_again.is_none() {
        let key = session.key(Action::Resample);
        session.say(format!("This trial is stored, so it cost nothing. {key} samples it again."));
    }
    start(session, plan);
}

/// Whether the trial on show calls a built-in model, which is downloaded when it is first used.
fn may_download(session: &Session) -> bool {
    let (setup, variant) = (&session.setup.own, &session.shown.job.variant);
    let judge = if let JudgeChoice::Model(model) = &setup.judge { Some(model) } else { None };
    let grader = setup.grader_of(variant).map(|grader| grader.model);
    variant.models().chain(judge).chain(&grader).any(|model| matches!(model, ModelSpec::Builtin { .. }))
}

/// Starts a plan without asking.
pub fn start(session: &mut Session, plan: Plan) -> RunId {
    if plan.purpose == Purpose::Trial {
        session.shown.last_run = None;
    }
    let id = session.runs.add(&plan);
    if let Some(on_start) = &plan.on_start {
        on_start(session, id);
    }
    let spec = spec_of(session, &plan);
    session.tasks.push(Effect::Start(Box::new(Start { id, spec, jobs: plan.jobs, probes: plan.probes })));
    id
}

pub fn spec_of(session: &Session, plan: &Plan) -> RunSpec {
    RunSpec {
        priority: plan.priority,
        donors: Donors::for_jobs(&plan.jobs, &session.selection.set.questions, &session.selection.results),
        pick: plan.pick,
        judge_reuse: plan.judge_reuse,
        ask_again: plan.ask_again.into_iter().collect(),
        ..RunSpec::new(session.selection.set.name.clone(), session.setup.own.clone(), plan.variants())
    }
}

pub fn take_update(session: &mut Session, id: RunId, update: RunUpdate) {
    // An update of a cancelled run ends here.
    let Some(run) = session.runs.get_mut(id) else { return };
    match update {
        RunUpdate::Event(event) => return take_event(session, id, event),
        RunUpdate::Started(trial) => drop(run.live.insert(trial.id, *trial)),
        RunUpdate::Ended(trial) => take_ended_trial(session, id, *trial),
        RunUpdate::Status(status) => run.status = Some(status),
        RunUpdate::Finding(show) => {
            run.status = None;
            show(session, id);
            session.ui.is_unsettled = true;
        }
        RunUpdate::Finished(stop) => finish(session, id, stop),
    }
    session.ui.redraw_soon();
}

fn take_event(session: &mut Session, id: RunId, event: Event) {
    let is_text = matches!(event.change, Change::Reply(..) | Change::Reasoning(..));
    if !is_text || session.shown.look_ups.trials.contains(&event.trial) {
        session.ui.redraw_soon();
    }
    let Some(trial) = session.runs.get_mut(id).and_then(|run| run.live.get_mut(&event.trial)) else { return };
    let ends_a_highlight = matches!(&event.change, Change::Reply(call, text) if call.name == StageName::JUDGE && text.contains('}'));
    trial.apply(event.change);
    if ends_a_highlight
        && event.trial == session.shown.id()
        && let Some((stage, story)) = trial.stage(StageName::JUDGE).zip(trial.narrative())
    {
        let techniques = Techniques::papers_and(&trial.job.variant.techniques);
        trial.judgement = judge::so_far(stage.reply(), story, &techniques).map(Ok);
    }
}

fn take_ended_trial(session: &mut Session, id: RunId, trial: Trial) {
    let is_open = !trial.job.is_rerun() && !session.selection.results.held_out.has(&trial.question);
    let is_recorded = session.is_recorded();
    let Some(run) = session.runs.get_mut(id) else { return };
    run.live.remove(&trial.id);
    run.done += 1;
    run.errors += usize::from(trial.outcome() == Some(Outcome::Error));
    if is_open && let Some(score) = trial.verdict.as_ref().and_then(|verdict| verdict.score) {
        run.scores.push(score);
    }
    let shown = &mut session.shown;
    if shown.look_ups.trials.contains(&trial.id) || trial.job.question == shown.job.question {
        // The ending adds to what the next key may read, such as the list of experiments.
        shown.look_ups.awaited_since.get_or_insert_with(Instant::now);
        shown.look_ups.trials.clear();
        session.ui.is_unsettled = true;
    }
    if trial.id == shown.id() && !is_recorded {
        shown.last_run = Some(trial);
    }
}

fn finish(session: &mut Session, id: RunId, stop: Option<Stop>) {
    let Some(run) = session.runs.get_mut(id) else { return };
    let (purpose, errors, is_probe, on_end) = (run.purpose, run.errors, run.is_probe, run.on_end.take());
    let trials = counted(run.done, "trial");
    cancel(session, |run| run.id == id);
    session.ui.is_unsettled = true;
    if stop.is_some() {
        session.runs.rest_ahead();
    }
    match stop {
        Some(Stop::Budget(why)) => {
            let doubt = session.runs.spending.uncertainty().map(|words| format!(" ({words})"));
            session.fail(format!("Stopped: {why}{}.", doubt.unwrap_or_default()));
        }
        // The pane of a single trial shows its error already.
        Some(Stop::Fatal(why)) if purpose != Purpose::Trial || errors == 0 => session.fail(why),
        Some(_) => {}
        None if errors > 0 && purpose == Purpose::Many => {
            session
                .fail(format!("{errors} of {trials} ended in error; running them again retries only those."));
        }
        None if errors > 0 => {}
        None => {
            if purpose == Purpose::Many && !is_probe {
                session.say(format!("{trials} done. {} shows the results.", session.key(Action::Results)));
            } else if purpose == Purpose::Trial {
                test_edit::note_single_trial(session);
            }
            if let Some(on_end) = on_end {
                on_end(session);
            }
        }
    }
}

/// Cancels the chosen runs, and returns whether there were any.
pub fn cancel(session: &mut Session, chosen: impl Fn(&Run) -> bool) -> bool {
    let cancelled: Vec<Run> = session.runs.all.extract_if(.., |run| chosen(run)).collect();
    let were_any = !cancelled.is_empty();
    for mut run in cancelled {
        session.tasks.push(Effect::Cancel(run.id));
        if !session.is_recorded()
            && let Some(mut trial) = run.live.remove(&session.shown.id())
        {
            trial.halt();
            session.shown.last_run = Some(trial);
        }
        if run.purpose == Purpose::Many && session.runs.is_paused {
            session.runs.is_paused = false;
            session.tasks.push(Effect::Pause(false));
        }
        session.shown.look_ups.trials.clear();
    }
    were_any
}

/// Like [`cancel`], at the user's word, and says so.
pub fn stop(session: &mut Session, chosen: impl Fn(&Run) -> bool) -> bool {
    let were_any = cancel(session, chosen);
    if were_any {
        session.runs.rest_ahead();
        session.say("Cancelled. Finished calls are kept, so running it again goes on from here.");
    }
    were_any
}

pub fn stop_all(session: &mut Session) {
    if !stop(session, |_| true) {
        session.runs.rest_ahead();
        session.say("Nothing is running.");
    }
}

pub fn toggle_pause(session: &mut Session) {
    if session.runs.of_many_questions().is_none() {
        return session.say("Nothing is running in the background.");
    }
    session.runs.is_paused = !session.runs.is_paused;
    session.tasks.push(Effect::Pause(session.runs.is_paused));
}

pub fn take_spending(session: &mut Session, spending: Spending) {
    if spending.label() != session.runs.spending.label() {
        session.ui.redraw_soon();
    }
    session.runs.spending = spending;
}
