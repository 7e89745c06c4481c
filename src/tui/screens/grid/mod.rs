//! Questions against variants, filling in as a run goes.

use std::sync::Arc;

use ratatui::layout::{Position, Rect};
use ratatui::style::Style;
use ratatui::text::Line;

use super::questions;
use crate::trial::{Job, Variant, is_held_out};
use crate::tui::keymap::Action;
use crate::tui::screen::{Hint, Hit, Screen, hints, moved};
use crate::tui::session::Session;
use crate::tui::widgets::{Canvas, Frame, id_column, outcome, window, words};

#[derive(Default)]
pub struct GridTab {
    column: usize,
    left: usize,
    top: usize,
}

impl Screen for GridTab {
    fn draw(&mut self, canvas: &mut Canvas<'_>, area: Rect) {
        let (session, theme) = (canvas.session, canvas.theme);
        let (results, rows, variants) = (&session.results, &session.selection.rows, grid_variants(session));
        let footer = words(outcome::LEGEND, theme.dim).into();
        let inside = canvas.pane(
            area,
            Frame { status: questions::query_status(session), footer, ..Frame::titled("Grid", true) },
        );
        if rows.is_empty() {
            return canvas.hint(inside, &questions::nothing_matches(session));
        }
        let selected = self.column.min(variants.len() - 1);
        // The variants with results come first, in their order.
        let index_of = |column: usize| Some(column).filter(|&column| column < results.variants.len());
        let name = index_of(selected)
            .map_or_else(|| variants[selected].name(), |index| results.variants[index].name.clone());
        let mut title = Line::from(vec![
            words(format!("#{} ", selected + 1), theme.key),
            words(name, Style::new().bold()),
        ]);
        if results.trials.is_empty() && session.background_run().is_none() {
            title = words(
                format!(
                    "Nothing has been run on this set. {} runs many questions.",
                    session.key(Action::RunMany)
                ),
                theme.accent,
            )
            .into();
        }
        let table = canvas.lead(inside, vec![title]);
        let id_width = (table.width / 3).min(28);
        let columns = window(&mut self.left, selected, variants.len(), (table.width - id_width) / COLUMN);
        let cell = |row: Rect, column: usize| Rect {
            x: row.x + id_width + (column - columns.start) as u16 * COLUMN,
            width: COLUMN,
            ..row
        };
        let held_out = |question: usize| is_held_out(&session.set.questions[question], results.held_out);

        let mut counted = vec![false; session.set.questions.len()];
        rows.iter().for_each(|&question| counted[question] = !held_out(question));

        let mut places = table.rows();
        let Some((numbers, scores)) = places.next().zip(places.next()) else { return };
        canvas.line(scores, words(" score of those run", theme.dim));
        for column in columns.clone() {
            canvas.line(
                cell(numbers, column),
                words(format!("#{}", column + 1), if column == selected { theme.key } else { theme.dim })
                    .into_centered_line(),
            );
            let own = index_of(column).into_iter().flat_map(|variant| results.of_variant(variant));
            let points: Vec<f64> = own
                .filter(|trial| counted.get(trial.question) == Some(&true))
                .filter_map(|trial| trial.score)
                .collect();
            let score = if points.is_empty() {
                "-".into()
            } else {
                format!("{:.0}%", 100.0 * points.iter().sum::<f64>() / points.len() as f64)
            };
            canvas.line(cell(scores, column), words(score, Style::new()).into_centered_line());
        }
        let cursor = session.row();
        for (place, row) in places.zip(window(&mut self.top, cursor, rows.len(), table.height - 2)) {
            let question = rows[row];
            let id = id_column(&session.set.questions[question].id, usize::from(id_width).saturating_sub(2));
            canvas.line(
                place,
                if row == cursor {
                    words(format!("▌{id}"), theme.key)
                } else {
                    words(format!(" {id}"), theme.dim)
                },
            );
            for column in columns.clone() {
                let trials = index_of(column).map_or(&[][..], |variant| results.cell(variant, question));
                let mark = if held_out(question) {
                    words("h", theme.dim)
                } else {
                    outcome::cell(theme, trials, questions::is_running(session, &variants[column], question))
                };
                canvas.line(cell(place, column), mark.into_centered_line());
                canvas.hit(cell(place, column), Hit::Cell(row, column));
                if (row, column) == (cursor, selected) {
                    canvas.buffer.set_style(cell(place, column), theme.selection);
                }
            }
        }
    }

    fn hints(&self, _: &Session) -> Vec<Hint> {
        hints![RunMany, Run "open", Search, Filter, NextTab, Back, Help]
    }

    fn act(&mut self, session: &mut Session, action: Action) -> bool {
        match action {
            Action::Run => {
                if let Some(variant) = grid_variants(session).get(self.column) {
                    session.visit(Job::new(variant.clone(), session.job.question.clone()));
                }
            }
            Action::Search => questions::ask_for_query(session),
            Action::Left | Action::Right => {
                self.column = moved(self.column, action.direction(), grid_variants(session).len())
            }
            _ => return false,
        }
        true
    }

    fn rows(&self, session: &Session) -> Option<(usize, usize)> {
        Some((session.row(), session.selection.rows.len()))
    }

    fn select(&mut self, session: &mut Session, row: usize) {
        session.show_question(session.selection.rows.get(row).copied().unwrap_or(session.position));
    }

    fn click(&mut self, session: &mut Session, hit: Hit, _: Position) {
        if let Hit::Cell(row, column) = hit {
            let in_same_column = std::mem::replace(&mut self.column, column) == column;
            self.click_row(session, row, in_same_column);
        }
    }
}

const COLUMN: u16 = 5;

/// The grid's columns: every variant with results, and those about to have some.
fn grid_variants(session: &Session) -> Vec<Arc<Variant>> {
    let mut variants: Vec<_> = session.results.variants.iter().map(|named| named.variant.clone()).collect();
    let coming = session.background_run().into_iter().flat_map(|run| &run.variants).chain([&session.variant]);
    for variant in coming {
        if !variants.contains(variant) {
            variants.push(variant.clone());
        }
    }
    variants
}
