//! A report as GitHub-flavoured Markdown.

use super::{Contents, GENERATOR, aligned_rows, json, notes_without_backticks};
use crate::analysis::Table;
use crate::text;

pub fn write(contents: &Contents) -> String {
    let mut blocks = vec![format!("# Results on {}\n", escape(&contents.set))];
    blocks.extend(contents.answers().iter().map(|answer| escape(&answer.replace('`', "")) + "\n"));
    if let Some(reminder) = contents.reminder {
        blocks.push(format!("> {reminder}\n"));
    }
    blocks.extend(contents.tables.iter().map(|table| section(table, &contents.title(table))));
    // No line of JSON starts with a backtick, so nothing in a prompt can close the fence.
    let definitions = json::printable_json(&format!("{:#}", json::definitions(contents)));
    blocks.push(format!("## Variants\n\nAs run by {GENERATOR}.\n\n```json\n{definitions}\n```\n"));
    blocks.join("\n")
}

/// Returns a table with its title above and its notes below.
fn section(table: &Table, title: &str) -> String {
    let mut rows = aligned_rows(table, escape);
    let mut rule = Vec::new();
    for (header, column) in rows[0].iter().zip(&table.columns) {
        rule.push("-".repeat(text::width(header).max(2) - 1) + if column.numeric { ":" } else { "-" });
    }
    rows.insert(1, rule);
    let mut section = format!("## {}\n\n", escape(title));
    for row in rows {
        section += &format!("| {} |\n", row.join(" | "));
    }
    if !table.notes.is_empty() {
        section += "\n";
    }
    for note in notes_without_backticks(table) {
        section += &format!("- {}\n", escape(&note));
    }
    section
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
