//! What a table or figure is called in a paper, whose readers do not know how variants are named.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use super::Document;
use crate::analysis::cell::Unit;
use crate::analysis::{Report, Table};
use crate::text;

/// Such as `Ablation of story-of-thought with llama3:70b, on gpqa`.
pub fn title(document: &Document, table: &Table) -> String {
    let title = without_addresses(&table.title);
    let words: Vec<String> =
        title.split(' ').map(|word| in_words(document, word).unwrap_or(word.into())).collect();
    let title = words.join(" ");
    let title = match title.strip_prefix("Compared with ").filter(|_| table.report == Report::Compare) {
        Some(baseline) => format!("Difference in score from {baseline}"),
        None => title,
    };
    let on = if title.ends_with(['?', '.']) { " On" } else { ", on" };
    format!("{title}{on} {}", text::one_line(document.set))
}

/// A model without a named server is called `NAME@URL`.
pub fn without_addresses(title: &str) -> Cow<'_, str> {
    static ADDRESS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("@https?://[^ ,]*").expect("a valid pattern"));
    ADDRESS.replace_all(title, "")
}

/// `None` unless `name` is that of a variant or a family of them.
fn in_words(document: &Document, name: &str) -> Option<String> {
    let mut parts = name.split('/');
    let (method, models) = (parts.next()?, parts.next()?);
    document.variants.iter().find(|named| named.variant.method.name == method)?;
    let words = format!("{method} with {}", models.replace('→', " narrating for "));
    let departures = Vec::from_iter(parts).join(", ");
    Some(if departures.is_empty() { words } else { format!("{words} ({departures})") })
}

/// The sentences that say how to read its columns, each after a space.
pub fn key(table: &Table) -> String {
    let has = |unit| table.rows.iter().flatten().any(|cell| cell.unit == unit);
    let sentences = [
        (table.columns.iter().any(|column| column.header == "n"), " n is the number of questions."),
        (has(Unit::Points), " Differences are in percentage points."),
        (has(Unit::P), " Tests are two-sided."),
    ];
    sentences.into_iter().filter(|(applies, _)| *applies).map(|(_, sentence)| sentence).collect()
}
