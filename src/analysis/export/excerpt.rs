//! The part of a report that goes into a paper: some tables, and some of their columns.

use anyhow::{Result, bail, ensure};

use super::distinct;
use crate::analysis::cell::Unit;
use crate::analysis::{Cell, ScopedResults, Table};
use crate::{spelling, text};

/// What to keep of a report. The default keeps everything.
#[derive(Default)]
pub struct Excerpt {
    /// Keep the tables whose titles have these words, in any case.
    pub title: Option<String>,
    /// Keep these columns, in this order. Empty keeps all.
    pub columns: Vec<String>,
    pub no_notes: bool,
}

impl Excerpt {
    /// Cuts `tables` down. A title or a column that fits no table is an error, unless there are no tables at all.
    pub fn of(&self, mut tables: Vec<Table>, study: &[ScopedResults]) -> Result<Vec<Table>> {
        if tables.is_empty() {
            return Ok(tables);
        }
        if let Some(words) = &self.title {
            let titles = distinct(tables.iter().map(|table| table.title.as_str())).join("; ");
            tables.retain(|table| table.title.to_lowercase().contains(&words.to_lowercase()));
            ensure!(!tables.is_empty(), "--table: no title has \"{words}\"; the titles are: {titles}");
        }
        if !self.columns.is_empty() {
            let cells: Vec<&Cell> = tables.iter().flat_map(|table| &table.rows[0]).collect();
            for word in &self.columns {
                if !cells.iter().any(|cell| is_called(cell, word)) {
                    let known = distinct(cells.iter().map(|cell| column_name(cell)));
                    bail!(
                        "--columns: {}",
                        spelling::unknown("column", word, known.iter().map(String::as_str))
                    );
                }
            }
            tables.retain(|table| table.rows[0].iter().any(|cell| self.position_of(cell).is_some()));
            for table in &mut tables {
                self.keep_columns(table);
            }
        }
        // What the scope leaves out is said under a report's first table, which may be gone.
        for ScopedResults { results, scope } in study {
            let is_on_set = |table: &&mut Table| table.set == results.set;
            let mut own = Vec::from_iter(tables.iter_mut().filter(is_on_set));
            for note in scope.notes(results) {
                if own.iter().all(|table| !table.notes.contains(&text::one_line(&note)))
                    && let Some(first) = own.first_mut()
                {
                    first.note(&note);
                }
            }
        }
        for table in tables.iter_mut().filter(|_| self.no_notes) {
            table.notes.clear();
            table.answer = None;
        }
        Ok(tables)
    }

    /// Returns the position of the cell's column among the wanted columns.
    fn position_of(&self, cell: &Cell) -> Option<usize> {
        self.columns.iter().position(|word| is_called(cell, word))
    }

    /// Returns the key by which a column of `row` is sorted, or `None` if the column is dropped.
    fn sort_key(&self, row: &[Cell], column: usize) -> Option<usize> {
        let position = self.position_of(&row[column])?;
        if row[column].unit != Unit::Interval {
            return Some(position);
        }
        // An interval stays behind its figure. Without the figure, one of several could be taken for another.
        let intervals = row.iter().filter(|cell| cell.unit == Unit::Interval).count();
        match self.position_of(&row[column - 1]) {
            None if intervals == 1 => Some(position),
            position_of_figure => position_of_figure,
        }
    }

    /// Keeps the columns that name a row, and then the wanted columns.
    fn keep_columns(&self, table: &mut Table) {
        let sort_key = |column: &usize| self.sort_key(&table.rows[0], *column);
        let mut wanted =
            Vec::from_iter(table.measuring_columns().filter(|column| sort_key(column).is_some()));
        wanted.sort_by_key(sort_key);
        let kept: Vec<usize> = (0..table.naming_columns()).chain(wanted).collect();
        table.columns = kept.iter().map(|&column| table.columns[column].clone()).collect();
        for row in &mut table.rows {
            let mut kept_cells: Vec<Cell> = kept.iter().map(|&column| row[column].clone()).collect();
            // The dropped fields stay, since a figure still draws the intervals that are out of sight.
            for (column, cell) in row.iter_mut().enumerate() {
                if !kept.contains(&column) {
                    kept_cells[0].fields.append(&mut cell.fields);
                }
            }
            *row = kept_cells;
        }
    }
}

fn column_name(cell: &Cell) -> String {
    if cell.unit == Unit::Interval { "interval".into() } else { spelling::normal(&cell.header) }
}

/// Whether `word` is the name, the header or the JSON field of the cell's column. The field lets `kappa` stand for κ.
fn is_called(cell: &Cell, word: &str) -> bool {
    let word = spelling::normal(word);
    let is_field = cell.fields.first().is_some_and(|(field, _)| spelling::normal(field) == word);
    is_field || column_name(cell) == word || spelling::normal(&cell.header) == word
}
