//! The models and request fields that the user has named. No others are sent, so a file never chooses whom the
//! user pays.

use std::sync::Mutex;

use serde_json::json;

use super::budget::settings_table;
use super::lock;
use crate::method::judge;
use crate::model::ModelSpec;
use crate::trial::Call;
use crate::workspace::store::{Named, NamedFields};

/// Why `model` is not called, and how to name it. Not every command takes the `flag` of its role.
pub fn unnamed_refusal(model: &ModelSpec, flag: &str) -> String {
    let by_flag = match flag {
        "--model" => String::new(),
        _ => format!("; a command that takes {flag} also accepts {flag} {model}, or another model"),
    };
    format!(
        "{model} is not called, as it may have come from imported results alone; to allow it, put \
         `model = {}` in the settings, or use it once in `sot run QUESTIONS --model {model}`{by_flag}",
        json!(model)
    )
}

#[derive(Default)]
pub struct NamedModels(Mutex<Named>);

impl NamedModels {
    pub fn add(&self, more: Named) {
        lock(&self.0).extend(more);
    }

    pub fn has(&self, model: &ModelSpec) -> bool {
        lock(&self.0).models.contains(model)
    }

    pub fn all(&self) -> Named {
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
        // A field can send the call to another model, another host or a dearer tier.
        let fields = NamedFields::new(model, call.body.clone(), call.thinking_fields.clone());
        if lock(&self.0).fields.contains(&fields) {
            return Ok(());
        }
        let mut wanted = format!("the `body` {}", json!(call.body));
        if let Some(thinking) = &call.thinking_fields {
            wanted += &format!(" and the `thinking` fields {}", json!(thinking));
        }
        Err(format!(
            "{model} is not called, as this variant has {wanted}, which your settings do not give; set the same {}, \
             or make a variant of your own with `sot run QUESTIONS --model {model}`",
            settings_table(model)
        ))
    }
}
