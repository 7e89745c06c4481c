//! The part of a report that goes into a paper: some tables, and some of their columns.

use anyhow::{Result, ensure};

use crate::analysis::cell::Unit;
use crate::analysis::{Cell, Scope, Table};
use crate::spelling;
use crate::trial::Results;

const INTERVAL: &str = "interval";

/// The default is the whole report.
#[derive(Default)]
pub struct Excerpt {
    /// Words of the titles to keep, in any case.
    pub title: Option<String>,
    /// Empty for all.
    pub columns: Vec<String>,
    pub no_notes: bool,
}

impl Excerpt {
    /// Words or a column that fit none of `tables` are an error, unless there are no tables at all.
    pub fn of(&self, mut tables: Vec<Table>, results: &Results, scope: &Scope) -> Result<Vec<Table>> {
        if tables.is_empty() {
            return Ok(tables);
        }
        if let Some(words) = &self.title {
            let titles = distinct(tables.iter().map(|table| table.title.clone())).join("; ");
            tables.retain(|table| table.title.to_lowercase().contains(&words.to_lowercase()));
            ensure!(!tables.is_empty(), "--table: no title has \"{words}\"; the titles are: {titles}");
        }
        if !self.columns.is_empty() {
            let wanted: Vec<String> = self.columns.iter().map(|word| spelling::normal(word)).collect();
            let cells = || tables.iter().flat_map(|table| &table.rows[0]);
            for (word, wanted) in self.columns.iter().zip(&wanted) {
                let known = distinct(cells().map(name));
                ensure!(
                    cells().any(|cell| is_called(cell, wanted)),
                    "--columns: {}",
                    spelling::unknown("column", word, known.iter().map(String::as_str))
                );
            }
            tables.retain(|table| table.rows[0].iter().any(|cell| rank(cell, &wanted).is_some()));
            tables.iter_mut().for_each(|table| keep_columns(table, &wanted));
        }
        // What the scope leaves out is said under a report's first table, which may be gone.
        for note in scope.notes(results) {
            if !tables.iter().any(|table| table.notes.contains(&crate::text::one_line(&note))) {
                tables[0].note(&note);
            }
        }
        if self.no_notes {
            tables.iter_mut().for_each(|table| table.notes.clear());
        }
        Ok(tables)
    }
}

fn distinct(all: impl Iterator<Item = String>) -> Vec<String> {
    let mut seen = std::collections::HashSet::new();
    all.filter(|one| seen.insert(one.clone())).collect()
}

fn name(cell: &Cell) -> String {
    if cell.unit == Unit::Interval { INTERVAL.into() } else { spelling::normal(&cell.header) }
}

/// By its name, its header or its field in JSON, which lets `kappa` stand for κ.
fn is_called(cell: &Cell, word: &str) -> bool {
    let field = cell.fields.first().map(|(field, _)| field);
    name(cell) == word || field.into_iter().chain([&cell.header]).any(|one| spelling::normal(one) == word)
}

fn rank(cell: &Cell, wanted: &[String]) -> Option<usize> {
    wanted.iter().position(|word| is_called(cell, word))
}

fn keep_columns(table: &mut Table, wanted: &[String]) {
    let (first, naming) = (&table.rows[0], table.naming_columns());
    let intervals = first.iter().filter(|cell| cell.unit == Unit::Interval).count();
    let place = |column: usize| {
        let own = rank(&first[column], wanted)?;
        if first[column].unit != Unit::Interval {
            return Some(own);
        }
        // An interval follows its figure. Without it, one of several could be taken for another's.
        rank(&first[column - 1], wanted).or((intervals == 1).then_some(own))
    };
    let mut chosen: Vec<usize> = (naming..first.len()).filter(|&column| place(column).is_some()).collect();
    chosen.sort_by_key(|&column| place(column));
    let kept: Vec<usize> = (0..naming).chain(chosen).collect();
    table.columns = kept.iter().map(|&column| table.columns[column].clone()).collect();
    for row in &mut table.rows {
        // A figure still draws the intervals that are out of sight.
        let dropped = row.iter().enumerate().filter(|(column, _)| !kept.contains(column));
        let fields: Vec<_> = dropped.flat_map(|(_, cell)| cell.fields.clone()).collect();
        *row = kept.iter().map(|&column| row[column].clone()).collect();
        row[0].fields.extend(fields);
    }
}
