//! Level bars, a set for each column, for figures that have no interval.

use super::canvas::{Area, BLUE, Canvas, Font};
use super::printed;
use super::rows::{self, GAP, Slot};
use crate::analysis::Table;
use crate::analysis::cell::Unit;

const SHORTEST_BAR: f64 = 22.0;
const WIDEST_SLOT: f64 = 180.0;
const THICKNESS: f64 = 7.0;

pub fn draw(canvas: &mut Canvas, table: &Table) {
    let is_zero = |&column: &usize| table.rows.iter().all(|row| row[column].text == "0");
    let (zeros, columns): (Vec<usize>, Vec<usize>) = table.measuring_columns().partition(is_zero);
    if columns.is_empty() {
        rows::frame(canvas, table, &[], canvas.right);
    } else {
        bands(canvas, table, &columns);
    }
    if !zeros.is_empty() {
        let headers: Vec<&str> = zeros.iter().map(|&column| table.columns[column].header.as_str()).collect();
        canvas.paragraph(&format!("Zero in every row: {}.", headers.join(", ")), Font::SMALL);
    }
}

/// Columns that do not fit beside the others get the rows again, below.
fn bands(canvas: &mut Canvas, table: &Table, columns: &[usize]) {
    let start = canvas.left + rows::names_width(table);
    let cells = |column: usize| table.rows.iter().map(move |row| &row[column]);
    let text_width = |column: usize| Font::BODY.widest(cells(column).map(|cell| cell.text.as_str()));
    let least = columns.iter().map(|&column| text_width(column)).fold(0.0, f64::max) + SHORTEST_BAR + GAP;
    let most = (((canvas.right - start) / least) as usize).max(1);
    let per_band = columns.len().div_ceil(columns.len().div_ceil(most));
    let width = ((canvas.right - start) / per_band as f64).min(WIDEST_SLOT);
    // Counts share a scale, so that their bars can be compared across columns.
    let peers = |column: usize| {
        let is_count = |column: usize| table.rows[0][column].unit == Unit::Count;
        columns.iter().copied().filter(move |&other| other == column || (is_count(column) && is_count(other)))
    };
    for band in columns.chunks(per_band) {
        let slot = |(index, &column): (usize, &usize)| Slot {
            header: table.columns[column].header.clone(),
            x: start + width * index as f64,
            width: width - GAP,
            font: Font::HEADER,
        };
        let slots: Vec<Slot> = band.iter().enumerate().map(slot).collect();
        let areas = rows::frame(canvas, table, &slots, start + width * band.len() as f64);
        for (slot, &column) in slots.iter().zip(band) {
            let largest = peers(column).flat_map(cells).filter_map(|cell| cell.value()).fold(0.0, f64::max);
            let longest = (slot.width - peers(column).map(text_width).fold(0.0, f64::max) - 2.0).max(0.0);
            for (cell, area) in cells(column).zip(&areas) {
                let mut x = slot.x;
                if let Some(value) = cell.value().filter(|&value| value > 0.0 && cell.header != "n") {
                    let (y, width) = (area.middle() - THICKNESS / 2.0, longest * value / largest);
                    canvas.rectangle(Area { x, y, width, height: THICKNESS }, 0.0, BLUE, "none");
                    x += width + 2.0;
                }
                canvas.text(x, area.middle(), &printed(cell), Font::BODY);
            }
        }
        canvas.y += GAP / 2.0;
    }
}
