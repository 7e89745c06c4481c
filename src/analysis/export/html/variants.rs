//! A variant's settings and prompts on the page.

use minijinja::{Value, context};

use crate::trial::NamedVariant;

pub fn variant(named: &NamedVariant) -> Value {
    let settings = settings(named).into_iter().map(|(name, value)| context! { name, value });
    let method = &named.variant.method;
    let method_file = method.file.as_deref().filter(|_| !method.is_papers);
    let method_file = method_file.map(|text| context! { name => format!("{}.toml", method.name), text });
    let prompts = named.variant.wordings().filter(|(stage, _)| stage.own_wording.is_none());
    let prompts = prompts.map(|(stage, text)| context! { name => format!("{}.md", stage.name), text });
    context! {
        label => &named.label,
        settings => Value::from_iter(settings),
        files => Value::from_iter(method_file.into_iter().chain(prompts)),
    }
}

/// All of a variant but its prompts, as pairs of words.
fn settings(named: &NamedVariant) -> Vec<(&'static str, String)> {
    let variant = &named.variant;
    let caps = variant.models().map(|model| variant.max_tokens_for(model).to_string());
    let mut caps: Vec<String> = caps.collect();
    caps.dedup();
    let settings = [
        ("full name", (named.label != named.name).then(|| named.name.clone())),
        ("method", Some(variant.method.name.clone())),
        ("techniques", variant.techniques.as_ref().map(|techniques| techniques.label())),
        ("narrator", variant.narrator.as_ref().map(ToString::to_string)),
        ("solver", Some(variant.solver.to_string())),
        ("judge", named.judge.clone()),
        ("temperature", Some(variant.temperature.to_string())),
        ("top-p", Some(variant.top_p.to_string())),
        ("max tokens", Some(caps.join(" and "))),
        ("order", Some(variant.order.name().to_owned())),
        ("seed", Some(variant.seed.to_string())),
        ("follow-up", Some(if variant.follows_up() { "on" } else { "off" }.to_owned())),
        ("widths", (!variant.widths.is_empty()).then(|| format!("{:?}", variant.widths))),
        ("thinking", (!variant.thinking.is_default()).then(|| variant.thinking.name().to_owned())),
        (
            "thinking fields",
            (!variant.thinking_fields.is_empty())
                .then(|| serde_json::json!(variant.thinking_fields).to_string()),
        ),
        ("body", (!variant.bodies.is_empty()).then(|| serde_json::json!(variant.bodies).to_string())),
        ("definitions", variant.definitions.clone()),
    ];
    settings.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
}
