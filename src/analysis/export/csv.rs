//! A report as CSV, with its figures at full precision.

use anyhow::Result;
use serde_json::{Map, Value};

use super::json::{definition, printable_json, records_with_set};
use super::{Contents, GENERATOR, distinct};
use crate::text;

/// Writes one rectangle under one header: the rows of every table, then the notes, then the variants.
pub fn write(contents: &Contents) -> Result<String> {
    let note = |table: &str, note: &str| record(&[("report", "note"), ("table", table), ("note", note)]);
    let mut records = Vec::new();
    for table in contents.tables {
        for fields in records_with_set(table) {
            let mut row = record(&[("report", table.report.name()), ("table", &table.title)]);
            row.extend(fields);
            records.push(row);
        }
    }
    records.push(note("", &format!("Results on {}, by {GENERATOR}.", contents.set)));
    if let Some(reminder) = contents.reminder {
        records.push(note("", reminder));
    }
    for table in contents.tables {
        records
            .extend(table.answer.iter().chain(&table.notes).map(|text| note(&contents.title(table), text)));
    }
    for named in &contents.variants {
        let json = printable_json(&definition(named).to_string());
        records.push(record(&[("report", "variant"), ("variant", &named.name), ("definition", &json)]));
    }

    let headers = distinct(records.iter().flat_map(Map::keys));
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(&headers)?;
    for record in &records {
        let cells = headers.iter().map(|&name| record.get(name).map(spreadsheet_cell).unwrap_or_default());
        writer.write_record(cells)?;
    }
    Ok(String::from_utf8(writer.into_inner()?)?)
}

fn record(fields: &[(&str, &str)]) -> Map<String, Value> {
    fields.iter().map(|&(name, text)| (name.into(), text.into())).collect()
}

/// Returns the text of a CSV cell. Null is `NA`, which R and pandas read as missing, and a text that a spreadsheet
/// would take for a formula gets a `'` before it.
pub fn spreadsheet_cell(value: &Value) -> String {
    match value {
        Value::Null => "NA".into(),
        Value::String(text) => {
            let text = text::plain(text);
            let is_formula = text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
            if is_formula { format!("'{text}") } else { text.into_owned() }
        }
        _ => value.to_string(),
    }
}
