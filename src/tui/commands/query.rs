//! Searching and filtering the questions.

use ratatui::prelude::Line;

use super::navigate;
use crate::analysis::{Filter, FilterSuggestion};
use crate::tui::dialogs::{Item, LineInput, Menu};
use crate::tui::session::highlights;
use crate::tui::widgets::words;
use crate::tui::{Action, Lane, Session};

pub fn ask(session: &mut Session) {
    session.screens.open(LineInput::followed("search and filter", &session.selection.query, set));
}

pub fn set(session: &mut Session, query: String) {
    session.selection.query = query;
    refilter(session);
    let selection = &session.selection;
    let stays = selection.filter.words.is_empty() && selection.rows.contains(&session.shown.position);
    if !stays && let Some(&first) = selection.rows.first() {
        navigate::show_question(session, first);
    }
}

/// Reads the query again, after it, the results or the variant on show has changed.
pub fn refilter(session: &mut Session) {
    let techniques = highlights::known_techniques(session);
    let selection = &mut session.selection;
    selection.filter = Filter::parse(&selection.query, &selection.results, &techniques);
    selection.apply_filter(&session.shown.job.variant);

    let Some(text) = selection.filter.reply_text().map(str::to_owned) else { return };
    let variant = session.shown.job.variant.id();
    session.tasks.read_trials(
        &selection.set,
        Lane::Any,
        move |workspace| workspace.trials_with_text(variant, &text).map(|trials| (text, trials)),
        |session, (text, trials)| {
            if session.selection.filter.reply_text() == Some(&text) {
                session.selection.with_reply_text = trials;
                session.selection.apply_filter(&session.shown.job.variant);
            }
        },
    );
}

pub fn add_filter(session: &mut Session, term: &str) {
    set(session, format!("{} {term}", session.selection.query).trim().into());
    if term.ends_with(':') {
        ask(session);
    }
}

pub fn offer_filters(session: &mut Session) {
    let selection = &session.selection;
    let mut items = Vec::new();
    if !selection.query.is_empty() {
        items.push(Item::new("Clear the filter", &selection.query, |session| set(session, String::new())));
    }
    let techniques = highlights::known_techniques(session);
    let suggestions = Filter::suggestions(&selection.results, &techniques, &selection.set.questions);
    for FilterSuggestion { term, keeps } in suggestions {
        items.push(Item::new(term.clone(), keeps, move |session| add_filter(session, &term)));
    }
    session.screens.open(Menu::new("Add a filter", items).searchable());
}

/// The number of the query's rows, and the query. It is empty without a query.
pub fn status(session: &Session) -> Line<'static> {
    let (selection, theme) = (&session.selection, &session.ui.theme);
    if selection.query.is_empty() {
        return Line::default();
    }
    let count = format!("{} of {} · ", selection.rows.len(), selection.given.len());
    vec![words(count, theme.dim), words(&selection.query, theme.warn)].into()
}

pub fn nothing_matches(session: &Session) -> String {
    format!("No question matches. {} changes the search.", session.key(Action::Search))
}
