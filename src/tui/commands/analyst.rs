//! Asking the analyst, correcting it, and editing what it is told.

use std::collections::BTreeSet;

use super::{annotate, confirm, recording};
use crate::analysis::{Scope, counted};
use crate::method::analyst;
use crate::model::ModelSpec;
use crate::text;
use crate::trial::{OTHER_CAUSE, Opinion, Summary, cause_name};
use crate::tui::dialogs::{Item, LineInput, Menu, run_many};
use crate::tui::editor;
use crate::tui::session::{Plan, Purpose};
use crate::tui::worker::probes::ShowFinding;
use crate::tui::{Action, Lane, Session};
use crate::workspace::probe::explain::{Explain, ExplainOptions};
use crate::workspace::{Editable, Priority, Workspace};

/// Has the analyst name the causes, or answer the question `ask` about each trial. This goes on in the background,
/// and replies that could not be read are asked for again.
pub fn explain(session: &mut Session, ask: Option<String>) {
    if recording::refuses(session) || run_many::is_busy(session) {
        return;
    }
    let Some(variant) = session.variant_index() else {
        let key = session.key(Action::RunMany);
        return session.say(format!("This variant has no results yet. {key} runs it on many questions."));
    };
    let scope = Scope { variants: vec![variant], slice: session.slice(), ..Scope::default() };
    let (setup, results) = (session.shown_setup(), session.selection.results.clone());
    let options = ExplainOptions { ask, retry: true };
    let open = move |workspace: &Workspace| Explain::new(workspace, &setup, options, &results, &scope);
    session.tasks.ask(Lane::Any, open, propose);
}

fn propose(session: &mut Session, explain: Explain) {
    let (count, analyst) = (explain.trial_count(), explain.analyst().short());
    let title = match explain.ask() {
        _ if count == 0 => return session.say("There is no such trial here to put to the analyst."),
        Some(_) => format!("Ask {analyst} about {}", counted(count, "trial")),
        None => format!("Have {analyst} explain {}", counted(count, "failure")),
    };
    let plan = Plan::of_probe(title, explain, watch);
    confirm::propose(session, Plan { purpose: Purpose::Many, priority: Priority::Background, ..plan });
}

fn watch(explain: &Explain) -> ShowFinding {
    let (done, total, trials) = (explain.asked, explain.to_ask, explain.trial_count());
    let ending = explain.is_finished.then(|| match explain.failures().next() {
        Some(why) => Err(format!("No opinion on {} of {trials}: {why}", explain.failures().count())),
        None => Ok(format!("The analyst has read {}. See Causes in the results.", counted(done, "trial"))),
    });
    Box::new(move |session, id| {
        if let Some(run) = session.runs.get_mut(id) {
            (run.done, run.total) = (done, total);
        }
        match ending {
            Some(Ok(words)) => session.say(words),
            Some(Err(why)) => session.fail(why),
            None => {}
        }
    })
}

/// Asks for a yes-or-no question. The one that was asked last is offered again, so that a stopped run can go on.
pub fn ask(session: &mut Session) {
    let results = session.selection.results.clone();
    let earlier =
        results.trials.iter().flat_map(|trial| &trial.opinions).rev().find_map(Opinion::ask).unwrap_or("");
    session.screens.open(LineInput::new("a yes-or-no question about each trial", earlier, |session, ask| {
        if !ask.is_empty() {
            explain(session, Some(text::one_line(ask)));
        }
        Ok(())
    }));
}

fn cause_item(name: Option<String>, label: &str, detail: &str) -> Item {
    Item::new(label, detail, move |session| annotate::change_note(session, |note| note.cause = name))
}

pub fn correct(session: &mut Session) {
    let Some(trial) = session.summary().filter(|trial| trial.is_sure_failure()) else {
        return session.say("Only a failure has a cause.");
    };
    let listed = session.shown_setup().causes().unwrap_or_default();
    let in_use = session.selection.results.trials.iter().filter_map(Summary::cause).chain([OTHER_CAUSE]);
    let unlisted = BTreeSet::from_iter(in_use.filter(|name| listed.iter().all(|cause| cause.name != *name)));
    let mut causes = Vec::from_iter(listed.iter().map(|cause| (&*cause.name, &*cause.meaning)));
    causes.extend(unlisted.into_iter().map(|name| (name, "")));
    let mut items = Vec::new();
    for (name, meaning) in causes {
        items.push(cause_item(Some(name.into()), name, meaning).current_if(trial.cause() == Some(name)));
    }
    if trial.own_cause().is_some() {
        items.push(cause_item(None, "as the analyst says", "takes your correction back"));
    }
    let new = Item::new("a new cause…", "", |session| {
        session.screens.open(LineInput::new("the new cause", "", |session, words| {
            let name = Some(cause_name(words)).filter(|name| !name.is_empty()).ok_or("Give it a name.")?;
            annotate::change_note(session, |note| note.cause = Some(name));
            Ok(())
        }))
    });
    items.push(new);
    let title = format!("The cause of {}", session.shown.job.question.id);
    session.screens.open(Menu::new(title, items).searchable());
}

pub fn edit(session: &mut Session) {
    let purposes =
        ["the list of causes", "finds a cause", "says yes or no", "proposes causes", "proposes edits"];
    let item = |(stage, purpose)| {
        let editable = Editable::prompt(&session.shown.job.variant.method, stage);
        Item::new(format!("{}.md", editable.name()), purpose, |session| editor::edit(session, editable))
    };
    let items = analyst::prompts().iter().zip(purposes).map(item).collect();
    session.screens.open(Menu::new("The analyst's files", items));
}

/// What has been said of a trial, and by whom: its cause, or the answer to `question`.
pub fn opinion_words(session: &Session, trial: &Summary, question: Option<&str>) -> Option<String> {
    let mut sentences = Vec::new();
    if let (Some(cause), None) = (trial.own_cause(), question) {
        sentences.push(format!("You say: {cause}."));
    }
    if let Some(opinion) = trial.opinion(question) {
        let analyst =
            opinion.analyst.parse().map_or(opinion.analyst.clone(), |model: ModelSpec| model.short());
        let claim = opinion.cause().unwrap_or(if opinion.holds() { "yes" } else { "no" });
        let method = &session.shown.job.variant.method;
        let stage = opinion.stage().map(|stage| format!(", in {}", method.label(stage))).unwrap_or_default();
        sentences.push(format!("In the opinion of {analyst}: {claim}{stage}. {}", opinion.reason));
    }
    if sentences.is_empty() { None } else { Some(sentences.join(" ")) }
}
