//! The question list, with outcome marks.

use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::canvas::{Canvas, Frame, id_column, padded, words};
use super::{outcome, question};
use crate::text;
use crate::trial::{Variant, is_held_out};
use crate::tui::keymap::Action;
use crate::tui::state::App;

pub fn is_running(app: &App, variant: &Variant, question: usize) -> bool {
    let mut live = app.runs.iter().flat_map(|run| run.live.values());
    live.any(|trial| {
        trial.job.question.id == app.set.questions[question].id && *trial.job.variant == *variant
    })
}

/// The query, or what is wrong with it, for a pane's border.
pub fn query_status(app: &App) -> Line<'static> {
    let (list, theme) = (&app.list, &app.theme);
    let count = format!("{} of {}", list.rows.len(), app.set.questions.len());
    match &list.filter.problem {
        Some(problem) => words(problem, theme.bad).into(),
        None if list.query.is_empty() => words(count, theme.dim).into(),
        None => vec![words(&list.query, theme.warn), words(format!(" · {count}"), theme.dim)].into(),
    }
}

pub fn nothing_matches(app: &App) -> String {
    format!("No question matches. {} changes the search.", app.key(Action::Search))
}

fn opening(app: &App, question: &str) -> String {
    let source = &question[..question.floor_char_boundary(1200)];
    let render = || text::clip(&text::inline(source), 320).into_owned();
    app.list.openings.borrow_mut().entry(source.into()).or_insert_with(render).clone()
}

pub fn draw(canvas: &mut Canvas<'_>, area: Rect) {
    let (app, theme) = (canvas.app, canvas.theme);
    let (list, questions) = (&app.list, &app.set.questions);
    let [left, right] =
        Layout::horizontal([Constraint::Fill(3), Constraint::Fill(if area.width >= 130 { 2 } else { 0 })])
            .areas(area);
    let footer = words(outcome::LEGEND, theme.dim).into();
    let inside =
        canvas.pane(left, Frame { status: query_status(app), footer, ..Frame::titled("Questions", true) });
    if list.rows.is_empty() {
        return canvas.hint(inside, &nothing_matches(app));
    }
    let sample = || list.rows.iter().take(1000).map(|&index| &questions[index]);
    let id_width = sample()
        .map(|question| text::width(&question.id))
        .max()
        .unwrap_or(0)
        .min(usize::from(inside.width / 4));
    let subject_width = sample().map(|question| text::width(&question.subject)).max().unwrap_or(0).min(11);
    let digits = questions.len().to_string().len();
    let row = |row: usize| {
        let index = list.rows[row];
        let (question, trials) = (&questions[index], app.summaries(index));
        let starred = trials.iter().any(|trial| trial.note.as_ref().is_some_and(|note| note.starred));
        let held_out = is_held_out(question, app.results.held_out);
        Line::from(vec![
            if held_out {
                Span::styled("h", theme.dim)
            } else {
                outcome::cell(theme, trials, is_running(app, &app.job.variant, index))
            },
            Span::styled(if starred { "★" } else { " " }, theme.warn),
            words(format!("{:>digits$} ", index + 1), theme.dim),
            words(format!("{} ", id_column(&question.id, id_width)), theme.accent),
            words(format!("{} ", padded(&text::one_line(&question.subject), subject_width)), theme.dim),
            words(opening(app, &question.text), Style::new()),
        ])
    };
    canvas.rows(
        inside,
        &list.top,
        list.rows.iter().position(|&index| index == app.position).unwrap_or(0),
        list.rows.len(),
        row,
    );
    if right.width > 20 {
        question::draw(canvas, &list.preview, Frame::titled("Question", false), right);
    }
}
