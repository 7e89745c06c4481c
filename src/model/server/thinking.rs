//! How a server is told to think, and what it means when it objects.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use super::ServerSettings;
use super::fault::{Fault, Kind};
use crate::model::{Fields, Thinking};

impl ServerSettings {
    /// The request fields that ask for `level`, or why this server cannot obey.
    pub(super) fn thinking_fields(&self, level: Thinking) -> Result<Map<String, Value>, String> {
        if level.is_default() {
            return Ok(Map::new());
        }
        match &self.thinking {
            Some(table) => fields_in(table, level),
            None => Ok(self.protocol().thinking_fields(level)),
        }
    }
}

/// The fields that a `thinking` table gives for `level`, or why it cannot be used.
pub fn fields_in(table: &BTreeMap<Thinking, Fields>, level: Thinking) -> Result<Fields, String> {
    table.get(&level).cloned().ok_or_else(|| {
        let levels: Vec<&str> = [&Thinking::Default].into_iter().chain(table.keys()).map(|level| level.name()).collect();
        format!(
            "this server cannot set thinking to {}; choose {}, or give the server a `thinking` table in the settings",
            level.name(),
            levels.join(" or ")
        )
    })
}

/// A refusal of the switch would meet every call, so it ends the run.
pub fn explain(fault: Fault, level: Thinking, model: &str) -> Fault {
    // The model's own name may hold one of the words.
    let said = format!("{} {}", fault.words, fault.parameter.as_deref().unwrap_or(""));
    let said = said.split(|c: char| c.is_whitespace() || "\"'`".contains(c)).filter(|word| *word != model);
    let names_it = said
        .map(str::to_lowercase)
        .any(|word| ["think", "reasoning", "effort"].iter().any(|sign| word.contains(sign)));
    if level.is_default() || !(fault.kind == Kind::Unsupported || fault.kind == Kind::BadRequest && names_it)
    {
        return fault;
    }
    let step = "choose another level or model, or --thinking default";
    Fault::new(
        Kind::Thinking,
        format!("it cannot set thinking to {} ({}); {step}", level.name(), fault.words),
    )
}
