//! A heat map. Strength is darkness and sign is shape, so both survive in greyscale.

use super::canvas::{Area, Canvas, Font};
use super::row_frame::{self, ColumnHeader, GAP};
use super::{cell_text, items_per_band};
use crate::analysis::cell::Unit;
use crate::analysis::{Cell, Report, Shade, Table};

/// The red, green and blue of the strongest positive and negative cells.
const POSITIVE: [f64; 3] = [22.0, 72.0, 140.0];
const NEGATIVE: [f64; 3] = [150.0, 58.0, 8.0];
const NARROWEST_CELL: f64 = 32.0;
/// From this heat on, white text is the easier to read.
const DARK: f64 = 0.68;

/// Whether a table is drawn as a heat map. Correlations always are, even if all are undefined and so have no heat.
pub fn suits(table: &Table) -> bool {
    let is_heated = table.rows.iter().flatten().any(|cell| matches!(cell.shade, Shade::Heat(_)));
    is_heated || (table.report == Report::Correlation && !table.measuring_columns().is_empty())
}

/// Returns the least room in which the heat map is drawn in one band.
pub fn width(table: &Table) -> f64 {
    row_frame::names_width(table) + cell_width(table) * table.measuring_columns().len() as f64
}

fn cell_width(table: &Table) -> f64 {
    table
        .measuring_columns()
        .map(|column| row_frame::text_width(table, column) + GAP)
        .fold(NARROWEST_CELL, f64::max)
}

pub fn draw(canvas: &mut Canvas, table: &Table) {
    let start = canvas.left + row_frame::names_width(table);
    let columns: Vec<usize> = table.measuring_columns().collect();
    let width = cell_width(table).min(canvas.right - start);
    let most = ((canvas.right - start) / width) as usize;
    for band in columns.chunks(items_per_band(columns.len(), most)) {
        let mut headers = Vec::new();
        for (index, &column) in band.iter().enumerate() {
            let (text, x) = (table.columns[column].header.clone(), start + width * (index as f64 + 0.5));
            headers.push(ColumnHeader { text, x, width, font: Font::HEADER.centred() });
        }
        let areas = row_frame::draw(canvas, table, &headers, start + width * band.len() as f64);
        for (row, area) in table.rows.iter().zip(areas) {
            for (header, &column) in headers.iter().zip(band) {
                draw_cell(canvas, &row[column], Area { x: header.x - width / 2.0, width, ..area });
            }
        }
        canvas.y += GAP / 2.0;
    }
    let key = if !table.rows.iter().flatten().any(|cell| matches!(cell.shade, Shade::Heat(..0.0))) {
        "Darker is higher."
    } else if table.rows.iter().flatten().any(|cell| cell.unit == Unit::Share) {
        "Square cells lie above the comparison and rounded ones below; darker is further."
    } else {
        "Square cells are positive and rounded ones negative; darker is stronger."
    };
    canvas.paragraph(key, Font::SMALL);
}

fn draw_cell(canvas: &mut Canvas, cell: &Cell, area: Area) {
    let mut font = if cell.value().is_some() { Font::BODY } else { Font::SMALL };
    if let Shade::Heat(heat) = cell.shade {
        let (full, radius) = if heat < 0.0 { (NEGATIVE, Font::BODY.size * 0.8) } else { (POSITIVE, 0.0) };
        let [red, green, blue] = full.map(|channel| (255.0 + (channel - 255.0) * heat.abs()).round() as u8);
        let inside =
            Area { x: area.x + 0.6, y: area.y + 0.6, width: area.width - 1.2, height: area.height - 1.2 };
        canvas.rectangle(inside, radius, &format!("#{red:02x}{green:02x}{blue:02x}"), "#bbb");
        if heat.abs() >= DARK {
            font.colour = "#fff";
        }
    }
    canvas.text(area.x + area.width / 2.0, area.middle(), &cell_text(cell), font.centred());
}
