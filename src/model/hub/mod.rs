//! Files from the Hugging Face hub, kept in the cache that its other clients use.
//!
//! `hf-hub` 1.0 cannot serve: it starts an interrupted download again from its first byte.

mod cache;
mod download;
mod error;
mod request;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::time::Duration;

use cache::RepoCache;
pub use error::HubError;

const DEFAULT_ENDPOINT: &str = "https://huggingface.co";
const DEFAULT_PATIENCE: Duration = Duration::from_secs(30);

/// A repository by its id, `owner/name`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repo<'a> {
    Model(&'a str),
    Dataset(&'a str),
}

impl<'a> Repo<'a> {
    fn id(self) -> &'a str {
        let (Self::Model(id) | Self::Dataset(id)) = self;
        id
    }

    /// Whether the id is one that the hub could have given out.
    pub(super) fn is_valid(self) -> bool {
        let allowed = |c: char| c.is_ascii_alphanumeric() || "-_./".contains(c);
        let id = self.id();
        is_plain_path(id) && id.chars().all(allowed) && id.matches('/').count() <= 1
    }

    fn url_path(self) -> String {
        match self {
            Self::Model(id) => id.to_owned(),
            Self::Dataset(id) => format!("datasets/{id}"),
        }
    }
}

/// A relative path that stays inside the folder it is joined to, on every platform.
pub(super) fn is_plain_path(path: &str) -> bool {
    !path.contains(['\\', ':']) && path.split('/').all(|part| !matches!(part, "" | "." | ".."))
}

// No `Debug`: it holds the token.
#[derive(Clone)]
pub struct Hub {
    endpoint: String,
    token: Option<String>,
    cache: PathBuf,
    offline: bool,
    /// How long the hub may stay silent.
    patience: Duration,
}

impl Hub {
    /// Reads the `HF_*` variables and the token file. It does not touch the network.
    pub fn from_env() -> Self {
        Self::from_variables(|name| std::env::var(name).ok(), &std::env::home_dir().unwrap_or_default())
    }

    pub(super) fn from_variables(variable: impl Fn(&str) -> Option<String>, user_home: &Path) -> Self {
        let filled = |text: String| Some(text.trim().to_owned()).filter(|text| !text.is_empty());
        let text = |name: &str| variable(name).and_then(filled);
        let path = |name: &str| {
            let path = PathBuf::from(text(name)?);
            Some(path.strip_prefix("~").map_or_else(|_| path.clone(), |rest| user_home.join(rest)))
        };
        let home = path("HF_HOME").unwrap_or_else(|| {
            path("XDG_CACHE_HOME").unwrap_or_else(|| user_home.join(".cache")).join("huggingface")
        });
        let token_file = path("HF_TOKEN_PATH").unwrap_or_else(|| home.join("token"));
        Self {
            endpoint: text("HF_ENDPOINT").as_deref().unwrap_or(DEFAULT_ENDPOINT).trim_end_matches('/').into(),
            token: text("HF_TOKEN")
                .or_else(|| text("HUGGING_FACE_HUB_TOKEN"))
                .or_else(|| std::fs::read_to_string(token_file).ok().and_then(filled)),
            cache: path("HF_HUB_CACHE")
                .or_else(|| path("HUGGINGFACE_HUB_CACHE"))
                .unwrap_or_else(|| home.join("hub")),
            offline: text("HF_HUB_OFFLINE")
                .is_some_and(|value| ["1", "ON", "YES", "TRUE"].contains(&value.to_uppercase().as_str())),
            patience: text("HF_HUB_DOWNLOAD_TIMEOUT")
                .and_then(|seconds| seconds.parse::<u32>().ok())
                .filter(|&seconds| seconds > 0)
                .map_or(DEFAULT_PATIENCE, |seconds| Duration::from_secs(seconds.into())),
        }
    }

    pub fn has_token(&self) -> bool {
        self.token.is_some()
    }

    pub fn cache_dir(&self) -> &Path {
        &self.cache
    }

    /// The file, if this or another client has downloaded the whole of it.
    pub fn cached(&self, repo: Repo<'_>, file: &str) -> Option<PathBuf> {
        RepoCache::new(&self.cache, repo).find(file).filter(|_| repo.is_valid() && is_plain_path(file))
    }

    /// The bytes that interrupted downloads from `repo` have left to be resumed.
    pub(super) fn partial_bytes(&self, repo: Repo<'_>) -> u64 {
        RepoCache::new(&self.cache, repo).partial_bytes()
    }

    /// The path of `file` in the cache, downloaded from the main branch unless it is there already.
    ///
    /// `progress` hears the bytes done and the size, first before any byte arrives. Dropping the
    /// future stops the download, and the next call resumes it.
    pub async fn fetch(
        &self,
        repo: Repo<'_>,
        file: &str,
        progress: &mut (dyn FnMut(u64, Option<u64>) + Send),
    ) -> Result<PathBuf, HubError> {
        let what = format!("{}/{file}", repo.id());
        if !repo.is_valid() || !is_plain_path(file) {
            return Err(HubError::BadName { what });
        }
        if let Some(path) = self.cached(repo, file) {
            return Ok(path);
        }
        if self.offline {
            return Err(HubError::Offline { what });
        }
        let remote = request::Remote::new(self, repo, file, what)?;
        download::download(&remote, &RepoCache::new(&self.cache, repo), progress).await
    }
}
