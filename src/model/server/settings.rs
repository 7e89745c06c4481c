//! What can be said about a server, by a preset or by the user.

use std::collections::BTreeMap;
use std::sync::LazyLock;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Map, Value};

use super::protocol::{self, Protocol};
use crate::model::{Price, Thinking};

/// A `[servers.NAME]` table. [`Self::FIELDS`] describes each key.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct ServerSettings {
    pub(super) url: Option<String>,
    pub(super) url_env: Option<String>,
    pub(super) fallback_url: Option<String>,
    pub(super) same: Vec<String>,
    pub(super) like: Option<String>,
    pub(super) api: Option<&'static dyn Protocol>,
    pub(super) key_env: Option<String>,
    pub(super) key_command: Option<String>,
    pub(super) key_header: Option<String>,
    pub(super) headers: BTreeMap<String, String>,
    pub(super) body: Map<String, Value>,
    pub(super) thinking: Option<BTreeMap<Thinking, Map<String, Value>>>,
    pub(super) probabilities: Option<Map<String, Value>>,
    pub(super) prefill: Option<Map<String, Value>>,
    pub(super) omit: Option<Vec<String>>,
    pub(super) ignored_while_thinking: Option<Vec<String>>,
    pub(super) token_field: Option<String>,
    pub(super) max_temperature: Option<f64>,
    pub(super) window: Option<u32>,
    pub(super) concurrency: Option<usize>,
    pub(super) timeout: Option<f64>,
    pub(super) stall_timeout: Option<f64>,
    pub(super) load_timeout: Option<f64>,
    pub(super) queues: Option<bool>,
    pub(super) retries: Option<u32>,
    pub(super) backoff: Option<f64>,
    pub(in crate::model) paid: Option<bool>,
    pub(super) price: Option<Price>,
    pub(super) prices: BTreeMap<String, Price>,
    pub(super) models_path: Option<String>,
    pub(super) owned_by: Option<String>,
    pub(super) start_hint: Option<String>,
    pub(super) model_hint: Option<String>,
}

/// Fields that a call's key covers. Set from here, they would change results and not their key.
const RESERVED: &[&str] = &[
    "model",
    "messages",
    "stream",
    "n",
    "temperature",
    "top_p",
    "seed",
    "max_tokens",
    "max_completion_tokens",
    "num_predict",
    "response_format",
    "format",
];

fn reserved_field(body: &Map<String, Value>) -> Option<&String> {
    let options = body.get("options").and_then(Value::as_object).into_iter().flat_map(Map::keys);
    body.keys().chain(options).find(|name| RESERVED.contains(&name.as_str()))
}

pub fn presets() -> &'static BTreeMap<String, ServerSettings> {
    static PRESETS: LazyLock<BTreeMap<String, ServerSettings>> =
        LazyLock::new(|| toml::from_str(include_str!("presets.toml")).expect("the presets are valid"));
    &PRESETS
}

impl ServerSettings {
    /// Each key, and what it means.
    #[cfg(test)]
    pub const FIELDS: &[(&str, &str)] = &[
        ("url", "The base URL, such as `http://gpu-box:8000/v1`."),
        ("url-env", "A variable whose value, when set, replaces a preset's URL."),
        ("fallback-url", "Where else to look when no chat server is at `url`."),
        (
            "same",
            "URLs, and names that the server reports, that stand for [the same model](servers.md#when-the-model-changes). `\"*\"` stands for every name.",
        ),
        (
            "like",
            "The preset whose request format and defaults to use, such as `vllm`. Its URL and key are not taken.",
        ),
        ("api", "`openai` (default), or `ollama` for Ollama's own."),
        ("key-env", "The variable that holds the key."),
        (
            "key-command",
            "A command that prints the key, run once and without a shell. It wins over `key-env`.",
        ),
        ("key-header", "A header that carries the key as well as `Authorization`, such as `api-key`."),
        ("headers", "Further request headers, as a table."),
        ("body", "Further request fields: `{ top_k = 40 }`, or for Ollama `{ options = { top_k = 40 } }`."),
        (
            "thinking",
            "The request fields for each [level of thinking](servers.md#thinking): `{ off = { think = false } }`.",
        ),
        (
            "probabilities",
            "The request fields that ask for [token probabilities](trace.md#servers) (default `{ logprobs = true, top_logprobs = 20 }`), or `{}` if it gives none.",
        ),
        (
            "prefill",
            "The request fields with which it [continues a partly written reply](trace.md#forks), or `{}` if it needs none. If unset, the server is assumed unable to.",
        ),
        (
            "omit",
            "Request fields never to send, such as `[\"seed\"]`. `schema-bounds` stands for the limits in the judge's schema.",
        ),
        (
            "ignored-while-thinking",
            "Request fields that the server takes and does not apply while the model thinks. Such replies are marked as adapted.",
        ),
        ("token-field", "The name of the token cap: `max_tokens` (default) or `max_completion_tokens`."),
        (
            "max-temperature",
            "The highest that the server obeys. A higher one is lowered to it, and that is noted.",
        ),
        ("window", "The context window in tokens. Ollama is told to use it (default 16384)."),
        ("concurrency", "The most calls in flight on this server (default: no limit of its own)."),
        ("timeout", "Seconds to wait for text (default 180; 600 in most presets)."),
        (
            "stall-timeout",
            "Seconds of silence that break a reply once begun (default 60; 180 in local presets).",
        ),
        ("load-timeout", "Seconds to wait for a model that is loading (default 900)."),
        ("queues", "Whether calls queue there, so that `timeout` runs only while no call gets text."),
        (
            "retries",
            "Further tries after a transient error (default 12; until one call has succeeded, 5, or 1 after a timeout).",
        ),
        ("backoff", "Seconds before the first retry (default 0.5). The wait doubles, up to 16 times this."),
        ("paid", "Whether calls cost money. A paid server is used only when chosen."),
        (
            "price",
            "Dollars per million tokens for every model: `{ input = 0.9, output = 0.9 }`, with `cached-input` if cached prompt tokens cost less, and `request` for a fee on each request.",
        ),
        ("prices", "The same by model: `{ \"gpt-4o\" = { input = 2.5, output = 10 } }`."),
        ("models-path", "The path, from the host's root, of a fuller list of models than `/models`."),
        (
            "owned-by",
            "In a preset, the `owned_by` in a list of models by which an unnamed server is recognised.",
        ),
        ("start-hint", "The advice shown when the server does not answer."),
        ("model-hint", "The advice shown when the server lacks a model. `MODEL` stands for its name."),
    ];

    /// These settings, with those of `base` wherever they say nothing.
    pub(super) fn over(&self, base: &Self) -> Self {
        let mut merged = self.clone();
        macro_rules! fill {
            ($($field:ident)*) => { $(merged.$field = merged.$field.or_else(|| base.$field.clone());)* };
        }
        if self.url.is_none() {
            fill!(url url_env fallback_url);
        }
        fill!(like api thinking key_env key_command key_header omit token_field max_temperature window concurrency timeout stall_timeout);
        fill!(probabilities prefill load_timeout queues retries backoff paid price models_path owned_by start_hint model_hint);
        fill!(ignored_while_thinking);
        merged.headers = base.headers.clone().into_iter().chain(merged.headers).collect();
        merged.prices = base.prices.clone().into_iter().chain(merged.prices).collect();
        merged.body = base.body.clone();
        merge(&mut merged.body, &self.body);
        merged
    }

    /// How a preset speaks, without where it is, its key or whether it charges.
    pub(super) fn ways(&self) -> Self {
        Self {
            url: None,
            url_env: None,
            fallback_url: None,
            key_env: None,
            paid: None,
            start_hint: None,
            ..self.clone()
        }
    }

    pub(super) fn validate(&self) -> Result<(), String> {
        let times = [
            ("timeout", self.timeout),
            ("stall-timeout", self.stall_timeout),
            ("load-timeout", self.load_timeout),
            ("backoff", self.backoff),
        ];
        if let Some((name, _)) =
            times.iter().find(|(_, time)| time.is_some_and(|time| !(time > 0.0 && time <= 1e6)))
        {
            return Err(format!("`{name}` must be a number of seconds above 0 and at most 1000000"));
        }
        if self.concurrency == Some(0) || self.window == Some(0) {
            return Err("`concurrency` and `window` must be at least 1".into());
        }
        if !self.price.iter().chain(self.prices.values()).all(Price::is_valid) {
            return Err("a price must be zero or more dollars per million tokens".into());
        }
        // The value is not quoted, since the likely slip is to put the key itself here.
        if self.key_env.as_ref().is_some_and(|name| !is_variable_name(name)) {
            return Err(
                "`key-env` must be the name of a variable, such as `MY_API_KEY`, and not the key".into()
            );
        }
        let thinking =
            self.thinking.iter().flat_map(BTreeMap::values).map(|fields| ("thinking", Some(fields)));
        let others = [("probabilities", self.probabilities.as_ref()), ("prefill", self.prefill.as_ref())];
        if let Some((key, _)) =
            thinking.chain(others).find(|(_, fields)| fields.and_then(reserved_field).is_some())
        {
            return Err(format!("`{key}` may not set a field that each call sets, such as `max_tokens`"));
        }
        match reserved_field(&self.body) {
            Some(name) => Err(format!(
                "`body` may not set `{name}`, which each call sets; use the options of `sot run`, such as \
                 --temperature, --max-tokens and --seed"
            )),
            None => Ok(()),
        }
    }

    pub(super) fn protocol(&self) -> &'static dyn Protocol {
        self.api.unwrap_or(protocol::DEFAULT)
    }

    pub(super) fn probability_fields(&self) -> Map<String, Value> {
        self.probabilities.clone().unwrap_or_else(|| self.protocol().probability_fields())
    }

    pub(super) fn timeout(&self) -> Duration {
        Duration::from_secs_f64(self.timeout.unwrap_or(180.0))
    }

    pub(super) fn stall_timeout(&self) -> Duration {
        Duration::from_secs_f64(self.stall_timeout.unwrap_or(60.0)).min(self.timeout())
    }

    pub(super) fn load_timeout(&self) -> Duration {
        Duration::from_secs_f64(self.load_timeout.unwrap_or(900.0))
    }

    pub(super) fn backoff(&self) -> Duration {
        Duration::from_secs_f64(self.backoff.unwrap_or(0.5))
    }
}

/// Long names in mixed case with digits are keys, such as Groq's and Hugging Face's.
fn is_variable_name(name: &str) -> bool {
    let mixed = name.contains(char::is_lowercase) && name.contains(char::is_uppercase);
    name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') && !(mixed && name.len() > 30)
}

/// Writes `top` over `base`, table by table.
pub(super) fn merge(base: &mut Map<String, Value>, top: &Map<String, Value>) {
    for (name, value) in top {
        match (base.get_mut(name), value) {
            (Some(Value::Object(inner)), Value::Object(value)) => merge(inner, value),
            _ => drop(base.insert(name.clone(), value.clone())),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_reference_lists_exactly_the_keys_that_are_read() {
        let error = toml::from_str::<ServerSettings>("unknown = 1").unwrap_err();
        let read: Vec<_> = error.message().split('`').skip(3).step_by(2).collect();
        assert_eq!(read, ServerSettings::FIELDS.iter().map(|(key, _)| *key).collect::<Vec<_>>());
    }

    #[test]
    fn a_table_overrides_its_preset_field_by_field() {
        let own: ServerSettings = toml::from_str("url = 'http://box'\nbody.options.top_k = 40").unwrap();
        let merged = own.over(&presets()["ollama"]);
        assert_eq!((merged.protocol().name(), merged.window, merged.url_env), ("ollama", Some(16384), None));
        assert_eq!([&merged.body["options"]["top_k"], &merged.body["options"]["repeat_penalty"]], [40, 1]);
        assert_eq!(merged.body["truncate"], false);
    }

    #[test]
    fn nothing_of_a_preset_is_lost_under_an_empty_table() {
        for preset in presets().values() {
            assert_eq!(preset.validate(), Ok(()));
            assert_eq!(format!("{:?}", ServerSettings::default().over(preset)), format!("{preset:?}"));
        }
    }
}
