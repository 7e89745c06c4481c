//! Experiments on the trial on show: sampling a stage again, forking it, and cutting sentences from the story.

use std::ops::Range;

use super::{confirm, navigate, run};
use crate::text;
use crate::trial::{Job, Outcome, StageId, StageName, StageSpec, TextPart};
use crate::tui::dialogs::{Item, Menu};
use crate::tui::session::{Plan, Purpose};
use crate::tui::{Action, Session};
use crate::workspace::JudgeReuse;

/// Opens an experiment in Read, and runs it.
pub fn run_experiment(session: &mut Session, job: Job) {
    navigate::open_trial(session, job);
    run::run_one(session, run::plan_of_shown(session));
}

/// Like [`run_experiment`]. In a method with many samples one call can bring dozens after it, so the cost comes first.
pub fn propose_experiment(session: &mut Session, title: &str, job: Job) {
    if job.variant.method.stages.iter().all(StageSpec::is_single) {
        return run_experiment(session, job);
    }
    let plan = Plan::new(Purpose::Trial, StageSpec::heading(title), vec![job]);
    let note = Some("It may take fewer: a later call is made only if what it reads changes.".into());
    confirm::propose(session, Plan { note, ..plan });
}

/// Retries what has failed, or else samples `call` again and all that depends on it.
pub fn resample(session: &mut Session, call: StageId) {
    let (trial, mut plan) = (session.trial(), run::plan_of_shown(session));
    if session.is_running() {
        return session
            .say(format!("This trial is still running; {} cancels it.", session.key(Action::Back)));
    }
    if call.name == StageName::JUDGE {
        // Only a reply that could not be read is asked for again: at temperature 0 a good one would not change.
        plan.ask_again = trial.unreadable_judge_call();
        if trial.judged_with_other_prompt && trial.judged().is_some() {
            plan.judge_reuse = JudgeReuse::SamePrompt;
        }
        return run::run_one(session, plan);
    }
    if call.name == StageName::CONTROL && trial.stage(call).is_some_and(|stage| stage.key.is_none()) {
        return session.say("No model wrote this text, so it cannot be sampled again.");
    }
    if trial.outcome().is_none_or(|outcome| outcome == Outcome::Error) {
        return run::run_one(session, plan);
    }
    let job = &session.shown.job;
    let title = format!("sample {} again", job.variant.method.call_label(call));
    propose_experiment(session, &title, job.rolled(call, unused_roll(session)));
}

/// A number that gives other random samples than any experiment on this trial has had.
fn unused_roll(session: &Session) -> u32 {
    let stored = session.shown.stored.context.interventions.iter().map(|(job, _)| job);
    let jobs = stored.chain([&session.shown.job]).filter(|job| !job.is_rerun());
    let rolls = jobs.flat_map(|job| &job.intervention).flat_map(|change| change.rolls.values());
    rolls.max().map_or(1, |last| last + 1)
}

/// A place in the reply or the thinking of a call, from which the model can write on.
#[derive(Clone, Debug, PartialEq)]
pub struct ForkPoint {
    pub call: StageId,
    pub part: TextPart,
    /// The text up to the place.
    pub before: String,
    /// Whether a fork in the reply keeps the call's thinking, which not every server can take.
    pub keeps_thinking: bool,
    /// Such as `sentence 4 of the story`.
    pub name: String,
}

impl ForkPoint {
    /// The job in which the model goes on after `added`, which the user has put at this point.
    pub fn job(&self, session: &Session, added: &str, label: &str) -> Option<Job> {
        let kept = format!("{}{added}", self.before);
        let start = session.trial().stage(self.call)?.fork_start(self.part, &kept, self.keeps_thinking);
        Some(session.shown.job.forked(self.call, &start, unused_roll(session), label))
    }

    pub fn run(&self, session: &mut Session, added: &str, label: &str) {
        if let Some(job) = self.job(session, added, label) {
            propose_experiment(session, label, job);
        }
    }
}

/// Solves again without these bytes of what `call` wrote.
pub fn cut(session: &mut Session, call: StageId, cuts: &[Range<usize>], label: String) {
    if let Some(stage) = session.trial().stage(call) {
        run_experiment(session, session.shown.job.edited(call, text::without(stage.reply(), cuts), label));
    }
}

pub fn list(session: &mut Session) {
    let shown = &session.shown;
    if shown.stored.context.interventions.is_empty() {
        let [why, run] = [Action::Why, Action::Run].map(|action| session.key(action));
        return session
            .say(format!("This trial has no experiment yet. {why}, then {run} on a sentence, offers some."));
    }
    let item = |label: String, detail: String, job: Job| {
        let is_shown = job == shown.job;
        Item::new(label, detail, |session| navigate::open_trial(session, job)).current_if(is_shown)
    };
    let mut items =
        vec![item("The trial itself".into(), "the only one that reports count".into(), shown.job.parent())];
    for (job, verdict) in &shown.stored.context.interventions {
        let label = job.intervention.as_ref().map_or("", |change| &change.label);
        let answer = verdict.answer.as_ref().map(|answer| format!(", {answer}")).unwrap_or_default();
        items.push(item(format!("└ {label}"), format!("{}{answer}", verdict.outcome.name()), job.clone()));
    }
    session.screens.open(Menu::new("Experiments", items));
}
