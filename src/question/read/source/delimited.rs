//! Splits CSV, TSV and similar text into rows.
//!
//! The `csv` crate would alter hand-written files without a word: it drops the quotes from `"Soft" water`,
//! splits `a, "b, c"` in three, and lets an unclosed quote swallow the rows after it.

use std::collections::HashMap;

use super::grid::{self, HEADER_SEARCH_ROWS};
use crate::question::read::ColumnMap;
use crate::question::read::error::RowProblem;
use crate::question::read::table::{Row, RowPlace};

/// A spreadsheet's own limit.
const MAX_COLUMNS: usize = 16_384;

#[derive(Clone)]
pub struct DelimitedRows<'a> {
    rest: &'a str,
    separator: char,
    row: usize,
    line: usize,
}

/// The rows of `text`. The separator is the one that the file declares, or else the one that gives the best
/// header, or else the one that gives most rows of one width.
pub fn rows<'a>(text: &'a str, maps: &[ColumnMap]) -> DelimitedRows<'a> {
    let split_at = |separator| DelimitedRows { rest: text, separator, row: 0, line: 1 };
    if let Some(separator) = declared_separator(text) {
        let mut rows = split_at(separator);
        rows.next();
        return DelimitedRows { row: 0, ..rows };
    }
    let merit = |separator: &char| {
        let head: Vec<Row> =
            split_at(*separator).filter(|row| !row.cells.is_empty()).take(HEADER_SEARCH_ROWS).collect();
        let mut widths = HashMap::new();
        for width in head.iter().map(Row::width).filter(|width| *width > 1) {
            *widths.entry(width).or_insert(0) += 1;
        }
        let header = head.iter().map(|row| grid::header_merit(row, maps)).max();
        (header, grid::is_headerless(&head), widths.into_iter().map(|(width, rows)| (rows, width)).max())
    };
    split_at(['|', '\t', ';', ','].into_iter().max_by_key(merit).unwrap_or(','))
}

/// The separator in Excel's first line `sep=;`.
fn declared_separator(text: &str) -> Option<char> {
    let (name, rest) = text.trim_start_matches('"').split_at_checked(4)?;
    let separator = rest.chars().next()?;
    (name.eq_ignore_ascii_case("sep=") && !matches!(separator, '\r' | '\n')).then_some(separator)
}

impl Iterator for DelimitedRows<'_> {
    type Item = Row;

    fn next(&mut self) -> Option<Row> {
        if self.rest.is_empty() {
            return None;
        }
        self.row += 1;
        let place = RowPlace::Row { row: self.row, line: self.line };
        let (mut cells, mut fault) = (Vec::new(), None);
        for column in 0.. {
            let cell = self.take_quoted(&mut fault).unwrap_or_else(|| self.take_bare());
            if column < MAX_COLUMNS {
                cells.push((column, Ok(cell.into())));
            }
            match self.rest.strip_prefix(self.separator) {
                Some(rest) => self.rest = rest,
                None => break,
            }
        }
        self.rest =
            ["\r\n", "\n", "\r"].iter().find_map(|end| self.rest.strip_prefix(end)).unwrap_or(self.rest);
        self.line += 1;
        Some(Row { fault, ..Row::new(place, cells) })
    }
}

impl DelimitedRows<'_> {
    fn ends_cell(&self, c: char) -> bool {
        c == self.separator || c == '\n' || c == '\r'
    }

    fn take_bare(&mut self) -> String {
        let end = self.rest.find(|c| self.ends_cell(c)).unwrap_or(self.rest.len());
        let (cell, rest) = self.rest.split_at(end);
        self.rest = rest;
        cell.to_owned()
    }

    /// Takes the next cell if quotes enclose the whole of it. A quote that is left open sets `fault`.
    fn take_quoted(&mut self, fault: &mut Option<RowProblem>) -> Option<String> {
        let is_padding = |c: char| c == ' ' && c != self.separator;
        let mut rest = self.rest.trim_start_matches(is_padding).strip_prefix('"')?;
        let mut cell = String::new();
        let closed = loop {
            let Some((text, after)) = rest.split_once('"') else { break false };
            cell.push_str(text);
            rest = after;
            let Some(after) = rest.strip_prefix('"') else { break true };
            cell.push('"');
            rest = after;
        };
        rest = rest.trim_start_matches(is_padding);
        if closed && rest.chars().next().is_none_or(|c| self.ends_cell(c)) {
            self.line += cell.matches('\n').count();
            self.rest = rest;
            return Some(cell);
        }
        if !closed || cell.contains(['\n', '\r']) {
            *fault = Some(RowProblem::UnclosedQuote);
        }
        None
    }
}
