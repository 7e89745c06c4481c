//! The folders of settings, prompts and results.

use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::prompt::PromptFolder;

/// Where the program keeps its files: what the user writes in `config`, and what it stores in `data`.
#[derive(Clone, Debug)]
pub struct Home {
    config: PathBuf,
    data: PathBuf,
}

impl Home {
    /// Uses the folder in `SOT_HOME`, or else the platform's folders.
    pub fn from_env() -> Result<Self> {
        if let Some(folder) = std::env::var_os("SOT_HOME").filter(|folder| !folder.is_empty()) {
            return Ok(Self::at(folder.into()));
        }
        let folders = directories::ProjectDirs::from("", "", "sot")
            .context("cannot find your home folder; set SOT_HOME to where settings and results should go")?;
        Ok(Self { config: folders.config_dir().into(), data: folders.data_local_dir().into() })
    }

    /// Keeps everything in one folder.
    pub fn at(folder: PathBuf) -> Self {
        Self { config: folder.clone(), data: folder }
    }

    pub fn settings(&self) -> PathBuf {
        self.config.join("settings.toml")
    }

    pub fn prompts(&self) -> PromptFolder {
        PromptFolder(self.config.join("prompts"))
    }

    pub fn themes(&self) -> PathBuf {
        self.config.join("themes")
    }

    pub fn store(&self) -> PathBuf {
        self.data.join("results.db")
    }

    /// The file of parameters that servers have refused.
    pub fn adaptations(&self) -> PathBuf {
        self.data.join("adaptations.json")
    }

    /// The folder under which an outside editor gets its file.
    pub fn scratch(&self) -> PathBuf {
        self.data.clone()
    }
}
