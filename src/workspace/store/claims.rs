//! Which process is making which call: a locked file beside the store for each call in flight.
//! The system releases a lock when its process ends, so a killed process blocks nobody.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::Once;

use tokio::sync::{Semaphore, SemaphorePermit};

use super::Store;
use crate::trial::CallKey;

/// Each claim is an open file, and the calls' connections need most of those that a process may have.
const MOST_CLAIMS: usize = if cfg!(target_os = "macos") { 64 } else { 256 };

const PREFIX: &str = ".sot-call-";

/// The claims of this process on calls.
pub struct Claims {
    folder: PathBuf,
    room: Semaphore,
    swept: Once,
}

pub enum Claim<'a> {
    /// This process is to make the call, and other processes wait until this is dropped.
    Held { _file: LockedFile, _room: SemaphorePermit<'a> },
    /// No lock can be had, as in a read-only folder. The call is made anyway, and the first reply to be stored counts.
    Unguarded,
    /// Another process is making the call.
    Busy,
}

/// A file that is removed, and then unlocked, when this is dropped.
pub struct LockedFile {
    path: PathBuf,
    _file: File,
}

impl LockedFile {
    fn take(path: &Path) -> Result<Self, TryLockError> {
        let file = File::options()
            .write(true)
            .create(true)
            .truncate(false)
            .open(path)
            .map_err(TryLockError::Error)?;
        if let Err(error) = file.try_lock() {
            if matches!(error, TryLockError::Error(_)) {
                let _ = std::fs::remove_file(path);
            }
            return Err(error);
        }
        // The last holder removed the file after it was opened here, so nobody else can find this lock.
        #[cfg(unix)]
        if file.metadata().is_ok_and(|file| std::os::unix::fs::MetadataExt::nlink(&file) == 0) {
            return Err(TryLockError::WouldBlock);
        }
        Ok(Self { path: path.into(), _file: file })
    }
}

impl Drop for LockedFile {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.path);
    }
}

impl Store {
    pub fn claims(&self) -> Claims {
        let folder = self.path.parent().unwrap_or(&self.path).into();
        Claims { folder, room: Semaphore::new(MOST_CLAIMS), swept: Once::new() }
    }
}

impl Claims {
    /// Tries to claim the call with `key`, and never waits.
    pub fn claim(&self, key: CallKey) -> Claim<'_> {
        self.swept.call_once(|| self.sweep());
        let path = self.folder.join(format!("{PREFIX}{:032x}", key.0.number()));
        match (LockedFile::take(&path), self.room.try_acquire()) {
            (Ok(file), Ok(room)) => Claim::Held { _file: file, _room: room },
            (Err(TryLockError::WouldBlock), _) => Claim::Busy,
            _ => Claim::Unguarded,
        }
    }

    /// Removes the files that killed processes have left.
    fn sweep(&self) {
        let Ok(entries) = std::fs::read_dir(&self.folder) else { return };
        for entry in entries.flatten() {
            if entry.file_name().to_string_lossy().starts_with(PREFIX) {
                drop(LockedFile::take(&entry.path()));
            }
        }
    }
}
