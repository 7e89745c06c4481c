//! The filter `tojson` as chat templates know it: Python's `json.dumps`, which escapes no HTML.

use minijinja::value::Kwargs;
use minijinja::{Error, ErrorKind};
use serde_json::Value;

struct Layout {
    indent: Option<usize>,
    between_items: String,
    after_key: String,
}

pub fn tojson(value: &minijinja::Value, options: Kwargs) -> Result<String, Error> {
    let mut value = serde_json::to_value(value)
        .map_err(|error| Error::new(ErrorKind::InvalidOperation, error.to_string()))?;
    if options.get::<Option<bool>>("sort_keys")? == Some(true) {
        value.sort_all_objects();
    }
    let indent: Option<usize> = options.get("indent")?;
    let separators: Option<Vec<String>> = options.get("separators")?;
    let (between_items, after_key) = match separators.as_deref() {
        Some([between_items, after_key]) => (between_items.clone(), after_key.clone()),
        _ => (if indent.is_some() { "," } else { ", " }.into(), ": ".into()),
    };
    let text = Layout { indent, between_items, after_key }.write(&value, 0);
    if options.get::<Option<bool>>("ensure_ascii")? != Some(true) {
        return Ok(text);
    }
    let escape = |unit: u16| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii() => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    Ok(text.encode_utf16().map(escape).collect())
}

impl Layout {
    fn write(&self, value: &Value, depth: usize) -> String {
        let inner = |value| self.write(value, depth + 1);
        let field =
            |(key, value): (&String, _)| format!("{}{}{}", Value::from(&**key), self.after_key, inner(value));
        let (open, items, close): (_, Vec<String>, _) = match value {
            Value::Array(items) if !items.is_empty() => ('[', items.iter().map(inner).collect(), ']'),
            Value::Object(fields) if !fields.is_empty() => ('{', fields.iter().map(field).collect(), '}'),
            _ => return value.to_string(),
        };
        let new_line = |depth: usize| match self.indent {
            Some(indent) => format!("\n{}", " ".repeat(indent * depth)),
            None => String::new(),
        };
        let items = items.join(&format!("{}{}", self.between_items, new_line(depth + 1)));
        format!("{open}{}{items}{}{close}", new_line(depth + 1), new_line(depth))
    }
}
