//! A forest plot: for each row a dot and its interval, with the other columns as text beside them.

use super::canvas::{Area, BLACK, Canvas, FAINT, Font, GREY};
use super::row_frame::{self, ColumnHeader, GAP};
use super::{axis_title, cell_text};
use crate::analysis::cell::Unit;
use crate::analysis::export::series::{PlotAxis, Series};
use crate::analysis::{Cell, Table};

/// Columns of text are left out before a plot gets narrower than this.
const NARROWEST_PLOT: f64 = 96.0;

/// The number of values that [`rank`] can have.
const RANKS: usize = 6;

/// Half the height of the stroke at each end of an interval.
const END_STROKE: f64 = 1.8;

/// A column of the table. If it has a `series`, a plot is drawn to the left of its text.
struct ForestColumn<'a> {
    index: usize,
    series: Option<&'a Series>,
    text_width: f64,
    rank: usize,
}

pub fn draw(canvas: &mut Canvas, table: &Table, all_series: &[Series]) {
    let mut columns = Vec::new();
    for index in table.measuring_columns() {
        let series = all_series.iter().find(|series| series.column == index);
        // The text of a plotted column has no header of its own.
        let (text_width, rank) = match series {
            Some(_) => (Font::BODY.widest(table.rows.iter().map(|row| row[index].text.as_str())), 0),
            None => (row_frame::text_width(table, index), rank(&table.rows[0][index])),
        };
        columns.push(ForestColumn { index, series, text_width, rank });
    }
    let mut x = canvas.left + row_frame::names_width(table);
    let plot_width = |shown_ranks: usize| {
        let shown = columns.iter().filter(|column| column.rank < shown_ranks);
        let taken: f64 = shown.map(|column| column.text_width + GAP).sum();
        (canvas.right + GAP - x - taken) / all_series.len() as f64 - 2.0 * GAP
    };
    let shown_ranks = (0..=RANKS).rev().find(|&ranks| plot_width(ranks) >= NARROWEST_PLOT).unwrap_or(0);
    let width = plot_width(shown_ranks);

    let mut headers = Vec::new();
    // For each header, the column under it, and the series if that is a plot.
    let mut below_headers = Vec::new();
    for column in &columns {
        if column.series.is_some() {
            let (text, font) = (axis_title(table, column.index), Font::HEADER.centred());
            headers.push(ColumnHeader { text, x: x + (GAP + width) / 2.0, width, font });
            below_headers.push((column.index, column.series));
            x += width + 2.0 * GAP;
        }
        if column.rank < shown_ranks {
            let text = if column.series.is_some() { "" } else { &table.columns[column.index].header };
            let (width, font) = (column.text_width, Font::HEADER.flush_right());
            headers.push(ColumnHeader { text: text.into(), x: x + width, width, font });
            below_headers.push((column.index, None));
            x += width + GAP;
        }
    }
    let areas = row_frame::draw(canvas, table, &headers, canvas.right);
    for (header, (column, series)) in headers.iter().zip(below_headers) {
        if let Some(series) = series {
            draw_plot(canvas, table, series, PlotAxis::new(all_series, series.unit), header, &areas);
            continue;
        }
        for (row, area) in table.rows.iter().zip(&areas) {
            canvas.text(header.x, area.middle(), &cell_text(&row[column]), Font::BODY.flush_right());
        }
    }
    canvas.y += 1.7 * Font::SMALL.line_height();
    let marks = if table.rows.iter().any(|row| is_pooled(row)) { "Lines and diamonds" } else { "Lines" };
    canvas.paragraph(&format!("{marks} are 95% intervals."), Font::SMALL);
}

fn is_pooled(row: &[Cell]) -> bool {
    row.iter().any(|cell| cell.field("pooled") == Some(&true.into()))
}

/// Ranks a column of text. The highest rank is the first to be left out. The columns of one rank go together, since
/// `fixed` without `broken` would mislead.
fn rank(cell: &Cell) -> usize {
    match cell.unit {
        _ if cell.header == "n" => 1,
        Unit::P => 2,
        Unit::Share | Unit::Points | Unit::Other => 3,
        Unit::Interval => 4,
        Unit::Count => 5,
    }
}

fn draw_plot(
    canvas: &mut Canvas,
    table: &Table,
    series: &Series,
    axis: PlotAxis,
    header: &ColumnHeader,
    rows: &[Area],
) {
    let left = header.x - header.width / 2.0;
    let x = |figure: f64| left + header.width * axis.position(figure);
    let (top, bottom) = (rows[0].y, canvas.y);
    for tick in axis.ticks() {
        let is_no_difference = tick == 0.0 && series.unit == Unit::Points;
        canvas.vertical_line(x(tick), top, bottom + 2.0, if is_no_difference { GREY } else { FAINT });
        canvas.text(x(tick), bottom + 7.0, &axis.label(tick), Font::SMALL.centred());
    }
    canvas.horizontal_line(left, left + header.width, bottom, GREY);
    for ((plotted, row), cells) in series.rows.iter().zip(rows).zip(&table.rows) {
        let Some(plotted) = plotted else { continue };
        let y = row.middle();
        if let (Some(interval), true) = (plotted.interval, is_pooled(cells)) {
            canvas.diamond([interval.low, plotted.value, interval.high].map(x), y);
            continue;
        }
        if let Some(interval) = plotted.interval {
            canvas.horizontal_line(x(interval.low), x(interval.high), y, BLACK);
            canvas.vertical_line(x(interval.low), y - END_STROKE, y + END_STROKE, BLACK);
            canvas.vertical_line(x(interval.high), y - END_STROKE, y + END_STROKE, BLACK);
        }
        canvas.dot(x(plotted.value), y);
    }
}
