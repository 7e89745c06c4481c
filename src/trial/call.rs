//! One request to a model.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{CallKey, identity};
use crate::model::{BRIEF, Message, ModelSpec, Request, Thinking};

/// The sampling parameters that pass unchanged from a set-up to its variant, and from there to every call.
///
/// The serialised form is part of a variant's id, so a new field must be skipped while it has its default.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sampling {
    pub top_p: f64,
}

impl Default for Sampling {
    fn default() -> Self {
        Self { top_p: 1.0 }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub model: ModelSpec,
    pub messages: Vec<Message>,
    pub temperature: f64,
    pub sampling: Sampling,
    pub max_tokens: u32,
    pub schema: Option<Value>,
    /// Whether the call asks for the likeliest first tokens.
    pub probabilities: bool,
    /// See [`Request::stops_loops`].
    pub stops_loops: bool,
    pub thinking: Thinking,
    /// What the user's own `thinking` table gives for that level, without secrets.
    pub thinking_fields: Option<Map<String, Value>>,
    /// The request fields that the user's server table adds, without secrets.
    pub body: Map<String, Value>,
    pub seed: u64,
    pub sample: u32,
    /// Which of a stage's parallel calls this is.
    pub draw: u32,
    /// Zero, unless the stage has been rolled again.
    pub roll: u32,
}

impl Call {
    pub fn key(&self) -> CallKey {
        identity::call(self)
    }

    pub fn request(&self, key: CallKey) -> Request {
        let Sampling { top_p } = self.sampling;
        Request {
            messages: self.messages.clone(),
            temperature: self.temperature,
            top_p,
            max_tokens: self.max_tokens,
            seed: key.seed(),
            schema: self.schema.clone(),
            probabilities: self.probabilities,
            stops_loops: self.stops_loops,
            thinking: self.thinking,
            thinking_fields: self.thinking_fields.clone(),
            body: self.body.clone(),
        }
    }

    /// The highest cap that can be sent. A call for probabilities gets a higher cap if the server needs it.
    pub fn most_tokens(&self) -> u32 {
        if self.probabilities { self.max_tokens.max(BRIEF) } else { self.max_tokens }
    }

    /// Estimates the prompt's tokens, at four bytes a token.
    pub fn estimated_prompt_tokens(&self) -> u32 {
        let bytes: usize = self.messages.iter().map(|message| message.content.len()).sum();
        u32::try_from(bytes.div_ceil(4)).unwrap_or(u32::MAX)
    }
}
