//! Asking a model for JSON, and reading what is not quite JSON.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

pub fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

/// The schema of an object with all these properties and no other.
pub fn object(properties: Value) -> Value {
    let names: Vec<&String> = properties.as_object().into_iter().flat_map(|fields| fields.keys()).collect();
    json!({"type": "object", "properties": properties, "required": names, "additionalProperties": false})
}

/// Every object in `reply` that reads as a `T`, whatever is around it. `source` is the text that the model may have copied from.
pub fn objects<T: DeserializeOwned>(reply: &str, source: &str) -> Vec<T> {
    let text = repaired(reply, source);
    let read = |(start, _)| serde_json::Deserializer::from_str(&text[start..]).into_iter().next()?.ok();
    text.match_indices('{').filter_map(read).collect()
}

/// Mends what models get wrong when they copy from `source` into JSON.
pub fn repaired(reply: &str, source: &str) -> String {
    static BACKSLASH: LazyLock<Regex> =
        LazyLock::new(|| regex(r#"\\(?:(["\\/]|u[0-9a-fA-F]{4})|([a-zA-Z]*))"#));
    static LAST_COMMA: LazyLock<Regex> = LazyLock::new(|| regex(r#"(["}\]\d]) *,( *[}\]])"#));
    let text = reply.replace(|c: char| c.is_ascii_control(), " ");
    let text = BACKSLASH.replace_all(&text, |found: &Captures<'_>| {
        // `\nu` is a line break and a "u", unless the source has that command.
        let is_latex = |word: &str| word.len() > 1 && source.contains(&found[0]);
        match found.get(2).map(|word| word.as_str()) {
            Some(word) if !word.starts_with(['n', 'r', 't']) || is_latex(word) => format!(r"\{}", &found[0]),
            _ => found[0].to_owned(),
        }
    });
    let text = LAST_COMMA.replace_all(&text, "$1$2");
    let mut mended = String::new();
    for (at, c) in text.char_indices() {
        if c == '"' && is_inner_quote_mark(&text[..at], &text[at + 1..]) {
            mended.push('\\');
        }
        mended.push(c);
    }
    mended
}

/// Whether the quote mark between `before` and `after` is unescaped, and has none of JSON's punctuation on either side.
fn is_inner_quote_mark(before: &str, after: &str) -> bool {
    let is_value_end = |text: &str| {
        text.ends_with(|c: char| "\"]}".contains(c) || c.is_ascii_digit())
            || ["true", "false", "null"].iter().any(|word| text.ends_with(word))
    };
    let opens = match before.trim_end().strip_suffix([',', ':']) {
        Some(rest) => is_value_end(rest.trim_end()),
        None => before.trim_end().ends_with(['{', '[']),
    };
    let closes = match after.trim_start().strip_prefix(',') {
        Some(rest) => !rest.trim_start().starts_with(char::is_alphabetic),
        None => after.trim_start().chars().next().is_none_or(|next| ":}]".contains(next)),
    };
    !(before.ends_with('\\') || opens || closes)
}
