//! Running the next questions while the user reads.

use super::run;
use crate::trial::{Job, TrialId};
use crate::tui::dialogs::models;
use crate::tui::session::{Plan, Purpose, View};
use crate::tui::{Action, Session};

/// Runs the trial on show. Once that has started, the next questions follow if running ahead is on.
pub fn run_and_go_ahead(session: &mut Session) {
    models::with_live_model(session, |session| {
        let mut plan = run::plan_of_shown(session);
        if session.shown.job.intervention.is_none() {
            plan.on_start = Some(std::sync::Arc::new(|session, _| {
                let runs = &mut session.runs;
                runs.ahead.variant = Some(session.shown.job.variant.clone());
                runs.ahead.begun.retain(|_, id| runs.all.iter().any(|run| run.id == *id));
            }));
        }
        run::run_one(session, plan);
    });
}

pub fn toggle(session: &mut Session) {
    session.runs.ahead.is_on = !session.runs.ahead.is_on;
    session.runs.rest_ahead();
    if session.runs.ahead.is_on {
        let (key, count) = (session.key(Action::Run), session.runs.ahead.questions);
        session.say(format!("Once you press {key}, the next {count} questions run as you read."));
    } else {
        session.say("Nothing runs ahead of you now.");
    }
}

/// Starts the trials that have come within reach, and cancels those that have left it.
pub fn keep_ahead(session: &mut Session, is_in_list: bool) {
    let (variant, ahead) = (session.shown.job.variant.clone(), &mut session.runs.ahead);
    ahead.variant.take_if(|agreed| *agreed != variant);
    let is_going = ahead.is_on && ahead.variant.is_some() && !session.runs.is_paused;
    // Moving through a list or typing a filter is not reading.
    if is_going && (is_in_list || session.ui.view != View::Read || session.ui.is_covered) {
        return;
    }
    let count = if is_going { ahead.questions } else { 0 };
    let later = session.selection.steps.iter().filter(|&&step| step > session.shown.position);
    let job = |&step: &usize| Job::new(variant.clone(), session.selection.set.questions[step].clone());
    let next: Vec<Job> = later.take(count).map(job).collect();

    let wanted: Vec<TrialId> = next.iter().map(Job::id).chain([session.shown.id()]).collect();
    let mut begun = std::mem::take(&mut ahead.begun);
    begun.retain(|trial, _| wanted.contains(trial));
    run::cancel(session, |run| run.purpose == Purpose::Ahead && !begun.values().any(|id| *id == run.id));
    for (job, id) in next.into_iter().zip(wanted) {
        begun.entry(id).or_insert_with(|| run::start(session, Plan::new(Purpose::Ahead, "", vec![job])));
    }
    session.runs.ahead.begun = begun;
}
