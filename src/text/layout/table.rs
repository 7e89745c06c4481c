//! Tables, with cells wrapped to fit.

use super::wrap::Wrap;
use crate::text::glyph::Strip;

const SEPARATOR: &str = " │ ";
const SEPARATOR_WIDTH: usize = 3;
/// Below this a column is not worth wrapping into.
const NARROWEST: usize = 6;

/// The lines of a table, or of a further part of one. `columns` holds the widths that earlier parts asked for.
pub(super) fn lay_out(
    cells: &[Vec<Strip>],
    header: bool,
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
    let ruled = rows.iter().skip(usize::from(header)).any(|row| row.len() > 1);
    let mut lines = Vec::new();
    for (index, row) in rows.into_iter().enumerate() {
        if if header && index < 2 { index == 1 } else { ruled } {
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
        columns.iter_mut().zip(row).for_each(|(width, cell)| *width = cell.width().max(*width));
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
    let line = |index: usize| {
        let part = |(column, &width): (usize, &usize)| {
            let mut part = cells.get(column).and_then(|cell| cell.get(index)).cloned().unwrap_or_default();
            part.pad_to(width);
            part
        };
        Strip::joined(&widths.iter().enumerate().map(part).collect::<Vec<_>>(), SEPARATOR)
    };
    (0..height).map(line).collect()
}
