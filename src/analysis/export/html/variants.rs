//! A variant's dimensions and prompts, as the HTML report's template takes them.

use minijinja::{Value, context};

use crate::method::Dimension;
use crate::trial::{NamedVariant, Variant};

pub fn variant(named: &NamedVariant) -> Value {
    context! { label => &named.label, settings => settings(named), files => files(&named.variant) }
}

/// The rows of the variant's table, each with a name and a value.
fn settings(named: &NamedVariant) -> Vec<Value> {
    let mut rows = Vec::new();
    if named.label != named.name {
        rows.push(context! { name => "full name", value => &named.name });
    }
    for dimension in Dimension::all() {
        if let Some(value) = dimension.reported_value(&named.variant) {
            rows.push(context! { name => dimension.name, value });
        }
    }
    if let Some(judge) = &named.judge {
        rows.push(context! { name => "judge", value => judge });
    }
    rows
}

/// The file of a user's method, and the prompts that are not in that file.
fn files(variant: &Variant) -> Vec<Value> {
    let mut files = Vec::new();
    if let Some(text) = variant.method.own_file() {
        files.push(context! { name => format!("{}.toml", variant.method.name), text });
    }
    for (stage, text) in variant.wordings_in_prompt_files() {
        files.push(context! { name => format!("{}.md", stage.name), text });
    }
    files
}
