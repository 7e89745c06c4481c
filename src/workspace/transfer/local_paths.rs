//! Hides this machine's folders in what is exported: in models' names, request fields and errors.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Map, Value};

use crate::model::{Completion, ModelSpec};
use crate::trial::{JudgeName, Variant, identity};

/// If `text` is a path, replaces its folder with a digest, so that two files of one name stay apart.
fn hidden_in_text(text: &str) -> String {
    static PATH: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(?:~|\.\.?|[A-Za-z]:|[/\\]+[^/\\\n]+)[/\\]").expect("a valid pattern")
    });
    match text.rsplit(['/', '\\']).find(|part| !part.is_empty()) {
        Some(file) if PATH.is_match(text) => format!("{}/{file}", identity::text(text).short()),
        _ => text.into(),
    }
}

pub fn hidden_in_model(spec: &ModelSpec) -> ModelSpec {
    let mut spec = spec.clone();
    let (ModelSpec::Builtin { model } | ModelSpec::Named { model, .. } | ModelSpec::Url { model, .. }) =
        &mut spec;
    *model = hidden_in_text(model);
    spec
}

pub fn hidden_in_model_name(name: &str) -> String {
    match name.parse() {
        Ok(spec) => hidden_in_model(&spec).to_string(),
        Err(_) => name.into(),
    }
}

pub fn hidden_in_judge(name: &JudgeName) -> JudgeName {
    JudgeName(name.0.replacen(name.model(), &hidden_in_model_name(name.model()), 1))
}

fn hide_in_fields(fields: &mut Map<String, Value>) {
    fields.values_mut().for_each(hide_in_value);
}

fn hide_in_value(value: &mut Value) {
    match value {
        Value::String(text) => *text = hidden_in_text(text),
        Value::Array(items) => items.iter_mut().for_each(hide_in_value),
        Value::Object(fields) => hide_in_fields(fields),
        _ => {}
    }
}

pub fn hidden_in_variant(variant: &Variant) -> Variant {
    let mut variant = variant.clone();
    variant.solver = hidden_in_model(&variant.solver);
    variant.narrator = variant.narrator.as_ref().map(hidden_in_model);
    variant.bodies.values_mut().for_each(hide_in_fields);
    variant.thinking_fields.values_mut().for_each(hide_in_fields);
    if let Some(judge) = &mut variant.judge {
        judge.model = hidden_in_model(&judge.model);
        hide_in_fields(&mut judge.body);
    }
    variant
}

pub fn hide_in_completion(completion: &mut Completion) {
    completion.reported_model = completion.reported_model.as_deref().map(hidden_in_text);
    hide_in_value(&mut completion.sent);
}

/// Returns an error message without the folders of the files that it names, or the program of a `key-command`.
pub fn hidden_in_error(text: &str) -> String {
    static LOCAL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(`key-command`), `[^`]*`,|(^|[\s"'`(:])(?:[A-Za-z]:\\|~?/)(?:[^\s"'`/\\]+[/\\])+"#)
            .expect("a valid pattern")
    });
    LOCAL.replace_all(text, "$1$2").into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folders_go_from_lists_and_tables_too() {
        let mut fields = serde_json::json!({"template": {"file": "/hush/t.jinja"}, "lora": ["/hush/a.gguf"], "stop": ["END"]});
        hide_in_fields(fields.as_object_mut().unwrap());
        let kept = fields.to_string();
        assert!(!kept.contains("hush") && kept.contains("a.gguf") && kept.contains("END"), "{kept}");
    }

    #[test]
    fn folders_and_commands_go_and_addresses_stay() {
        assert_eq!(
            hidden_in_error(
                r"builtin:/data/me/m.gguf: see C:\Users\me\settings.toml; its `key-command`, `pass`, failed"
            ),
            "builtin:m.gguf: see settings.toml; its `key-command` failed"
        );
        let kept = "m@http://host:8000/v1/chat: 1/2 of openrouter:meta/llama";
        assert_eq!(
            (hidden_in_error(kept), hidden_in_model_name("openrouter:meta/llama")),
            (kept.into(), "openrouter:meta/llama".into())
        );
        let [one, other] = ["/a/m.gguf@http://host/v1", "/b/m.gguf@http://host/v1"].map(hidden_in_model_name);
        assert!(
            one != other && one.ends_with("/m.gguf@http://host/v1") && hidden_in_model_name(&one) == one,
            "{one}"
        );
    }
}
