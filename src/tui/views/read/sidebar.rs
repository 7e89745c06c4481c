//! The list of questions, each with how the variant on show did on it.

use ratatui::prelude::{Line, Rect};

use crate::tui::Session;
use crate::tui::commands::query;
use crate::tui::widgets::{Canvas, Frame, QuestionOpenings, id_column, id_width, plain, words};

/// The sidebar shows only ids until it has the focus, and then grows to show the questions' first words.
pub fn width(session: &Session, screen: u16, is_focused: bool) -> u16 {
    let for_ids =
        (id_width(&session.selection.set.questions) + 5).clamp(15, usize::from(screen / 5).max(21)) as u16;
    if is_focused { (screen * 2 / 5).min(screen - 70) } else { for_ids }
}

#[derive(Default)]
pub struct Sidebar {
    top: usize,
    openings: QuestionOpenings,
}

impl Sidebar {
    pub fn draw(&mut self, session: &Session, canvas: &mut Canvas<'_>, frame: Frame, area: Rect) {
        let (theme, selection, variant) = (canvas.theme, &session.selection, &session.shown.job.variant);
        let has_text = frame.focused;
        let inside = canvas.pane(area, Frame { footer: query::status(session), ..frame });
        if selection.rows.is_empty() {
            return canvas.hint(inside, &query::nothing_matches(session));
        }
        // The cursor's bar stands in the margin, as the list is short of room.
        let list =
            Rect { x: inside.x.saturating_sub(1), width: inside.width + 2, ..inside }.intersection(area);
        let room = usize::from(list.width).saturating_sub(3);
        let id_width = id_width(&selection.set.questions).min(if has_text { room / 2 } else { room });
        let cursor = selection.rows.iter().position(|&row| row == session.shown.position);
        canvas.rows(list, &mut self.top, cursor, selection.rows.len(), |row| {
            let index = selection.rows[row];
            let (question, trials) = (&selection.set.questions[index], session.summaries(index));
            let mark = session.outcome_sign(variant, index, trials);
            let is_starred = trials.iter().any(|trial| trial.note.as_ref().is_some_and(|note| note.starred));
            let star = words(if is_starred { "★" } else { " " }, theme.warn);
            let mut line = Line::from(vec![mark, star, plain(id_column(&question.id, id_width))]);
            if has_text {
                line.push_span(words(format!("  {}", self.openings.of(&question.text)), theme.dim));
            }
            line
        });
    }
}
