//! The caption of a table or a figure in a paper, whose readers do not know how variants are named.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use super::Contents;
use crate::analysis::cell::Unit;
use crate::analysis::{Report, Table};
use crate::text;

/// Returns a table's title in words, such as `Ablation of story-of-thought with llama3:70b, on gpqa`.
pub fn title(contents: &Contents, table: &Table) -> String {
    let title = without_urls(&table.title);
    let words: Vec<String> =
        title.split(' ').map(|word| variant_in_words(contents, word).unwrap_or(word.into())).collect();
    let mut title = words.join(" ");
    if table.report == Report::Compare
        && let Some(baseline) = title.strip_prefix("Compared with ")
    {
        title = format!("Difference in score from {baseline}");
    }
    let on = if title.ends_with(['?', '.']) { " On" } else { ", on" };
    format!("{title}{on} {}", text::one_line(&table.set))
}

/// Returns a table's answer, without the backticks that mark commands in the terminal.
pub fn answer(table: &Table) -> Option<String> {
    Some(without_urls(table.answer.as_ref()?).replace('`', ""))
}

/// Shortens each model in `title` from `NAME@URL` to `NAME`.
pub fn without_urls(title: &str) -> Cow<'_, str> {
    static URL: LazyLock<Regex> = LazyLock::new(|| Regex::new("@https?://[^ ,]*").expect("a valid pattern"));
    URL.replace_all(title, "")
}

/// Spells out the name of a variant or of a family of variants. Returns `None` for any other word.
fn variant_in_words(contents: &Contents, name: &str) -> Option<String> {
    let mut parts = name.split('/');
    let (method, models) = (parts.next()?, parts.next()?);
    if !contents.variants.iter().any(|named| named.variant.method.name == method) {
        return None;
    }
    let words = format!("{method} with {}", models.replace('→', " narrating for "));
    let departures = Vec::from_iter(parts).join(", ");
    Some(if departures.is_empty() { words } else { format!("{words} ({departures})") })
}

/// Returns the sentences that say how to read a table's columns, each after a space.
pub fn column_key(table: &Table) -> String {
    let has_unit = |unit| table.rows.iter().flatten().any(|cell| cell.unit == unit);
    let mut key = String::new();
    if table.columns.iter().any(|column| column.header == "n") {
        key += " n is the number of questions.";
    }
    if has_unit(Unit::Points) {
        key += " Differences are in percentage points.";
    }
    if has_unit(Unit::P) {
        key += " Tests are two-sided.";
    }
    key
}
