//! The warnings and bad rows met in one file.

use std::collections::BTreeSet;

use super::ReadOptions;
use super::error::{BadRow, FileProblem, ReadError, RowProblem};
use super::table::RowPlace;
use crate::question::QuestionSet;

const MOST_ROW_WARNINGS: usize = 20;

pub struct Notes<'a> {
    file: &'a str,
    warnings: Vec<String>,
    row_warnings: usize,
    bad_rows: Vec<BadRow>,
}

impl<'a> Notes<'a> {
    pub fn new(file: &'a str) -> Self {
        Self { file, warnings: Vec::new(), row_warnings: 0, bad_rows: Vec::new() }
    }

    pub fn warn(&mut self, warning: impl std::fmt::Display) {
        self.warnings.push(format!("{}: {warning}", self.file));
    }

    /// Warns about a row that is kept.
    pub fn warn_at(&mut self, place: RowPlace, warning: impl std::fmt::Display) {
        self.row_warnings += 1;
        if self.row_warnings <= MOST_ROW_WARNINGS {
            self.warnings.push(format!("{}, {place}: {warning}", self.file));
        }
    }

    pub fn bad_row(&mut self, place: RowPlace, problem: RowProblem) {
        self.bad_rows.push(BadRow { place, problem });
    }

    pub fn bad_places(&self) -> BTreeSet<RowPlace> {
        self.bad_rows.iter().map(|row| row.place).collect()
    }

    /// The error that refuses the whole file because of `problem`.
    pub fn refusal(&self, problem: FileProblem) -> ReadError {
        ReadError::File { file: self.file.into(), problem: Box::new(problem) }
    }

    /// Gives `set` the file's name and warnings, one for every skipped row among them. Fails if the set is
    /// empty, or if there are bad rows that may not be skipped.
    pub fn finish(mut self, set: QuestionSet, options: &ReadOptions) -> Result<QuestionSet, ReadError> {
        if self.row_warnings > MOST_ROW_WARNINGS {
            let more = self.row_warnings - MOST_ROW_WARNINGS;
            self.warn(format!("{more} more warnings about single rows are not shown"));
        }
        let Self { file, mut warnings, mut bad_rows, .. } = self;
        bad_rows.sort_by_key(|row| row.place);
        if set.questions.is_empty() || (!bad_rows.is_empty() && !options.skip_bad_rows) {
            return Err(ReadError::Rows { file: file.into(), bad_rows, good_rows: set.questions.len() });
        }
        warnings.extend(bad_rows.iter().map(|row| format!("{file}, {row} (skipped)")));
        Ok(QuestionSet { name: file.into(), warnings, ..set })
    }
}
