//! A call as formats 1 to 3 store it, and its key.

use rusqlite::Result;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::today::secrets;
use super::{Db, Digest, Fields, digest};
use crate::workspace::store::columns::json;

/// `SERVER:MODEL` or `MODEL@URL`.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Model(pub String);

impl Model {
    fn server_and_name(&self) -> (&str, &str) {
        if let Some((before_host, _)) = self.0.split_once("://")
            && let Some((name, _scheme)) = before_host.rsplit_once('@')
        {
            return (&self.0[name.len() + 1..], name);
        }
        self.0.split_once(':').unwrap_or((&self.0, ""))
    }

    /// The server's name, or its URL if it has none.
    pub(super) fn server(&self) -> &str {
        self.server_and_name().0
    }

    pub(super) fn without_secrets(&self) -> Self {
        Self(secrets::without_in_urls(&self.0))
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Message {
    role: String,
    content: String,
}

/// The part of the column `completion` that migrations read.
#[derive(Deserialize)]
pub struct Reply {
    #[serde(rename = "reply")]
    pub text: String,
    /// The request's fields, without its messages.
    pub sent: Value,
    pub adaptations: Vec<String>,
}

/// A row of `calls`.
pub struct CallRow {
    pub key: Digest,
    pub model: Model,
    pub messages: Vec<Message>,
    pub reply: Reply,
}

impl CallRow {
    pub fn load(db: &Db, key: Digest) -> Result<Option<Self>> {
        let sql = "SELECT model, messages, completion, rowid FROM calls WHERE key = ?";
        db.intact_row("calls", sql, [key], |row| {
            Ok(Self { key, model: json(row, 0)?, messages: json(row, 1)?, reply: json(row, 2)? })
        })
    }

    /// The reply's text, after the start that the model was given to go on from, if any.
    pub fn whole_text(&self) -> String {
        const NO_PREFILL: &str =
            "the server has no prefill, so the model was shown the text and asked to go on";
        let text = &self.reply.text;
        let start = match self.messages.last() {
            Some(last) if last.role == "assistant" && !text.starts_with(&last.content) => &last.content,
            _ => return text.clone(),
        };
        let opens_sentence = start.ends_with(['.', '!', '?']) && text.starts_with(char::is_uppercase);
        let began_afresh = self.reply.adaptations.iter().any(|words| words == NO_PREFILL)
            && text.starts_with(|c: char| !c.is_whitespace());
        if opens_sentence || began_afresh { format!("{start} {text}") } else { format!("{start}{text}") }
    }
}

/// All that a call's key is made of.
#[derive(Clone, Default)]
pub struct OldCall {
    pub model: Model,
    pub messages: Vec<Message>,
    pub temperature: f64,
    pub top_p: f64,
    pub max_tokens: u32,
    pub schema: Option<Value>,
    pub probabilities: bool,
    /// The level, unless that is the default.
    pub thinking: Option<String>,
    /// Part of the key from format 3 on.
    pub thinking_fields: Option<Fields>,
    pub body: Fields,
    pub seed: u64,
    pub sample: u32,
    pub draw: u32,
    pub roll: u32,
}

impl OldCall {
    pub fn key(&self) -> Digest {
        let (server, name) = self.model.server_and_name();
        let sampling = (self.temperature, self.top_p, self.max_tokens, &self.schema);
        let mut key =
            digest(&(server, name, &self.messages, sampling, self.seed, self.sample, self.draw, self.roll));
        if let Some(level) = &self.thinking {
            key = digest(&(key, "thinking", level));
        }
        if let Some(fields) = &self.thinking_fields {
            key = digest(&(key, "thinking fields", fields));
        }
        if self.probabilities {
            key = digest(&(key, "probabilities"));
        }
        key_with_body(key, &self.body)
    }
}

/// The key of a call with `body`, given its key without one.
pub fn key_with_body(key: Digest, body: &Fields) -> Digest {
    if body.is_empty() { key } else { digest(&(key, body)) }
}

/// Whether a request field comes from the call itself, so that no `body` can have it.
pub fn is_set_by_each_call(field: &str) -> bool {
    let fields = "model messages stream n temperature top_p seed max_tokens max_completion_tokens num_predict \
                  response_format format";
    fields.split(' ').any(|listed| listed == field)
}
