//! Lists and maps as Python prints them, which is how pandas and `datasets` save them in a CSV cell.

use serde_json::Value;

/// Lists of options nest no deeper; the bound keeps the stack small.
const DEEPEST: usize = 4;

/// The list or map that a cell spells out.
pub fn json_or_python(text: &str) -> Option<Value> {
    text.starts_with(['[', '{']).then(|| serde_json::from_str(text).ok().or_else(|| parse(text)))?
}

fn parse(text: &str) -> Option<Value> {
    let mut rest = text;
    let value = value(&mut rest, 0)?;
    rest.trim().is_empty().then_some(value)
}

fn value(rest: &mut &str, depth: usize) -> Option<Value> {
    if depth > DEEPEST {
        return None;
    }
    if eat(rest, "array(") {
        let list = value(rest, depth + 1)?;
        *rest = rest.split_once(')')?.1;
        Some(list)
    } else if eat(rest, "[") {
        let mut items = Vec::new();
        while !eat(rest, "]") {
            items.push(value(rest, depth + 1)?);
            // NumPy leaves the commas out.
            eat(rest, ",");
        }
        Some(Value::Array(items))
    } else if eat(rest, "{") {
        let mut map = serde_json::Map::new();
        while !eat(rest, "}") {
            let key = super::table::scalar(&value(rest, depth + 1)?)?;
            eat(rest, ":").then_some(())?;
            map.insert(key, value(rest, depth + 1)?);
            eat(rest, ",");
        }
        Some(Value::Object(map))
    } else if rest.starts_with(['\'', '"']) {
        string(rest).map(Value::String)
    } else {
        let end = rest.find(|c: char| !c.is_ascii_digit() && !"+-.e".contains(c)).unwrap_or(rest.len());
        let (number, after) = rest.split_at_checked(end)?;
        *rest = after;
        number.parse::<f64>().ok().map(|_| number.into())
    }
}

fn eat(rest: &mut &str, token: &str) -> bool {
    *rest = rest.trim_start();
    rest.strip_prefix(token).map(|after| *rest = after).is_some()
}

fn string(rest: &mut &str) -> Option<String> {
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
