//! Markdown tables.

use std::ops::Range;

use super::{LineKind, Parser, Piece, Place, Reader, flatten, inline, is_blank};
use crate::text::glyph::{Look, Strip};

const WIDEST_FIRST_CELL: usize = 40;
const LONGEST_ROW: usize = 2048;
/// A table is laid out in parts of about this many bytes, so that a long one costs no more for each token.
const PART: usize = 2048;

impl Parser {
    pub(super) fn begin_table(&mut self, reader: &Reader<'_>, pieces: &mut Vec<Piece>) -> bool {
        let Some(header) = row_at(reader, self.at) else { return false };
        let start = reader.next_line(header.end);
        let end = reader.skip(start, LONGEST_ROW, |c| matches!(c, '|' | '-' | ':') || is_blank(c));
        let dashes = reader.slice(start..end);
        if !dashes.contains('-') || !dashes.contains('|') || reader.line_end(end, 0).is_none() {
            return false;
        }
        let header = self.cells(reader, header, Look { bold: true, ..Look::default() });
        self.at = reader.next_line(end);
        self.table_part(vec![header], reader, pieces);
        true
    }

    pub(super) fn continue_table(&mut self, reader: &Reader<'_>, pieces: &mut Vec<Piece>) {
        if row_at(reader, self.at).is_some() {
            self.table_part(Vec::new(), reader, pieces);
        } else {
            self.place = Place::LineStart;
        }
    }

    fn table_part(&mut self, mut cells: Vec<Vec<Strip>>, reader: &Reader<'_>, pieces: &mut Vec<Piece>) {
        let (start, header) = (self.at, !cells.is_empty());
        while self.at - start < PART
            && let Some(row) = row_at(reader, self.at)
        {
            self.at = reader.next_line(row.end);
            cells.push(self.cells(reader, row, Look::default()));
        }
        let line = Piece::Line { margin: Strip::default(), label: Strip::default(), kind: LineKind::Text };
        pieces.extend([line, Piece::Table { cells, header }, Piece::End]);
        self.place = Place::Table;
    }

    fn cells(&self, reader: &Reader<'_>, row: Range<usize>, look: Look) -> Vec<Strip> {
        let row = trimmed(reader, row);
        let reader = reader.up_to(row.end);
        let mut start = row.start + usize::from(reader.has(row.start, "|"));
        let mut cells = Vec::new();
        while start < row.end {
            let mut end = start;
            while reader.peek(end).is_some_and(|c| c != '|') {
                end = inline::opaque_end(&reader, end);
            }
            let mut pieces = Vec::new();
            inline::all(&reader, trimmed(&reader, start..end), self.mode, look, &mut pieces);
            cells.push(flatten(pieces));
            start = end + 1;
        }
        cells
    }
}

/// The line that begins at `at`, if it may be a row.
fn row_at(reader: &Reader<'_>, at: usize) -> Option<Range<usize>> {
    let bar = reader.skip(at, WIDEST_FIRST_CELL, |c| c != '|' && c != '\n');
    reader.has(bar, "|").then(|| reader.line_end(bar, LONGEST_ROW)).flatten().map(|end| at..end)
}

fn trimmed(reader: &Reader<'_>, range: Range<usize>) -> Range<usize> {
    let text = reader.slice(range.clone()).trim_start();
    let start = range.end - text.len();
    start..start + text.trim_end().len()
}
