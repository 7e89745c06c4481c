//! What one JSON object of a stream says, whatever its protocol.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::Value;

use super::ReportedUsage;

/// A text that the object lacks is empty. The rare parts are boxed, as moving them showed in profiles.
#[derive(Default)]
pub struct Chunk<'a> {
    pub content: JsonText<'a>,
    pub reasoning: JsonText<'a>,
    /// The name that the server gives the model.
    pub model: JsonText<'a>,
    pub finish_reason: JsonText<'a>,
    pub usage: Option<Box<ReportedUsage>>,
    /// The server's report of a failure.
    pub error: Option<Box<Value>>,
    /// Nothing follows this chunk.
    pub is_last: bool,
}

impl Chunk<'_> {
    pub fn is_only_content(&self) -> bool {
        self.reasoning.is_empty() && self.usage.is_none() && self.finish_reason.is_empty() && !self.is_last
    }
}

/// A JSON string, borrowed unless it has escapes. A `null` reads as an empty text.
#[derive(Default, Deserialize)]
pub struct JsonText<'a>(#[serde(borrow)] Option<Borrowed<'a>>);

/// serde borrows a `Cow` only where it is a field's whole type, not inside an `Option`.
#[derive(Deserialize)]
struct Borrowed<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'a> JsonText<'a> {
    pub fn new(text: impl Into<Cow<'a, str>>) -> Self {
        Self(Some(Borrowed(text.into())))
    }

    /// Returns this text, or `other` if this is empty.
    pub fn or(self, other: Self) -> Self {
        if self.is_empty() { other } else { self }
    }
}

impl std::ops::Deref for JsonText<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        match &self.0 {
            Some(Borrowed(text)) => text,
            None => "",
        }
    }
}
