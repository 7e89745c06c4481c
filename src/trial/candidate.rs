//! A wording that may race the one in force. The serialised form is part of the store's format.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::Digest;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Candidate {
    pub name: String,
    pub wording: String,
    /// The model that proposed it. `None` for the user's own.
    pub proposer: Option<String>,
    /// The proposer's.
    pub reason: String,
    /// It takes part in the race.
    pub is_entered: bool,
    /// The [content](super::identity::content) of the questions that it was written from, on which no verdict may rest.
    pub seen: BTreeSet<Digest>,
    /// Those on which it had been run before it first raced, and so is rolled afresh.
    pub run_before: BTreeSet<Digest>,
    /// The most candidates that a race of its has had, itself included. Racing it alone does not undo that.
    /// Zero until it has raced.
    pub rivals: usize,
}
