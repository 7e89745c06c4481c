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
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);

/// Hears the bytes downloaded so far, and the file's size if that is known.
type OnDownload<'a> = &'a mut (dyn FnMut(u64, Option<u64>) + Send);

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

/// Whether `path` is a relative path that stays inside the folder it is joined to, on every platform.
pub(super) fn is_plain_path(path: &str) -> bool {
    !path.contains(['\\', ':']) && path.split('/').all(|part| !matches!(part, "" | "." | ".."))
}

/// The hub's address, the user's token and the cache. It has no `Debug`, so that the token is never printed.
#[derive(Clone)]
pub struct Hub {
    endpoint: String,
    token: Option<String>,
    cache: PathBuf,
    offline: bool,
    /// How long the hub may stay silent.
    timeout: Duration,
}

impl Hub {
    /// Reads the `HF_*` variables and the token file. Does not touch the network.
    pub fn from_env() -> Self {
        Self::from_variables(|name| std::env::var(name).ok(), &std::env::home_dir().unwrap_or_default())
    }

    pub(super) fn from_variables(variable: impl Fn(&str) -> Option<String>, user_home: &Path) -> Self {
        let text = |name: &str| non_blank(&variable(name)?);
        let path = |name: &str| Some(expand_home(&text(name)?, user_home));
        let caches = path("XDG_CACHE_HOME").unwrap_or(user_home.join(".cache"));
        let home = path("HF_HOME").unwrap_or(caches.join("huggingface"));
        let mut token = text("HF_TOKEN").or(text("HUGGING_FACE_HUB_TOKEN"));
        if token.is_none() {
            let file = path("HF_TOKEN_PATH").unwrap_or(home.join("token"));
            token = non_blank(&std::fs::read_to_string(file).unwrap_or_default());
        }
        let offline = text("HF_HUB_OFFLINE").unwrap_or_default().to_uppercase();
        let timeout = match text("HF_HUB_DOWNLOAD_TIMEOUT").unwrap_or_default().parse::<u32>() {
            Ok(seconds @ 1..) => Duration::from_secs(seconds.into()),
            _ => DEFAULT_TIMEOUT,
        };
        Self {
            endpoint: text("HF_ENDPOINT").as_deref().unwrap_or(DEFAULT_ENDPOINT).trim_end_matches('/').into(),
            token,
            cache: path("HF_HUB_CACHE").or(path("HUGGINGFACE_HUB_CACHE")).unwrap_or(home.join("hub")),
            offline: ["1", "ON", "YES", "TRUE"].contains(&offline.as_str()),
            timeout,
        }
    }

    pub fn has_token(&self) -> bool {
        self.token.is_some()
    }

    pub fn cache_dir(&self) -> &Path {
        &self.cache
    }

    /// The path of `file` in the cache, if this or another client has downloaded the whole of it.
    pub fn cached(&self, repo: Repo<'_>, file: &str) -> Option<PathBuf> {
        if !repo.is_valid() || !is_plain_path(file) {
            return None;
        }
        RepoCache::new(&self.cache, repo).find(file)
    }

    /// The bytes that interrupted downloads from `repo` have left to be resumed.
    pub(super) fn partial_bytes(&self, repo: Repo<'_>) -> u64 {
        RepoCache::new(&self.cache, repo).partial_bytes()
    }

    /// The path of `file` in the cache, downloaded from the main branch unless it is there already.
    ///
    /// `progress` is first called before any byte arrives. Dropping the future stops the download, and the next
    /// call resumes it.
    pub async fn fetch(
        &self,
        repo: Repo<'_>,
        file: &str,
        progress: OnDownload<'_>,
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
        let remote = request::RemoteFile::new(self, repo, file, what)?;
        download::download(&remote, &RepoCache::new(&self.cache, repo), progress).await
    }
}

/// Replaces a leading `~` in `path` by `home`.
pub(super) fn expand_home(path: &str, home: &Path) -> PathBuf {
    match Path::new(path).strip_prefix("~") {
        Ok(rest) => home.join(rest),
        Err(_) => path.into(),
    }
}

fn non_blank(text: &str) -> Option<String> {
    if text.trim().is_empty() { None } else { Some(text.trim().to_owned()) }
}
