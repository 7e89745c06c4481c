//! A chart of upright bars with intervals: a group for each subject or type, and a bar in it for each variant.

use super::canvas::{Area, BLACK, Canvas, FAINT, Font, GREY};
use super::{axis_title, items_per_band};
use crate::analysis::Table;
use crate::analysis::cell::Unit;
use crate::analysis::export::distinct;
use crate::analysis::export::series::{PlotAxis, PlottedValue, Series};

/// The bars' fills, which stay apart in greyscale. The template `figure.xml` defines the hatchings.
const FILLS: [&str; 8] = [
    "#4a7cb5",
    "#fff",
    "#e6ad63",
    "url(#rising)",
    "#d3e4f2",
    "url(#level)",
    "url(#crossed)",
    "url(#falling)",
];
const HEIGHT: f64 = 120.0;
const ROOM_FOR_TICKS: f64 = 18.0;
const NARROWEST_BAR: f64 = 12.0;
const WIDEST_BAR: f64 = 26.0;
const NARROWEST_GROUP: f64 = 56.0;
const SWATCH: f64 = 8.0;

/// Returns the different names in a column.
fn names(table: &Table, column: usize) -> Vec<&str> {
    distinct(table.rows.iter().map(|row| row[column].text.as_str()))
}

/// Whether the table gives one share by two names, of which the second has no more values than there are fills.
pub fn suits(table: &Table, series: &Series) -> bool {
    let shares = table.rows[0].iter().filter(|cell| cell.unit == Unit::Share).count();
    series.unit == Unit::Share
        && shares == 1
        && table.naming_columns() == 2
        && names(table, 1).len() <= FILLS.len()
}

pub fn draw(canvas: &mut Canvas, table: &Table, series: &Series) {
    let (groups, variants) = (names(table, 0), names(table, 1));
    let axis = PlotAxis::new(std::slice::from_ref(series), series.unit);
    draw_legend(canvas, &variants);
    let start = canvas.left + ROOM_FOR_TICKS;
    // The gap between two groups is as wide as a bar.
    let bars_and_gap = variants.len() as f64 + 1.0;
    let most = ((canvas.right - start) / (bars_and_gap * NARROWEST_BAR).max(NARROWEST_GROUP)) as usize;
    let per_band = items_per_band(groups.len(), most);
    let group_width = (canvas.right - start) / per_band as f64;
    let width = (group_width / bars_and_gap).min(WIDEST_BAR);
    for band in groups.chunks(per_band) {
        canvas.paragraph(&axis_title(table, series.column), Font::HEADER);
        let plot =
            Area { x: start, y: canvas.y + 9.0, width: group_width * band.len() as f64, height: HEIGHT };
        draw_grid(canvas, plot, axis);
        canvas.y = plot.bottom();
        for (index, &group) in band.iter().enumerate() {
            let middle = start + group_width * (index as f64 + 0.5);
            let mut sizes = Vec::new();
            for (row, plotted) in table.rows.iter().zip(&series.rows).filter(|(row, _)| row[0].text == group)
            {
                let position = variants.iter().position(|name| *name == row[1].text).unwrap_or(0);
                let x = middle + width * (position as f64 - variants.len() as f64 / 2.0);
                draw_bar(canvas, Area { x, width, ..plot }, axis, *plotted, FILLS[position]);
                sizes.extend(row.iter().filter(|cell| cell.header == "n").filter_map(|cell| cell.value()));
            }
            let mut lines = Font::BODY.wrap(group, group_width - 4.0);
            lines.extend(sizes_label(&sizes));
            let height = lines.len() as f64 * Font::BODY.line_height();
            canvas.lines(middle, plot.bottom() + 3.0 + height / 2.0, &lines, Font::BODY.centred());
            canvas.y = canvas.y.max(plot.bottom() + height + 7.0);
        }
    }
    canvas.paragraph(
        "Lines are 95% intervals, and the number above each is the height of its bar.",
        Font::SMALL,
    );
}

/// Returns `n = 12`, or `n = 9–12` where the bars of a group rest on different numbers of questions.
fn sizes_label(sizes: &[f64]) -> Option<String> {
    let least = sizes.iter().copied().reduce(f64::min)?;
    let most = sizes.iter().copied().reduce(f64::max)?;
    Some(if least == most { format!("n = {most}") } else { format!("n = {least}–{most}") })
}

fn draw_legend(canvas: &mut Canvas, names: &[&str]) {
    let text_width = Font::BODY.widest(names.iter().copied()).min(canvas.right - canvas.left - 3.0 * SWATCH);
    let width = text_width + 2.5 * SWATCH;
    let entries: Vec<_> = names.iter().map(|name| Font::BODY.wrap(name, text_width)).zip(FILLS).collect();
    for line in entries.chunks(((canvas.right - canvas.left) / width) as usize) {
        let lines = line.iter().map(|(name, _)| name.len()).max().unwrap_or(1);
        let height = lines as f64 * Font::BODY.line_height() + 2.0;
        for (index, (name, fill)) in line.iter().enumerate() {
            let (x, y) = (canvas.left + width * index as f64, canvas.y + height / 2.0);
            let swatch = Area { x, y: y - SWATCH / 2.0, width: SWATCH, height: SWATCH };
            canvas.rectangle(swatch, 0.0, fill, BLACK);
            canvas.lines(x + 1.4 * SWATCH, y, name, Font::BODY);
        }
        canvas.y += height;
    }
    canvas.y += 5.0;
}

fn draw_grid(canvas: &mut Canvas, plot: Area, axis: PlotAxis) {
    for tick in axis.ticks() {
        let y = plot.bottom() - plot.height * axis.position(tick);
        canvas.horizontal_line(plot.x, plot.right(), y, if tick == 0.0 { GREY } else { FAINT });
        canvas.text(plot.x - 3.0, y, &axis.label(tick), Font::SMALL.flush_right());
    }
}

/// Draws a bar in `column`, which is as tall as the axis.
fn draw_bar(canvas: &mut Canvas, column: Area, axis: PlotAxis, plotted: Option<PlottedValue>, fill: &str) {
    let y = |figure: f64| column.bottom() - column.height * axis.position(figure);
    let (middle, font) = (column.x + column.width / 2.0, Font::SMALL.centred());
    let Some(PlottedValue { value, interval }) = plotted else {
        return canvas.text(middle, y(0.0) - 5.0, "n/a", font);
    };
    canvas.rectangle(Area { y: y(value), height: y(0.0) - y(value), ..column }, 0.0, fill, BLACK);
    let mut top = value;
    if let Some(interval) = interval {
        canvas.vertical_line(middle, y(interval.low), y(interval.high), BLACK);
        canvas.horizontal_line(middle - 2.0, middle + 2.0, y(interval.low), BLACK);
        canvas.horizontal_line(middle - 2.0, middle + 2.0, y(interval.high), BLACK);
        top = interval.high;
    }
    canvas.text(middle, y(top) - 4.5, &format!("{:.0}", 100.0 * value), font);
}
