//! The frame of a panel that has a line for each row of its table: headers above, and names on the left.

use super::canvas::{Area, BLACK, Canvas, FAINT, Font};
use super::cell_text;
use crate::analysis::Table;

pub const GAP: f64 = 8.0;

/// The most room for all the columns of names together.
const MOST_FOR_NAMES: f64 = 200.0;
const PADDING: f64 = 3.5;

/// Returns the room that the columns of names take.
pub fn names_width(table: &Table) -> f64 {
    name_widths(table).iter().map(|width| width + GAP).sum()
}

/// Returns the width of each column of names. The widest are narrowed until all fit.
fn name_widths(table: &Table) -> Vec<f64> {
    let mut cap = MOST_FOR_NAMES;
    loop {
        let widths =
            Vec::from_iter((0..table.naming_columns()).map(|column| text_width(table, column).min(cap)));
        if widths.iter().sum::<f64>() <= MOST_FOR_NAMES {
            return widths;
        }
        cap -= GAP;
    }
}

/// Returns the room that a column takes as text, with its header.
pub fn text_width(table: &Table, column: usize) -> f64 {
    let cells = table.rows.iter().map(|row| Font::BODY.width(&cell_text(&row[column])));
    cells.fold(Font::HEADER.width(&table.columns[column].header), f64::max)
}

pub struct ColumnHeader {
    pub text: String,
    /// Where `font` anchors the text: at the column's left, centre or right.
    pub x: f64,
    pub width: f64,
    pub font: Font,
}

/// Draws the headers and the names of the rows, and moves the canvas below the rows. Returns the area of each row,
/// which ends at `right`.
pub fn draw(canvas: &mut Canvas, table: &Table, headers: &[ColumnHeader], right: f64) -> Vec<Area> {
    let mut names = Vec::new();
    let mut x = canvas.left;
    for (column, width) in table.columns.iter().zip(name_widths(table)) {
        names.push(ColumnHeader { text: column.header.clone(), x, width, font: Font::HEADER });
        x = x + width + GAP;
    }
    let headers: Vec<&ColumnHeader> = names.iter().chain(headers).collect();
    let wrapped = Vec::from_iter(headers.iter().map(|header| header.font.wrap(&header.text, header.width)));
    let height = height_of(&wrapped);
    for (header, lines) in headers.iter().zip(&wrapped) {
        canvas.lines(header.x, canvas.y + height / 2.0, lines, header.font);
    }
    canvas.y += height;
    canvas.horizontal_line(canvas.left, right.min(canvas.right), canvas.y, BLACK);

    let mut areas = Vec::new();
    for (index, row) in table.rows.iter().enumerate() {
        let mut texts: Vec<Vec<String>> =
            names.iter().zip(row).map(|(name, cell)| Font::BODY.wrap(&cell.text, name.width)).collect();
        // Of two columns of names, the first makes groups, and is said once for each.
        if names.len() > 1 && index > 0 {
            if table.rows[index - 1][0].text == row[0].text {
                texts[0].clear();
            } else {
                canvas.horizontal_line(canvas.left, right.min(canvas.right), canvas.y, FAINT);
            }
        }
        let area =
            Area { x: canvas.left, y: canvas.y, width: right - canvas.left, height: height_of(&texts) };
        for (name, lines) in names.iter().zip(&texts) {
            canvas.lines(name.x, area.middle(), lines, Font::BODY);
        }
        canvas.y = area.bottom();
        areas.push(area);
    }
    areas
}

fn height_of(texts: &[Vec<String>]) -> f64 {
    texts.iter().map(Vec::len).max().unwrap_or(1) as f64 * Font::BODY.line_height() + PADDING
}
