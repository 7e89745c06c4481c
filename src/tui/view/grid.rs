//! Questions against variants, filling in as a run goes.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;

use super::canvas::{Canvas, Frame, id_column, window, words};
use super::{list, outcome};
use crate::trial::is_held_out;
use crate::tui::keymap::Action;
use crate::tui::state::Hit;

const COLUMN: u16 = 5;

pub fn draw(canvas: &mut Canvas<'_>, area: Rect) {
    let (app, theme) = (canvas.app, canvas.theme);
    let (results, rows, variants) = (&app.results, &app.list.rows, app.grid_variants());
    let footer = words(outcome::LEGEND, theme.dim).into();
    let inside =
        canvas.pane(area, Frame { status: list::query_status(app), footer, ..Frame::titled("Grid", true) });
    if rows.is_empty() {
        return canvas.hint(inside, &list::nothing_matches(app));
    }
    let selected = app.grid_column.min(variants.len() - 1);
    // The variants with results come first, in their order.
    let index_of = |column: usize| Some(column).filter(|&column| column < results.variants.len());
    let name = index_of(selected)
        .map_or_else(|| variants[selected].name(), |index| results.variants[index].name.clone());
    let mut title =
        Line::from(vec![words(format!("#{} ", selected + 1), theme.key), words(name, Style::new().bold())]);
    if results.trials.is_empty() && app.background_run().is_none() {
        title = words(
            format!("Nothing has been run on this set. {} runs many questions.", app.key(Action::RunMany)),
            theme.accent,
        )
        .into();
    }
    let table = canvas.lead(inside, vec![title]);
    let id_width = (table.width / 3).min(28);
    let columns = window(&app.grid_left, selected, variants.len(), (table.width - id_width) / COLUMN);
    let cell = |row: Rect, column: usize| Rect {
        x: row.x + id_width + (column - columns.start) as u16 * COLUMN,
        width: COLUMN,
        ..row
    };
    let held_out = |question: usize| is_held_out(&app.set.questions[question], results.held_out);

    let mut counted = vec![false; app.set.questions.len()];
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
    let cursor = rows.iter().position(|&index| index == app.position).unwrap_or(0);
    for (place, row) in places.zip(window(&app.list.top, cursor, rows.len(), table.height - 2)) {
        let question = rows[row];
        let id = id_column(&app.set.questions[question].id, usize::from(id_width).saturating_sub(2));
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
                outcome::cell(theme, trials, list::is_running(app, &variants[column], question))
            };
            canvas.line(cell(place, column), mark.into_centered_line());
            canvas.hit(cell(place, column), Hit::Cell(row, column));
            if (row, column) == (cursor, selected) {
                canvas.buffer.set_style(cell(place, column), theme.selection);
            }
        }
    }
}
