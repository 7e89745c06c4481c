//! Tables as the panels of one figure. What a table holds decides how it is drawn, and no meaning rests on hue alone.

mod bars;
mod canvas;
mod forest;
mod groups;
mod heat;
mod rows;

use anyhow::Result;
use minijinja::{Value, context};

use self::canvas::{Canvas, Font, MARGIN, WIDTH, rounded};
use super::estimate::Estimates;
use super::{Document, GENERATOR, caption, data, definition, templates};
use crate::analysis::cell::Unit;
use crate::analysis::{Cell, Table};

const BETWEEN_PANELS: f64 = 16.0;
const HALF: f64 = (WIDTH - BETWEEN_PANELS) / 2.0 - MARGIN;

#[derive(PartialEq)]
enum Kind {
    Groups,
    Forest,
    Heat,
    Bars,
}

impl Kind {
    fn of(table: &Table) -> Self {
        let estimates = Estimates::all(table);
        if groups::suits(table, &estimates) {
            Self::Groups
        } else if !estimates.is_empty() {
            Self::Forest
        } else if heat::suits(table) {
            Self::Heat
        } else {
            Self::Bars
        }
    }
}

pub fn write(document: &Document) -> Result<String> {
    let mut canvas = Canvas::new();
    if document.tables.is_empty() {
        canvas.paragraph("There is no data for this report.", Font::BODY);
    }
    let mut rest = document.tables;
    while !rest.is_empty() {
        let is_narrow = |table: &Table| Kind::of(table) == Kind::Heat && heat::width(table) <= HALF;
        let is_pair = matches!(rest, [a, b, ..] if a.report == b.report && is_narrow(a) && is_narrow(b));
        let tables;
        (tables, rest) = rest.split_at(if is_pair { 2 } else { 1 });
        side_by_side(&mut canvas, document, tables);
        canvas.y += if rest.is_empty() { 0.0 } else { BETWEEN_PANELS };
    }
    if let Some(reminder) = document.reminder {
        canvas.y += MARGIN;
        canvas.paragraph(reminder, Font::SMALL);
    }
    let variants = serde_json::Value::from_iter(document.variants.iter().map(|named| definition(named)));
    let values = context! {
        set => document.set,
        generator => GENERATOR,
        variants => data::printable(&variants.to_string()),
        width => WIDTH,
        height => rounded(canvas.y + MARGIN),
        shapes => Value::from_iter(canvas.shapes),
    };
    Ok(templates::load()?.get_template("figure.xml")?.render(values)?)
}

/// One panel across the figure or two in its halves, with their notes below.
fn side_by_side(canvas: &mut Canvas, document: &Document, tables: &[Table]) {
    let (left, right) = (canvas.left, canvas.right);
    let width = if tables.len() > 1 { HALF } else { right - left };
    let mut across = |draw: &dyn Fn(&mut Canvas, &Table)| {
        let (top, mut bottom) = (canvas.y, canvas.y);
        for (table, start) in tables.iter().zip([left, right - width]) {
            (canvas.left, canvas.right, canvas.y) = (start, start + width, top);
            draw(canvas, table);
            bottom = bottom.max(canvas.y);
        }
        (canvas.left, canvas.right, canvas.y) = (left, right, bottom + MARGIN);
    };
    across(&|canvas, table| canvas.paragraph(&caption::title(document, table), Font::TITLE));
    across(&|canvas, table| match Kind::of(table) {
        Kind::Groups => groups::draw(canvas, table, &Estimates::all(table)[0]),
        Kind::Forest => forest::draw(canvas, table, &Estimates::all(table)),
        Kind::Heat => heat::draw(canvas, table),
        Kind::Bars => bars::draw(canvas, table),
    });
    let notes: Vec<&str> = tables.iter().flat_map(|table| &table.notes).map(String::as_str).collect();
    if !notes.is_empty() {
        canvas.paragraph(&notes.join(" ").replace('`', ""), Font::SMALL);
    }
}

/// A cell's text, with a true minus sign in a figure.
fn printed(cell: &Cell) -> String {
    if cell.numeric { cell.text.replace('-', "−") } else { cell.text.clone() }
}

/// What an axis of this column is called.
fn axis_title(table: &Table, column: usize) -> String {
    let Cell { header, unit, .. } = &table.rows[0][column];
    match unit {
        Unit::Share => format!("{header} (%)"),
        Unit::Points => format!("{header} (points)"),
        _ => header.clone(),
    }
}
