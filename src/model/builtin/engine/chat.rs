//! The model's own chat template, rendered as the hub's Python library renders it.

use anyhow::{Context, Result};
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, Error, ErrorKind, context};
use serde_json::Value;

use crate::model::{Message, Role};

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

    pub fn new(source: String, settings: &Value) -> Result<Self> {
        let token = |name: &str| settings[name].as_str().or(settings[name]["content"].as_str());
        let mut environment = Environment::new();
        environment.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
        environment.set_auto_escape_callback(|_| AutoEscape::None);
        environment.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
        environment.add_function("raise_exception", |message: String| -> Result<String, Error> {
            Err(Error::new(ErrorKind::InvalidOperation, message))
        });
        for name in ["bos_token", "eos_token", "pad_token", "unk_token"] {
            environment.add_global(name, token(name).unwrap_or_default());
        }
        environment
            .add_template_owned(NAME, source)
            .context("its chat template cannot be read (serve the model with Ollama, llama.cpp or vLLM)")?;
        Ok(Self { environment, end_token: token("eos_token").map(str::to_owned) })
    }

    /// Renders the prompt that asks for the assistant's next turn, or for the rest of a prefill. Each message's
    /// text passes through `escape`.
    pub fn render(&self, messages: &[Message], escape: impl Fn(&str) -> String) -> Result<String> {
        let mut turns = messages.to_vec();
        for turn in &mut turns {
            turn.content = escape(&turn.content);
        }
        let prefill = turns.pop_if(|last| last.role == Role::Assistant).map(|last| last.content);
        let prompt = self
            .environment
            .get_template(NAME)?
            .render(context! { messages => Serde(&turns), add_generation_prompt => true })
            .context("its chat template refused the prompt (choose another model)")?;
        Ok(prompt + &prefill.unwrap_or_default())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn render(settings: &Value) -> Result<String> {
        let template = ChatTemplate::new(ChatTemplate::source_in(settings).unwrap().into(), settings)?;
        template.render(&[Message { role: Role::User, content: " a < {{ b }} ".into() }], str::to_owned)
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
