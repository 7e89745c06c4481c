//! A report as JSON, and the JSON definition of a variant, which the other formats carry too.

use serde_json::{Value, json};

use super::{Contents, GENERATOR};
use crate::method::StoredVariant;
use crate::trial::NamedVariant;

pub fn write(contents: &Contents) -> String {
    let mut tables = Vec::new();
    for table in contents.tables {
        tables.push(json!({
            "report": table.report.name(),
            "title": table.title,
            "held_out": table.held_out,
            "rows": Vec::from_iter(table.records()),
            "notes": table.notes,
        }));
    }
    let report = json!({
        "generator": GENERATOR,
        "set": contents.set,
        "reminder": contents.reminder,
        "tables": tables,
        "variants": definitions(contents),
    });
    printable_json(&format!("{report:#}\n"))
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
