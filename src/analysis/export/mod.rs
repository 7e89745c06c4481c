//! Writes a report's tables in each output format. Text from a model or a file is escaped in every format.

mod caption;
mod csv;
mod excerpt;
mod html;
mod json;
mod latex;
mod markdown;
mod series;
mod svg;
mod templates;
mod terminal;
#[cfg(test)]
mod tests;
pub mod trial_markdown;

use std::collections::BTreeSet;
use std::io::Write;

use anyhow::Result;

pub use self::csv::spreadsheet_cell;
pub use excerpt::Excerpt;
pub use json::printable_json;
pub use terminal::table_text;

use super::{Report, Scope, ScopedResults, Table, TrialSource};
use crate::text;
use crate::trial::{NamedVariant, Results};

pub const GPQA_REMINDER: &str = "These results are on GPQA, whose authors ask that its questions, and text that reveals them, not be shown online.";

pub const GENERATOR: &str = concat!("sot ", env!("CARGO_PKG_VERSION"));

/// A value of `sot report --format`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Table,
    Markdown,
    Csv,
    Json,
    Jsonl,
    Latex,
    Html,
    Svg,
}

impl Format {
    pub const ALL: [Self; 8] =
        [Self::Table, Self::Markdown, Self::Csv, Self::Json, Self::Jsonl, Self::Latex, Self::Html, Self::Svg];

    pub fn name(self) -> &'static str {
        ["table", "markdown", "csv", "json", "jsonl", "latex", "html", "svg"][self as usize]
    }

    /// Whether the format has every field of every table.
    pub fn is_for_programs(self) -> bool {
        matches!(self, Self::Csv | Self::Json | Self::Jsonl)
    }
}

/// The content that every format writes.
struct Contents<'a> {
    /// The name of the set, or those of a study's sets.
    set: String,
    sets: Vec<&'a str>,
    /// The request not to publish the questions, if a set is GPQA.
    reminder: Option<&'static str>,
    tables: &'a [Table],
    variants: Vec<&'a NamedVariant>,
}

impl<'a> Contents<'a> {
    fn new(study: &'a [ScopedResults], tables: &'a [Table]) -> Self {
        let sets = Vec::from_iter(study.iter().map(|set| set.results.set.as_str()));
        let reminder = study.iter().any(|set| set.results.is_gpqa).then_some(GPQA_REMINDER);
        Self { set: sets.join(", "), sets, reminder, tables, variants: Vec::new() }
    }

    /// The set of a table, where the document has others too.
    fn set_to_name(&self, table: &Table) -> Option<String> {
        if table.set == self.set { None } else { Some(text::one_line(&table.set)) }
    }

    fn title(&self, table: &Table) -> String {
        self.set_to_name(table).map_or(table.title.clone(), |set| format!("{}, on {set}", table.title))
    }

    /// The tables' answers, with which a document starts. Where some are on all its sets, those on one are left out.
    fn answers(&self) -> Vec<String> {
        let mut tables = Vec::from_iter(self.tables);
        if tables.iter().any(|table| table.set == self.set && table.answer.is_some()) {
            tables.retain(|table| table.set == self.set);
        }
        tables.sort_by_key(|table| table.report != Report::Story);
        let answer = |table: &Table| {
            let mut answer = table.answer.clone()?;
            if self.tables.iter().any(|other| other.report != table.report) {
                answer += &format!(" ({})", table.report.name());
            }
            Some(self.set_to_name(table).map_or(answer.clone(), |set| format!("On {set}: {answer}")))
        };
        distinct(tables.into_iter().filter_map(answer))
    }
}

/// What a report says besides its rows, for a format that has only those.
pub fn answers_and_notes(study: &[ScopedResults], tables: &[Table]) -> Vec<String> {
    let contents = Contents::new(study, tables);
    let notes = tables.iter().flat_map(|table| &table.notes).map(|note| format!("note: {note}"));
    let lines = contents.answers().into_iter().chain(distinct(notes));
    lines.chain(contents.reminder.map(String::from)).collect()
}

/// Writes `tables` and the definitions of their variants. Only HTML reads `source`, for the texts of the trials.
pub fn export(
    study: &[ScopedResults],
    source: &dyn TrialSource,
    tables: &[Table],
    format: Format,
    out: &mut dyn Write,
) -> Result<()> {
    let mut contents = Contents::new(study, tables);
    let mut trials_by_set = Vec::new();
    for ScopedResults { results, scope } in study {
        let variants = match format {
            Format::Html | Format::Svg => variants_in(tables, results, scope),
            _ => (0..results.variants.len()).filter(|&index| scope.has_variant(results, index)).collect(),
        };
        for named in variants.iter().map(|&index| &results.variants[index]) {
            if contents.variants.iter().all(|other| other.id != named.id) {
                contents.variants.push(named);
            }
        }
        trials_by_set
            .push(Vec::from_iter(scope.trials(results).filter(|trial| variants.contains(&trial.variant))));
    }
    let text = match format {
        Format::Table => terminal::write(&contents),
        Format::Markdown => markdown::write(&contents),
        Format::Csv => csv::write(&contents)?,
        Format::Json => json::write(&contents),
        Format::Jsonl => json::write_lines(&contents),
        Format::Latex => latex::write(&contents),
        Format::Svg => svg::write(&contents)?,
        Format::Html => return html::write(&contents, study, source, trials_by_set, out),
    };
    Ok(out.write_all(text.as_bytes())?)
}

/// Returns the indices of the variants that `tables` name, or whose trials they count.
fn variants_in(tables: &[Table], results: &Results, scope: &Scope) -> BTreeSet<usize> {
    let mut found = BTreeSet::new();
    for table in tables.iter().filter(|table| table.set == results.set) {
        let trials = table.rows.iter().flatten().flat_map(|cell| &cell.trials);
        found.extend(trials.map(|&index| results.trials[index].variant));
    }
    for cell in tables.iter().flat_map(|table| table.rows.iter().flatten()) {
        for (field, value) in &cell.fields {
            if field == "variant" || field == "baseline" {
                found.extend(results.variants.iter().position(|named| *value == *named.name));
            }
        }
    }
    // The cells of a table of judges list only the narratives on which the judges differ.
    if tables.iter().any(|table| table.sides.is_some()) {
        for trial in scope.trials(results) {
            if let Some(narrative) = results.narrative(trial)
                && (narrative.review.is_some() || narrative.judged.len() > 1)
            {
                found.insert(trial.variant);
            }
        }
    }
    found
}

/// Returns the headers and then each row of `table`, escaped and padded so that the columns line up.
fn aligned_rows(table: &Table, escape: impl Fn(&str) -> String) -> Vec<Vec<String>> {
    let mut rows: Vec<Vec<String>> =
        vec![table.columns.iter().map(|column| escape(&column.header)).collect()];
    for row in &table.rows {
        rows.push(row.iter().map(|cell| escape(&cell.text)).collect());
    }
    for (index, column) in table.columns.iter().enumerate() {
        let width = rows.iter().map(|row| text::width(&row[index])).max().unwrap_or(0);
        for row in &mut rows {
            let cell = &mut row[index];
            let padding = " ".repeat(width - text::width(cell));
            cell.insert_str(if column.numeric { 0 } else { cell.len() }, &padding);
        }
    }
    rows
}

/// Returns a table's notes without the backticks that mark commands in the terminal. A name may hold a backtick
/// too, so they cannot be trusted to pair up.
fn notes_without_backticks(table: &Table) -> Vec<String> {
    table.notes.iter().map(|note| note.replace('`', "")).collect()
}

/// Returns `items` without repeats, in the order of their first occurrence.
pub(super) fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    kept
}
