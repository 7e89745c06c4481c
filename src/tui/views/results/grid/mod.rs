//! Questions against variants, filling in as a run goes.

mod columns;

use std::sync::Arc;

use ratatui::prelude::{Line, Position, Rect, Style};

use crate::trial::{Job, Results};
use crate::tui::commands::{navigate, query};
use crate::tui::screen::{Hint, Screen, hints, moved};
use crate::tui::widgets::{
    Canvas, Frame, Hit, QuestionOpenings, add_to_legend, id_column, id_width, outcome, plain, split_top,
    window, words,
};
use crate::tui::{Action, Session};
use crate::{analysis, text};
use columns::Column;

#[derive(Default)]
pub struct GridPage {
    columns: Vec<Column>,
    /// The list's questions, in the order shown.
    rows: Vec<usize>,
    by_disagreement: bool,
    /// How far the variants disagree on each question, and the results that this is from.
    disagreement: (Arc<Results>, Vec<f64>),
    column: usize,
    left: usize,
    top: usize,
    openings: QuestionOpenings,
}

impl GridPage {
    fn cursor(&self, session: &Session) -> usize {
        self.rows.iter().position(|&row| row == session.shown.position).unwrap_or(0)
    }

    fn sort(&mut self, session: &Session) {
        self.rows.clone_from(&session.selection.rows);
        if self.by_disagreement {
            if !Arc::ptr_eq(&self.disagreement.0, &session.selection.results) {
                self.disagreement =
                    (session.selection.results.clone(), analysis::disagreement(&session.selection.results));
            }
            let of = |question: &usize| self.disagreement.1.get(*question).copied().unwrap_or(0.0);
            self.rows.sort_by(|a, b| of(b).total_cmp(&of(a)));
        }
    }

    fn title(&self, session: &Session) -> Line<'static> {
        let theme = &session.ui.theme;
        let place = words(format!("{} of {}  ", self.column + 1, self.columns.len()), theme.key);
        let name = session.selection.label_of(&self.columns[self.column].variant);
        vec![place, words(name, Style::new().bold())].into()
    }
}

impl Screen for GridPage {
    fn draw(&mut self, session: &Session, canvas: &mut Canvas<'_>, area: Rect) {
        let (theme, results) = (canvas.theme, &session.selection.results);
        let frame = Frame::titled(if self.by_disagreement { "Grid, by disagreement" } else { "Grid" }, true);
        let (mut legend, room) = (Vec::new(), area.width.saturating_sub(4));
        for entry in outcome::LEGEND.split("  ") {
            add_to_legend(&mut legend, words(entry, theme.dim).into(), plain(" "), room);
        }
        let inside = canvas.pane_with_legend(area, Frame { status: query::status(session), ..frame }, legend);
        if self.rows.is_empty() {
            return canvas.hint(inside, &query::nothing_matches(session));
        }
        let table = canvas.lead(inside, vec![self.title(session)]);
        let labels = || self.columns.iter().map(|column| &column.label);
        let width = labels().flatten().map(|piece| text::width(piece)).fold(4, usize::max) as u16 + 1;
        let shown = window(&mut self.left, self.column, self.columns.len(), table.width * 2 / 3 / width);
        let lead = (table.width - shown.len() as u16 * width).min(table.width / 3 + 40);
        let offset = |column: usize| lead + (column - shown.start) as u16 * width;
        let cell = |row: Rect, column: usize| Rect { x: row.x + offset(column), width, ..row };
        let [head, rest] = split_top(table, labels().map(Vec::len).max().unwrap_or(0));
        let [scores, body] = split_top(rest, 1);
        canvas.line(scores, words(" score of those run", theme.dim));
        for (index, column) in self.columns.iter().enumerate().take(shown.end).skip(shown.start) {
            let style = if index == self.column { theme.key } else { theme.dim };
            for (row, piece) in head.rows().rev().zip(column.label.iter().rev()) {
                canvas.line(cell(row, index), words(piece, style).into_centered_line());
            }
            canvas.line(cell(scores, index), plain(&column.score).into_centered_line());
        }
        for (x, sign, is_more) in [
            (scores.x + lead - 1, "‹", shown.start > 0),
            (scores.right(), "›", shown.end < self.columns.len()),
        ] {
            canvas.line(Rect { x, width: is_more.into(), ..scores }, words(sign, theme.key));
        }
        let cursor = self.cursor(session);
        let id_width = id_width(&session.selection.set.questions).min(usize::from(lead / 2));
        for (place, row) in body.rows().zip(window(&mut self.top, cursor, self.rows.len(), body.height)) {
            let (index, question) = (self.rows[row], &session.selection.set.questions[self.rows[row]]);
            let (sign, style) = if row == cursor { ("▌", theme.key) } else { (" ", theme.dim) };
            let id = words(format!("{sign}{} ", id_column(&question.id, id_width)), style);
            canvas.line(Rect { width: lead - 1, ..place }, vec![id, plain(self.openings.of(&question.text))]);
            for number in shown.clone() {
                let column = &self.columns[number];
                let trials = column.index.map_or(&[][..], |variant| results.cell(variant, index));
                let mark = session.outcome_sign(&column.variant, index, trials);
                canvas.line(cell(place, number), mark.into_centered_line());
                canvas.hit(cell(place, number), Hit::Cell(row, number));
                if (row, number) == (cursor, self.column) {
                    canvas.buffer.set_style(cell(place, number), theme.selection);
                }
            }
        }
    }

    fn hints(&self, _: &Session) -> Vec<Hint> {
        hints![Down "question", Left "variant", Run "open", Sort "sort"]
    }

    fn act(&mut self, session: &mut Session, action: Action) -> bool {
        match action {
            Action::Run if let Some(column) = self.columns.get(self.column) => {
                let job = Job::new(column.variant.clone(), session.shown.job.question.clone());
                navigate::open_trial(session, job);
            }
            Action::Left | Action::Right => {
                self.column = moved(self.column, action.direction(), self.columns.len())
            }
            Action::Sort => {
                self.by_disagreement = !self.by_disagreement;
                self.sort(session);
                self.select(session, 0);
            }
            _ => return false,
        }
        true
    }

    fn settle(&mut self, session: &mut Session) -> Vec<Job> {
        self.columns = columns::of(session);
        self.column = moved(self.column, 0, self.columns.len());
        self.sort(session);
        Vec::new()
    }

    fn rows(&self, session: &Session) -> Option<(usize, usize)> {
        Some((self.cursor(session), self.rows.len()))
    }

    fn select(&mut self, session: &mut Session, row: usize) {
        navigate::show_question(session, self.rows.get(row).copied().unwrap_or(session.shown.position));
    }

    fn click(&mut self, session: &mut Session, hit: Hit, _: Position) {
        if let Hit::Cell(row, column) = hit {
            let in_same_column = std::mem::replace(&mut self.column, column) == column;
            self.click_row(session, row, in_same_column);
        }
    }
}
