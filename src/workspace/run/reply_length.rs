//! How long the replies that are not written yet will be.

use std::collections::HashMap;

use crate::model::ModelSpec;
use crate::trial::Variant;
use crate::workspace::store::{Store, StoreError};

/// The length that is assumed for a model's replies, until the store has some.
const ASSUMED_TOKENS: f64 = 500.0;

/// The range of a guess: from a model that gives little but its answer, to one that thinks at length.
const FEWEST_TOKENS: f64 = 50.0;
const MOST_TOKENS: f64 = 4000.0;

/// Fewer trials of a method say too little about its replies.
const FEWEST_TRIALS: usize = 3;

/// The mean tokens of a reply. The three are the same where stored replies of the same kind show the length.
#[derive(Clone, Copy)]
pub struct ReplyLength {
    pub low: f64,
    pub likely: f64,
    pub high: f64,
}

impl ReplyLength {
    fn known(tokens: f64) -> Self {
        Self { low: tokens, likely: tokens, high: tokens }
    }

    fn guessed(likely: f64) -> Self {
        Self { low: FEWEST_TOKENS.min(likely), likely, high: MOST_TOKENS.max(likely) }
    }
}

/// What decides the length of a trial's replies more than its question does.
#[derive(PartialEq, Eq, Hash)]
struct MethodKey {
    method: String,
    solver: ModelSpec,
    thinking: &'static str,
}

/// Looks each length up once.
#[derive(Default)]
pub struct ReplyLengths(HashMap<(ModelSpec, Option<MethodKey>), ReplyLength>);

impl ReplyLengths {
    /// The length of `model`'s replies in a trial of `variant`, or without one in any other call.
    pub fn of(
        &mut self,
        store: &Store,
        model: &ModelSpec,
        variant: Option<&Variant>,
    ) -> Result<ReplyLength, StoreError> {
        let method = variant.map(|variant| MethodKey {
            method: variant.method.name.clone(),
            solver: variant.solver.clone(),
            thinking: variant.thinking.name(),
        });
        let key = (model.clone(), method);
        if let Some(&known) = self.0.get(&key) {
            return Ok(known);
        }
        let of_trials = variant.map(|variant| store.reply_tokens_of_trials(model, variant)).transpose()?;
        let length = match (of_trials, store.typical_reply_tokens(model)?) {
            (Some(means), _) if means.len() >= FEWEST_TRIALS => {
                ReplyLength::known(means.iter().sum::<f64>() / means.len() as f64)
            }
            (None, Some(tokens)) => ReplyLength::known(tokens),
            // Another method's replies may be of quite another length.
            (_, tokens) => ReplyLength::guessed(tokens.unwrap_or(ASSUMED_TOKENS)),
        };
        self.0.insert(key, length);
        Ok(length)
    }
}
