//! What every report is made of, and every format draws.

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
    pub columns: Vec<TableColumn>,
    pub rows: Vec<Vec<Cell>>,
    pub notes: Vec<String>,
    /// Whose marks it compares: a judge's, and those that it is held against.
    pub sides: Option<[Marker; 2]>,
    pub(super) held_out: bool,
    /// The comparisons that its Holm p corrects for, which become its last note.
    pub(super) holm_family: Option<String>,
}

impl Table {
    /// The columns are those that the cells name. There is no table without rows.
    pub(super) fn new(report: Report, title: &str, rows: Vec<Vec<Cell>>) -> Option<Self> {
        let columns = rows.first()?.iter().map(TableColumn::of).collect();
        Some(Self {
            report,
            title: text::one_line(title),
            columns,
            rows,
            notes: Vec::new(),
            sides: None,
            held_out: false,
            holm_family: None,
        })
    }

    pub fn note(&mut self, note: &str) {
        self.notes.push(text::one_line(note));
    }

    /// With a cell for each row.
    pub(super) fn add_column(&mut self, cells: impl Iterator<Item = Cell>) {
        self.rows.iter_mut().zip(cells).for_each(|(row, cell)| row.push(cell));
        self.columns.extend(self.rows[0].last().map(TableColumn::of));
    }

    /// Takes a column out of sight unless it is `needed`. CSV and JSON keep it, so their fields never vary.
    pub(super) fn show_if(&mut self, header: &str, needed: bool) {
        let found = self.columns.iter().position(|column| column.header == header);
        let Some(index) = found.filter(|&index| !needed && index > 0) else { return };
        self.columns.remove(index);
        for row in &mut self.rows {
            let hidden = row.remove(index);
            row[index - 1].fields.extend(hidden.fields);
        }
    }

    /// Whether some row counts anything under `header`.
    pub(super) fn counts_any(&self, header: &str) -> bool {
        self.rows.iter().flatten().any(|cell| cell.header == header && cell.text != "0")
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
        self.rows.iter().map(|row| row.iter().flat_map(|cell| cell.fields.iter().cloned()).collect())
    }
}

/// `1 question`, `2 questions`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Up to three names, and how many more there are.
pub(super) fn listed(names: &[&str]) -> String {
    match names.split_at_checked(3) {
        Some((first, rest)) if !rest.is_empty() => format!("{} and {} more", first.join(", "), rest.len()),
        _ => names.join(", "),
    }
}
