//! A report as one SVG figure with a panel for each table. No meaning rests on hue alone.

mod bars;
mod canvas;
mod forest;
mod grouped_bars;
mod heat_map;
mod row_frame;
mod scatter;

use anyhow::Result;
use minijinja::context;

use self::canvas::{Canvas, Font, MARGIN, WIDTH, rounded};
use super::series::Series;
use super::{Contents, GENERATOR, caption, json, notes_without_backticks, templates};
use crate::analysis::cell::Unit;
use crate::analysis::{Cell, Report, Table};

const BETWEEN_PANELS: f64 = 16.0;

/// The width of a panel that has another beside it.
const HALF_WIDTH: f64 = (WIDTH - BETWEEN_PANELS) / 2.0 - MARGIN;

pub fn write(contents: &Contents) -> Result<String> {
    let mut canvas = Canvas::new();
    if contents.tables.is_empty() {
        canvas.paragraph("There is no data for this report.", Font::BODY);
    }
    let mut rest = contents.tables;
    while !rest.is_empty() {
        let count = match rest {
            [a, b, ..] if a.report == b.report && fits_half_width(a) && fits_half_width(b) => 2,
            _ => 1,
        };
        draw_panels(&mut canvas, contents, &rest[..count]);
        rest = &rest[count..];
        if !rest.is_empty() {
            canvas.y += BETWEEN_PANELS;
        }
    }
    if let Some(reminder) = contents.reminder {
        canvas.y += MARGIN;
        canvas.paragraph(reminder, Font::SMALL);
    }
    Ok(templates::load()?.get_template("figure.xml")?.render(context! {
        set => &contents.set,
        generator => GENERATOR,
        variants => json::printable_json(&json::definitions(contents).to_string()),
        width => WIDTH,
        height => rounded(canvas.y + MARGIN),
        shapes => canvas.shapes,
    })?)
}

/// Whether the table is drawn as a heat map that is narrow enough to have another beside it.
fn fits_half_width(table: &Table) -> bool {
    Series::all(table).is_empty() && heat_map::suits(table) && heat_map::width(table) <= HALF_WIDTH
}

/// Draws one panel across the figure, or two side by side, with their notes below.
fn draw_panels(canvas: &mut Canvas, contents: &Contents, tables: &[Table]) {
    side_by_side(canvas, tables, |canvas, table| {
        canvas.paragraph(&caption::title(contents, table), Font::TITLE);
        if let Some(answer) = caption::answer(table) {
            canvas.y += MARGIN / 2.0;
            canvas.paragraph(&answer, Font::BODY);
        }
    });
    side_by_side(canvas, tables, draw_chart);
    let notes: Vec<String> = tables.iter().flat_map(notes_without_backticks).collect();
    if !notes.is_empty() {
        canvas.paragraph(&notes.join(" "), Font::SMALL);
    }
}

/// Calls `draw` for each of one or two tables, with the canvas narrowed to that table's share of the width.
fn side_by_side(canvas: &mut Canvas, tables: &[Table], draw: impl Fn(&mut Canvas, &Table)) {
    let Canvas { left, right, y: top, .. } = *canvas;
    let width = if tables.len() > 1 { HALF_WIDTH } else { right - left };
    let mut bottom = top;
    for (table, start) in tables.iter().zip([left, right - width]) {
        (canvas.left, canvas.right, canvas.y) = (start, start + width, top);
        draw(canvas, table);
        bottom = bottom.max(canvas.y);
    }
    (canvas.left, canvas.right, canvas.y) = (left, right, bottom + MARGIN);
}

/// Draws a table as the kind of chart that suits what it holds.
fn draw_chart(canvas: &mut Canvas, table: &Table) {
    match &Series::all(table)[..] {
        _ if table.report == Report::Cost => scatter::draw(canvas, table),
        [] if heat_map::suits(table) => heat_map::draw(canvas, table),
        [] => bars::draw(canvas, table),
        [series] if grouped_bars::suits(table, series) => grouped_bars::draw(canvas, table, series),
        all_series => forest::draw(canvas, table, all_series),
    }
}

/// Returns how many of `count` items go in each band, so that the bands are even and none has more than `most`.
fn items_per_band(count: usize, most: usize) -> usize {
    count.div_ceil(count.div_ceil(most))
}

/// Returns a cell's text, with a true minus sign if it is a number.
fn cell_text(cell: &Cell) -> String {
    if cell.numeric { cell.text.replace('-', "−") } else { cell.text.clone() }
}

fn axis_title(table: &Table, column: usize) -> String {
    let Cell { header, unit, .. } = &table.rows[0][column];
    match unit {
        Unit::Share => format!("{header} (%)"),
        Unit::Points => format!("{header} (points)"),
        _ => header.clone(),
    }
}
