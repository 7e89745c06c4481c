//! JSON and CSV: figures at full precision, for programs.

use anyhow::Result;
use serde_json::{Map, Value, json};

use super::{Document, GENERATOR, definition};
use crate::analysis::Table;
use crate::text;

/// What R and pandas read as a missing value.
const UNDEFINED: &str = "NA";

pub fn json(document: &Document) -> String {
    let table = |table: &Table| {
        json!({
            "report": table.report.name(),
            "title": table.title,
            "held_out": table.held_out,
            "rows": table.records().collect::<Vec<_>>(),
            "notes": table.notes,
        })
    };
    let whole = json!({
        "generator": GENERATOR,
        "set": document.set,
        "reminder": document.reminder,
        "tables": document.tables.iter().map(table).collect::<Vec<_>>(),
        "variants": document.variants.iter().map(|named| definition(named)).collect::<Vec<_>>(),
    });
    printable(&format!("{whole:#}\n"))
}

/// The same JSON, with the characters escaped that JSON allows but a terminal would obey.
pub fn printable(json: &str) -> String {
    let mut safe = String::with_capacity(json.len());
    for c in json.chars() {
        let mut bytes = [0; 4];
        let one = &*c.encode_utf8(&mut bytes);
        if c < '\u{7f}' || text::plain(one) == one {
            safe.push(c);
        } else {
            safe += &format!("\\u{:04x}", u32::from(c));
        }
    }
    safe
}

/// One rectangle under one header: the rows of every table, then the notes, then the variants.
pub fn csv(document: &Document) -> Result<String> {
    let record = |report: &str, table: &str, fields: Map<String, Value>| {
        let head = [("report".to_owned(), report.into()), ("table".to_owned(), table.into())];
        head.into_iter().chain(fields).collect::<Map<String, Value>>()
    };
    let field = |name: &str, value: &str| (name.to_owned(), Value::from(value));
    let note = |table: &str, note: &str| record("note", table, Map::from_iter([field("note", note)]));
    let mut records = Vec::new();
    for table in document.tables {
        records.extend(table.records().map(|fields| record(table.report.name(), &table.title, fields)));
    }
    records.push(note("", &format!("Results on {}, by {GENERATOR}.", document.set)));
    records.extend(document.reminder.map(|reminder| note("", reminder)));
    records.extend(
        document.tables.iter().flat_map(|table| table.notes.iter().map(|text| note(&table.title, text))),
    );
    records.extend(document.variants.iter().map(|named| {
        let definition = printable(&definition(named).to_string());
        record(
            "variant",
            "",
            Map::from_iter([field("variant", &named.name), field("definition", &definition)]),
        )
    }));

    let mut headers: Vec<&String> = Vec::new();
    for name in records.iter().flat_map(Map::keys) {
        if !headers.contains(&name) {
            headers.push(name);
        }
    }
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(&headers)?;
    for record in &records {
        writer.write_record(
            headers.iter().map(|&name| record.get(name).map(spreadsheet_cell).unwrap_or_default()),
        )?;
    }
    Ok(String::from_utf8(writer.into_inner()?)?)
}

pub fn spreadsheet_cell(value: &Value) -> String {
    match value {
        Value::Null => UNDEFINED.into(),
        Value::String(text) => {
            let text = text::plain(text);
            let is_formula = text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
            if is_formula { format!("'{text}") } else { text.into_owned() }
        }
        _ => value.to_string(),
    }
}
