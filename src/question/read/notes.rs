//! The warnings and bad rows met in one file.

use std::collections::BTreeSet;

use super::table::Place;

const MOST_BAD_ROWS_SHOWN: usize = 10;
const MOST_ROW_WARNINGS: usize = 20;

pub struct Notes<'a> {
    file: &'a str,
    warnings: Vec<String>,
    row_warnings: usize,
    bad_rows: Vec<(Place, String)>,
}

impl<'a> Notes<'a> {
    pub fn new(file: &'a str) -> Self {
        Self { file, warnings: Vec::new(), row_warnings: 0, bad_rows: Vec::new() }
    }

    pub fn warn(&mut self, warning: impl std::fmt::Display) {
        self.warnings.push(format!("{}: {warning}", self.file));
    }

    /// About a row that is kept.
    pub fn warn_at(&mut self, place: Place, warning: impl std::fmt::Display) {
        self.row_warnings += 1;
        if self.row_warnings <= MOST_ROW_WARNINGS {
            self.warnings.push(format!("{}, {place}: {warning}", self.file));
        }
    }

    pub fn bad_row(&mut self, place: Place, cause: String) {
        self.bad_rows.push((place, cause));
    }

    pub fn bad_places(&self) -> BTreeSet<Place> {
        self.bad_rows.iter().map(|(place, _)| *place).collect()
    }

    /// The warnings, among them one for every row skipped; or why the file is refused.
    pub fn finish(mut self, questions: usize, skip_bad_rows: bool) -> Result<Vec<String>, String> {
        if let Some(more @ 1..) = self.row_warnings.checked_sub(MOST_ROW_WARNINGS) {
            self.warn(format!("{more} more warnings about single rows are not shown"));
        }
        self.bad_rows.sort_by_key(|(place, _)| *place);
        let (file, bad) = (self.file, self.bad_rows.len());
        let lines = self.bad_rows.iter().map(|(place, cause)| format!("{file}, {place}: {cause}"));
        if questions > 0 && (skip_bad_rows || bad == 0) {
            self.warnings.extend(lines.map(|line| format!("{line} (skipped)")));
            return Ok(self.warnings);
        }
        let mut lines: Vec<String> = lines.take(MOST_BAD_ROWS_SHOWN).collect();
        if bad > lines.len() {
            lines.push(format!("... and {} more bad rows", bad - lines.len()));
        }
        lines.push(match (questions, bad) {
            (0, 0) => format!("{file}: it holds no questions; add a row for each"),
            (0, _) => {
                "No row can be read. Mend the file, or name its columns with --column FIELD=HEADER.".into()
            }
            _ => format!("Mend the file, or pass --skip-bad-rows to read the other {questions}."),
        });
        Err(lines.join("\n"))
    }
}
