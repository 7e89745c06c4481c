//! Finding a model's files, in a folder or on the hub.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::chat::ChatTemplate;
use super::config::{LlamaConfig, end_tokens};
use crate::model::builtin::machine::Machine;
use crate::model::builtin::safetensors::damaged;
use crate::model::hub::{self, Hub, HubError, Repo};
use crate::model::{OnProgress, Progress, Status};

const TEMPLATE: &str = "chat_template.jinja";
const WEIGHTS: &str = "model.safetensors";
const WEIGHTS_INDEX: &str = "model.safetensors.index.json";

pub struct ModelFiles {
    pub config: LlamaConfig,
    pub template: ChatTemplate,
    pub tokenizer: PathBuf,
    pub weights: Vec<PathBuf>,
}

impl ModelFiles {
    /// Finds or downloads the files of `model`. The small files come first, so that a model that cannot run is
    /// refused before its weights are fetched.
    pub async fn gather(hub: &Hub, model: &str, progress: OnProgress<'_>) -> Result<Self> {
        let mut source = FileSource { hub, model, folder: folder(model)?, progress };
        let mut config = LlamaConfig::read(read_json(&source.require("config.json").await?)?)?;
        check_memory(config.weight_bytes(), Machine::this().memory)?;
        // Its sampling defaults are left alone, since the set-up states every parameter.
        if let Some(path) = source.find_extra("generation_config.json").await? {
            config.end_tokens.extend(end_tokens(&read_json(&path)?));
        }
        let settings = read_json(&source.require("tokenizer_config.json").await?)?;
        let in_settings = ChatTemplate::source_in(&settings);
        let file = match in_settings {
            Some(_) => source.find_extra(TEMPLATE).await?,
            None => source.find(TEMPLATE).await?,
        };
        let template = match (file, in_settings) {
            (Some(path), _) => read_text(&path)?,
            (None, Some(template)) => template.to_owned(),
            (None, None) => {
                bail!("it has no chat template, so it is not a chat model; choose its Instruct version")
            }
        };
        let template = ChatTemplate::new(&template, &settings)?;
        let tokenizer = source.require("tokenizer.json").await?;
        Ok(Self { config, template, tokenizer, weights: source.weights().await? })
    }
}

fn check_memory(needed: f64, memory: Option<u64>) -> Result<()> {
    // Where the machine does not tell its memory, a generous guess still stops a 70B model's download.
    ensure!(
        needed < memory.unwrap_or(32 << 30) as f64,
        "its weights would take {:.1} GB of memory, too much for the built-in engine here; choose a \
         smaller model, or serve this one with Ollama, llama.cpp or vLLM",
        needed / 1e9
    );
    Ok(())
}

/// The folder that `model` names, or `None` for a hub id.
fn folder(model: &str) -> Result<Option<PathBuf>> {
    let path = hub::expand_home(model, &std::env::home_dir().unwrap_or("~".into()));
    if path.is_dir() {
        return Ok(Some(path));
    }
    ensure!(
        !path.is_file(),
        "this is a file; give the folder that holds config.json and {WEIGHTS}, or serve a GGUF file \
         with llama.cpp or Ollama"
    );
    ensure!(Repo::Model(model).is_valid(), "no such folder; give a model's folder or a hub id (owner/name)");
    Ok(None)
}

/// Where a model's files come from: `folder` if there is one, or else the hub.
struct FileSource<'a> {
    hub: &'a Hub,
    model: &'a str,
    folder: Option<PathBuf>,
    progress: OnProgress<'a>,
}

impl FileSource<'_> {
    fn on_disk(&self, file: &str) -> Option<PathBuf> {
        let Some(folder) = &self.folder else { return self.hub.cached(Repo::Model(self.model), file) };
        let path = folder.join(file);
        if hub::is_plain_path(file) && path.is_file() { Some(path) } else { None }
    }

    async fn fetch(&mut self, file: &str) -> Result<PathBuf, HubError> {
        let name = self.model.rsplit('/').next().unwrap_or(self.model);
        let what = if file == WEIGHTS { name.to_owned() } else { format!("{name} ({file})") };
        let mut report = |done, total| {
            (self.progress)(Progress::Status(Status::Downloading { what: what.clone(), done, total }));
        };
        self.hub.fetch(Repo::Model(self.model), file, &mut report).await
    }

    /// Finds or downloads a file that the model may lack.
    async fn find(&mut self, file: &str) -> Result<Option<PathBuf>> {
        if self.folder.is_some() {
            return Ok(self.on_disk(file));
        }
        match self.fetch(file).await {
            Err(HubError::NotFound { .. }) => Ok(None),
            other => Ok(Some(other?)),
        }
    }

    /// Finds a file that the model can do without. Once the weights are here, the hub is not asked, so that a
    /// downloaded model starts without a network.
    async fn find_extra(&mut self, file: &str) -> Result<Option<PathBuf>> {
        let is_downloaded = self.on_disk(WEIGHTS).or(self.on_disk(WEIGHTS_INDEX)).is_some();
        if is_downloaded { Ok(self.on_disk(file)) } else { self.find(file).await }
    }

    async fn require(&mut self, file: &str) -> Result<PathBuf> {
        match self.folder {
            Some(_) => self.on_disk(file).with_context(|| {
                format!("the folder has no {file}; give a folder that holds a model as the hub lays it out")
            }),
            None => Ok(self.fetch(file).await?),
        }
    }

    /// Finds or downloads the one file of weights, or else the shards that an index lists.
    async fn weights(&mut self) -> Result<Vec<PathBuf>> {
        // An index on disk saves asking the hub, at every start, for a file that it does not have.
        if self.on_disk(WEIGHTS_INDEX).is_none()
            && let Some(path) = self.find(WEIGHTS).await?
        {
            return Ok(vec![path]);
        }
        let Some(index) = self.find(WEIGHTS_INDEX).await? else {
            bail!("it has no {WEIGHTS}; choose a model whose weights are in the safetensors format");
        };
        let index = read_json(&index)?;
        let Some(shard_by_tensor) = index["weight_map"].as_object() else { return Ok(Vec::new()) };
        let shards: BTreeSet<&str> = shard_by_tensor.values().filter_map(Value::as_str).collect();
        let mut paths = Vec::new();
        for shard in shards {
            paths.push(self.require(shard).await?);
        }
        Ok(paths)
    }
}

pub fn read_text(path: &Path) -> Result<String> {
    std::fs::read_to_string(path).with_context(|| damaged(path))
}

fn read_json(path: &Path) -> Result<Value> {
    serde_json::from_str(&read_text(path)?).with_context(|| damaged(path))
}
