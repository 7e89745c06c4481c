//! Tables as text in each format. Whatever came from a model or a file stays text in all of them.

mod caption;
mod data;
mod estimate;
mod excerpt;
mod html;
mod latex;
mod markdown;
mod svg;
mod templates;
mod terminal;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::io::Write;

use anyhow::Result;
use serde_json::{Value, json};

pub use data::spreadsheet_cell;
pub use excerpt::Excerpt;
pub use terminal::table as table_text;

use super::{Scope, Table, TrialSource, all_tables};
use crate::method::StoredVariant;
use crate::trial::{NamedVariant, Narrative, Results};

pub const GPQA_REMINDER: &str = "These results are on GPQA, whose authors ask that its questions, and text that reveals them, not be shown online.";

pub const GENERATOR: &str = concat!("sot ", env!("CARGO_PKG_VERSION"));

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

/// Writes `tables` with their variants. Only HTML reads `source`, for each trial's texts.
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
    let document = Document {
        set: &results.set,
        reminder: results.is_gpqa.then_some(GPQA_REMINDER),
        tables,
        variants: variants.iter().map(|&index| &results.variants[index]).collect(),
    };
    let text = match format {
        Format::Table => terminal::write(&document),
        Format::Markdown => markdown::write(&document),
        Format::Csv => data::csv(&document)?,
        Format::Json => data::json(&document),
        Format::Latex => latex::write(&document),
        Format::Svg => svg::write(&document)?,
        Format::Html => {
            let trials = results.trials.iter();
            let trials =
                trials.filter(|one| variants.contains(&one.variant) && scope.has_trial(results, one));
            return html::write(&document, results, scope, source, trials.collect(), out);
        }
    };
    Ok(out.write_all(text.as_bytes())?)
}

/// Every report but similarity and every trial, on one page that needs no network.
pub fn html_page(
    results: &Results,
    scope: &Scope,
    source: &dyn TrialSource,
    out: &mut dyn Write,
) -> Result<()> {
    let mut results = results.clone();
    let causes_note = super::withhold_proposed_causes(&mut results, scope);
    let mut tables = all_tables(&results, scope);
    super::note_on_causes(&mut tables, causes_note.as_deref());
    export(&results, scope, source, &tables, Format::Html, out)
}

/// What every format writes.
struct Document<'a> {
    set: &'a str,
    reminder: Option<&'static str>,
    tables: &'a [Table],
    variants: Vec<&'a NamedVariant>,
}

/// The indices of the variants that `tables` name, or whose trials they count.
fn variants_in(tables: &[Table], results: &Results, scope: &Scope) -> BTreeSet<usize> {
    let mut found = BTreeSet::new();
    for cell in tables.iter().flat_map(|table| table.rows.iter().flatten()) {
        found.extend(cell.trials.iter().map(|&index| results.trials[index].variant));
        for (_, name) in cell.fields.iter().filter(|(field, _)| field == "variant" || field == "baseline") {
            found.extend(results.variants.iter().position(|named| *name == *named.name));
        }
    }
    // A table of judges opens only the narratives on which they differ.
    if tables.iter().any(|table| table.sides.is_some()) {
        let is_compared = |one: &Narrative| one.review.is_some() || one.judged.len() > 1;
        let trials = results.trials.iter().filter(|trial| scope.has_trial(results, trial));
        let compared = trials.filter(|trial| results.narrative(trial).is_some_and(is_compared));
        found.extend(compared.map(|trial| trial.variant));
    }
    found
}

/// All that it takes to run a variant again.
fn definition(named: &NamedVariant) -> Value {
    let mut definition = json!({ "name": named.name, "id": named.exported_id, "judge": named.judge });
    if named.label != named.name {
        definition["label"] = named.label.as_str().into();
    }
    if let (Some(head), Value::Object(rest)) =
        (definition.as_object_mut(), json!(StoredVariant::of(&named.variant)))
    {
        head.extend(rest);
    }
    definition
}

/// Each column's width, for rows that start with the headers.
fn widths(rows: &[Vec<String>]) -> Vec<usize> {
    let widest = |column| {
        rows.iter().filter_map(|row| row.get(column)).map(|text: &String| crate::text::width(text)).max()
    };
    (0..).map_while(widest).collect()
}

/// The headers and then each row, escaped and padded so that the columns line up.
fn aligned(table: &Table, escape: impl Fn(&str) -> String) -> Vec<Vec<String>> {
    let headers = table.columns.iter().map(|column| escape(&column.header)).collect();
    let cells = table.rows.iter().map(|row| row.iter().map(|cell| escape(&cell.text)).collect());
    let mut rows: Vec<Vec<String>> = std::iter::once(headers).chain(cells).collect();
    let widths = widths(&rows);
    for row in &mut rows {
        for ((text, column), width) in row.iter_mut().zip(&table.columns).zip(&widths) {
            let padding = " ".repeat(width - crate::text::width(text));
            text.insert_str(if column.numeric { 0 } else { text.len() }, &padding);
        }
    }
    rows
}
