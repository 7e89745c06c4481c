//! Keeping the session in step with the store.

use std::sync::Arc;
use std::time::Instant;

use super::{navigate, query};
use crate::trial::{Job, JudgeChoice, JudgeName, Results, Stage};
use crate::tui::session::{Purpose, Stored};
use crate::tui::{Action, Lane, Session};
use crate::workspace::{Bookmark, Workspace, damage_warning};

/// Looks up the trial on show and `further` ones, unless that is done.
pub fn ask_for_trials(session: &mut Session, further: Vec<Job>) {
    let jobs = [vec![session.shown.job.clone()], further].concat();
    let ids: Vec<_> = jobs.iter().map(Job::id).collect();
    if session.shown.look_ups.trials == ids {
        return drop_notice_once_run(session);
    }
    let setup = session.judging_setup().clone();
    let shown = &mut session.shown;
    // Nothing waits for trials that are on screen already and are only read again.
    if !shown.stored.trials.iter().map(|trial| &trial.id).eq(&ids) {
        shown.look_ups.awaited_since.get_or_insert_with(Instant::now);
    }
    shown.look_ups.trials = ids;
    shown.look_ups.asked += 1;
    let number = shown.look_ups.asked;
    let before = shown.variant_before.clone().filter(|variant| *variant != shown.job.variant);
    let before = before.map(|variant| Job { variant, ..shown.job.parent() });

    let look_up = move |workspace: &Workspace| {
        let trials =
            jobs.into_iter().map(|job| workspace.look_up(job, &setup)).collect::<Result<Vec<_>, _>>()?;
        anyhow::Ok(Stored { context: workspace.context(&trials[0], before, &setup)?, trials })
    };
    let set_name = session.selection.set.name.clone();
    session.tasks.read_trials(
        &session.selection.set,
        Lane::LookUp,
        // The error travels with the answer, since the wait for the trial must end either way.
        |workspace| anyhow::Ok(look_up(workspace)),
        move |session, stored| {
            if session.selection.set.name == set_name {
                take_trials(session, number, stored);
            }
        },
    );
}

fn take_trials(session: &mut Session, number: u64, stored: anyhow::Result<Stored>) {
    let shown = &mut session.shown;
    shown.look_ups.answered = number;
    if number == shown.look_ups.asked {
        shown.look_ups.awaited_since = None;
    }
    match stored {
        Ok(stored) if stored.trials[0].id == shown.id() => shown.stored = stored,
        Ok(_) => {}
        Err(error) => session.fail(format!("{error:#}")),
    }
}

fn drop_notice_once_run(session: &mut Session) {
    let (trial, look_ups) = (session.trial(), &session.shown.look_ups);
    let is_complete = trial.verdict.is_some() && trial.stages.iter().all(Stage::is_finished);
    if is_complete && session.setup.outdated.is_none() && look_ups.asked == look_ups.answered {
        session.ui.notice.take_if(|notice| notice.asks_for_run);
    }
}

/// Keeps the place for the next start. The recording has one place to start at, and keeps none.
pub fn save_bookmark(session: &mut Session) {
    let (source, question) = (session.selection.set.source.clone(), session.shown.job.question.id.clone());
    let bookmark = Bookmark::new(source, question, &session.setup.own);
    let is_saved = session.setup.saved_bookmark.as_ref().is_some_and(|saved| saved.is_same(&bookmark));
    if !is_saved && !session.is_recorded() {
        session.setup.saved_bookmark = Some(bookmark.clone());
        session.tasks.write(move |workspace| workspace.save_bookmark(bookmark));
    }
}

pub fn take_results(session: &mut Session, results: Arc<Results>) {
    if results.set != session.selection.set.name || session.is_recorded() {
        return;
    }
    if results.damaged != session.selection.results.damaged
        && let Some(warning) = damage_warning(&results.damaged)
    {
        session.fail(warning);
    }
    if results.questions != session.selection.set.questions {
        if results.damaged.is_empty() {
            let key = session.key(Action::Open);
            session.fail(format!("{} has changed since it was opened; {key} opens it again.", results.set));
        }
        return;
    }
    let is_first = session.selection.results.set != results.set;
    session.selection.results = results;
    if is_first {
        show_imported_variant(session);
    }
    query::refilter(session);
    // Another process may have run the trial on show.
    if session.runs.all.iter().all(|run| run.purpose != Purpose::Trial) {
        session.shown.look_ups.trials.clear();
    }
}

/// In a set of results from elsewhere, or with no model chosen, shows the first variant with a story, or else the newest.
fn show_imported_variant(session: &mut Session) {
    let results = session.selection.results.clone();
    let is_browsing = session.selection.set.is_from_store || session.setup.needs_model;
    if !is_browsing || results.index_of(session.setup.variant.id()).is_some() {
        return;
    }
    let listed = || results.variants.iter().enumerate().filter(|(_, named)| !named.hidden);
    let chosen = listed().find(|(_, named)| named.variant.narrates()).or(listed().next_back());
    let Some((index, named)) = chosen else { return };
    let here = results.cell(index, session.shown.position).first();
    let Some(first) = here.or(results.of_variant(index).first()) else { return };

    // The variant's highlights are those of the judge that it had.
    let judge = named.judge.clone().map(JudgeName).filter(|judge| !named.is_narrated_by(judge));
    if session.setup.own.judge == JudgeChoice::Narrator
        && let Some(model) = judge.and_then(|judge| judge.spec())
    {
        session.setup.own.judge = JudgeChoice::Model(model);
    }
    session.setup.needs_model = false;
    navigate::show(session, results.job(first));
    if !session.ui.shows_error() {
        let [variants, model] = [Action::Variants, Action::Model].map(|action| session.key(action));
        let next = format!("{variants} lists every variant, and {model} chooses a model of your own.");
        session.say(format!("These are the stored trials of {}. {next}", named.label));
    }
}
