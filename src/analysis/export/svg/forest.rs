//! A forest plot: for each row a dot and its interval, with the figures beside them.

use super::canvas::{Area, BLACK, Canvas, FAINT, Font, GREY};
use super::rows::{self, GAP, Slot};
use super::{axis_title, printed};
use crate::analysis::cell::Unit;
use crate::analysis::export::estimate::{Axis, Estimates};
use crate::analysis::{Cell, Table};

/// Columns of text give way before a plot gets narrower than this.
const NARROWEST_PLOT: f64 = 96.0;
const RANKS: usize = 6;
const CAP: f64 = 1.8;

enum Content<'a> {
    Plot(&'a Estimates),
    Text(usize),
}

pub fn draw(canvas: &mut Canvas, table: &Table, estimates: &[Estimates]) {
    let plot_of = |column: usize| estimates.iter().find(|one| one.column == column);
    // A figure that is drawn stands beside its plot, under the plot's header.
    let text_width = |column: usize| match plot_of(column) {
        Some(_) => Font::BODY.widest(table.rows.iter().map(|row| row[column].text.as_str())),
        None => rows::text_width(table, column),
    };
    let rank = |column: usize| if plot_of(column).is_some() { 0 } else { rank(&table.rows[0][column]) };
    let mut x = canvas.left + rows::names_width(table);
    let plot_width = |ranks: usize| {
        let texts = table.measuring_columns().filter(|&column| rank(column) < ranks);
        let taken: f64 = texts.map(|column| text_width(column) + GAP).sum();
        (canvas.right + GAP - x - taken) / estimates.len() as f64 - 2.0 * GAP
    };
    let ranks = (0..=RANKS).rev().find(|&ranks| plot_width(ranks) >= NARROWEST_PLOT).unwrap_or(0);
    let width = plot_width(ranks);

    let (mut slots, mut contents) = (Vec::new(), Vec::new());
    for column in table.measuring_columns() {
        let mut header = table.columns[column].header.clone();
        if let Some(plot) = plot_of(column) {
            let font = Font::HEADER.centred();
            slots.push(Slot { header: axis_title(table, column), x: x + (GAP + width) / 2.0, width, font });
            contents.push(Content::Plot(plot));
            x += width + 2.0 * GAP;
            header.clear();
        }
        if rank(column) < ranks {
            let width = text_width(column);
            slots.push(Slot { header, x: x + width, width, font: Font::HEADER.flush_right() });
            contents.push(Content::Text(column));
            x += width + GAP;
        }
    }
    let areas = rows::frame(canvas, table, &slots, canvas.right);
    for (slot, content) in slots.iter().zip(contents) {
        match content {
            Content::Plot(plot) => draw_plot(canvas, plot, plot.axis(estimates), slot, &areas),
            Content::Text(column) => {
                for (row, area) in table.rows.iter().zip(&areas) {
                    canvas.text(slot.x, area.middle(), &printed(&row[column]), Font::BODY.flush_right());
                }
            }
        }
    }
    canvas.y += 1.7 * Font::SMALL.line_height();
    canvas.paragraph("Lines are 95% intervals.", Font::SMALL);
}

/// The highest rank is the first to give way. Its columns go together, as `fixed` alone would mislead.
fn rank(cell: &Cell) -> usize {
    match cell.unit {
        _ if cell.header == "n" => 1,
        Unit::P => 2,
        Unit::Share | Unit::Points | Unit::Other => 3,
        Unit::Interval => 4,
        Unit::Count => RANKS - 1,
    }
}

fn draw_plot(canvas: &mut Canvas, estimates: &Estimates, axis: Axis, slot: &Slot, rows: &[Area]) {
    let left = slot.x - slot.width / 2.0;
    let x = |figure: f64| left + slot.width * axis.share(figure);
    let (top, bottom) = (rows[0].y, canvas.y);
    for tick in axis.ticks() {
        let is_no_difference = tick == 0.0 && estimates.unit == Unit::Points;
        canvas.down(x(tick), top, bottom + 2.0, if is_no_difference { GREY } else { FAINT });
        canvas.text(x(tick), bottom + 7.0, &axis.label(tick), Font::SMALL.centred());
    }
    canvas.across(left, left + slot.width, bottom, GREY);
    for (estimate, row) in estimates.rows.iter().zip(rows) {
        let (Some(estimate), y) = (estimate, row.middle()) else { continue };
        if let Some((low, high)) = estimate.interval {
            canvas.across(x(low), x(high), y, BLACK);
            [low, high].into_iter().for_each(|end| canvas.down(x(end), y - CAP, y + CAP, BLACK));
        }
        canvas.dot(x(estimate.value), y);
    }
}
