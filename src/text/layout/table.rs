//! Tables, with cells wrapped to fit.

use super::wrap::Wrap;
use crate::text::glyph::Strip;
use crate::text::parse::TablePart;

const SEPARATOR: &str = " │ ";
const SEPARATOR_WIDTH: usize = 3;
/// The narrowest column that is worth wrapping into.
const NARROWEST: usize = 6;

/// The lines of a table, or of a further part of one. `columns` holds the widths that earlier parts asked for.
pub(super) fn lay_out(
    cells: &[Vec<Strip>],
    part: TablePart,
    room: usize,
    columns: &mut Vec<usize>,
) -> Vec<Strip> {
    widen(columns, cells);
    let Some(widths) = fit(columns, room) else {
        return cells.iter().map(|row| Strip::joined(row, SEPARATOR)).collect();
    };
    let rule = widths.iter().map(|&width| "─".repeat(width)).collect::<Vec<_>>().join("─┼─");
    let rows: Vec<_> = cells.iter().map(|row| wrap_row(row, &widths)).collect();
    // Where cells wrap, only rules tell one row from the next.
    let has_header = part == TablePart::First;
    let is_ruled = rows.iter().skip(usize::from(has_header)).any(|row| row.len() > 1);
    let mut lines = Vec::new();
    for (index, row) in rows.into_iter().enumerate() {
        let has_rule_above = if has_header && index < 2 { index == 1 } else { is_ruled };
        if has_rule_above {
            lines.push(Strip::decoration(&rule));
        }
        lines.extend(row);
    }
    lines
}

/// Makes each column as wide as its widest cell.
pub(super) fn widen(columns: &mut Vec<usize>, cells: &[Vec<Strip>]) {
    for row in cells {
        columns.resize(columns.len().max(row.len()), 0);
        for (width, cell) in columns.iter_mut().zip(row) {
            *width = cell.width().max(*width);
        }
    }
}

/// Narrows the widest columns until all fit.
fn fit(columns: &[usize], room: usize) -> Option<Vec<usize>> {
    let room = room.checked_sub(SEPARATOR_WIDTH * columns.len().saturating_sub(1))?;
    let capped = |cap: usize| columns.iter().map(move |&width| width.min(cap));
    let widest = columns.iter().copied().max()?.min(room).max(NARROWEST);
    let cap = (NARROWEST..=widest).rev().find(|&cap| capped(cap).sum::<usize>() <= room)?;
    Some(capped(cap).collect())
}

fn wrap_row(row: &[Strip], widths: &[usize]) -> Vec<Strip> {
    let cells: Vec<_> = row.iter().zip(widths).map(|(cell, &width)| Wrap::all(cell, width)).collect();
    let height = cells.iter().map(Vec::len).max().unwrap_or(0);
    let mut parts = vec![vec![Strip::default(); widths.len()]; height];
    for (index, line) in parts.iter_mut().enumerate() {
        for (column, part) in line.iter_mut().enumerate() {
            *part = cells.get(column).and_then(|cell| cell.get(index)).cloned().unwrap_or_default();
            part.pad_to(widths[column]);
        }
    }
    parts.iter().map(|line| Strip::joined(line, SEPARATOR)).collect()
}
