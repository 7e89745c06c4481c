//! A candidate: a wording that may race the one in force. The serialised form is part of the store's format.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::Digest;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Candidate {
    pub name: String,
    pub wording: String,
    /// The model that proposed the wording. `None` for the user's own.
    pub proposer: Option<String>,
    /// Why the proposer expects the wording to help.
    pub reason: String,
    /// Whether the candidate takes part in the race.
    pub is_entered: bool,
    /// The [content](super::identity::content) of the questions that the wording was written from. No verdict may rest on them.
    pub seen: BTreeSet<Digest>,
    /// The questions on which the wording was run before its first race. The race rolls them afresh.
    pub run_before: BTreeSet<Digest>,
    /// The most candidates in any of its races, itself included, so that racing it alone later gains nothing.
    /// Zero until it has raced.
    pub rivals: usize,
}
