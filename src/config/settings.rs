//! `settings.toml`.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;

use super::Home;
use crate::file;
use crate::method::{MAX_WIDTH, Setup, Widths};
use crate::model::{Client, ModelSpec, ServerSettings};
use crate::trial::{JudgeChoice, MAX_TEMPERATURE};

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    pub model: Option<ModelSpec>,
    pub narrator: Option<ModelSpec>,
    pub solver: Option<ModelSpec>,
    pub judge: JudgeChoice,
    pub judge_max_tokens: Option<u32>,
    pub analyst: Option<ModelSpec>,
    pub temperature: Option<f64>,
    pub top_p: f64,
    pub max_tokens: Option<u32>,
    pub concurrency: usize,
    pub theme: Option<String>,
    pub mouse: bool,
    pub ahead: usize,
    pub encoder: Option<String>,
    pub widths: Widths,
    pub keys: BTreeMap<String, Keys>,
    pub servers: BTreeMap<String, ServerSettings>,
    /// About the file itself.
    #[serde(skip)]
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = "a key such as \"ctrl-r\", or a list of keys")]
pub enum Keys {
    One(String),
    Many(Vec<String>),
}

impl Keys {
    pub fn as_slice(&self) -> &[String] {
        match self {
            Self::One(key) => std::slice::from_ref(key),
            Self::Many(keys) => keys,
        }
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            model: None,
            narrator: None,
            solver: None,
            judge: JudgeChoice::default(),
            judge_max_tokens: None,
            analyst: None,
            temperature: None,
            top_p: 1.0,
            max_tokens: None,
            concurrency: 8,
            theme: None,
            mouse: true,
            ahead: 0,
            encoder: None,
            widths: Widths::default(),
            keys: BTreeMap::new(),
            servers: BTreeMap::new(),
            warnings: Vec::new(),
        }
    }
}

fn read(path: &Path, warnings: &mut Vec<String>) -> Result<String> {
    match file::read_text(path, warnings) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(String::new()),
        text => text.with_context(|| format!("cannot read {}", path.display())),
    }
}

impl Settings {
    pub fn load(home: &Home) -> Result<Self> {
        let path = home.settings();
        let mut warnings = Vec::new();
        let text = read(&path, &mut warnings)?;
        let settings: Self = file::parse_toml(&path, &text, "setting")?;
        settings.check().with_context(|| path.display().to_string())?;
        Ok(Self { warnings, ..settings })
    }

    fn check(&self) -> Result<()> {
        for model in [&self.model, &self.narrator, &self.solver, &self.analyst].into_iter().flatten() {
            model.refuse_secrets().map_err(anyhow::Error::msg)?;
        }
        ensure!(
            self.temperature.is_none_or(|t| (0.0..=MAX_TEMPERATURE).contains(&t)),
            "temperature must be from 0 to {MAX_TEMPERATURE}"
        );
        ensure!(self.top_p > 0.0 && self.top_p <= 1.0, "top-p must be above 0 and at most 1");
        ensure!(self.max_tokens != Some(0), "max-tokens must be at least 1");
        ensure!(self.judge_max_tokens != Some(0), "judge-max-tokens must be at least 1");
        ensure!(self.concurrency > 0, "concurrency must be at least 1");
        ensure!(
            self.widths.values().all(|width| (1..=MAX_WIDTH).contains(&width)),
            "every width must be from 1 to {MAX_WIDTH}"
        );
        Ok(())
    }

    /// The set-up that these settings give before any flag, with `model` as narrator and solver.
    pub fn setup(&self, model: ModelSpec) -> Setup {
        let mut setup = Setup {
            judge: self.judge.clone(),
            judge_max_tokens: self.judge_max_tokens,
            analyst: self.analyst.clone(),
            temperature: self.temperature,
            max_tokens: self.max_tokens,
            widths: self.widths.clone(),
            ..Setup::new(model)
        };
        setup.sampling.top_p = self.top_p;
        setup
    }

    pub fn client(&self, home: &Home) -> Result<Client> {
        Client::new(&self.servers, home.adaptations())
            .map_err(|why| anyhow!("{}: {why}", home.settings().display()))
    }

    /// Sets or removes one top-level setting, and keeps the user's comments and layout.
    pub fn remember(home: &Home, key: &str, value: Option<&str>) -> Result<()> {
        let path = home.settings();
        let Ok(mut document) = read(&path, &mut Vec::new())?.parse::<toml_edit::DocumentMut>() else {
            bail!("{} is not valid TOML, so the choice is not remembered; mend the file", path.display());
        };
        let Some(value) = value else {
            return document.remove(key).map_or(Ok(()), |_| file::replace(&path, &document.to_string()));
        };
        let mut new = toml_edit::Value::from(value);
        if let Some(old) = document.get(key).and_then(toml_edit::Item::as_value) {
            *new.decor_mut() = old.decor().clone();
        }
        document[key] = new.into();
        file::replace(&path, &document.to_string())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const GENERAL: [(&str, &str); 17] = [
        ("model", "The narrator and solver, as `--model` takes it (default `builtin`)."),
        ("narrator", "The model that clarifies and narrates, if not `model`."),
        ("solver", "The model that answers, if not `model`."),
        ("judge", "A model, `narrator` (the default) or `none`."),
        (
            "judge-max-tokens",
            "The cap on a reply of the judge or the analyst, with its thinking (default 3000, and more for a long narrative).",
        ),
        ("analyst", "The model that [names causes and proposes edits](causes.md) (default: the judge)."),
        ("temperature", "Default 1, and 0.5 for self-consistency."),
        ("top-p", "Default 1."),
        ("max-tokens", "The cap on a reply (default 8000, and less for the built-in engine)."),
        ("concurrency", "Calls in flight, over all servers (default 8)."),
        ("theme", "A theme's name, or `auto` (the default) to follow the terminal's background."),
        ("mouse", "`false` leaves the mouse to the terminal, for selecting text."),
        (
            "ahead",
            "How many questions the explorer [runs ahead](explorer.md#running-ahead) of you (default 0).",
        ),
        ("encoder", "BERTScore's encoder: a hub id, a folder or `none` (default `FacebookAI/roberta-base`)."),
        ("widths", "A table; see below."),
        ("keys", "A table of actions and their [keys](keys.md)."),
        ("servers", "A table for each [server](servers.md); see below."),
    ];

    /// The keys that a table takes, as its reader lists them.
    fn accepted<T: serde::de::DeserializeOwned>() -> Vec<String> {
        let error = toml::from_str::<T>("no-such-key = 1").err().unwrap();
        error.message().split('`').skip(3).step_by(2).map(String::from).collect()
    }

    fn table(title: &str, second: &str, rows: impl Iterator<Item = (String, String)>) -> String {
        let rows: String = rows.map(|(key, text)| format!("| `{key}` | {text} |\n")).collect();
        format!("\n## {title}\n\n| Key | {second} |\n|---|---|\n{rows}")
    }

    #[test]
    fn the_settings_reference_is_current() {
        let described = |fields: &[(&str, &str)], accepted: Vec<String>| {
            assert_eq!(fields.len(), accepted.len());
            let meaning = |key: &String| fields.iter().find(|(name, _)| name == key).expect(key).1.to_owned();
            accepted.iter().map(|key| (key.clone(), meaning(key))).collect::<Vec<_>>().into_iter()
        };
        let widths = Widths::defaults().map(|(key, width)| (key.to_owned(), width.to_string()));
        let tables = [
            table("General", "Meaning", described(&GENERAL, accepted::<Settings>())),
            table("`[widths]`", "Default", widths),
            table(
                "`[servers.NAME]`",
                "Meaning",
                described(ServerSettings::FIELDS, accepted::<ServerSettings>()),
            ),
        ];
        crate::generated::check("docs/settings.md", &tables.concat());
    }
}
