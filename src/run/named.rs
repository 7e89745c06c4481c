//! The models that the user has named. No other is called, so a file never chooses whom the user pays.

use std::collections::BTreeSet;
use std::sync::Mutex;

use super::lock;
use crate::method::judge;
use crate::model::{ModelSpec, is_set_by_each_call};
use crate::trial::Call;

/// Why `model` is not called, and how `flag` would name it or another.
pub fn unnamed_refusal(model: &ModelSpec, flag: &str) -> String {
    format!(
        "{model} is not called, as only imported results name it; choose a model with {flag} MODEL, or this one \
         with {flag} {model}"
    )
}

#[derive(Default)]
pub struct NamedModels(Mutex<BTreeSet<ModelSpec>>);

impl NamedModels {
    pub fn add(&self, models: impl IntoIterator<Item = ModelSpec>) {
        lock(&self.0).extend(models);
    }

    pub fn has(&self, model: &ModelSpec) -> bool {
        lock(&self.0).contains(model)
    }

    pub fn all(&self) -> BTreeSet<ModelSpec> {
        lock(&self.0).clone()
    }

    /// Whether `call` may be made. The error says why not, and what to type.
    pub fn check(&self, call: &Call) -> Result<(), String> {
        let model = &call.model;
        if !self.has(model) {
            let flag = match (judge::is_its(call), &call.schema) {
                (true, _) => "--judge",
                (false, Some(_)) => "--analyst",
                (false, None) => "--model",
            };
            return Err(unnamed_refusal(model, flag));
        }
        // The settings refuse such a field, so it came in a file. It could put another model in this one's place.
        match call.body.keys().find(|field| is_set_by_each_call(field)) {
            Some(field) => Err(format!(
                "{model} is not called, as this variant's `body` sets `{field}`; run a variant of your own with --model {model}"
            )),
            None => Ok(()),
        }
    }
}
