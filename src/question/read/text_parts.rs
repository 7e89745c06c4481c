//! The text of a question or a passage that comes in parts.

use serde_json::Value;

use super::error::RowProblem;
use super::field::{Field, header_key};
use super::literal;
use super::table::scalar_text;

/// The text of a cell of chat messages, or `None` if the cell holds something else. A closing reply is left out,
/// since it gives the answer away.
pub fn of_chat(cell: &Value) -> Result<Option<String>, RowProblem> {
    let parsed = cell.as_str().filter(|text| text.starts_with("[{")).and_then(literal::json_or_python);
    let messages = match parsed.as_ref().unwrap_or(cell) {
        Value::Array(items) if items.iter().all(|item| item["role"].is_string()) => items,
        _ => return Ok(None),
    };
    let is_reply = |message: &Value| message["role"] == "assistant" || message["name"] == "example_assistant";
    let asked = match messages.as_slice() {
        [asked @ .., last] if is_reply(last) => asked,
        all => all,
    };
    if asked.iter().any(is_reply) {
        return Err(RowProblem::SeveralTurns);
    }
    joined(asked.iter().map(|message| &message["content"])).map(Some).ok_or(RowProblem::MessageNotText)
}

/// The text of a cell that holds a text, a list of paragraphs, or an object with either under a name such as "text".
pub fn of_parts(cell: &Value) -> Option<String> {
    match cell {
        Value::Array(parts) => joined(parts),
        Value::Object(map) => {
            of_parts(map.iter().find(|(name, _)| Field::Passage.has_key(&header_key(name)))?.1)
        }
        _ => scalar_text(cell).map(|text| text.trim().to_owned()),
    }
}

fn joined<'a>(parts: impl IntoIterator<Item = &'a Value>) -> Option<String> {
    let mut texts = parts.into_iter().map(of_parts).collect::<Option<Vec<_>>>()?;
    texts.retain(|text| !text.is_empty());
    Some(texts.join("\n\n"))
}
