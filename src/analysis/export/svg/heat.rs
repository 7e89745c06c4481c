//! A heat map. Strength is darkness and sign is shape, so both survive in greyscale.

use super::canvas::{Area, Canvas, Font};
use super::printed;
use super::rows::{self, GAP, Slot};
use crate::analysis::cell::Unit;
use crate::analysis::{Cell, Report, Shade, Table};

const HIGH: [f64; 3] = [22.0, 72.0, 140.0];
const LOW: [f64; 3] = [150.0, 58.0, 8.0];
const NARROWEST_CELL: f64 = 32.0;
/// From this heat on, white text is the easier to read.
const DARK: f64 = 0.68;

/// A correlation may be undefined throughout, and so have no heat.
pub fn suits(table: &Table) -> bool {
    let is_heated = table.rows.iter().flatten().any(|cell| matches!(cell.shade, Shade::Heat(_)));
    is_heated || (table.report == Report::Correlation && !table.measuring_columns().is_empty())
}

/// The least room that holds it in one piece.
pub fn width(table: &Table) -> f64 {
    rows::names_width(table) + cell_width(table) * table.measuring_columns().len() as f64
}

fn cell_width(table: &Table) -> f64 {
    table
        .measuring_columns()
        .map(|column| rows::text_width(table, column) + GAP)
        .fold(NARROWEST_CELL, f64::max)
}

pub fn draw(canvas: &mut Canvas, table: &Table) {
    let start = canvas.left + rows::names_width(table);
    let columns: Vec<usize> = table.measuring_columns().collect();
    let width = cell_width(table).min(canvas.right - start);
    let most = ((canvas.right - start) / width) as usize;
    for band in columns.chunks(columns.len().div_ceil(columns.len().div_ceil(most))) {
        let slot = |(index, &column): (usize, &usize)| Slot {
            header: table.columns[column].header.clone(),
            x: start + width * (index as f64 + 0.5),
            width,
            font: Font::HEADER.centred(),
        };
        let slots: Vec<Slot> = band.iter().enumerate().map(slot).collect();
        let areas = rows::frame(canvas, table, &slots, start + width * band.len() as f64);
        for (row, area) in table.rows.iter().zip(areas) {
            for (slot, &column) in slots.iter().zip(band) {
                cell(canvas, &row[column], Area { x: slot.x - width / 2.0, width, ..area });
            }
        }
        canvas.y += GAP / 2.0;
    }
    let has = |is_it: fn(&Cell) -> bool| table.rows.iter().flatten().any(is_it);
    let key = match has(|cell| matches!(cell.shade, Shade::Heat(..0.0))) {
        false => "Darker is higher.",
        true if has(|cell| cell.unit == Unit::Share) => {
            "Square cells lie above the comparison and rounded ones below; darker is further."
        }
        true => "Square cells are positive and rounded ones negative; darker is stronger.",
    };
    canvas.paragraph(key, Font::SMALL);
}

fn cell(canvas: &mut Canvas, cell: &Cell, area: Area) {
    let mut font = if cell.value().is_some() { Font::BODY } else { Font::SMALL };
    if let Shade::Heat(heat) = cell.shade {
        let (full, radius) = if heat < 0.0 { (LOW, Font::BODY.size * 0.8) } else { (HIGH, 0.0) };
        let [red, green, blue] = full.map(|channel| (255.0 + (channel - 255.0) * heat.abs()).round() as u8);
        let inside =
            Area { x: area.x + 0.6, y: area.y + 0.6, width: area.width - 1.2, height: area.height - 1.2 };
        canvas.rectangle(inside, radius, &format!("#{red:02x}{green:02x}{blue:02x}"), "#bbb");
        if heat.abs() >= DARK {
            font.colour = "#fff";
        }
    }
    canvas.text(area.x + area.width / 2.0, area.middle(), &printed(cell), font.centred());
}
