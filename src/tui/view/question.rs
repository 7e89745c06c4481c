//! The question, with its options marked once there is an answer.

use std::cell::RefCell;

use ratatui::layout::Rect;
use ratatui::text::Span;

use super::canvas::{Canvas, Frame, words};
use super::passage::Passage;
use crate::answer::Answer;
use crate::question::{Gold, Layout, letter};
use crate::tui::keymap::Action;
use crate::tui::state::{App, Reader};

pub fn draw(canvas: &mut Canvas<'_>, reader: &RefCell<Reader>, frame: Frame, area: Rect) {
    let (app, theme) = (canvas.app, canvas.theme);
    let question = &app.shown().question;
    let footer = match &question.gold {
        None => words("no gold answer: unscored", theme.dim),
        Some(gold) if app.shows_gold() => words(format!("gold {gold}"), theme.good),
        Some(_) => words(format!("{} shows the gold", app.key(Action::Gold)), theme.dim),
    };
    let status = words(format!("{} · {}", question.kind.name(), question.id), theme.dim).into();
    let inside = canvas.pane(area, Frame { status, footer: footer.into(), ..frame });
    canvas.read(reader, inside, &passages(app), false);
}

/// The rows that its pane needs to show all of it.
pub fn height(app: &App, width: u16) -> u16 {
    let rows = super::passage::rows(&app.explorer.panes[0], &passages(app), width.saturating_sub(4));
    u16::try_from(rows + 2).unwrap_or(u16::MAX)
}

fn passages(app: &App) -> Vec<Passage<'_>> {
    let question = &app.shown().question;
    let listed = if question.layout == Layout::InText { 0 } else { question.options.len() };
    let options =
        (0..listed).map(|index| if index == 0 { option(app, index) } else { option(app, index).tight() });
    [Passage::science(app, &question.text).main()].into_iter().chain(options).collect()
}

/// Whether an option is right, and whether the model chose it.
pub fn standing(app: &App, index: usize) -> (bool, bool) {
    let trial = app.shown();
    let read = trial
        .verdict
        .as_ref()
        .map(|verdict| app.stored.context.note.correction.as_ref().unwrap_or(&verdict.answer));
    let right = matches!(&trial.question.gold, Some(Gold::Options(gold)) if gold.contains(&index));
    (
        right && app.shows_gold(),
        matches!(read, Some(Some(Answer::Options(chosen))) if chosen.contains(&index)),
    )
}

pub fn option(app: &App, index: usize) -> Passage<'_> {
    let (theme, question) = (&app.theme, &app.shown().question);
    let (sign, style) = match standing(app, index) {
        (true, _) => ("✓", theme.good),
        (false, true) if question.gold.is_some() => ("✗", theme.bad),
        (false, true) => ("›", theme.accent),
        (false, false) => (" ", theme.accent),
    };
    let text = question.options.get(index).filter(|text| !text.trim().is_empty()).map_or("…", String::as_str);
    Passage::science(app, text).labelled(Span::styled(format!("{sign} {}  ", letter(index)), style.bold()))
}
