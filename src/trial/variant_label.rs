//! What variants are called on screen: by the names that a user gave to them and to their wordings.

use std::collections::{BTreeMap, HashSet};

use super::{NamedVariant, Results, Variant, identity};
use crate::model::ModelSpec;

/// Returns `NAME~HASH`, which stands for a text in a variant's name.
pub fn hashed(name: impl std::fmt::Display, text: &str) -> String {
    format!("{name}~{}", identity::text(text).short())
}

/// Maps a wording's part of a variant's name, `STAGE~HASH`, to `STAGE~NAME`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct WordingNames(BTreeMap<String, String>);

impl WordingNames {
    /// Names a wording of `prompt`, the name that its versions are kept under. A `name` that is in use gets the hash too.
    pub fn add(&mut self, prompt: &str, text: &str, name: &str) {
        let stage = prompt.rsplit('/').next().unwrap_or(prompt);
        // These characters separate the parts of a label, and the labels in a list or a filter.
        let words = name.split(|c: char| c.is_whitespace() || c.is_control() || "/,\"".contains(c));
        let named =
            format!("{stage}~{}", words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-"));
        let is_taken = self.0.values().any(|other| *other == named);
        self.0.entry(hashed(stage, text)).or_insert(if is_taken { hashed(named, text) } else { named });
    }

    pub fn apply(&self, text: &str) -> String {
        self.0.iter().fold(text.into(), |text, (hashed, named)| text.replace(hashed, named))
    }
}

impl Results {
    /// Returns `text` with each named wording shown by its name.
    pub fn reworded(&self, text: &str) -> String {
        self.wording_names.apply(text)
    }

    /// A label for each variant, and no two alike: its alias, or else what sets it apart from most of the variants that
    /// are not hidden.
    pub fn short_labels(&self) -> Vec<String> {
        let parts: Vec<Vec<String>> = self.variants.iter().map(|named| self.name_parts(named)).collect();
        let shown = parts.iter().zip(&self.variants).filter(|(_, named)| !named.hidden);
        let shown: Vec<&Vec<String>> = shown.map(|(parts, _)| parts).collect();
        // The method and the models of most go without saying, and so does any other part that all have.
        let goes_unsaid = |index: usize, part: &String| {
            let count = shown.iter().filter(|parts| parts.contains(part)).count();
            if index < 2 { 2 * count > shown.len() } else { count == shown.len() }
        };
        let mut labels: Vec<String> = self.variants.iter().map(|named| named.label.clone()).collect();
        let mut taken: HashSet<String> = labels.iter().cloned().collect();
        let mut order: Vec<usize> = (0..labels.len()).collect();
        order.sort_by_key(|&index| self.variants[index].hidden);
        for index in order {
            let named = &self.variants[index];
            let parts = &parts[index];
            if named.alias.is_some() {
                continue;
            }
            let own = parts.iter().enumerate().filter(|&(index, part)| !goes_unsaid(index, part));
            let own: Vec<&str> = own.map(|(_, part)| part.as_str()).collect();
            let is_only_method = shown.iter().all(|other| other[0] == parts[0]);
            let short = match own[..] {
                [] if parts.len() > 2 => parts[2..].join("/"),
                [] if is_only_method && shown.iter().any(|other| other[1] != parts[1]) => {
                    format!("{}/default", parts[1])
                }
                [] if is_only_method => "default".into(),
                [] => parts[0].clone(),
                _ => own.join("/"),
            };
            let is_free = short == named.label || taken.insert(short.clone());
            labels[index] = if is_free { short } else { format!("{short}/{}", named.id.short()) };
        }
        labels
    }

    /// The parts of a variant's name, with servers where they tell models apart, and without the id that the store adds.
    /// The first two are the method and the models.
    pub fn name_parts(&self, named: &NamedVariant) -> Vec<String> {
        let models = named.variant.models_by(|model| self.distinct_name(model));
        let ids = [named.id.short(), named.exported_id.short()];
        let name = self.reworded(&named.name);
        let departures = name.split('/').skip(2).map(String::from).filter(|part| !ids.contains(part));
        [named.variant.method.name.clone(), models].into_iter().chain(departures).collect()
    }

    /// How a variant, stored or not, differs from its method's defaults, with what the store has added to its name.
    pub fn departures(&self, variant: &Variant) -> Vec<String> {
        let mut parts = variant.departures();
        let stored_name = self.position_of(variant).map(|index| &self.variants[index].name);
        let first_of_method =
            self.variants.iter().find(|named| named.variant.method.name == variant.method.name);
        if let Some(added) = stored_name.and_then(|name| name.strip_prefix(&variant.name())) {
            parts.extend(added.split('/').skip(1).map(String::from));
        } else if let Some(first) = first_of_method {
            parts.extend(variant.departures_from(&first.variant));
        }
        parts.iter().map(|part| self.reworded(part)).collect()
    }

    /// A model's short name, with its server if a model of another server has that name too.
    pub fn distinct_name(&self, model: &ModelSpec) -> String {
        let mut shown =
            self.variants.iter().filter(|named| !named.hidden).flat_map(|named| named.variant.models());
        if !shown.any(|other| other.server() != model.server() && other.short() == model.short()) {
            return model.short();
        }
        match model {
            ModelSpec::Url { url, .. } => {
                format!("{}@{}", model.short(), url.split('/').nth(2).unwrap_or(url))
            }
            _ => format!("{}:{}", model.server(), model.short()),
        }
    }
}
