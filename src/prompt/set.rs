//! The texts in force.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::PromptName;

/// The built-in prompts, some of them replaced.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Prompts(BTreeMap<PromptName, Arc<str>>);

impl Prompts {
    pub fn text(&self, name: PromptName) -> &str {
        self.0.get(&name).map_or(name.built_in(), |text| text)
    }

    pub fn set(&mut self, name: PromptName, text: &str) {
        if text == name.built_in() {
            self.0.remove(&name);
        } else {
            self.0.insert(name, text.into());
        }
    }

    pub fn replaced(&self) -> impl Iterator<Item = (PromptName, &str)> {
        self.0.iter().map(|(name, text)| (*name, &**text))
    }
}
