//! Aligned text without colour, for a terminal or a pipe.

use std::collections::BTreeSet;

use super::{Document, aligned};
use crate::analysis::{Shade, Table};
use crate::text;

const BAR_COLUMNS: usize = 10;
const NOTE_COLUMNS: usize = 100;

pub fn write(document: &Document) -> String {
    let mut blocks = vec![format!("Results on {}\n", text::one_line(document.set))];
    blocks.extend(document.reminder.map(|reminder| wrapped(reminder, "", "")));
    blocks.extend(document.tables.iter().map(table));
    let models = document.variants.iter().flat_map(|named| named.variant.models());
    let models = Vec::from_iter(models.map(ToString::to_string).collect::<BTreeSet<_>>()).join(", ");
    let names = "A variant's name says how it departs from the defaults; the other formats carry it in full.";
    blocks.push(wrapped(&format!("Models: {models}. {names}"), "", ""));
    blocks.join("\n")
}

pub fn table(table: &Table) -> String {
    let mut rows = aligned(table, str::to_owned);
    let is_bar = |column: &usize| table.rows.iter().any(|row| matches!(row[*column].shade, Shade::Bar(_)));
    if let Some(column) = (0..table.columns.len()).find(is_bar) {
        let shades = std::iter::once(Shade::None).chain(table.rows.iter().map(|row| row[column].shade));
        rows.iter_mut().zip(shades).for_each(|(row, shade)| row[column] += &bar(shade));
    }
    let rule = rows[0].iter().map(|header| "─".repeat(text::width(header))).collect();
    rows.insert(1, rule);
    let lines = rows.iter().map(|row| format!("{}\n", row.join("  ").trim_end()));
    let notes = table.notes.iter().map(|note| wrapped(note, "- ", "  "));
    format!("{}\n{}", table.title, lines.chain(notes).collect::<String>())
}

fn bar(shade: Shade) -> String {
    let eighths =
        if let Shade::Bar(share) = shade { (share * 8.0 * BAR_COLUMNS as f64).round() as usize } else { 0 };
    let bar = "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8];
    format!(" {bar:BAR_COLUMNS$}")
}

fn wrapped(paragraph: &str, first: &str, indent: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in text::plain(paragraph).split_whitespace() {
        match lines.last_mut() {
            Some(line) if text::width(line) + text::width(word) < NOTE_COLUMNS => {
                *line += &format!(" {word}")
            }
            Some(_) => lines.push(format!("{indent}{word}")),
            None => lines.push(format!("{first}{word}")),
        }
    }
    lines.join("\n") + "\n"
}
