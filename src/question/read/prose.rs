//! The text of a question or a passage that comes in parts.

use serde_json::Value;

use super::field::{Field, key};
use super::literal;
use super::table::scalar;

/// The text of chat messages, or `None` if the cell holds something else. A closing reply is left out, since
/// it gives the answer away.
pub fn of_chat(cell: &Value) -> Option<Result<String, String>> {
    let parsed = cell.as_str().filter(|text| text.starts_with("[{")).and_then(literal::json_or_python);
    let mut messages = parsed.as_ref().unwrap_or(cell).as_array()?.as_slice();
    messages.iter().all(|message| message["role"].is_string()).then_some(())?;
    let is_reply = |message: &Value| message["role"] == "assistant" || message["name"] == "example_assistant";
    if let [asked @ .., last] = messages
        && is_reply(last)
    {
        messages = asked;
    }
    if messages.iter().any(is_reply) {
        return Some(Err("the question is a conversation of several turns; keep only the last".into()));
    }
    let text = joined(messages.iter().map(|message| &message["content"]));
    Some(
        text.ok_or_else(|| {
            "a message holds more than text, such as an image, which no model is shown".into()
        }),
    )
}

/// A text, a list of paragraphs, or an object with one of these under a name such as "text".
pub fn of_parts(cell: &Value) -> Option<String> {
    match cell {
        Value::Array(parts) => joined(parts),
        Value::Object(map) => of_parts(map.iter().find(|(name, _)| Field::Passage.answers_to(&key(name)))?.1),
        _ => scalar(cell).map(|text| text.trim().to_owned()),
    }
}

fn joined<'a>(parts: impl IntoIterator<Item = &'a Value>) -> Option<String> {
    let mut texts = parts.into_iter().map(of_parts).collect::<Option<Vec<_>>>()?;
    texts.retain(|text| !text.is_empty());
    Some(texts.join("\n\n"))
}
