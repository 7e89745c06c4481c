//! Parses JSON as Python writes it, where a number may be `NaN` or `Infinity`.

use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use regex::{Captures, Regex};
use serde::de::DeserializeOwned;
use serde_json::{Deserializer, Value};

use crate::file;

const DAMAGED: &str = "it is damaged or unfinished";

/// Parses every value of a text. `NaN` and `Infinity` become null.
fn values<T: DeserializeOwned>(bytes: &[u8]) -> Result<Vec<T>> {
    static STRING_OR_NOT_FINITE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(?s)("(?:[^"\\]|\\.)*")|NaN|-?Infinity"#).expect("a valid pattern"));
    let file::Decoded { text, warning } = file::decode(bytes, None)?;
    ensure!(warning.is_none(), "it is not UTF-8 text; take the file as the tool wrote it");
    if let Ok(values) = Deserializer::from_str(&text).into_iter().collect() {
        return Ok(values);
    }
    let string_or_null =
        |found: &Captures<'_>| found.get(1).map_or("null", |string| string.as_str()).to_owned();
    let mended = STRING_OR_NOT_FINITE.replace_all(&text, string_or_null);
    Deserializer::from_str(&mended).into_iter().collect::<Result<_, _>>().context(DAMAGED)
}

/// Parses a text that holds one value.
pub fn value<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    values(bytes)?.pop().context(DAMAGED)
}

/// Parses the items of a JSON list, or the lines of JSON Lines.
pub fn records(bytes: &[u8]) -> Result<Vec<Value>> {
    let mut records = Vec::new();
    for value in values(bytes)? {
        match value {
            Value::Array(items) => records.extend(items),
            line => records.push(line),
        }
    }
    Ok(records)
}

/// Returns the text of a string or of a number.
pub fn text_of(value: &Value) -> Option<String> {
    value.as_str().map(String::from).or(value.as_number().map(ToString::to_string))
}
