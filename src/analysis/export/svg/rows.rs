//! The frame of a panel that has a line for each row of its table: headers above, and names on the left.

use super::canvas::{Area, BLACK, Canvas, FAINT, Font};
use super::printed;
use crate::analysis::Table;

pub const GAP: f64 = 8.0;

/// For all the columns of names together.
const MOST_FOR_NAMES: f64 = 200.0;
const PADDING: f64 = 3.5;

/// The room that the names take.
pub fn names_width(table: &Table) -> f64 {
    name_widths(table).iter().map(|width| width + GAP).sum()
}

fn name_widths(table: &Table) -> Vec<f64> {
    let mut widths: Vec<f64> = (0..table.naming_columns()).map(|column| text_width(table, column)).collect();
    let total = |widths: &[f64], cap: f64| widths.iter().map(|width| width.min(cap)).sum::<f64>();
    let mut cap = MOST_FOR_NAMES;
    while total(&widths, cap) > MOST_FOR_NAMES {
        cap -= GAP;
    }
    widths.iter_mut().for_each(|width| *width = width.min(cap));
    widths
}

/// The room that a column takes as text, with its header.
pub fn text_width(table: &Table, column: usize) -> f64 {
    let cells = table.rows.iter().map(|row| Font::BODY.width(&printed(&row[column])));
    cells.fold(Font::HEADER.width(&table.columns[column].header), f64::max)
}

/// A header, and the room under it. `x` is where its font anchors it.
pub struct Slot {
    pub header: String,
    pub x: f64,
    pub width: f64,
    pub font: Font,
}

/// Draws the headers and the names, takes the space of the rows, and returns each row's. `right` is where they end.
pub fn frame(canvas: &mut Canvas, table: &Table, slots: &[Slot], right: f64) -> Vec<Area> {
    let mut names = Vec::new();
    for (column, width) in table.columns.iter().zip(name_widths(table)) {
        let x = names.last().map_or(canvas.left, |last: &Slot| last.x + last.width + GAP);
        names.push(Slot { header: column.header.clone(), x, width, font: Font::HEADER });
    }
    let all = || names.iter().chain(slots);
    let headers: Vec<Vec<String>> = all().map(|slot| slot.font.wrap(&slot.header, slot.width)).collect();
    let height = height_of(&headers);
    for (slot, lines) in all().zip(&headers) {
        canvas.lines(slot.x, canvas.y + height / 2.0, lines, slot.font);
    }
    canvas.y += height;
    canvas.across(canvas.left, right.min(canvas.right), canvas.y, BLACK);

    let mut areas = Vec::new();
    for (index, row) in table.rows.iter().enumerate() {
        let mut texts: Vec<Vec<String>> =
            names.iter().zip(row).map(|(slot, cell)| Font::BODY.wrap(&cell.text, slot.width)).collect();
        // Of two columns of names, the first makes groups, and is said once for each.
        if names.len() > 1 && index > 0 {
            match table.rows[index - 1][0].text == row[0].text {
                true => texts[0].clear(),
                false => canvas.across(canvas.left, right.min(canvas.right), canvas.y, FAINT),
            }
        }
        let area =
            Area { x: canvas.left, y: canvas.y, width: right - canvas.left, height: height_of(&texts) };
        for (slot, lines) in names.iter().zip(&texts) {
            canvas.lines(slot.x, area.middle(), lines, Font::BODY);
        }
        canvas.y = area.bottom();
        areas.push(area);
    }
    areas
}

fn height_of(texts: &[Vec<String>]) -> f64 {
    texts.iter().map(Vec::len).max().unwrap_or(1) as f64 * Font::BODY.line_height() + PADDING
}
