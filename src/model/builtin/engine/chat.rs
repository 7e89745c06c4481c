//! The model's own chat template, rendered as the hub's Python library renders it.

use std::fmt::Write;

use anyhow::{Context, Result};
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, Error, ErrorKind, context};
use regex::Regex;
use serde_json::Value;

use super::python_json::tojson;
use crate::model::{Message, Prefill, Request, Role, Thinking};

const NAME: &str = "chat template";

#[derive(Clone)]
pub struct ChatTemplate {
    environment: Environment<'static>,
    /// The text of the token that ends a turn.
    pub end_token: Option<String>,
}

impl ChatTemplate {
    /// Finds the template in `tokenizer_config.json`, which has either one template or a list of named ones.
    pub fn source_in(settings: &Value) -> Option<&str> {
        match &settings["chat_template"] {
            Value::Array(named) => named.iter().find(|one| one["name"] == "default")?["template"].as_str(),
            other => other.as_str(),
        }
    }

    pub fn new(source: &str, settings: &Value) -> Result<Self> {
        let token = |name: &str| settings[name].as_str().or(settings[name]["content"].as_str());
        let mut environment = Environment::new();
        environment.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
        environment.set_auto_escape_callback(|_| AutoEscape::None);
        environment.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
        environment.add_function("raise_exception", |message: String| -> Result<String, Error> {
            Err(Error::new(ErrorKind::InvalidOperation, message))
        });
        environment.add_function("strftime_now", strftime_now);
        environment.add_filter("tojson", tojson);
        for name in ["tools", "documents"] {
            environment.add_global(name, ());
        }
        for name in ["bos_token", "eos_token", "pad_token", "unk_token"] {
            environment.add_global(name, token(name).unwrap_or_default());
        }
        // A `generation` block only marks the assistant's words for training, and renders as its body does.
        let source =
            Regex::new(r"(\{%[-+]?\s*(?:end)?)generation\b")?.replace_all(source, "${1}with").into_owned();
        environment
            .add_template_owned(NAME, source)
            .context("its chat template cannot be read (serve the model with Ollama, llama.cpp or vLLM)")?;
        Ok(Self { environment, end_token: token("eos_token").map(str::to_owned) })
    }

    /// Renders the prompt that asks for the assistant's next turn, or for the rest of a prefill. Each message's
    /// text passes through `escape`. The model thinks only if the request asks for that.
    pub fn render(&self, request: &Request, escape: impl Fn(&str) -> String) -> Result<String> {
        let escaped = |turn: &Message| Message { role: turn.role, content: escape(&turn.content) };
        let mut turns: Vec<Message> = request.messages.iter().map(escaped).collect();
        let prefill =
            turns.pop_if(|last| last.role == Role::Assistant).map(|last| last.content).unwrap_or_default();
        let enable_thinking = request.thinking == Thinking::On || request.thinking_prefill().is_some();
        let prompt = self
            .environment
            .get_template(NAME)?
            .render(context! { messages => Serde(&turns), add_generation_prompt => true, enable_thinking })
            .context("its chat template refused the prompt (choose another model)")?;
        if prompt.ends_with("<think>\n") {
            return Ok(prompt + &Prefill::parse(&prefill).without_opening_mark());
        }
        Ok(prompt + &prefill)
    }
}

fn strftime_now(format: &str) -> Result<String, Error> {
    let mut text = String::new();
    match write!(text, "{}", chrono::Local::now().format(format)) {
        Ok(()) => Ok(text),
        Err(_) => Err(Error::new(ErrorKind::InvalidOperation, format!("{format:?} is no date format"))),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn render(settings: &Value) -> Result<String> {
        let template = ChatTemplate::new(ChatTemplate::source_in(settings).unwrap(), settings)?;
        let messages = vec![Message { role: Role::User, content: " a < {{ b }} ".into() }];
        template.render(&Request { messages, ..Request::default() }, str::to_owned)
    }

    #[test]
    fn a_template_has_what_the_python_library_gives_it() {
        for (source, expected) in [
            ("{% if tools is none and documents is none %}none{% endif %}", "none"),
            ("{{ strftime_now('%Y') | int > 2025 and strftime_now('%%') }}", "%"),
            (
                "{% for n in [1, 2, 3, 4] %}{% if n == 1 %}{% continue %}{% endif %}{{ n }}{% break %}{% endfor %}",
                "2",
            ),
            ("a {%- generation %}\nb {% endgeneration -%} c", "ab c"),
            ("{{ {'z': '<é>', 'a': [1, {}]} | tojson }}", r#"{"z": "<é>", "a": [1, {}]}"#),
            ("{{ 'é😀' | tojson(ensure_ascii=true) }}", r#""\u00e9\ud83d\ude00""#),
            ("{{ {'z': 1, 'a': 2} | tojson(sort_keys=true, separators=(',', ':')) }}", r#"{"a":2,"z":1}"#),
            ("{{ {'a': [1, 2]} | tojson(indent=1) }}", "{\n \"a\": [\n  1,\n  2\n ]\n}"),
        ] {
            assert_eq!(render(&json!({"chat_template": source})).unwrap(), expected, "{source}");
        }
    }

    #[test]
    fn blocks_are_trimmed_and_python_methods_work() {
        let source = "{{ bos_token }}{% for m in messages %}\n  {% if m.role == 'user' %}\n\
                      [{{ m['content'].strip() }}]\n  {% endif %}\n{% endfor %}\n\
                      {% if add_generation_prompt %}>{% endif %}";
        let settings = json!({"bos_token": {"content": "<s>"}, "chat_template": [{"name": "default", "template": source}]});
        assert_eq!(render(&settings).unwrap(), "<s>[a < {{ b }}]\n>");
    }

    #[test]
    fn a_template_may_refuse_in_its_own_words() {
        let error = render(&json!({"chat_template": "{{ raise_exception('Roles must alternate') }}"}));
        assert!(format!("{:#}", error.unwrap_err()).contains("Roles must alternate"));
    }
}
