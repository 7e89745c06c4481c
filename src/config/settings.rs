//! The user's `settings.toml`: reading it, checking it and changing one setting.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;

use super::Home;
use crate::file;
use crate::method::{MAX_WIDTH, Setup, Widths};
use crate::model::{Client, ModelSpec, ServerSettings};
use crate::trial::{GraderChoice, JudgeChoice, MAX_TEMPERATURE};

/// The whole file. `docs/reference/settings.md` is generated from the comments on these fields.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    /// The narrator and solver, as `--model` takes it (default `builtin`).
    pub model: Option<ModelSpec>,
    /// The model that clarifies and narrates, if not `model`.
    pub narrator: Option<ModelSpec>,
    /// The model that answers, if not `model`.
    pub solver: Option<ModelSpec>,
    /// A model, `narrator` (the default) or `none`.
    pub judge: JudgeChoice,
    /// The model that [grades](answers.md#the-grader) what the rules leave open, `judge` (the default) or `none`.
    pub grader: GraderChoice,
    /// The cap on a reply of the judge, the grader or the analyst, with its thinking (default 3000, and more for a long
    /// story).
    pub judge_max_tokens: Option<u32>,
    /// The model that [names causes and proposes edits](diagnosis.md#causes) (default: the judge).
    pub analyst: Option<ModelSpec>,
    /// Default 1, and 0.5 for self-consistency.
    pub temperature: Option<f64>,
    /// Default 1.
    pub top_p: f64,
    /// The cap on a reply (default 8000, and less for the built-in engine).
    pub max_tokens: Option<u32>,
    /// Calls in flight, over all servers (default 8).
    pub concurrency: usize,
    /// A theme's name, or `auto` (the default) to follow the terminal's background.
    pub theme: Option<String>,
    /// `false` leaves the mouse to the terminal, for selecting text.
    pub mouse: bool,
    /// How many questions the explorer [runs ahead](explorer.md#running-many-questions) of you (default 0).
    pub ahead: usize,
    /// BERTScore's encoder: a hub id, a folder or `none` (default `FacebookAI/roberta-base`).
    pub encoder: Option<String>,
    /// A table; see below.
    pub widths: Widths,
    /// A table of actions and their [keys](keys.md).
    pub keys: BTreeMap<String, Keys>,
    /// A table for each [server](servers.md); see below.
    pub servers: BTreeMap<String, ServerSettings>,
    /// Warnings about the file itself, such as its encoding.
    #[serde(skip)]
    pub warnings: Vec<String>,
}

/// The keyboard keys of one action.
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
            grader: GraderChoice::default(),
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

/// Reads the settings file. A missing file is empty.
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
        for model in [&self.model, &self.narrator, &self.solver, &self.analyst]
            .into_iter()
            .flatten()
            .chain(self.grader.model())
        {
            model.refuse_secrets()?;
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
            grader: self.grader.clone(),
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
        if let Some(value) = value {
            let mut new = toml_edit::Value::from(value);
            if let Some(old) = document.get(key).and_then(toml_edit::Item::as_value) {
                *new.decor_mut() = old.decor().clone();
            }
            document[key] = new.into();
        } else if document.remove(key).is_none() {
            return Ok(());
        }
        file::replace(&path, &document.to_string())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const GENERAL: &str = include_str!("settings.rs");
    const SERVERS: &str = include_str!("../model/server/settings.rs");

    /// The keys that a table takes, as its reader lists them.
    fn accepted<T: serde::de::DeserializeOwned>() -> Vec<String> {
        let error = toml::from_str::<T>("no-such-key = 1").err().unwrap();
        error.message().split('`').skip(3).step_by(2).map(String::from).collect()
    }

    fn table(title: &str, second: &str, rows: impl Iterator<Item = (String, String)>) -> String {
        let rows: String = rows.map(|(key, text)| format!("| `{key}` | {text} |\n")).collect();
        format!("\n## {title}\n\n| Key | {second} |\n|---|---|\n{rows}")
    }

    /// Each key of the first struct in `source`, with the doc comment of its field.
    fn described(source: &str) -> Vec<(String, String)> {
        let lines = source.lines().skip_while(|line| !line.starts_with("pub struct")).skip(1);
        let (mut keys, mut comment) = (Vec::new(), Vec::new());
        for line in lines.map(str::trim).take_while(|line| !["}", "#[serde(skip)]"].contains(line)) {
            if let Some(words) = line.strip_prefix("/// ") {
                comment.push(words);
            } else if let Some((declaration, _type)) = line.split_once(": ") {
                let key = declaration.rsplit(' ').next().unwrap().replace('_', "-");
                assert!(!comment.is_empty(), "`{key}` has no doc comment");
                keys.push((key, std::mem::take(&mut comment).join(" ")));
            }
        }
        keys
    }

    #[test]
    fn the_reference_lists_exactly_the_keys_that_are_read() {
        let keys = |source| described(source).into_iter().map(|(key, _)| key).collect::<Vec<_>>();
        assert_eq!(keys(GENERAL), accepted::<Settings>());
        assert_eq!(keys(SERVERS), accepted::<ServerSettings>());
    }

    #[test]
    fn the_settings_reference_is_current() {
        let widths = Widths::defaults().map(|(key, width)| (key.to_owned(), width.to_string()));
        let tables = [
            table("General", "Meaning", described(GENERAL).into_iter()),
            table("`[widths]`", "Default", widths),
            table("`[servers.NAME]`", "Meaning", described(SERVERS).into_iter()),
        ];
        crate::manual::check_generated("docs/reference/settings.md", &tables.concat());
    }
}
