//! What goes to a model and what comes back. The serialised forms are part of the store's format.

use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::Thinking;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    System,
    User,
    Assistant,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Message {
    pub role: Role,
    pub content: String,
}

impl Message {
    /// The start of the reply, where `messages` end with one for the model to go on from.
    pub fn prefill(messages: &[Self]) -> Option<&str> {
        messages.last().filter(|last| last.role == Role::Assistant).map(|last| last.content.as_str())
    }
}

/// The cap of a call that is to give an answer and nothing else.
pub const BRIEF: u32 = 48;

/// The adaptation of a call whose [prefill](Message::prefill) was sent as a whole turn.
pub const NO_PREFILL: &str = "the server has no prefill, so the model was shown the text and asked to go on";

/// The adaptation of a call for probabilities whose tokens all went on thinking that the server does not show.
pub(super) const THOUGHT_UNSEEN: &str = "the model spent its tokens on thinking that the server hides";

/// The adaptation that marks a [refused prompt](Completion::refused).
const DID_NOT_FIT: &str = "the prompt did not fit the window, so there is no reply";

/// The cap of a one-token call on a server that refuses so low a cap, or gives nothing under it.
pub(super) const FEW_TOKENS: u32 = 16;

/// How many of the likeliest tokens a call with `probabilities` gets.
pub const TOP_TOKENS: usize = 20;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Request {
    pub messages: Vec<Message>,
    /// Zero asks for greedy decoding.
    pub temperature: f64,
    pub top_p: f64,
    /// The cap on new tokens. It yields to the model's window.
    pub max_tokens: u32,
    /// Below 2^31.
    pub seed: u32,
    /// A JSON schema for the reply, enforced where the model can.
    pub schema: Option<serde_json::Value>,
    /// Asks for the likeliest first tokens, where the server gives them.
    pub probabilities: bool,
    /// The reply is cut off once it repeats itself. A trial's own replies are not, as they are the object of study.
    pub stops_loops: bool,
    pub thinking: Thinking,
    /// What asks for `thinking`, in place of the fields of the server's preset.
    pub thinking_fields: Option<super::Fields>,
    /// Further request fields, over those of the server's preset.
    pub body: serde_json::Map<String, serde_json::Value>,
}

impl Request {
    /// One token need not be text, and a reply that is given may need no more.
    pub(super) fn may_be_blank(&self) -> bool {
        self.probabilities || Message::prefill(&self.messages).is_some()
    }
}

/// What a call reports while it runs.
#[derive(Clone, Debug, PartialEq)]
pub enum Progress<'a> {
    Reply(&'a str),
    Reasoning(&'a str),
    /// Forget the text so far: the stream starts again, or what looked like a reply was reasoning.
    Restart,
    /// Why no text is arriving. It holds until the next text or status.
    Status(Status),
}

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(not(feature = "builtin"), allow(dead_code, reason = "only the engine downloads and reads"))]
pub enum Status {
    /// The request is on its way, or the server has yet to write.
    Waiting,
    Downloading {
        what: String,
        done: u64,
        total: Option<u64>,
    },
    /// The model is being loaded; the text says what is going on.
    Loading(String),
    ReadingPrompt {
        done: u32,
        total: u32,
    },
    Retrying {
        at: Instant,
        attempt: u32,
        cause: String,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Finish {
    #[default]
    Complete,
    /// Stopped by the token cap or the window.
    CutOff,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    pub prompt_tokens: u32,
    pub completion_tokens: u32,
    /// The server gave no counts, so these are estimates.
    pub estimated: bool,
}

/// A finished reply, as the model sent it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Completion {
    pub reply: String,
    pub reasoning: String,
    pub finish: Finish,
    pub usage: Usage,
    /// In dollars: zero on this machine, `None` where the price is unknown.
    pub cost: Option<f64>,
    /// The name that the server gave the model.
    pub reported_model: Option<String>,
    /// The parameters really sent, without the messages and any secret.
    pub sent: serde_json::Value,
    /// Each way in which `sent` or the server's reply departs from the request, as a short sentence.
    pub adaptations: Vec<String>,
    /// The likeliest first tokens with their probabilities, if they were asked for and given.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub top_tokens: Vec<(String, f64)>,
}

impl Completion {
    /// Stands for the reply to a prompt that earlier replies made too long. `window` is the server's setting.
    pub fn refused(window: Option<u32>) -> Self {
        Self {
            finish: Finish::CutOff,
            cost: Some(0.0),
            sent: serde_json::json!({ "window": window }),
            adaptations: vec![DID_NOT_FIT.into()],
            ..Self::default()
        }
    }

    pub fn was_refused(&self) -> bool {
        self.adaptations.iter().any(|words| words == DID_NOT_FIT)
    }

    /// For a refused prompt: whether the server's `window` setting was then unset, or lower than this.
    pub fn was_refused_below(&self, window: u32) -> bool {
        self.sent["window"].as_u64().is_none_or(|then| then < u64::from(window))
    }

    /// With the [prefill](Message::prefill) of `messages` put before the reply, unless the model repeated it.
    pub fn joined_to(mut self, messages: &[Message]) -> Self {
        if let Some(start) = Message::prefill(messages).filter(|start| !self.reply.starts_with(start)) {
            // A model that was asked to go on begins afresh, and some servers trim the space before a sentence.
            let was_asked = self.adaptations.iter().any(|words| words == NO_PREFILL);
            let opens_sentence =
                start.ends_with(['.', '!', '?']) && self.reply.starts_with(char::is_uppercase);
            let lacks_space =
                opens_sentence || was_asked && self.reply.starts_with(|c: char| !c.is_whitespace());
            self.reply = format!("{start}{}{}", if lacks_space { " " } else { "" }, self.reply);
        }
        self
    }

    /// It has no text, beside any thinking.
    pub fn is_blank(&self) -> bool {
        self.reply.trim().is_empty()
    }

    /// Whether it shows thinking, or is known to hide some.
    pub fn has_thought(&self) -> bool {
        !self.reasoning.trim().is_empty() || self.adaptations.iter().any(|words| words == THOUGHT_UNSEEN)
    }

    /// For a call that asked for probabilities: whether none came, with no thinking to account for that.
    pub fn lacks_probabilities(&self) -> bool {
        self.top_tokens.is_empty() && !self.has_thought()
    }

    /// It was cut off for repeating itself.
    pub fn has_looped(&self) -> bool {
        self.adaptations.iter().any(|words| words == super::repeats::REPEATED_ITSELF)
    }

    /// Its adaptations, without the size of a cap that was fitted to its own prompt.
    pub fn kinds_of_adaptation(&self) -> impl Iterator<Item = String> {
        self.adaptations.iter().map(|words| match words.split_once(" to fit ") {
            Some((_, limit)) => format!("the token cap was lowered to fit {limit}"),
            None => words.clone(),
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// This call failed; others may pass.
    Call,
    /// Every call to this model will fail: a bad key, no credit, no such model, nothing listening.
    Fatal,
    /// The meter allowed no further attempt.
    Budget,
}

/// The message names the thing, the cause and the next step, and never holds a key.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct ModelError {
    pub kind: ErrorKind,
    pub message: String,
    /// The fault lies in this request or its reply, so another try would end the same way.
    pub is_lasting: bool,
    /// Set where the prompt does not fit the window.
    pub too_long: Option<TooLong>,
}

/// The sizes of a prompt and of the window that it does not fit, in tokens, as far as they are known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TooLong {
    pub prompt: Option<u32>,
    pub window: Option<u32>,
}

impl ModelError {
    pub fn call(message: impl Into<String>) -> Self {
        Self { kind: ErrorKind::Call, message: message.into(), is_lasting: false, too_long: None }
    }

    pub fn fatal(message: impl Into<String>) -> Self {
        Self { kind: ErrorKind::Fatal, message: message.into(), is_lasting: false, too_long: None }
    }
}
