//! Moving between questions, trials, sets and views. No move changes the variant on show without saying so.

use std::sync::Arc;

use super::{query, recording};
use crate::analysis::counted;
use crate::trial::{Job, Pick, Summary, Variant};
use crate::tui::app::App;
use crate::tui::session::{Origin, Selection, ShownTrial, View};
use crate::tui::{Action, Session};
use crate::workspace::OpenSet;

/// Puts a trial on show, in whatever view is open.
pub fn show(session: &mut Session, job: Job) {
    if job == session.shown.job {
        // Variants can be equal though their methods' files or their techniques' tags are not.
        session.shown.job = job;
        return;
    }
    let is_other_variant = job.variant != session.shown.job.variant;
    if is_other_variant && session.trial().solution().is_some() {
        session.shown.variant_before = Some(session.shown.job.variant.clone());
    }
    session.shown.replace(job, &session.selection.set);
    if is_other_variant {
        query::refilter(session);
    }
}

/// Like [`show`], and says so if that is a trial of another variant.
pub fn show_and_tell(session: &mut Session, job: Job) {
    if job.variant != session.shown.job.variant {
        session.say(format!("Now showing the variant {}.", session.selection.label_of(&job.variant)));
    }
    show(session, job);
}

/// The job of another variant on the question on show.
pub fn job_of(session: &Session, variant: Arc<Variant>) -> Job {
    let job = &session.shown.job;
    let rotation = job.rotation % job.question.arrangements(variant.order).max(1);
    Job { variant, rotation, ..job.parent() }
}

pub fn show_own_variant(session: &mut Session) {
    show(session, job_of(session, session.setup.variant.clone()));
}

pub fn show_question(session: &mut Session, position: usize) {
    let Some(question) = session.selection.set.questions.get(position).cloned() else { return };
    let mut variant = session.shown.job.variant.clone();
    if let Some(usual) = recording::usual_variant(session)
        && session.summaries(position).is_empty()
    {
        variant = usual;
    }
    show_and_tell(session, Job::new(variant, question));
    session.shown.position = position;
}

/// Opens a trial of any variant in Read, from where Esc returns.
pub fn open_trial(session: &mut Session, job: Job) {
    if session.ui.view != View::Read {
        session.ui.origin =
            Some(Origin { view: session.ui.view, variant: session.shown.job.variant.clone() });
    }
    session.screens.close_all();
    session.ui.view = View::Read;
    show_and_tell(session, job);
}

/// Undoes [`open_trial`]: leaves an experiment for its original, and returns to the view that opened the trial.
pub fn go_back(session: &mut Session) {
    if session.shown.job.intervention.is_some() {
        show(session, session.shown.job.parent());
        session.say("Now showing the original trial.");
    }
    if let Some(origin) = session.ui.origin.take() {
        session.ui.view = origin.view;
        show_and_tell(session, job_of(session, origin.variant));
    }
}

pub fn go_to_view(session: &mut Session, view: View) {
    session.screens.request(App::uncover);
    session.ui.view = view;
    session.ui.origin = None;
}

/// Opens another set at one of its questions.
pub fn show_set(session: &mut Session, set: OpenSet, position: usize) {
    let Some(question) = set.questions.get(position).cloned() else { return };
    if !set.warnings.is_empty() {
        session.fail(set.warnings.join("; "));
    } else if set.is_own() {
        let run = session.key(Action::Run);
        session.say(format!("Your questions are kept as the set \"own\". {run} runs this one."));
    } else if set.is_read_only() {
        session.ui.notice = None;
    } else {
        session.say(format!("{}: {}", set.name, counted(set.questions.len(), "question")));
    }
    let job = match &set.read_only {
        Some(recording) => recording.jobs[0].clone(),
        None => Job::new(session.setup.variant.clone(), question),
    };
    // The recording and the user's store can hold different trials under one id, so nothing that was read is kept.
    let mut shown = ShownTrial::new(job, &set);
    shown.look_ups.asked = session.shown.look_ups.asked;
    session.shown = shown;
    let all_questions = (0..set.questions.len()).collect();
    session.selection = Selection::new(set, all_questions, Pick::Blind);
    session.runs.rest_ahead();
    session.tasks.follow_results(&session.selection.set);
    session.ui.view = View::Read;
    session.ui.origin = None;
}

pub fn step(session: &mut Session, by: isize) {
    let (steps, here) = (&session.selection.steps, session.shown.position);
    let later = steps.iter().find(|&&step| step > here);
    let mut next = if by > 0 { later } else { steps.iter().rfind(|&&step| step < here) };
    // The recording opens in the middle of its questions, so its steps go round.
    if next.is_none() && session.is_recorded() {
        next = if by > 0 { steps.first() } else { steps.last() };
    }
    match next {
        Some(&position) => show_question(session, position),
        None => {
            let among = if session.selection.filter.narrows() { " that passes the filter" } else { "" };
            session.say(format!("This is the {} question{among}.", if by > 0 { "last" } else { "first" }));
        }
    }
}

pub fn step_to_failure(session: &mut Session, by: isize) {
    let selection = &session.selection;
    let open_steps = selection.steps.iter().filter(|&&step| !selection.is_held_out(step));
    let trials = open_steps.flat_map(|&step| session.summaries(step));
    let failures: Vec<&Summary> = trials.filter(|trial| trial.is_counted_failure()).collect();
    if failures.is_empty() {
        let key = session.key(Action::RunMany);
        return session.say(format!("This variant has no failure yet. {key} runs it on many questions."));
    }
    let here = (session.shown.position, session.shown.job.sample, session.shown.job.rotation);
    let place = |trial: &Summary| (trial.question, trial.sample, trial.rotation);
    let index = if by > 0 {
        failures.iter().position(|trial| place(trial) > here).unwrap_or(0)
    } else {
        failures.iter().rposition(|trial| place(trial) < here).unwrap_or(failures.len() - 1)
    };
    let job = selection.results.job(failures[index]);
    let mut notice = format!("Failure {} of {}.", index + 1, failures.len());
    if session.ui.view != View::Why && !session.ui.is_covered {
        session.ui.view = View::Read;
        notice += &format!(" {} shows why it failed.", session.key(Action::Why));
    }
    show(session, job);
    session.say(notice);
}

pub fn step_sample(session: &mut Session, by: isize) {
    let job = &session.shown.job;
    let rotations = job.question.arrangements(job.variant.order).max(1);
    let number = (job.sample * rotations + job.rotation).saturating_add_signed(by as i32);
    show(session, Job { sample: number / rotations, rotation: number % rotations, ..job.parent() });
}

pub fn toggle_pin(session: &mut Session) {
    if session.shown.pinned.take().is_some_and(|pinned| pinned == session.shown.job) {
        return session.say("Unpinned.");
    }
    session.shown.pinned = Some(session.shown.job.clone());
    let key = session.key(Action::Compare);
    session.say(format!("Pinned. Change something or go to another trial, and {key} compares the two."));
}
