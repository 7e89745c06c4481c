//! A server's settings, from a preset or from the user.

use std::collections::BTreeMap;
use std::sync::LazyLock;
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;

use super::protocol::{Protocol, is_cap_or_schema};
use crate::model::bodies::ThinkingTable;
use crate::model::{Fields, Price, SettingsError};

/// A `[servers.NAME]` table. `docs/reference/settings.md` is generated from the comments on these fields.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct ServerSettings {
    /// The base URL, such as `http://gpu-box:8000/v1`.
    pub(super) url: Option<String>,
    /// A variable whose value, when set, replaces a preset's URL.
    pub(super) url_env: Option<String>,
    /// Where else to look when no chat server is at `url`.
    pub(super) fallback_url: Option<String>,
    /// URLs, and names that the server reports, that stand for [the same
    /// model](servers.md#when-the-model-changes). `"*"` stands for every name.
    pub(super) same: Vec<String>,
    /// The preset whose request format and defaults to use, such as `vllm`. Its URL and key are not taken.
    pub(super) like: Option<String>,
    /// `openai` (default), or `ollama` for Ollama's own.
    pub(super) api: Option<&'static dyn Protocol>,
    /// The variable that holds the key.
    pub(super) key_env: Option<String>,
    /// A command that prints the key, run once and without a shell. It wins over `key-env`.
    pub(super) key_command: Option<String>,
    /// A header that carries the key as well as `Authorization`, such as `api-key`.
    pub(super) key_header: Option<String>,
    /// Further request headers, as a table.
    pub(super) headers: BTreeMap<String, String>,
    /// Further request fields: `{ top_k = 40 }`, or for Ollama `{ options = { top_k = 40 } }`.
    pub(super) body: Fields,
    /// The request fields for each [level of thinking](servers.md#thinking): `{ off = { think = false } }`.
    pub(super) thinking: Option<ThinkingTable>,
    /// The request fields that ask for [token probabilities](servers.md#token-probabilities) (default `{ logprobs = true,
    /// top_logprobs = 20 }`), or `{}` if it gives none.
    pub(super) probabilities: Option<Fields>,
    /// The request fields with which it [continues a partly written reply](servers.md#continuing-a-reply), or `{}` if it needs
    /// none. If unset, the server is assumed unable to.
    pub(super) prefill: Option<Fields>,
    /// Where it takes [partly written thinking](servers.md#continuing-a-reply): a message's field, such as `reasoning_content`;
    /// `marks` (default) for `<think>` in the text; or `none`.
    pub(super) thinking_prefill: Option<String>,
    /// The path, from the host's root, at which it renders a chat request as a prompt or as tokens, without a reply.
    pub(super) render_path: Option<String>,
    /// Request fields never to send, such as `["seed"]`. `schema-bounds` stands for the limits in the judge's
    /// schema.
    pub(super) omit: Option<Vec<String>>,
    /// Request fields that the server takes and does not apply while the model thinks. Reports then say so.
    pub(super) ignored_while_thinking: Option<Vec<String>>,
    /// The name of the token cap: `max_tokens` (default) or `max_completion_tokens`.
    pub(in crate::model) token_field: Option<String>,
    /// The highest that the server obeys. A higher one is lowered to it, and that is noted.
    pub(super) max_temperature: Option<f64>,
    /// The context window in tokens. Ollama is told to use it (default 16384).
    pub(in crate::model) window: Option<u32>,
    /// The most calls in flight on this server (default: no limit of its own).
    pub(super) concurrency: Option<usize>,
    /// Seconds to wait for text (default 180; 600 in most presets).
    pub(super) timeout: Option<f64>,
    /// Seconds of silence that break a reply once begun (default 60; 180 in local presets).
    pub(super) stall_timeout: Option<f64>,
    /// Seconds to wait for a model that is loading (default 900).
    pub(super) load_timeout: Option<f64>,
    /// Whether calls queue there, so that `timeout` runs only while no call gets text.
    pub(super) queues: Option<bool>,
    /// Further tries after a transient error (default 12; until one call has succeeded, 5, or 1 after a
    /// timeout).
    pub(super) retries: Option<u32>,
    /// Seconds before the first retry (default 0.5). The wait doubles, up to 16 times this.
    pub(super) backoff: Option<f64>,
    /// Whether calls cost money. A paid server is used only when chosen.
    pub(in crate::model) paid: Option<bool>,
    /// Dollars per million tokens for every model: `{ input = 0.9, output = 0.9 }`, with `cached-input` if
    /// cached prompt tokens cost less, and `request` for a fee on each request.
    pub(super) price: Option<Price>,
    /// The same by model: `{ "gpt-4o" = { input = 2.5, output = 10 } }`.
    pub(super) prices: BTreeMap<String, Price>,
    /// The path, from the host's root, of a fuller list of models than `/models`.
    pub(super) models_path: Option<String>,
    /// In a preset, the `owned_by` in a list of models by which an unnamed server is recognised.
    pub(super) owned_by: Option<String>,
    /// The advice shown when the server does not answer.
    pub(super) start_hint: Option<String>,
    /// The advice shown when the server lacks a model. `MODEL` stands for its name.
    pub(super) model_hint: Option<String>,
}

/// The request fields that a call's key covers, apart from each protocol's names for the cap and the schema. Set by
/// a server's table, they would change results and not their key.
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
];

/// The servers known by name.
pub static PRESETS: LazyLock<BTreeMap<String, ServerSettings>> =
    LazyLock::new(|| toml::from_str(include_str!("presets.toml")).expect("the presets are valid"));

impl ServerSettings {
    /// Returns these settings, with those of `base` wherever they say nothing.
    pub(super) fn over(&self, base: &Self) -> Self {
        let mut merged = self.clone();
        // Takes each named field from `base` if it is `None`.
        macro_rules! fill {
            ($($field:ident)*) => { $(merged.$field = merged.$field.or_else(|| base.$field.clone());)* };
        }
        if self.url.is_none() {
            fill!(url url_env fallback_url);
        }
        fill!(like api thinking key_env key_command key_header omit token_field max_temperature window concurrency timeout stall_timeout);
        fill!(probabilities prefill load_timeout queues retries backoff paid price models_path owned_by start_hint model_hint);
        fill!(ignored_while_thinking thinking_prefill render_path);
        merged.headers = base.headers.clone().into_iter().chain(merged.headers).collect();
        merged.prices = base.prices.clone().into_iter().chain(merged.prices).collect();
        merged.body = base.body.clone();
        merge(&mut merged.body, &self.body);
        merged
    }

    /// What another server can borrow from a preset: all but its address, its key and whether it charges.
    pub(super) fn request_format(&self) -> Self {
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

    pub(super) fn validate(&self) -> Result<(), SettingsError> {
        let times = [
            ("timeout", self.timeout),
            ("stall-timeout", self.stall_timeout),
            ("load-timeout", self.load_timeout),
            ("backoff", self.backoff),
        ];
        for (name, seconds) in times {
            if seconds.is_some_and(|seconds| !(seconds > 0.0 && seconds <= 1e6)) {
                return Err(
                    format!("`{name}` must be a number of seconds above 0 and at most 1000000").into()
                );
            }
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
        let thinking = self.thinking.iter().flat_map(BTreeMap::values).map(|fields| ("thinking", fields));
        let probabilities = self.probabilities.iter().map(|fields| ("probabilities", fields));
        let prefill = self.prefill.iter().map(|fields| ("prefill", fields));
        for (key, fields) in thinking.chain(probabilities).chain(prefill) {
            if reserved_field(fields).is_some() {
                return Err(
                    format!("`{key}` may not set a field that each call sets, such as `max_tokens`").into()
                );
            }
        }
        if let Some(name) = reserved_field(&self.body) {
            let step = "use the options of `sot run`, such as --temperature, --max-tokens and --seed";
            return Err(format!("`body` may not set `{name}`, which each call sets; {step}").into());
        }
        Ok(())
    }

    pub(super) fn protocol(&self) -> &'static dyn Protocol {
        self.api.unwrap_or_default()
    }

    /// The request fields that ask for token probabilities. Empty if the server gives none.
    pub(in crate::model) fn probability_fields(&self) -> Fields {
        self.probabilities.clone().unwrap_or_else(|| self.protocol().probability_fields())
    }

    pub(super) fn price_of(&self, model: &str) -> Option<Price> {
        self.prices.get(model).copied().or(self.price)
    }

    pub(super) fn omits(&self, field: &str) -> bool {
        self.omit.iter().flatten().any(|omitted| omitted == field)
    }

    pub(in crate::model) fn omits_cap(&self) -> bool {
        // On first contact the server may yet turn out to be like a preset, and speak that preset's protocol.
        let possible = PRESETS.values().filter(|preset| preset.owned_by.is_some()).chain([self]);
        let mut fixed_names = possible.filter_map(|settings| settings.protocol().fixed_cap_field());
        let usual_name = self.token_field.as_deref().unwrap_or("max_tokens");
        self.omits(usual_name) || fixed_names.any(|name| self.omits(name))
    }

    /// Whether the server appends a prefill to whatever the template ends with, and sends the rest back unparsed,
    /// as SGLang does. The prefill then falls inside any thinking that the template opens.
    pub(super) fn appends_prefill_raw(&self) -> bool {
        self.prefill.as_ref().is_some_and(|fields| fields.get("separate_reasoning") == Some(&false.into()))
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

/// Finds a field that each call sets, among `fields` or in their `options` table.
fn reserved_field(fields: &Fields) -> Option<&String> {
    let options = fields.get("options").and_then(Value::as_object).into_iter().flat_map(Fields::keys);
    fields.keys().chain(options).find(|name| RESERVED.contains(&name.as_str()) || is_cap_or_schema(name))
}

fn is_variable_name(name: &str) -> bool {
    // Groq's and Hugging Face's keys have only the characters of a name, but are long and in mixed case.
    let looks_like_key =
        name.len() > 30 && name.contains(char::is_lowercase) && name.contains(char::is_uppercase);
    name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') && !looks_like_key
}

/// Writes `top` over `base`, table by table.
pub(super) fn merge(base: &mut Fields, top: &Fields) {
    for (name, value) in top {
        match (base.get_mut(name), value) {
            (Some(Value::Object(inner)), Value::Object(value)) => merge(inner, value),
            _ => _ = base.insert(name.clone(), value.clone()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_overrides_its_preset_field_by_field() {
        let own: ServerSettings = toml::from_str("url = 'http://box'\nbody.options.top_k = 40").unwrap();
        let merged = own.over(&PRESETS["ollama"]);
        assert_eq!((merged.protocol().name(), merged.window, merged.url_env), ("ollama", Some(16384), None));
        assert_eq!([&merged.body["options"]["top_k"], &merged.body["options"]["repeat_penalty"]], [40, 1]);
        assert_eq!(merged.body["truncate"], false);
    }

    #[test]
    fn api_chooses_a_protocol_by_its_name() {
        let read = |name: &str| toml::from_str::<ServerSettings>(&format!("api = '{name}'"));
        for name in ["openai", "ollama"] {
            assert_eq!(read(name).unwrap().protocol().name(), name);
            assert!(read("olama").unwrap_err().message().contains(&format!("`{name}`")));
        }
    }

    #[test]
    fn the_reference_of_presets_is_current() {
        let mut table = String::from("\n| Name | Address | Key | Paid |\n|---|---|---|---|\n");
        let presets: toml::Table = toml::from_str(include_str!("presets.toml")).unwrap();
        for (name, preset) in &presets {
            let values = |keys: &[&str]| {
                let given = keys.iter().filter_map(|key| preset.get(key)?.as_str());
                Vec::from_iter(given.map(|value| format!("`{value}`"))).join(", else ")
            };
            let (address, key) = (values(&["url-env", "url", "fallback-url"]), values(&["key-env"]));
            let paid = if PRESETS[name].paid == Some(true) { "yes" } else { "no" };
            table += &format!("| `{name}` | {address} | {key} | {paid} |\n");
        }
        crate::manual::check_generated("docs/reference/servers.md", &table);
    }

    #[test]
    fn nothing_of_a_preset_is_lost_under_an_empty_table() {
        for preset in PRESETS.values() {
            assert_eq!(preset.validate(), Ok(()));
            assert_eq!(format!("{:?}", ServerSettings::default().over(preset)), format!("{preset:?}"));
        }
    }
}
