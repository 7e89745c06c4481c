//! A named call in a method.

use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::CallKey;
use crate::model::{Completion, Finish, Message, ModelSpec, Status};
use crate::prompt::PromptName;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct StageId {
    pub prompt: PromptName,
    /// Counts the calls that a trial makes from one prompt.
    pub draw: u32,
}

impl From<PromptName> for StageId {
    fn from(prompt: PromptName) -> Self {
        Self { prompt, draw: 0 }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum StageState {
    /// Only looked up, and not in the store.
    Missing,
    Queued,
    Waiting(Status),
    Streaming {
        since: Instant,
    },
    Done {
        reused: bool,
        /// From the first text to the last.
        seconds: f64,
    },
    /// The text is the user's.
    Edited,
    Failed(String),
    Cancelled,
}

/// What a method made of a stage. Part of the store's format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mark {
    /// A candidate's standing, such as `3 votes`.
    Candidate {
        standing: String,
        kept: bool,
    },
    /// What a vote or a score said about a candidate.
    Opinion {
        on: StageId,
        says: String,
    },
    Unreadable,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Stage {
    pub id: StageId,
    pub model: ModelSpec,
    pub messages: Vec<Message>,
    /// Set once the call is in the store, or has been looked up there.
    pub key: Option<CallKey>,
    /// Its texts grow while the stage streams.
    pub completion: Completion,
    pub state: StageState,
    pub mark: Option<Mark>,
}

impl Stage {
    pub fn new(id: StageId, model: ModelSpec, messages: Vec<Message>, state: StageState) -> Self {
        Self { id, model, messages, key: None, completion: Completion::default(), state, mark: None }
    }

    pub fn reply(&self) -> &str {
        &self.completion.reply
    }

    /// The last message sent.
    pub fn prompt(&self) -> &str {
        self.messages.last().map_or("", |message| &message.content)
    }

    pub fn is_finished(&self) -> bool {
        matches!(self.state, StageState::Done { .. } | StageState::Edited)
    }

    pub fn is_running(&self) -> bool {
        matches!(self.state, StageState::Queued | StageState::Waiting(_) | StageState::Streaming { .. })
    }

    pub fn is_cut_off(&self) -> bool {
        self.completion.finish == Finish::CutOff
    }
}
