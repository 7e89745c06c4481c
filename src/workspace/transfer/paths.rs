//! Keeping this machine's folders out of what is handed on.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Map, Value};

use crate::model::{Completion, ModelSpec};
use crate::trial::{JudgeName, Variant, identity};

/// A file keeps its name. A digest stands for its folder, so that two of one name stay apart.
fn file_name(name: &str) -> String {
    static PATH: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(?:~|\.\.?|[A-Za-z]:|[/\\]+[^/\\\n]+)[/\\]").expect("a valid pattern")
    });
    let is_path = PATH.is_match(name);
    match name.rsplit(['/', '\\']).find(|part| !part.is_empty()).filter(|_| is_path) {
        Some(file) => format!("{}/{file}", identity::text(name).short()),
        None => name.into(),
    }
}

pub fn model(spec: &ModelSpec) -> ModelSpec {
    let mut spec = spec.clone();
    let (ModelSpec::Builtin { model } | ModelSpec::Named { model, .. } | ModelSpec::Url { model, .. }) =
        &mut spec;
    *model = file_name(model);
    spec
}

/// For a model that is given as text.
pub fn model_text(spec: &str) -> String {
    spec.parse().map_or(spec.into(), |spec| model(&spec).to_string())
}

pub fn judge(name: &JudgeName) -> JudgeName {
    JudgeName(name.0.replacen(name.model(), &model_text(name.model()), 1))
}

fn body(fields: &mut Map<String, Value>) {
    fields.values_mut().for_each(field);
}

fn field(value: &mut Value) {
    match value {
        Value::String(text) => *text = file_name(text),
        Value::Array(items) => items.iter_mut().for_each(field),
        Value::Object(inner) => body(inner),
        _ => {}
    }
}

pub fn variant(variant: &Variant) -> Variant {
    let mut variant = variant.clone();
    variant.bodies.values_mut().chain(variant.judge.as_mut().map(|judge| &mut judge.body)).for_each(body);
    variant.thinking_fields.values_mut().for_each(body);
    let judge = variant.judge.as_mut().map(|judge| &mut judge.model);
    variant
        .narrator
        .iter_mut()
        .chain([&mut variant.solver])
        .chain(judge)
        .for_each(|spec| *spec = model(spec));
    variant
}

pub fn completion(completion: &mut Completion) {
    completion.reported_model = completion.reported_model.as_deref().map(file_name);
    completion.sent.as_object_mut().into_iter().for_each(body);
}

/// An error's words, without the folders of the files that it names, or the program of a `key-command`.
pub fn message(text: &str) -> String {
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
        body(fields.as_object_mut().unwrap());
        let kept = fields.to_string();
        assert!(!kept.contains("hush") && kept.contains("a.gguf") && kept.contains("END"), "{kept}");
    }

    #[test]
    fn folders_and_commands_go_and_addresses_stay() {
        assert_eq!(
            message(
                r"builtin:/data/me/m.gguf: see C:\Users\me\settings.toml; its `key-command`, `pass`, failed"
            ),
            "builtin:m.gguf: see settings.toml; its `key-command` failed"
        );
        let kept = "m@http://host:8000/v1/chat: 1/2 of openrouter:meta/llama";
        assert_eq!(
            (message(kept), model_text("openrouter:meta/llama")),
            (kept.into(), "openrouter:meta/llama".into())
        );
        let [one, other] = ["/a/m.gguf@http://host/v1", "/b/m.gguf@http://host/v1"].map(model_text);
        assert!(one != other && one.ends_with("/m.gguf@http://host/v1") && model_text(&one) == one, "{one}");
    }
}
