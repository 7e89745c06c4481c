//! How a server is told to think, and what it means when the server objects.

use super::ServerSettings;
use super::fault::{Fault, FaultKind, contains_any};
use super::protocol::Protocol;
use crate::model::bodies::ThinkingTable;
use crate::model::{Fields, SettingsError, Thinking};

/// The request fields that ask for `level`: from `table` if there is one, or else the protocol's own.
pub fn request_fields(
    level: Thinking,
    table: Option<&ThinkingTable>,
    protocol: &dyn Protocol,
) -> Result<Fields, SettingsError> {
    if level.is_default() {
        return Ok(Fields::new());
    }
    let Some(table) = table else { return Ok(protocol.thinking_fields(level)) };
    if let Some(fields) = table.get(&level) {
        return Ok(fields.clone());
    }
    let others: String = table.keys().map(|other| format!(" or {}", other.name())).collect();
    Err(SettingsError::from(format!(
        "this server cannot set thinking to {}; choose default{others}, or give the server a `thinking` table in \
         the settings",
        level.name()
    )))
}

/// Turns a refusal of the thinking fields into a fault that ends the run, since every call would meet it.
/// Any other fault is returned as it is.
pub fn explain_refusal(fault: Fault, level: Thinking, model: &str) -> Fault {
    let said = fault.message_and_parameter();
    let mut words = said.split(|c: char| c.is_whitespace() || "\"'`".contains(c));
    // The model's own name may hold one of these words.
    let names_thinking = words
        .any(|word| word != model && contains_any(&word.to_lowercase(), &["think", "reasoning", "effort"]));
    let is_refusal =
        fault.kind == FaultKind::Unsupported || (fault.kind == FaultKind::BadRequest && names_thinking);
    if level.is_default() || !is_refusal {
        return fault;
    }
    let step = "choose another level or model, or --thinking default";
    let message = format!("it cannot set thinking to {} ({}); {step}", level.name(), fault.message);
    Fault::new(FaultKind::Thinking, message)
}

/// The adaptation of a reply with thinking, if the server then ignores some of the fields that were `sent`.
pub fn ignored_fields(sent: &Fields, settings: &ServerSettings) -> Option<String> {
    let mut ignored = settings.ignored_while_thinking.clone()?;
    ignored.retain(|field| sent.contains_key(field));
    if ignored.is_empty() {
        return None;
    }
    Some(format!("the server ignores `{}` while the model thinks", ignored.join("` and `")))
}
