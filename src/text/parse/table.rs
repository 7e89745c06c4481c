//! Markdown tables.

use std::ops::Range;

use super::{LineKind, Lookahead, Parser, Piece, TablePart, Within, flatten, inline, is_blank};
use crate::text::glyph::{Look, Strip};

const WIDEST_FIRST_CELL: usize = 40;
const LONGEST_ROW: usize = 2048;
/// A table is laid out in parts of about this many bytes, so that a long one costs no more for each token.
const PART: usize = 2048;

impl Parser {
    pub(super) fn begin_table(&mut self, source: &Lookahead<'_>, pieces: &mut Vec<Piece>) -> bool {
        let Some(header) = row_at(source, self.at) else { return false };
        let start = source.next_line(header.end);
        let end = source.skip(start, LONGEST_ROW, |c| matches!(c, '|' | '-' | ':') || is_blank(c));
        let dashes = source.slice(start..end);
        if !dashes.contains('-') || !dashes.contains('|') || source.line_end(end, 0).is_none() {
            return false;
        }
        let header = self.cells(source, header, Look { bold: true, ..Look::default() });
        self.at = source.next_line(end);
        self.table_part(vec![header], source, pieces);
        true
    }

    pub(super) fn continue_table(&mut self, source: &Lookahead<'_>, pieces: &mut Vec<Piece>) {
        if row_at(source, self.at).is_some() {
            self.table_part(Vec::new(), source, pieces);
        } else {
            self.within = Within::LineStart;
        }
    }

    fn table_part(&mut self, mut cells: Vec<Vec<Strip>>, source: &Lookahead<'_>, pieces: &mut Vec<Piece>) {
        let start = self.at;
        let part = if cells.is_empty() { TablePart::Later } else { TablePart::First };
        while self.at - start < PART
            && let Some(row) = row_at(source, self.at)
        {
            self.at = source.next_line(row.end);
            cells.push(self.cells(source, row, Look::default()));
        }
        pieces.extend([Piece::bare_line(LineKind::Text), Piece::Table { cells, part }, Piece::End]);
        self.within = Within::Table;
    }

    fn cells(&self, source: &Lookahead<'_>, row: Range<usize>, look: Look) -> Vec<Strip> {
        let row = trimmed(source, row);
        let source = source.up_to(row.end);
        let mut start = row.start + usize::from(source.has(row.start, "|"));
        let mut cells = Vec::new();
        while start < row.end {
            let mut end = start;
            while source.peek(end).is_some_and(|c| c != '|') {
                end = inline::opaque_end(&source, end);
            }
            let mut pieces = Vec::new();
            inline::all(&source, trimmed(&source, start..end), self.mode, look, &mut pieces);
            cells.push(flatten(pieces));
            start = end + 1;
        }
        cells
    }
}

/// The line that begins at `at`, if it may be a row.
fn row_at(source: &Lookahead<'_>, at: usize) -> Option<Range<usize>> {
    let bar = source.skip(at, WIDEST_FIRST_CELL, |c| c != '|' && c != '\n');
    if source.has(bar, "|") { Some(at..source.line_end(bar, LONGEST_ROW)?) } else { None }
}

fn trimmed(source: &Lookahead<'_>, range: Range<usize>) -> Range<usize> {
    let text = source.slice(range.clone()).trim_start();
    let start = range.end - text.len();
    start..start + text.trim_end().len()
}
