//! A report as aligned text without colour, for a terminal or a pipe.

use std::collections::BTreeSet;

use super::{Contents, aligned_rows};
use crate::analysis::{Shade, Table};
use crate::text;

const BAR_COLUMNS: usize = 10;
const NOTE_COLUMNS: usize = 100;

pub fn write(contents: &Contents) -> String {
    let mut blocks = Vec::new();
    let answers = contents.answers();
    if !answers.is_empty() {
        let bullet = if answers.len() > 1 { "- " } else { "" };
        blocks.push(answers.iter().map(|answer| wrapped(answer, bullet)).collect());
    }
    blocks.push(format!("Results on {}\n", text::one_line(&contents.set)));
    if let Some(reminder) = contents.reminder {
        blocks.push(wrapped(reminder, ""));
    }
    blocks.extend(contents.tables.iter().map(|table| titled(table, &contents.title(table))));
    let models = contents.variants.iter().flat_map(|named| named.variant.models());
    let models: BTreeSet<String> = models.map(ToString::to_string).collect();
    let names = "A variant's name says how it departs from the defaults; the other formats carry it in full.";
    blocks.push(wrapped(&format!("Models: {}. {names}", Vec::from_iter(models).join(", ")), ""));
    blocks.join("\n")
}

/// Returns a table with its title above and its notes below.
pub fn table_text(table: &Table) -> String {
    titled(table, &table.title)
}

fn titled(table: &Table, title: &str) -> String {
    let mut rows = aligned_rows(table, str::to_owned);
    let has_bars = |column: &usize| table.rows.iter().any(|row| matches!(row[*column].shade, Shade::Bar(_)));
    if let Some(column) = (0..table.columns.len()).find(has_bars) {
        rows[0][column] += &bar(Shade::None);
        for (texts, cells) in rows[1..].iter_mut().zip(&table.rows) {
            texts[column] += &bar(cells[column].shade);
        }
    }
    let rule = rows[0].iter().map(|header| "─".repeat(text::width(header))).collect();
    rows.insert(1, rule);
    let lines = rows.iter().map(|row| format!("{}\n", row.join("  ").trim_end()));
    let notes = table.notes.iter().map(|note| wrapped(note, "- "));
    format!("{title}\n{}", lines.chain(notes).collect::<String>())
}

/// Draws a bar in eighths of a column, padded to a fixed width. Any other shade is blank.
fn bar(shade: Shade) -> String {
    let eighths = match shade {
        Shade::Bar(share) => (share * 8.0 * BAR_COLUMNS as f64).round() as usize,
        _ => 0,
    };
    let bar = "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8];
    format!(" {bar:BAR_COLUMNS$}")
}

/// Wraps a paragraph into lines that hang from `bullet`.
fn wrapped(paragraph: &str, bullet: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in text::plain(paragraph).split_whitespace() {
        match lines.last_mut() {
            Some(line) if text::width(line) + text::width(word) < NOTE_COLUMNS => {
                *line += &format!(" {word}")
            }
            Some(_) => lines.push(" ".repeat(bullet.len()) + word),
            None => lines.push(format!("{bullet}{word}")),
        }
    }
    lines.join("\n") + "\n"
}
