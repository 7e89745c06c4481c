//! The list of the models that the user has named, which are the only models that may be called.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Result, Store};
use crate::model::{Fields, ModelSpec};

const NAMED_MODELS: &str = "named-models";

/// The models that the user has named, and the request fields that their settings have given them.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Named {
    pub models: BTreeSet<ModelSpec>,
    pub fields: Vec<NamedFields>,
}

/// What a server's table adds to a call.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct NamedFields {
    server: String,
    body: Fields,
    thinking: Option<Fields>,
}

impl NamedFields {
    pub fn new(model: &ModelSpec, body: Fields, thinking: Option<Fields>) -> Self {
        Self { server: model.server().to_owned(), body, thinking }
    }
}

impl Named {
    /// Adds `model` with this `body`, both with and without the `thinking` fields.
    pub fn add(&mut self, model: &ModelSpec, body: Fields, thinking: Option<Fields>) {
        let fields =
            vec![NamedFields::new(model, body.clone(), None), NamedFields::new(model, body, thinking)];
        self.extend(Self { models: BTreeSet::from([model.clone()]), fields });
    }

    pub fn extend(&mut self, more: Self) {
        self.models.extend(more.models);
        for fields in more.fields {
            if !self.fields.contains(&fields) {
                self.fields.push(fields);
            }
        }
    }
}

impl Store {
    pub fn named_models(&self) -> Result<Named> {
        Ok(self.recall(NAMED_MODELS)?.unwrap_or_default())
    }

    /// Writes only if `more` has something new.
    pub fn add_named_models(&self, more: Named) -> Result<()> {
        let known = self.named_models()?;
        let mut all = known.clone();
        all.extend(more);
        if all == known { Ok(()) } else { self.remember(NAMED_MODELS, &all) }
    }
}
