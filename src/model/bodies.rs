//! The request fields that the user's server tables add, such as `top_k`. They can change a reply.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::ModelSpec;

/// By [`ModelSpec::server`]. None is empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Bodies(BTreeMap<String, Map<String, Value>>);

impl FromIterator<(String, Map<String, Value>)> for Bodies {
    fn from_iter<I: IntoIterator<Item = (String, Map<String, Value>)>>(bodies: I) -> Self {
        Self(bodies.into_iter().filter(|(_, body)| !body.is_empty()).collect())
    }
}

impl Bodies {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Map<String, Value>> {
        self.0.values_mut()
    }

    pub fn of(&self, model: &ModelSpec) -> Map<String, Value> {
        self.0.get(model.server()).cloned().unwrap_or_default()
    }

    /// Only those of these models' servers.
    pub fn for_models<'a>(&self, models: impl Iterator<Item = &'a ModelSpec>) -> Self {
        models.map(|model| (model.server().to_owned(), self.of(model))).collect()
    }
}
