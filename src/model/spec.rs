//! Which model, on which server.

use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::address::Address;
use super::{SettingsError, builtin};

const FORMS: &str = "write `builtin`, SERVER:MODEL (as in `ollama:llama3:70b`) or MODEL@URL \
                     (as in `llama3@http://localhost:8000/v1`); `sot doctor` lists what is in reach";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ModelSpec {
    /// `builtin:HUB_ID_OR_PATH`. Plain `builtin` is resolved when parsed, so a spec means one model for good.
    Builtin { model: String },
    /// `SERVER:MODEL`, on a preset or a server from the settings.
    Named { server: String, model: String },
    /// `MODEL@URL`, on any OpenAI-compatible server.
    Url { model: String, url: String },
}

impl ModelSpec {
    pub fn model(&self) -> &str {
        let (Self::Builtin { model } | Self::Named { model, .. } | Self::Url { model, .. }) = self;
        model
    }

    /// The server's name, or its URL if it has none.
    pub fn server(&self) -> &str {
        match self {
            Self::Builtin { .. } => "builtin",
            Self::Named { server, .. } => server,
            Self::Url { url, .. } => url,
        }
    }

    /// A name for narrow columns, without spaces, owner, folder or URL. Two models can have the same short name.
    pub fn short(&self) -> String {
        let last = self.model().rsplit(['/', '\\']).find(|part| !part.is_empty()).unwrap_or("model");
        let name = last.trim_end_matches(".gguf").split_whitespace().collect::<Vec<_>>().join("-");
        name.to_lowercase().replace("-instruct", "")
    }

    /// Whether this is a built-in model that is too small for a long prompt or a long reply.
    pub fn is_tiny(&self) -> bool {
        matches!(self, Self::Builtin { model } if builtin::is_tiny(model))
    }

    /// The same model at its URL's [public](Address::public) part.
    pub fn without_secrets(&self) -> Self {
        let mut spec = self.clone();
        if let Self::Url { url, .. } = &mut spec
            && let Ok(address) = Address::parse(url)
        {
            *url = address.public().to_string();
        }
        spec
    }

    /// Fails if the URL's query may hold a secret, since a spec is stored and shown with every result.
    pub fn refuse_secrets(&self) -> Result<(), SettingsError> {
        let public = self.without_secrets();
        if public == *self {
            return Ok(());
        }
        Err(SettingsError::from(format!(
            "the URL's query may hold a secret, which would be stored and shown with every result; give the \
             whole URL as `url` in a [servers.NAME] table of the settings (or a key as `key-env`), and name \
             the model {public}"
        )))
    }

    /// Parses a spec and lets secrets pass, since a store that is being upgraded may hold such specs.
    fn parse_with_secrets(text: &str) -> Result<Self, SettingsError> {
        let text = text.trim();
        if text == "builtin" {
            return Ok(Self::Builtin { model: builtin::default_model().into() });
        }
        // No message below quotes a text that may hold a URL, since a URL may hold a password.
        if let Some((before, _)) = text.split_once("://") {
            let (model, _scheme) = before.rsplit_once('@').unwrap_or_default();
            if model.is_empty() {
                return Err(format!("a URL needs a model's name before it: {FORMS}").into());
            }
            let url = &text[model.len() + 1..];
            return Ok(Self::Url { model: model.into(), url: Address::parse(url)?.with_secrets().into() });
        }
        let (server, model) = text.split_once(':').unwrap_or((text, ""));
        if server.contains('@') {
            return Err("the URL after `@` must begin with http:// or https://".into());
        }
        match (server, model.trim()) {
            ("", _) | (_, "") => {
                Err(format!("`{text}` does not name both a server and a model: {FORMS}").into())
            }
            ("builtin", model) => Ok(Self::Builtin { model: model.into() }),
            (_, model) => Ok(Self::Named { server: server.into(), model: model.into() }),
        }
    }
}

impl FromStr for ModelSpec {
    type Err = SettingsError;

    fn from_str(text: &str) -> Result<Self, SettingsError> {
        let spec = Self::parse_with_secrets(text)?;
        spec.refuse_secrets()?;
        Ok(spec)
    }
}

impl Serialize for ModelSpec {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for ModelSpec {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::parse_with_secrets(&String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}

impl std::fmt::Display for ModelSpec {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Url { model, url } => write!(f, "{model}@{url}"),
            _ => write!(f, "{}:{}", self.server(), self.model()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_survives_a_round_trip() {
        for (text, server, short) in [
            ("ollama:llama3:70b", "ollama", "llama3:70b"),
            ("openrouter:meta-llama/llama-3.3-70b-instruct", "openrouter", "llama-3.3-70b"),
            ("builtin:HuggingFaceTB/SmolLM2-360M-Instruct", "builtin", "smollm2-360m"),
            ("builtin:/home/a@b/my model/", "builtin", "my-model"),
            ("llama3:70b@http://127.0.0.1:8091/v1", "http://127.0.0.1:8091/v1", "llama3:70b"),
            ("@cf/m@q4@https://example.org/v1?api-version=2", "https://example.org/v1?api-version=2", "m@q4"),
        ] {
            let spec: ModelSpec = text.parse().unwrap();
            assert_eq!(
                (spec.to_string().as_str(), spec.server(), spec.short().as_str()),
                (text, server, short)
            );
            assert_eq!(serde_json::from_value::<ModelSpec>(serde_json::json!(spec)).unwrap(), spec);
        }
        assert_eq!("builtin".parse::<ModelSpec>().unwrap().model(), builtin::default_model());
    }

    #[test]
    fn spellings_of_one_url_are_one_spec() {
        for text in ["m@HTTP://Host:80/v1/", "m@http://host/v1/chat/completions"] {
            assert_eq!(text.parse::<ModelSpec>().unwrap().to_string(), "m@http://host/v1");
        }
    }

    #[test]
    fn bad_specs_are_refused_without_repeating_a_secret() {
        for (text, hint) in [
            ("gpt-4", "SERVER:MODEL"),
            ("ollama:", "SERVER:MODEL"),
            ("http://me:hunter2@host/v1", "MODEL@URL"),
            ("m@me:hunter2@host/v1", "http://"),
            ("m@ftp://host", "http://"),
            ("m@http://me:hunter2@host/v1", "key-env"),
            ("m@http://host/v1?api_key=hunter2", "key-env"),
            ("m@http://host/v1?code=hunter2&api-version=2", "m@http://host/v1?api-version=2"),
        ] {
            let error = text.parse::<ModelSpec>().unwrap_err().to_string();
            assert!(error.contains(hint) && !error.contains("hunter2"), "{text}: {error}");
        }
    }
}
