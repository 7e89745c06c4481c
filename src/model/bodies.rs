//! The request fields that the user's server tables add, such as `top_k`. Such fields can change a reply.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{ModelSpec, Thinking, secrets};

/// Fields of a request's JSON.
pub type Fields = Map<String, Value>;

/// The request fields that ask for each level of thinking.
pub type ThinkingTable = BTreeMap<Thinking, Fields>;

/// What one `[servers.NAME]` table adds to requests, as it is written, secrets included.
#[derive(Clone, Default)]
pub struct OwnFields {
    pub body: Fields,
    pub thinking: Option<ThinkingTable>,
    /// The table's `probabilities` and `prefill`, which only some requests carry.
    pub occasional: Vec<Fields>,
    /// The server's URL, with its whole query.
    pub url: String,
}

impl OwnFields {
    /// The fields that the table gives for `level`, if any.
    pub fn thinking_at(&self, level: Thinking) -> Option<&Fields> {
        if level.is_default() { None } else { self.thinking.as_ref()?.get(&level) }
    }

    pub fn secrets(&self) -> Vec<String> {
        let levels = self.thinking.iter().flat_map(BTreeMap::values);
        let tables = levels.chain(&self.occasional).chain([&self.body]);
        tables.flat_map(secrets::among).chain(secrets::in_urls(&self.url)).collect()
    }
}

impl std::fmt::Debug for OwnFields {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("OwnFields").field("body", &secrets::without(&self.body)).finish_non_exhaustive()
    }
}

/// Every table of the settings, by [`ModelSpec::server`]. Only [`Self::as_written`] gives a secret.
#[derive(Clone, Debug, Default)]
pub struct Bodies(pub(super) BTreeMap<String, OwnFields>);

impl Bodies {
    pub fn as_written(&self, model: &ModelSpec) -> Option<&OwnFields> {
        self.0.get(model.without_secrets().server())
    }

    /// The texts of all the tables' secrets.
    pub fn secrets(&self) -> Vec<String> {
        self.0.values().flat_map(OwnFields::secrets).collect()
    }

    /// The `body` of the model's server, without secrets.
    pub fn of(&self, model: &ModelSpec) -> Fields {
        self.as_written(model).map(|own| secrets::without(&own.body)).unwrap_or_default()
    }

    /// The `body` of each of these models' servers that has a `body`.
    pub fn for_models<'a>(&self, models: impl Iterator<Item = &'a ModelSpec>) -> ServerFields {
        ServerFields::from_bodies(models.map(|model| (model.server().to_owned(), self.of(model))))
    }

    /// What the `thinking` table of the model's server gives for `level`, without secrets.
    pub fn thinking_of(&self, model: &ModelSpec, level: Thinking) -> Option<Fields> {
        self.as_written(model)?.thinking_at(level).map(secrets::without)
    }

    /// [`Self::thinking_of`] for each of these models' servers that has a `thinking` table.
    pub fn thinking_for<'a>(
        &self,
        models: impl Iterator<Item = &'a ModelSpec>,
        level: Thinking,
    ) -> ServerFields {
        models
            .filter_map(|model| Some((model.server().to_owned(), self.thinking_of(model, level)?)))
            .collect()
    }
}

#[cfg(test)]
impl FromIterator<(String, Fields)> for Bodies {
    fn from_iter<I: IntoIterator<Item = (String, Fields)>>(bodies: I) -> Self {
        let own = |body| OwnFields { body, ..OwnFields::default() };
        Self(bodies.into_iter().map(|(server, body)| (server, own(body))).collect())
    }
}

/// The request fields of a variant's servers, by [`ModelSpec::server`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ServerFields(BTreeMap<String, Fields>);

impl FromIterator<(String, Fields)> for ServerFields {
    fn from_iter<I: IntoIterator<Item = (String, Fields)>>(fields: I) -> Self {
        Self(fields.into_iter().collect())
    }
}

impl ServerFields {
    /// Collects each server's `body`. An empty `body` is the same as none.
    pub fn from_bodies(bodies: impl IntoIterator<Item = (String, Fields)>) -> Self {
        bodies.into_iter().filter(|(_, body)| !body.is_empty()).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Fields> {
        self.0.values_mut()
    }

    pub fn get(&self, model: &ModelSpec) -> Option<&Fields> {
        self.0.get(model.server())
    }

    pub fn of(&self, model: &ModelSpec) -> Fields {
        self.get(model).cloned().unwrap_or_default()
    }

    /// Keeps only the fields of these models' servers.
    pub fn for_models<'a>(&self, models: impl Iterator<Item = &'a ModelSpec>) -> Self {
        models.filter_map(|model| Some((model.server().to_owned(), self.get(model)?.clone()))).collect()
    }
}
