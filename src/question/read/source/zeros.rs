//! Keeps the last zeros of JSON's numbers. Parsed, the options 2.5 and 2.50 would be the same.

use std::borrow::Cow;

/// Puts quotes around each number in `json` whose decimals end in a zero.
pub fn quote_numbers(json: &str) -> Cow<'_, str> {
    let (mut kept, mut copied) = (String::new(), 0);
    let (mut in_string, mut escaped, mut start) = (false, false, 0);
    for (at, byte) in json.bytes().enumerate() {
        if !in_string && (byte.is_ascii_digit() || b"+-.eE".contains(&byte)) {
            continue;
        }
        if start < at && loses_zeros(&json[start..at]) {
            kept.extend([&json[copied..start], "\"", &json[start..at], "\""]);
            copied = at;
        }
        start = at + 1;
        // A broken line of JSON Lines must not spoil the next.
        if byte == b'\n' {
            in_string = false;
        } else if byte == b'"' && !escaped {
            in_string = !in_string;
        }
        escaped = byte == b'\\' && !escaped;
    }
    if copied == 0 { json.into() } else { (kept + &json[copied..]).into() }
}

fn loses_zeros(number: &str) -> bool {
    let Some((_, decimals)) = number.split_once('.') else { return false };
    decimals.len() > 1 && decimals.ends_with('0') && decimals.bytes().all(|byte| byte.is_ascii_digit())
}
