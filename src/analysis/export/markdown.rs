//! GitHub-flavoured Markdown.

use super::{Document, GENERATOR, aligned, data, definition};
use crate::analysis::{Table, TableColumn};
use crate::text;

pub fn write(document: &Document) -> String {
    let mut blocks = vec![format!("# Results on {}\n", escape(document.set))];
    blocks.extend(document.reminder.map(|reminder| format!("> {reminder}\n")));
    blocks.extend(document.tables.iter().map(table));
    let definitions = document.variants.iter().map(|named| definition(named)).collect();
    // No line of JSON starts with a backtick, so nothing in a prompt can close the fence.
    let definitions = data::printable(&format!("{:#}", serde_json::Value::Array(definitions)));
    blocks.push(format!("## Variants\n\nAs run by {GENERATOR}.\n\n```json\n{definitions}\n```\n"));
    blocks.join("\n")
}

fn table(table: &Table) -> String {
    let mut rows = aligned(table, escape);
    let rule = |(header, column): (&String, &TableColumn)| {
        "-".repeat(text::width(header).max(2) - 1) + if column.numeric { ":" } else { "-" }
    };
    rows.insert(1, rows[0].iter().zip(&table.columns).map(rule).collect());
    let lines: String = rows.iter().map(|row| format!("| {} |\n", row.join(" | "))).collect();
    let notes: String = table.notes.iter().map(|note| format!("- {}\n", note_text(note))).collect();
    format!("## {}\n\n{lines}{}{notes}", escape(&table.title), if notes.is_empty() { "" } else { "\n" })
}

fn note_text(note: &str) -> String {
    // Notes set commands in backticks. A name may hold one too, so they are dropped and not trusted to pair up.
    escape(&note.replace('`', ""))
}

fn escape(text: &str) -> String {
    let mut escaped = String::new();
    let mut previous = ' ';
    for c in text::one_line(text).chars() {
        match c {
            '<' => escaped += "&lt;",
            '&' => escaped += "&amp;",
            '\\' | '`' | '*' | '_' | '|' | '~' | '$' | '#' => escaped.extend(['\\', c]),
            // Brackets make a link only with a target, which this breaks; intervals stay easy to read.
            '(' if previous == ']' => escaped += "\\(",
            _ => escaped.push(c),
        }
        previous = c;
    }
    escaped
}
