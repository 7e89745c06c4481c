//! What a migration must ask of today's program: the user's settings, what counts as a secret, and the order of a
//! question's options. Today's runs find their calls and trials by the same rules, so a frozen copy would lose them.

use serde_json::Value;

use super::{Fields, Model};
use crate::model::{Bodies, ModelSpec};
use crate::question::Question;

pub use crate::file::TemporaryFolder;
pub use crate::model::secrets;

/// The `[servers.NAME]` tables of the user's settings.
#[derive(Clone, Copy)]
pub struct Settings<'a>(pub &'a Bodies);

/// One server's table, secrets included.
pub(super) struct ServerTable<'a> {
    pub url: &'a str,
    pub body: &'a Fields,
    /// The fields that only some calls add, for probabilities or a prefill.
    pub occasional: &'a [Fields],
}

fn spec(model: &Model) -> Option<ModelSpec> {
    model.without_secrets().0.parse().ok()
}

impl<'a> Settings<'a> {
    pub(super) fn server_of(self, model: &Model) -> Option<ServerTable<'a>> {
        let table = self.0.as_written(&spec(model)?)?;
        Some(ServerTable { url: &table.url, body: &table.body, occasional: &table.occasional })
    }

    /// What the `thinking` table of the model's server gives for `level`, without secrets.
    pub(super) fn thinking_fields(self, model: &Model, level: &str) -> Option<Fields> {
        self.0.thinking_of(&spec(model)?, serde_json::from_value(level.into()).ok()?)
    }

    pub(super) fn secrets(self) -> Vec<String> {
        self.0.secrets()
    }
}

/// A question's options as a model saw them. `None` if the question or the order is damaged.
pub fn options_as_shown(question: &Value, order: &str, seed: u64, rotation: u32) -> Option<Vec<String>> {
    let question: Question = serde::Deserialize::deserialize(question).ok()?;
    let order = serde_json::from_value(order.into()).ok()?;
    Some(question.arranged(order, seed, rotation).options)
}

/// The built-in wording of a prompt. A migration only tries it as a guess, which an id must prove.
pub fn built_in_wording(prompt: &str) -> Option<&'static str> {
    let (_, wording) = crate::method::built_in_prompts().iter().find(|(name, _)| *name == prompt)?;
    Some(wording)
}
