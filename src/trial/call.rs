//! One request to a model, and its key.

use super::{CallKey, Digest};
use crate::model::{Message, ModelSpec, Request};

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub model: ModelSpec,
    pub messages: Vec<Message>,
    pub temperature: f64,
    pub top_p: f64,
    pub max_tokens: u32,
    pub schema: Option<serde_json::Value>,
    pub seed: u64,
    pub sample: u32,
    /// Which of a stage's parallel calls this is.
    pub draw: u32,
    /// Zero, unless the stage has been rolled again.
    pub roll: u32,
}

impl Call {
    pub fn key(&self) -> CallKey {
        // Taken apart so that a new field cannot be left out of the key.
        let Self { model, messages, temperature, top_p, max_tokens, schema, seed, sample, draw, roll } = self;
        let sampling = (temperature, top_p, max_tokens, schema);
        CallKey(Digest::of(&(model.server(), model.model(), messages, sampling, seed, sample, draw, roll)))
    }

    pub fn request(&self, key: CallKey) -> Request {
        Request {
            messages: self.messages.clone(),
            temperature: self.temperature,
            top_p: self.top_p,
            max_tokens: self.max_tokens,
            seed: key.seed(),
            schema: self.schema.clone(),
        }
    }

    /// At about four bytes a token.
    pub fn estimated_prompt_tokens(&self) -> u32 {
        let bytes: usize = self.messages.iter().map(|message| message.content.len()).sum();
        u32::try_from(bytes.div_ceil(4)).unwrap_or(u32::MAX)
    }
}
