//! Upright bars with intervals, in a group for each subject or type, and a bar in it for each variant.

use super::axis_title;
use super::canvas::{Area, BLACK, Canvas, FAINT, Font, GREY};
use crate::analysis::Table;
use crate::analysis::cell::Unit;
use crate::analysis::export::estimate::{Axis, Estimate, Estimates};

/// They differ in lightness or in hatching, and so stay apart in greyscale. Hatchings are the template's.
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

/// The names in a column, in the order in which they first come.
fn names(table: &Table, column: usize) -> Vec<&str> {
    let mut seen = std::collections::HashSet::new();
    table.rows.iter().map(|row| row[column].text.as_str()).filter(|name| seen.insert(*name)).collect()
}

/// For one share by two names, of which the second has no more values than there are fills.
pub fn suits(table: &Table, estimates: &[Estimates]) -> bool {
    let shares = table.rows[0].iter().filter(|cell| cell.unit == Unit::Share).count();
    matches!(estimates, [one] if one.unit == Unit::Share)
        && shares == 1
        && table.naming_columns() == 2
        && names(table, 1).len() <= FILLS.len()
}

pub fn draw(canvas: &mut Canvas, table: &Table, estimates: &Estimates) {
    let (groups, series, axis) = (names(table, 0), names(table, 1), estimates.axis(&[]));
    legend(canvas, &series);
    let start = canvas.left + ROOM_FOR_TICKS;
    let slots = series.len() as f64 + 1.0;
    let most = ((canvas.right - start) / (slots * NARROWEST_BAR).max(NARROWEST_GROUP)) as usize;
    let per_band = groups.len().div_ceil(groups.len().div_ceil(most));
    let room = (canvas.right - start) / per_band as f64;
    let width = (room / slots).min(WIDEST_BAR);
    for band in groups.chunks(per_band) {
        canvas.paragraph(&axis_title(table, estimates.column), Font::HEADER);
        let plot = Area { x: start, y: canvas.y + 9.0, width: room * band.len() as f64, height: HEIGHT };
        grid(canvas, plot, axis);
        canvas.y = plot.bottom();
        for (index, &group) in band.iter().enumerate() {
            let middle = start + room * (index as f64 + 0.5);
            let rows = || table.rows.iter().zip(&estimates.rows).filter(|(row, _)| row[0].text == group);
            for (row, estimate) in rows() {
                let place = series.iter().position(|name| *name == row[1].text).unwrap_or(0);
                let x = middle + width * (place as f64 - series.len() as f64 / 2.0);
                bar(canvas, Area { x, width, ..plot }, axis, *estimate, FILLS[place]);
            }
            let counts = rows().flat_map(|(row, _)| row).filter(|cell| cell.header == "n");
            let mut lines = Font::BODY.wrap(group, room - 4.0);
            lines.extend(sizes(counts.filter_map(|cell| cell.value())));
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

/// `n = 12`, or `n = 9–12` where the bars of a group differ.
fn sizes(counts: impl Iterator<Item = f64>) -> Option<String> {
    let (least, most) = counts.map(|n| (n, n)).reduce(|(least, most), (n, _)| (n.min(least), n.max(most)))?;
    Some(if least == most { format!("n = {most}") } else { format!("n = {least}–{most}") })
}

fn legend(canvas: &mut Canvas, series: &[&str]) {
    let text_width = Font::BODY.widest(series.iter().copied()).min(canvas.right - canvas.left - 3.0 * SWATCH);
    let width = text_width + 2.5 * SWATCH;
    let entries: Vec<_> = series.iter().map(|name| Font::BODY.wrap(name, text_width)).zip(FILLS).collect();
    for line in entries.chunks(((canvas.right - canvas.left) / width) as usize) {
        let lines = line.iter().map(|(name, _)| name.len()).max().unwrap_or(1);
        let height = lines as f64 * Font::BODY.line_height() + 2.0;
        for (index, (name, fill)) in line.iter().enumerate() {
            let (x, y) = (canvas.left + width * index as f64, canvas.y + height / 2.0);
            canvas.rectangle(
                Area { x, y: y - SWATCH / 2.0, width: SWATCH, height: SWATCH },
                0.0,
                fill,
                BLACK,
            );
            canvas.lines(x + 1.4 * SWATCH, y, name, Font::BODY);
        }
        canvas.y += height;
    }
    canvas.y += 5.0;
}

fn grid(canvas: &mut Canvas, plot: Area, axis: Axis) {
    for tick in axis.ticks() {
        let y = plot.bottom() - plot.height * axis.share(tick);
        canvas.across(plot.x, plot.right(), y, if tick == 0.0 { GREY } else { FAINT });
        canvas.text(plot.x - 3.0, y, &axis.label(tick), Font::SMALL.flush_right());
    }
}

/// `column` is the bar's place at the full height of the axis.
fn bar(canvas: &mut Canvas, column: Area, axis: Axis, estimate: Option<Estimate>, fill: &str) {
    let y = |figure: f64| column.bottom() - column.height * axis.share(figure);
    let (middle, font) = (column.x + column.width / 2.0, Font::SMALL.centred());
    let Some(Estimate { value, interval }) = estimate else {
        return canvas.text(middle, y(0.0) - 5.0, "n/a", font);
    };
    canvas.rectangle(Area { y: y(value), height: y(0.0) - y(value), ..column }, 0.0, fill, BLACK);
    if let Some((low, high)) = interval {
        canvas.down(middle, y(low), y(high), BLACK);
        [low, high].into_iter().for_each(|end| canvas.across(middle - 2.0, middle + 2.0, y(end), BLACK));
    }
    let top = interval.map_or(value, |(_, high)| high);
    canvas.text(middle, y(top) - 4.5, &format!("{:.0}", 100.0 * value), font);
}
