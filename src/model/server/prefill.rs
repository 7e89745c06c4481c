//! Going on from the start of a reply, on servers that can and on those that cannot.

use super::ServerSettings;
use crate::model::{Message, Role};

/// Its name among what a model has refused.
pub const NAME: &str = "prefill";

/// The words of such a refusal.
pub const REFUSALS: [&str; 4] = ["prefill", "continue_final_message", "end with a user", "last message must"];

/// What follows the start of a reply where that is taken for a whole turn.
pub fn request_to_go_on() -> Message {
    let content = "Your reply broke off there. Go on from exactly that point, and write only the rest.";
    Message { role: Role::User, content: content.into() }
}

/// Whether the server appends the start of a reply to whatever the template ends with, and sends the rest back
/// unparsed, as SGLang does. The start then falls inside any thinking that the template opens.
pub fn is_appended_raw(settings: &ServerSettings) -> bool {
    settings.prefill.as_ref().is_some_and(|fields| fields.get("separate_reasoning") == Some(&false.into()))
}
