//! The longer wordings of the table of dimensions: for models, widths, request fields and prompts.

use serde_json::Value;

use super::change;
use crate::model::{Fields, ModelSpec, ServerFields};
use crate::trial::{IMPORTED, StageName, StageSpec, Variant, hashed, identity};

/// Compares the models of one role by their short names, or by their whole ones where the short ones look alike.
pub fn model_change(
    role: &str,
    old: &Variant,
    new: &Variant,
    model_of: fn(&Variant) -> Option<&ModelSpec>,
) -> Vec<String> {
    let (Some(before), Some(after)) = (model_of(old), model_of(new)) else { return Vec::new() };
    let name = if before.short() == after.short() { ModelSpec::to_string } else { ModelSpec::short };
    change(role, Some(name(before)), Some(name(after)))
}

/// `imported`, for results that were made elsewhere.
pub fn origin(variant: &Variant) -> Option<String> {
    variant.origin?;
    Some(IMPORTED.into())
}

/// Such as `widths=3x5`, unless all the variant's widths are its method's defaults.
pub fn widths(variant: &Variant) -> Option<String> {
    if variant.widths.iter().eq(variant.method.widths.iter().map(|width| &width.default)) {
        return None;
    }
    let widths: Vec<String> = variant.widths.iter().map(u32::to_string).collect();
    Some(format!("widths={}", widths.join("x")))
}

pub fn fields_as_json(fields: &ServerFields) -> Option<String> {
    if fields.is_empty() { None } else { Some(serde_json::json!(fields).to_string()) }
}

/// A word such as `top_k=1` for each of the `fields` of the variant's servers.
pub fn fields(variant: &Variant, fields: &ServerFields) -> Vec<String> {
    let mut words = Vec::new();
    for model in variant.models() {
        add_field_words(&fields.of(model), &mut words);
    }
    words
}

fn add_field_words(fields: &Fields, words: &mut Vec<String>) {
    let is_plain = |c: char| c.is_alphanumeric() || "._-".contains(c);
    for (key, value) in fields {
        let text = match value {
            Value::Object(inner) => {
                add_field_words(inner, words);
                continue;
            }
            Value::String(text) => text.clone(),
            other => other.to_string(),
        };
        let key: String = key.chars().filter(|&c| is_plain(c)).take(32).collect();
        let can_be_shown = text.len() <= 16 && text.chars().all(is_plain);
        let word = if can_be_shown { format!("{key}={text}") } else { hashed(key, &text) };
        if !words.contains(&word) {
            words.push(word);
        }
    }
}

fn fields_or_none(variant: &Variant, of_servers: &ServerFields) -> String {
    let words = fields(variant, of_servers);
    if words.is_empty() { "none".into() } else { words.join(" ") }
}

pub fn body_change(old: &Variant, new: &Variant) -> Vec<String> {
    change("body", Some(fields_or_none(old, &old.bodies)), Some(fields_or_none(new, &new.bodies)))
}

/// Another level of thinking has other fields as a matter of course, so only those of one level are compared.
pub fn thinking_fields_change(old: &Variant, new: &Variant) -> Vec<String> {
    if old.thinking != new.thinking {
        return Vec::new();
    }
    let [before, after] = [old, new].map(|variant| {
        let fields = &variant.thinking_fields;
        if fields.is_empty() { "default".into() } else { fields_or_none(variant, fields) }
    });
    change("thinking fields", Some(before), Some(after))
}

/// A word `STAGE~HASH` for each prompt that departs from its built-in wording.
pub fn edited_prompts(variant: &Variant) -> Vec<String> {
    let mut words = Vec::new();
    for (stage, text) in variant.wordings() {
        if default_wording(variant, stage).is_some_and(|default| default != text) {
            words.push(hashed(stage.name, text));
        }
    }
    words
}

/// A phrase for each prompt that both variants have in different wordings, and for a system message that only one has.
pub fn prompt_changes(old: &Variant, new: &Variant) -> Vec<String> {
    let mut changes = Vec::new();
    for stage in new.method.prompts() {
        let before = old.prompts.get(&stage.name);
        let after = new.prompts.get(&stage.name);
        let is_comparable = stage.name == StageName::SYSTEM || (before.is_some() && after.is_some());
        if is_comparable && before != after {
            changes.push(format!("{} prompt changed", stage.name));
        }
    }
    changes
}

/// The built-in wording of a stage. A wording that a user's method file gives has none to depart from.
fn default_wording(variant: &Variant, stage: &StageSpec) -> Option<&'static str> {
    if stage.own_wording.is_some() && !variant.method.is_papers { None } else { stage.built_in }
}

impl Variant {
    /// The further parts of a name for a user's method. Such a method has no built-in form, so its stages and
    /// wordings are told from those of the `first` variant of it that was stored.
    pub fn departures_from(&self, first: &Self) -> Vec<String> {
        let mut words = Vec::new();
        if self.method != first.method {
            words.push(format!("stages~{}", identity::stages(&self.method).short()));
        }
        for (stage, text) in self.wordings() {
            let is_reworded = first.prompts.get(&stage.name).is_some_and(|old| old != text);
            if is_reworded && default_wording(self, stage).is_none() {
                words.push(hashed(stage.name, text));
            }
        }
        words
    }
}
