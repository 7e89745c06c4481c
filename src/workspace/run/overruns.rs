//! Stores the ways in which a model's requests have cost more than their worst cases, so that no later budget
//! has to pay to learn them again.

use serde::{Deserialize, Serialize};

use super::Engine;
use super::worst_case::Overruns;
use crate::model::{ModelSpec, Price};
use crate::workspace::store::StoreError;

#[derive(Default, Serialize, Deserialize)]
struct SavedOverruns {
    overruns: Overruns,
    /// The `token-field` setting under which the overruns were seen. With another, the server may obey the cap.
    token_field: Option<String>,
}

fn key(model: &ModelSpec) -> String {
    format!("overruns {model}")
}

impl Engine {
    fn saved_overruns(&self, model: &ModelSpec) -> Result<Overruns, StoreError> {
        let SavedOverruns { mut overruns, token_field } = self.store.recall(&key(model))?.unwrap_or_default();
        if token_field != self.models.token_field_setting(model) {
            overruns.uncapped_reply = 0;
        }
        Ok(overruns)
    }

    /// What earlier processes have seen of `model`, as far as today's settings do not account for it.
    pub(super) fn earlier_overruns(&self, model: &ModelSpec, price: Price) -> Result<Overruns, StoreError> {
        let mut overruns = self.saved_overruns(model)?;
        overruns.overcharge = overruns.overcharge.filter(|earlier| earlier.exceeds(price));
        Ok(overruns)
    }

    /// Adds what this process has seen of `model` to what is stored.
    pub(super) fn save_overruns(&self, model: &ModelSpec) -> Result<(), StoreError> {
        let saved = self.saved_overruns(model)?;
        let Some(overruns) = self.budget.overruns_with(model, saved) else { return Ok(()) };
        // They are compared as JSON, which leaves out the fields that are not stored.
        if serde_json::json!(overruns) == serde_json::json!(saved) {
            return Ok(());
        }
        let token_field = self.models.token_field_setting(model);
        self.store.remember(&key(model), &SavedOverruns { overruns, token_field })
    }
}
