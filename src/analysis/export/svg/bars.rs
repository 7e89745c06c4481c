//! A chart of horizontal bars, a set for each column, for figures that have no interval.

use super::canvas::{Area, BLUE, Canvas, Font};
use super::row_frame::{self, ColumnHeader, GAP};
use super::{cell_text, items_per_band};
use crate::analysis::cell::Unit;
use crate::analysis::{Cell, Table};

const SHORTEST_BAR: f64 = 22.0;
const WIDEST_COLUMN: f64 = 180.0;
const THICKNESS: f64 = 7.0;

pub fn draw(canvas: &mut Canvas, table: &Table) {
    let is_zero = |&column: &usize| table.rows.iter().all(|row| row[column].text == "0");
    let (zeros, columns): (Vec<usize>, Vec<usize>) = table.measuring_columns().partition(is_zero);
    if columns.is_empty() {
        row_frame::draw(canvas, table, &[], canvas.right);
    } else {
        draw_bands(canvas, table, &columns);
    }
    if !zeros.is_empty() {
        let headers: Vec<&str> = zeros.iter().map(|&column| table.columns[column].header.as_str()).collect();
        canvas.paragraph(&format!("Zero in every row: {}.", headers.join(", ")), Font::SMALL);
    }
}

/// Draws as many of `columns` side by side as fit, and the rest in further bands below.
fn draw_bands(canvas: &mut Canvas, table: &Table, columns: &[usize]) {
    let start = canvas.left + row_frame::names_width(table);
    let least_width = widest_text(table, columns) + SHORTEST_BAR + GAP;
    let per_band = items_per_band(columns.len(), (((canvas.right - start) / least_width) as usize).max(1));
    let width = ((canvas.right - start) / per_band as f64).min(WIDEST_COLUMN);
    // Counts share a scale, so that their bars can be compared across columns.
    let counts =
        Vec::from_iter(columns.iter().copied().filter(|&column| table.rows[0][column].unit == Unit::Count));
    for band in columns.chunks(per_band) {
        let mut headers = Vec::new();
        for (index, &column) in band.iter().enumerate() {
            let (text, x) = (table.columns[column].header.clone(), start + width * index as f64);
            headers.push(ColumnHeader { text, x, width: width - GAP, font: Font::HEADER });
        }
        let areas = row_frame::draw(canvas, table, &headers, start + width * band.len() as f64);
        for (header, &column) in headers.iter().zip(band) {
            let same_scale = if counts.contains(&column) { &counts[..] } else { &[column] };
            let largest = cells(table, same_scale).filter_map(Cell::value).fold(0.0, f64::max);
            let longest = (header.width - widest_text(table, same_scale) - 2.0).max(0.0);
            for (cell, area) in cells(table, &[column]).zip(&areas) {
                let mut x = header.x;
                let value = cell.value().unwrap_or(0.0);
                if value > 0.0 && cell.header != "n" {
                    let (y, width) = (area.middle() - THICKNESS / 2.0, longest * value / largest);
                    canvas.rectangle(Area { x, y, width, height: THICKNESS }, 0.0, BLUE, "none");
                    x += width + 2.0;
                }
                canvas.text(x, area.middle(), &cell_text(cell), Font::BODY);
            }
        }
        canvas.y += GAP / 2.0;
    }
}

fn cells<'a>(table: &'a Table, columns: &'a [usize]) -> impl Iterator<Item = &'a Cell> {
    table.rows.iter().flat_map(|row| columns.iter().map(|&column| &row[column]))
}

fn widest_text(table: &Table, columns: &[usize]) -> f64 {
    Font::BODY.widest(cells(table, columns).map(|cell| cell.text.as_str()))
}
