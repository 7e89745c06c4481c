//! The one place for temporary files: folders that only the user can enter, and that go however the process ends.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::signals;

/// Another thread may add a file to a folder while that is being removed.
const REMOVAL_TRIES: usize = 10;

/// The folders that exist, for the clean-up at exit or on a signal.
struct Registry {
    folders: BTreeSet<PathBuf>,
    watches_signals: bool,
    /// The process is about to exit, so nothing would remove a new folder.
    is_closed: bool,
}

static REGISTRY: Mutex<Registry> =
    Mutex::new(Registry { folders: BTreeSet::new(), watches_signals: false, is_closed: false });

fn registry() -> MutexGuard<'static, Registry> {
    REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A private folder, removed with its content on drop, on exit and on a fatal signal.
pub struct TemporaryFolder(PathBuf);

impl TemporaryFolder {
    /// Makes a folder in the system's temporary folder.
    pub fn new() -> io::Result<Self> {
        Self::inside(&std::env::temp_dir())
    }

    pub fn inside(parent: &Path) -> io::Result<Self> {
        let mut registry = registry();
        if registry.is_closed {
            return Err(io::Error::other("sot is exiting"));
        }
        if !registry.watches_signals {
            signals::clean_up_before_dying(close_registry)?;
            registry.watches_signals = true;
        }
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let path = builder.prefix(".sot-").tempdir_in(parent)?.keep();
        registry.folders.insert(path.clone());
        Ok(Self(path))
    }

    pub fn join(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    /// Makes an empty file in the folder that only the user can read. SQLite gives its logs the same permissions.
    pub fn create(&self, name: &str) -> io::Result<File> {
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        options.write(true).create(true).truncate(true).open(self.join(name))
    }
}

impl Drop for TemporaryFolder {
    fn drop(&mut self) {
        let mut registry = registry();
        remove(&self.0);
        registry.folders.remove(&self.0);
    }
}

/// Removes the folders of the threads that are still at work when the process exits.
pub fn remove_temporary_folders() {
    drop(close_registry());
}

fn close_registry() -> MutexGuard<'static, Registry> {
    let mut registry = registry();
    registry.is_closed = true;
    for folder in &registry.folders {
        remove(folder);
    }
    registry
}

fn remove(folder: &Path) {
    for _ in 0..REMOVAL_TRIES {
        if fs::remove_dir_all(folder).is_ok() || !folder.exists() {
            return;
        }
    }
}
