//! Matrices, cases and aligned equations in two dimensions, where there is room.

use super::table;
use crate::text::glyph::Strip;
use crate::text::latex::{Formula, FormulaLine, Grid, GridShape, PlacedGrid};
use crate::text::parse::TablePart;

/// The lines of a formula. Lines that hold no grid may be wider than `room`.
pub(super) fn lay_out(formula: Formula, room: usize) -> Vec<Strip> {
    formula.lines.into_iter().flat_map(|line| lay_out_line(line, room)).collect()
}

fn lay_out_line(line: FormulaLine, room: usize) -> Vec<Strip> {
    if line.grids.is_empty() {
        return vec![line.flat];
    }
    let tall = beside(&parts(&line, |grid| draw(grid, room)));
    if tall.iter().all(|strip| strip.width() <= room) {
        return tall;
    }
    if line.grids.iter().any(|placed| placed.grid.shape == GridShape::Matrix) {
        return vec![line.flat];
    }
    // Too wide to align: a line for each equation or case.
    let stacked = parts(&line, |grid| match grid.shape {
        GridShape::Table => draw(grid, room),
        _ => fenced(grid, grid.rows.iter().map(|row| grid.flat_row(row)).collect()),
    });
    stacked.into_iter().flatten().filter(|strip| !strip.text().trim().is_empty()).collect()
}

/// The line from left to right: its grids drawn by `draw`, and the text between them.
fn parts(line: &FormulaLine, draw: impl Fn(&Grid) -> Vec<Strip>) -> Vec<Vec<Strip>> {
    let mut rest = line.flat.clone();
    let mut parts = Vec::new();
    for PlacedGrid { grid, glyphs } in line.grids.iter().rev() {
        parts.push(vec![rest.split_off(glyphs.end)]);
        parts.push(draw(grid));
        rest.split_off(glyphs.start);
    }
    parts.push(vec![rest]);
    parts.reverse();
    parts
}

/// Puts parts side by side, centred on one line.
fn beside(parts: &[Vec<Strip>]) -> Vec<Strip> {
    let mut lines = vec![Strip::default(); parts.iter().map(Vec::len).max().unwrap_or(0)];
    let middle = |height: usize| height.saturating_sub(1) / 2;
    for part in parts {
        let left = lines.iter().map(Strip::width).max().unwrap_or(0);
        let top = middle(lines.len()) - middle(part.len());
        for (line, strip) in lines.iter_mut().skip(top).zip(part) {
            line.pad_to(left);
            line.append(strip);
        }
    }
    lines.iter_mut().for_each(Strip::trim_end);
    lines
}

fn draw(grid: &Grid, room: usize) -> Vec<Strip> {
    let mut widths = Vec::new();
    if grid.shape == GridShape::Table {
        return table::lay_out(&grid.rows, TablePart::First, room, &mut widths);
    }
    table::widen(&mut widths, &grid.rows);
    let line = |row: &Vec<Strip>| {
        let (mut line, mut left) = (Strip::default(), 0);
        for (column, &width) in widths.iter().enumerate() {
            let cell = row.get(column).cloned().unwrap_or_default();
            let (slack, gap) = match grid.shape {
                GridShape::Matrix => (width - cell.width(), 2),
                GridShape::Aligned if column % 2 == 0 && widths.len() > 1 => (width - cell.width(), 1),
                _ => (0, 2),
            };
            line.pad_to(left + slack);
            line.append(&cell);
            line.pad_to(left + width);
            left += if width > 0 { width + gap } else { 0 };
        }
        line
    };
    fenced(grid, grid.rows.iter().map(line).collect())
}

/// Puts the grid's brackets around its lines.
fn fenced(grid: &Grid, lines: Vec<Strip>) -> Vec<Strip> {
    let height = lines.len();
    let fence = |(index, line): (usize, Strip)| {
        let [open, close] = [&grid.open, &grid.close].map(|bracket| slice_of(bracket, index, height));
        Strip::joined([&open, &line, &close].into_iter().filter(|strip| !strip.is_empty()), " ")
    };
    lines.into_iter().enumerate().map(fence).collect()
}

/// The part of a tall bracket that stands on line `index`.
fn slice_of(bracket: &Strip, index: usize, height: usize) -> Strip {
    let Some(glyph) = bracket.glyphs().next() else { return Strip::default() };
    let [top, side, middle, bottom] = match glyph.text {
        "(" => ["⎛", "⎜", "⎜", "⎝"],
        ")" => ["⎞", "⎟", "⎟", "⎠"],
        "[" => ["⎡", "⎢", "⎢", "⎣"],
        "]" => ["⎤", "⎥", "⎥", "⎦"],
        "{" => ["⎧", "⎪", "⎨", "⎩"],
        "}" => ["⎫", "⎪", "⎬", "⎭"],
        "|" => ["│"; 4],
        other => [other; 4],
    };
    let text = match index {
        0 => top,
        _ if index + 1 == height => bottom,
        _ if index == (height - 1) / 2 => middle,
        _ => side,
    };
    Strip::standing_for(text, glyph.look, glyph.source)
}
