//! A report as JSON, and the JSON definition of a variant, which the other formats carry too.

use serde_json::{Map, Value, json};

use super::{Contents, GENERATOR};
use crate::analysis::Table;
use crate::method::StoredVariant;
use crate::trial::NamedVariant;

pub fn write(contents: &Contents) -> String {
    let mut tables = Vec::new();
    for table in contents.tables {
        tables.push(json!({
            "report": table.report.name(),
            "title": table.title,
            "set": table.set,
            "answer": table.answer,
            "held_out": table.held_out,
            "rows": Vec::from_iter(records_with_set(table)),
            "notes": table.notes,
        }));
    }
    let report = json!({
        "generator": GENERATOR,
        "set": contents.set,
        "sets": contents.sets,
        "reminder": contents.reminder,
        "tables": tables,
        "variants": definitions(contents),
    });
    printable_json(&format!("{report:#}\n"))
}

/// Writes a line for each row of each table.
pub fn write_lines(contents: &Contents) -> String {
    let mut lines = String::new();
    for table in contents.tables {
        for fields in records_with_set(table) {
            let mut line =
                json!({"report": table.report.name(), "table": table.title, "held_out": table.held_out});
            for (name, value) in fields {
                line[name] = value;
            }
            lines += &printable_json(&format!("{line}\n"));
        }
    }
    lines
}

/// Each row's fields, which say what set it is on.
pub fn records_with_set(table: &Table) -> impl Iterator<Item = Map<String, Value>> {
    table.records().map(|mut fields| {
        fields.entry("set").or_insert(table.set.as_str().into());
        fields
    })
}

/// Returns a list with the [`definition`] of each variant of a report.
pub fn definitions(contents: &Contents) -> Value {
    contents.variants.iter().map(|named| definition(named)).collect()
}

/// Returns a variant's names, and all that it takes to run the variant again.
pub fn definition(named: &NamedVariant) -> Value {
    let mut definition = json!({ "name": named.name, "id": named.exported_id, "judge": named.judge });
    if named.label != named.name {
        definition["label"] = named.label.as_str().into();
    }
    if let Value::Object(fields) = json!(StoredVariant::of(&named.variant)) {
        for (name, value) in fields {
            definition[name] = value;
        }
    }
    definition
}

/// Escapes the characters that JSON allows in a string, and that a terminal or a line splitter would act on.
pub fn printable_json(json: &str) -> String {
    let mut printable = String::with_capacity(json.len());
    for c in json.chars() {
        match c {
            '\u{7f}'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
                printable += &format!("\\u{:04x}", u32::from(c));
            }
            _ => printable.push(c),
        }
    }
    printable
}
