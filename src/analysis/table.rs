//! The table, of which every report is made and which every format draws.

use std::borrow::Borrow;
use std::ops::Range;

use serde_json::{Map, Value};

use super::{Cell, Report};
use crate::text;
use crate::trial::Marker;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TableColumn {
    pub header: String,
    pub numeric: bool,
}

impl TableColumn {
    fn of(cell: &Cell) -> Self {
        Self { header: cell.header.clone(), numeric: cell.numeric }
    }
}

/// The first column names the row. The title and each note are one line, safe to print.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    pub report: Report,
    pub title: String,
    /// What the table comes to, in a plain sentence.
    pub answer: Option<String>,
    pub columns: Vec<TableColumn>,
    pub rows: Vec<Vec<Cell>>,
    pub notes: Vec<String>,
    /// In a table of agreement, the judge and the reference that the judge is held against.
    pub sides: Option<[Marker; 2]>,
    /// The name of the set, or those of the sets, that the table is on.
    pub(super) set: String,
    pub(super) held_out: bool,
    /// Further rows, which would only repeat others to a reader. Programs get them, so that theirs never vary.
    pub(super) rows_for_programs: Vec<Vec<Cell>>,
    /// The comparisons that the column `Holm p` corrects for, which the caveats turn into a note.
    pub(super) holm_family: Option<String>,
}

impl Table {
    /// Takes the columns from the headers of the first row's cells. Returns `None` without rows.
    pub(super) fn new(report: Report, title: &str, rows: Vec<Vec<Cell>>) -> Option<Self> {
        let columns = rows.first()?.iter().map(TableColumn::of).collect();
        Some(Self {
            report,
            title: text::one_line(title),
            answer: None,
            set: String::new(),
            rows_for_programs: Vec::new(),
            columns,
            rows,
            notes: Vec::new(),
            sides: None,
            held_out: false,
            holm_family: None,
        })
    }

    pub(super) fn set_answer(&mut self, answer: Option<String>) {
        self.answer = answer.map(|answer| text::one_line(&answer));
    }

    /// The cells under `header`.
    pub(super) fn cells_under<'a>(&'a self, header: &'a str) -> impl Iterator<Item = &'a Cell> {
        self.rows.iter().flatten().filter(move |cell| cell.header == header)
    }

    /// The sum of the figures under `header`.
    pub(super) fn total(&self, header: &str) -> f64 {
        self.cells_under(header).filter_map(Cell::value).sum()
    }

    /// Finds the one of `headers` whose counts have the largest sum, unless all are zero. Of equals, the first.
    pub(super) fn largest_total<'a>(
        &self,
        headers: impl IntoIterator<Item = &'a str>,
    ) -> Option<(&'a str, usize)> {
        let totals = headers.into_iter().map(|header| (header, self.total(header) as usize));
        totals.filter(|&(_, total)| total > 0).min_by_key(|&(_, total)| std::cmp::Reverse(total))
    }

    pub fn note(&mut self, note: &str) {
        self.notes.push(text::one_line(note));
    }

    pub(super) fn add_notes(&mut self, notes: impl IntoIterator<Item = String>) {
        self.notes.extend(notes.into_iter().map(|note| text::one_line(&note)));
    }

    /// Adds a last column, of which `cells` has a cell for each row.
    pub(super) fn add_column(&mut self, cells: impl Iterator<Item = Cell>) {
        for (row, cell) in self.rows.iter_mut().zip(cells) {
            row.push(cell);
        }
        self.columns.extend(self.rows[0].last().map(TableColumn::of));
    }

    /// Takes any column but the first out of sight. CSV and JSON keep its fields, so that theirs never vary.
    pub(super) fn hide(&mut self, header: &str) {
        let Some(index @ 1..) = self.columns.iter().position(|column| column.header == header) else {
            return;
        };
        self.columns.remove(index);
        for row in &mut self.rows {
            let hidden = row.remove(index);
            row[index - 1].fields.extend(hidden.fields);
        }
    }

    pub(super) fn hide_if_zero(&mut self, header: &str) {
        if !self.counts_any(header) {
            self.hide(header);
        }
    }

    /// Whether some row counts anything under `header`.
    pub(super) fn counts_any(&self, header: &str) -> bool {
        self.cells_under(header).any(|cell| cell.text != "0")
    }

    /// How many columns at the start name a row rather than measure it.
    pub(super) fn naming_columns(&self) -> usize {
        self.columns.iter().take_while(|column| !column.numeric).count()
    }

    pub(super) fn measuring_columns(&self) -> Range<usize> {
        self.naming_columns()..self.columns.len()
    }

    /// Each row's fields, by name.
    pub fn records(&self) -> impl Iterator<Item = Map<String, Value>> {
        let rows = self.rows.iter().chain(&self.rows_for_programs);
        rows.map(|row| row.iter().flat_map(|cell| cell.fields.iter().cloned()).collect())
    }
}

/// Writes a count with its noun: `1 question`, `2 questions`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Joins words as a sentence does: `a`, `a and b`, `a, b and c`.
pub(super) fn joined(words: &[String], conjunction: &str) -> String {
    match words {
        [first @ .., last] if !first.is_empty() => format!("{} {conjunction} {last}", first.join(", ")),
        _ => words.concat(),
    }
}

/// Up to three names, and how many more there are.
pub(super) fn listed(names: &[impl Borrow<str>]) -> String {
    match names.split_at_checked(3) {
        Some((first, rest)) if !rest.is_empty() => format!("{} and {} more", first.join(", "), rest.len()),
        _ => names.join(", "),
    }
}
