//! Tables as text in each format. Whatever came from a model or a file stays text in all of them.

mod chart;
mod data;
mod html;
mod html_trials;
mod latex;
mod markdown;
mod terminal;
#[cfg(test)]
mod tests;

use anyhow::Result;
use serde_json::{Value, json};

pub use data::spreadsheet_cell;
pub use terminal::table as table_text;

use super::{Scope, Table, all_tables};
use crate::method::StoredVariant;
use crate::store::Store;
use crate::trial::{NamedVariant, Results};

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
}

impl Format {
    pub const ALL: [Self; 6] = [Self::Table, Self::Markdown, Self::Csv, Self::Json, Self::Latex, Self::Html];

    pub fn name(self) -> &'static str {
        ["table", "markdown", "csv", "json", "latex", "html"][self as usize]
    }
}

/// `tables`, with the variants in scope. Only HTML reads the store, for each trial's texts.
pub fn export(
    results: &Results,
    scope: &Scope,
    store: &Store,
    tables: &[Table],
    format: Format,
) -> Result<String> {
    let document = Document::new(results, scope, tables);
    Ok(match format {
        Format::Table => terminal::write(&document),
        Format::Markdown => markdown::write(&document),
        Format::Csv => data::csv(&document)?,
        Format::Json => data::json(&document),
        Format::Latex => latex::write(&document),
        Format::Html => html::write(&document, &html_trials::write(results, scope, store)?),
    })
}

/// Every report but similarity and every trial, on one page that needs no network.
pub fn html_page(results: &Results, scope: &Scope, store: &Store) -> Result<String> {
    export(results, scope, store, &all_tables(results, scope), Format::Html)
}

/// What every format writes.
struct Document<'a> {
    set: &'a str,
    reminder: Option<&'static str>,
    tables: &'a [Table],
    variants: Vec<&'a NamedVariant>,
}

impl<'a> Document<'a> {
    fn new(results: &'a Results, scope: &Scope, tables: &'a [Table]) -> Self {
        let in_scope =
            results.variants.iter().enumerate().filter(|&(index, _)| scope.has_variant(results, index));
        let variants = in_scope.map(|(_, named)| named).collect();
        Self { set: &results.set, reminder: results.is_gpqa.then_some(GPQA_REMINDER), tables, variants }
    }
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
