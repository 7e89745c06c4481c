//! The interventions on a trial, and the techniques that can be cut from it.

use crate::trial::{Counts, Job, Verdict};
use crate::tui::keymap::Action;
use crate::tui::session::Session;
use crate::tui::widgets::{Item, Menu};

pub fn open(session: &mut Session) {
    if session.stored.context.interventions.is_empty() {
        let [roll, edit, cut] =
            [Action::Roll, Action::EditText, Action::CutSpan].map(|action| session.key(action));
        return session.say(format!(
            "This trial has no intervention yet: {roll} rolls again, {edit} edits a text, {cut} cuts a span."
        ));
    }
    let visit = |job: Job| |session: &mut Session| session.visit(job);
    let item = |(job, verdict): &(Job, Verdict)| {
        let label = job.intervention.as_ref().map_or("", |change| &change.label);
        let answer = verdict.answer.as_ref().map(|answer| format!(", {answer}")).unwrap_or_default();
        Item::new(format!("└ {label}"), format!("{}{answer}", verdict.outcome.name()), visit(job.clone()))
            .current_if(*job == session.job)
    };
    let parent =
        Item::new("The trial itself", "the only one that reports count", visit(session.job.parent()));
    let items = [parent.current_if(session.job.intervention.is_none())]
        .into_iter()
        .chain(session.stored.context.interventions.iter().map(item));
    session.open(Menu::new("Interventions", items.collect()));
}

pub fn open_cuts(session: &mut Session) {
    let spans = session.all_spans().into_iter().filter(|span| !span.whole_story);
    let counts = session.counts().map(|all| Counts::of_spans(spans, &all.techniques));
    let found = counts.iter().flat_map(|counts| counts.iter()).filter(|(_, count)| *count > 0);
    let items: Vec<Item> = found
        .map(|(technique, count)| {
            Item::new(technique.words(), format!("{count} found"), {
                let cut = technique.clone();
                move |session| session.cut_technique(&cut)
            })
        })
        .collect();
    if items.is_empty() {
        return session.say("There is no span here to cut.");
    }
    session.open(Menu::new("Cut every span of", items));
}
