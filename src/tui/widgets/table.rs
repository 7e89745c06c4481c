//! Tables of a report one below another, with bars, heat maps and a cursor on a cell.

use ratatui::prelude::{Line, Rect, Span, Style};

use super::{Canvas, Hit, gauge, id_column, padded, window, words, wrapped};
use crate::analysis::{Cell, Shade, Table};
use crate::text;

const BAR: usize = 8;

#[derive(Default)]
pub struct Cursor {
    /// Counted through all tables.
    pub row: usize,
    pub column: usize,
    top: usize,
}

enum Row<'a> {
    Text(Line<'static>),
    Header(usize),
    /// A table, its cells, and the row's number through all tables.
    Cells(usize, &'a [Cell], usize),
}

pub fn draw(canvas: &mut Canvas<'_>, tables: &[Table], cursor: &mut Cursor, body: Rect) {
    let theme = canvas.theme;
    let (mut rows, mut number) = (Vec::new(), 0..);
    for answer in tables.iter().filter_map(|table| table.answer.as_ref()) {
        rows.extend(wrapped(answer, body.width, Style::new().bold()).into_iter().map(Row::Text));
    }
    if !rows.is_empty() {
        rows.push(Row::Text(Line::default()));
    }
    for (index, table) in tables.iter().enumerate() {
        rows.extend(wrapped(&table.title, body.width, theme.heading).into_iter().map(Row::Text));
        rows.push(Row::Header(index));
        for (cells, number) in table.rows.iter().zip(&mut number) {
            rows.push(Row::Cells(index, cells, number));
        }
        rows.extend(table.notes.iter().flat_map(|note| wrapped(note, body.width, theme.dim)).map(Row::Text));
        rows.push(Row::Text(Line::default()));
    }
    let is_selected = |row: &Row<'_>| matches!(row, Row::Cells(.., number) if *number == cursor.row);
    let at = rows.iter().position(is_selected).unwrap_or(0);
    // The notes under a table's last row come into sight with it.
    let notes = rows.iter().skip(at + 1).take_while(|row| !matches!(row, Row::Cells(..))).count();
    let last_wanted = at + notes.min(usize::from(body.height).saturating_sub(5));
    window(&mut cursor.top, last_wanted, rows.len(), body.height);
    let layouts: Vec<_> = tables.iter().map(|table| columns(table, cursor.column, body.width)).collect();
    for (place, row) in body.rows().zip(&rows[window(&mut cursor.top, at, rows.len(), body.height)]) {
        match *row {
            Row::Text(ref line) => canvas.line(place, line.clone()),
            Row::Header(index) => {
                for column in &layouts[index] {
                    let heading = &tables[index].columns[column.index];
                    let text = column.aligned(&heading.header, heading.numeric);
                    canvas.line(column.within(place), words(text, theme.dim.underlined()));
                }
                if layouts[index].len() < tables[index].columns.len() {
                    canvas.line(Rect { x: place.right(), width: 1, ..place }, words("›", theme.key));
                }
            }
            Row::Cells(index, cells, number) => {
                for column in &layouts[index] {
                    let selected = number == cursor.row && column.index == cursor.column.min(cells.len() - 1);
                    let is_numeric = tables[index].columns[column.index].numeric;
                    cell(canvas, column, &cells[column.index], is_numeric, place, selected);
                    canvas.hit(column.within(place), Hit::Cell(number, column.index));
                }
            }
        }
    }
}

struct Column {
    index: usize,
    x: usize,
    text: usize,
    bar: usize,
}

impl Column {
    fn within(&self, row: Rect) -> Rect {
        Rect { x: row.x + self.x as u16, width: (self.text + self.bar) as u16, ..row }.intersection(row)
    }

    fn aligned(&self, text: &str, numeric: bool) -> String {
        let lead = if numeric { self.text.saturating_sub(text::width(text)) } else { 0 };
        // Names differ at their ends.
        let fit = if self.index == 0 { id_column } else { padded };
        if lead == 0 { fit(text, self.text) } else { " ".repeat(lead) + text }
    }
}

/// The first column, and as many others as fit with the selected one among them.
fn columns(table: &Table, selected: usize, width: u16) -> Vec<Column> {
    let width = usize::from(width);
    let measure = |index: usize| {
        let cells = || table.rows.iter().map(move |row| &row[index]);
        let header = text::width(&table.columns[index].header);
        let widest = cells().map(|cell| text::width(&cell.text)).fold(header, usize::max);
        let bar = if cells().any(|cell| matches!(cell.shade, Shade::Bar(_))) { BAR + 1 } else { 0 };
        (widest.min(width * 2 / 5), bar)
    };
    let sizes: Vec<_> = (0..table.columns.len()).map(measure).collect();
    let from = |first: usize| {
        let placed = [0].into_iter().chain(first..sizes.len()).scan(0, |x, index| {
            let (text, bar) = sizes[index];
            Some(Column { index, x: std::mem::replace(x, *x + text + bar + 2), text, bar })
        });
        placed.take_while(|column| column.x + column.text + column.bar <= width).collect::<Vec<_>>()
    };
    let selected = selected.min(sizes.len() - 1);
    let has_selected = |columns: &Vec<Column>| columns.iter().any(|column| column.index == selected);
    (1..=selected).map(from).find(has_selected).unwrap_or_else(|| from(1))
}

fn cell(canvas: &mut Canvas<'_>, column: &Column, cell: &Cell, numeric: bool, row: Rect, selected: bool) {
    let theme = canvas.theme;
    let style = if let Shade::Heat(heat) = cell.shade { theme.heat(heat) } else { Style::new() };
    let style = if selected { theme.selection.patch(theme.key) } else { style };
    let mut spans = vec![words(column.aligned(&cell.text, numeric), style)];
    if let Shade::Bar(share) = cell.shade {
        let (filled, rest) = gauge(share, BAR);
        spans.extend([Span::styled(format!(" {filled}"), theme.accent), Span::styled(rest, theme.border)]);
    }
    canvas.line(column.within(row), spans);
}
