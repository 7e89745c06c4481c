//! The question list, with outcome marks.

use std::collections::HashMap;

use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::Tab;
use super::trial::question;
use crate::analysis::{Filter, FilterSuggestion};
use crate::text;
use crate::trial::{Variant, is_held_out};
use crate::tui::keymap::Action;
use crate::tui::screen::{Hint, Screen, hints};
use crate::tui::session::Session;
use crate::tui::widgets::{Canvas, Frame, Item, LineInput, Menu, Reader, id_column, outcome, padded, words};

#[derive(Default)]
pub struct QuestionsTab {
    top: usize,
    preview: Reader,
    openings: Openings,
}

/// A row's text by the source it came from, since a screenful of LaTeX takes most of a frame.
#[derive(Default)]
pub struct Openings(HashMap<String, String>);

impl Openings {
    pub fn of(&mut self, question: &str) -> &str {
        let source = &question[..question.floor_char_boundary(1200)];
        self.0.entry(source.into()).or_insert_with(|| text::clip(&text::inline(source), 320).into_owned())
    }
}

impl Screen for QuestionsTab {
    fn draw(&mut self, canvas: &mut Canvas<'_>, area: Rect) {
        let (session, theme) = (canvas.session, canvas.theme);
        let (list, questions) = (&session.selection, &session.set.questions);
        let [left, right] = Layout::horizontal([
            Constraint::Fill(3),
            Constraint::Fill(if area.width >= 130 { 2 } else { 0 }),
        ])
        .areas(area);
        let footer = words(outcome::LEGEND, theme.dim).into();
        let inside = canvas
            .pane(left, Frame { status: query_status(session), footer, ..Frame::titled("Questions", true) });
        if list.rows.is_empty() {
            return canvas.hint(inside, &nothing_matches(session));
        }
        let sample = || list.rows.iter().take(1000).map(|&index| &questions[index]);
        let id_width = sample()
            .map(|question| text::width(&question.id))
            .max()
            .unwrap_or(0)
            .min(usize::from(inside.width / 4));
        let subject_width =
            sample().map(|question| text::width(&question.subject)).max().unwrap_or(0).min(11);
        let digits = questions.len().to_string().len();
        let row = |row: usize| {
            let index = list.rows[row];
            let (question, trials) = (&questions[index], session.summaries(index));
            let starred = trials.iter().any(|trial| trial.note.as_ref().is_some_and(|note| note.starred));
            let held_out = is_held_out(question, session.results.held_out);
            Line::from(vec![
                if held_out {
                    Span::styled("h", theme.dim)
                } else {
                    outcome::cell(theme, trials, is_running(session, &session.job.variant, index))
                },
                Span::styled(if starred { "★" } else { " " }, theme.warn),
                words(format!("{:>digits$} ", index + 1), theme.dim),
                words(format!("{} ", id_column(&question.id, id_width)), theme.accent),
                words(format!("{} ", padded(&text::one_line(&question.subject), subject_width)), theme.dim),
                words(self.openings.of(&question.text), Style::new()),
            ])
        };
        canvas.rows(inside, &mut self.top, session.row(), list.rows.len(), row);
        if right.width > 20 {
            question::draw(canvas, &mut self.preview, Frame::titled("Question", false), right);
        }
    }

    fn hints(&self, _: &Session) -> Vec<Hint> {
        hints![Run "open", Search, Filter, RunMany, NextFailure, Causes, Open, OwnQuestion, NextTab, Back, Help]
    }

    fn act(&mut self, session: &mut Session, action: Action) -> bool {
        match action {
            Action::Run => session.visit(session.job.clone()),
            Action::Search => ask_for_query(session),
            Action::Left | Action::Right => {}
            _ => return false,
        }
        true
    }

    fn back(&mut self, session: &mut Session) -> bool {
        let has_query = !session.selection.query.is_empty();
        session.set_query(String::new());
        has_query
    }

    fn rows(&self, session: &Session) -> Option<(usize, usize)> {
        Some((session.row(), session.selection.rows.len()))
    }

    fn select(&mut self, session: &mut Session, row: usize) {
        session.show_question(session.selection.rows.get(row).copied().unwrap_or(session.position));
    }
}

pub fn is_running(session: &Session, variant: &Variant, question: usize) -> bool {
    let mut live = session.runs.iter().flat_map(|run| run.live.values());
    live.any(|trial| {
        trial.job.question.id == session.set.questions[question].id && *trial.job.variant == *variant
    })
}

/// The query, or what is wrong with it, for a pane's border.
pub fn query_status(session: &Session) -> Line<'static> {
    let (list, theme) = (&session.selection, &session.theme);
    let count = format!("{} of {}", list.rows.len(), session.set.questions.len());
    match &list.filter.problem {
        Some(problem) => words(problem, theme.bad).into(),
        None if list.query.is_empty() => words(count, theme.dim).into(),
        None => vec![words(&list.query, theme.warn), words(format!(" · {count}"), theme.dim)].into(),
    }
}

pub fn nothing_matches(session: &Session) -> String {
    format!("No question matches. {} changes the search.", session.key(Action::Search))
}

pub fn ask_for_query(session: &mut Session) {
    session.open(LineInput::followed("search and filter", &session.selection.query, Session::set_query));
}

pub fn add_filter(session: &mut Session, term: &str) {
    session.go_to_tab(if matches!(session.tab, Tab::Grid | Tab::Results) { session.tab } else { Tab::List });
    session.set_query(format!("{} {term}", session.selection.query).trim().into());
    if term.ends_with(':') {
        ask_for_query(session);
    }
}

pub fn open_filters(session: &mut Session) {
    let item = |FilterSuggestion { term, keeps }| {
        Item::new(term.clone(), keeps, move |session| add_filter(session, &term))
    };
    let items = Filter::suggestions(&session.results, &session.known_techniques(), &session.set.questions)
        .into_iter()
        .map(item)
        .collect();
    session.open(Menu::new("Add a filter", items).searchable());
}
