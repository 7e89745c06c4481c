//! One repository's folder in the standard cache: `blobs/ETAG`, `refs/main`, `snapshots/COMMIT/FILE`.

use std::fs;
use std::path::{Path, PathBuf};

use super::{HubError, Repo};

/// The extension of a blob that is not yet whole.
const PARTIAL: &str = "incomplete";

pub struct RepoCache {
    folder: PathBuf,
    locks: PathBuf,
}

impl RepoCache {
    pub fn new(cache: &Path, repo: Repo<'_>) -> Self {
        let kind = match repo {
            Repo::Model(_) => "models",
            Repo::Dataset(_) => "datasets",
        };
        let name = format!("{kind}--{}", repo.id().replace('/', "--"));
        Self { folder: cache.join(&name), locks: cache.join(".locks").join(name) }
    }

    /// The commit that the main branch was last seen at.
    pub fn commit(&self) -> Option<String> {
        let commit = fs::read_to_string(self.folder.join("refs/main")).ok()?;
        if is_commit(commit.trim()) { Some(commit.trim().to_owned()) } else { None }
    }

    /// The path of `file` on the main branch, if the cache has it.
    pub fn find(&self, file: &str) -> Option<PathBuf> {
        let path = self.snapshot(&self.commit()?, file);
        if path.is_file() { Some(path) } else { None }
    }

    pub fn snapshot(&self, commit: &str, file: &str) -> PathBuf {
        self.folder.join("snapshots").join(commit).join(file)
    }

    pub fn blob(&self, name: &str) -> PathBuf {
        self.folder.join("blobs").join(name)
    }

    pub fn partial(&self, blob: &str) -> PathBuf {
        self.blob(blob).with_extension(PARTIAL)
    }

    pub fn partial_bytes(&self) -> u64 {
        let Ok(blobs) = fs::read_dir(self.folder.join("blobs")) else { return 0 };
        let paths = blobs.flatten().map(|entry| entry.path());
        paths.filter(|path| path.extension() == Some(PARTIAL.as_ref())).map(|path| file_size(&path)).sum()
    }

    /// Takes the right to write a blob, until the returned file is dropped. `None` while another client has it.
    pub fn try_lock(&self, blob: &str) -> Result<Option<fs::File>, HubError> {
        let path = self.locks.join(blob).with_extension("lock");
        create_parent(&path)?;
        let file = fs::File::options().create(true).append(true).read(true).open(&path);
        let file = file.map_err(HubError::at(&path))?;
        match file.try_lock() {
            Err(fs::TryLockError::WouldBlock) => Ok(None),
            // Some network file systems have no locks. The checksum still guards those.
            _ => Ok(Some(file)),
        }
    }

    /// Makes a finished blob known as `file` on the main branch.
    pub fn publish(&self, blob: &str, commit: &str, file: &str) -> Result<PathBuf, HubError> {
        let path = self.snapshot(commit, file);
        if !path.is_file() {
            create_parent(&path)?;
            // A link whose blob was deleted would be in the way.
            let _ = fs::remove_file(&path);
            let target = format!("{}blobs/{blob}", "../".repeat(file.split('/').count() + 1));
            // Where no link can be made, the blob itself moves.
            symlink(&target, &path)
                .or_else(|_| fs::rename(self.blob(blob), &path))
                .map_err(HubError::at(&path))?;
        }
        if self.commit().as_deref() != Some(commit) {
            let (draft, main) = (self.blob(blob).with_extension("ref"), self.folder.join("refs/main"));
            create_parent(&draft)?;
            create_parent(&main)?;
            fs::write(&draft, commit)
                .and_then(|()| fs::rename(&draft, &main))
                .map_err(HubError::at(&main))?;
        }
        Ok(path)
    }
}

/// Whether a server's or a file's word for a commit can serve as a folder name.
pub fn is_commit(text: &str) -> bool {
    (1..=64).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

/// The size of a file in bytes, or zero if it is not there.
pub fn file_size(path: &Path) -> u64 {
    fs::metadata(path).map_or(0, |metadata| metadata.len())
}

pub fn create_parent(path: &Path) -> Result<(), HubError> {
    let Some(parent) = path.parent() else { return Ok(()) };
    fs::create_dir_all(parent).map_err(HubError::at(parent))
}

#[cfg(unix)]
use std::os::unix::fs::symlink;

#[cfg(not(unix))]
fn symlink(_target: &str, _path: &Path) -> std::io::Result<()> {
    Err(std::io::ErrorKind::Unsupported.into())
}
