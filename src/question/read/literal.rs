//! Lists and maps as Python prints them, which is how pandas and `datasets` save them in a CSV cell.

use serde_json::Value;

use super::table::scalar_text;
use crate::question::inline::skip;

/// Lists of options nest no deeper; the bound keeps the stack small.
const DEEPEST: usize = 4;

/// The list or map that a cell spells out.
pub fn json_or_python(text: &str) -> Option<Value> {
    if !text.starts_with(['[', '{']) {
        return None;
    }
    if let Ok(json) = serde_json::from_str(text) {
        return Some(json);
    }
    let mut rest = text;
    let value = take_value(&mut rest, 0)?;
    rest.trim().is_empty().then_some(value)
}

/// Parses the Python literal at the start of `rest`, and moves `rest` past it.
fn take_value(rest: &mut &str, depth: usize) -> Option<Value> {
    if depth > DEEPEST {
        return None;
    }
    if take_token(rest, "array(") {
        let list = take_value(rest, depth + 1)?;
        *rest = rest.split_once(')')?.1;
        Some(list)
    } else if take_token(rest, "[") {
        let mut items = Vec::new();
        while !take_token(rest, "]") {
            items.push(take_value(rest, depth + 1)?);
            // NumPy leaves the commas out.
            take_token(rest, ",");
        }
        Some(Value::Array(items))
    } else if take_token(rest, "{") {
        let mut map = serde_json::Map::new();
        while !take_token(rest, "}") {
            let key = scalar_text(&take_value(rest, depth + 1)?)?;
            *rest = rest.trim_start().strip_prefix(':')?;
            map.insert(key, take_value(rest, depth + 1)?);
            take_token(rest, ",");
        }
        Some(Value::Object(map))
    } else if rest.starts_with(['\'', '"']) {
        take_string(rest).map(Value::String)
    } else {
        let end = rest.find(|c: char| !c.is_ascii_digit() && !"+-.e".contains(c)).unwrap_or(rest.len());
        let (number, after) = rest.split_at_checked(end)?;
        *rest = after;
        // A number stays text, and so keeps its last zeros.
        number.parse::<f64>().is_ok().then(|| number.into())
    }
}

fn take_token(rest: &mut &str, token: &str) -> bool {
    *rest = rest.trim_start();
    skip(rest, token)
}

fn take_string(rest: &mut &str) -> Option<String> {
    let mut chars = rest.chars();
    let quote = chars.next()?;
    let mut text = String::new();
    loop {
        match chars.next()? {
            c if c == quote => break,
            '\\' => match chars.next()? {
                'n' => text.push('\n'),
                't' => text.push('\t'),
                'r' => text.push('\r'),
                c @ ('\\' | '\'' | '"') => text.push(c),
                c @ ('x' | 'u') => {
                    let digits: String = chars.by_ref().take(if c == 'x' { 2 } else { 4 }).collect();
                    text.push(char::from_u32(u32::from_str_radix(&digits, 16).ok()?)?);
                }
                c => text.extend(['\\', c]),
            },
            c => text.push(c),
        }
    }
    *rest = chars.as_str();
    Some(text)
}
