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

use std::collections::BTreeSet;
use std::io::Write;

use anyhow::Result;

pub use self::csv::spreadsheet_cell;
pub use excerpt::Excerpt;
pub use json::printable_json;
pub use terminal::table_text;

use super::{Scope, Table, TrialSource};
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
    Latex,
    Html,
    Svg,
}

impl Format {
    pub const ALL: [Self; 7] =
        [Self::Table, Self::Markdown, Self::Csv, Self::Json, Self::Latex, Self::Html, Self::Svg];

    pub fn name(self) -> &'static str {
        ["table", "markdown", "csv", "json", "latex", "html", "svg"][self as usize]
    }
}

/// The content that every format writes.
struct Contents<'a> {
    set: &'a str,
    /// The request not to publish the questions, if the set is GPQA.
    reminder: Option<&'static str>,
    tables: &'a [Table],
    variants: Vec<&'a NamedVariant>,
}

/// Writes `tables` and the definitions of their variants. Only HTML reads `source`, for the texts of the trials.
pub fn export(
    results: &Results,
    scope: &Scope,
    source: &dyn TrialSource,
    tables: &[Table],
    format: Format,
    out: &mut dyn Write,
) -> Result<()> {
    let variants = match format {
        Format::Html | Format::Svg => variants_in(tables, results, scope),
        _ => (0..results.variants.len()).filter(|&index| scope.has_variant(results, index)).collect(),
    };
    let contents = Contents {
        set: &results.set,
        reminder: results.is_gpqa.then_some(GPQA_REMINDER),
        tables,
        variants: variants.iter().map(|&index| &results.variants[index]).collect(),
    };
    let text = match format {
        Format::Table => terminal::write(&contents),
        Format::Markdown => markdown::write(&contents),
        Format::Csv => csv::write(&contents)?,
        Format::Json => json::write(&contents),
        Format::Latex => latex::write(&contents),
        Format::Svg => svg::write(&contents)?,
        Format::Html => {
            let trials = scope.trials(results).filter(|trial| variants.contains(&trial.variant));
            return html::write(&contents, results, scope, source, trials.collect(), out);
        }
    };
    Ok(out.write_all(text.as_bytes())?)
}

/// Returns the indices of the variants that `tables` name, or whose trials they count.
fn variants_in(tables: &[Table], results: &Results, scope: &Scope) -> BTreeSet<usize> {
    let mut found = BTreeSet::new();
    for cell in tables.iter().flat_map(|table| table.rows.iter().flatten()) {
        found.extend(cell.trials.iter().map(|&index| results.trials[index].variant));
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
fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    kept
}
