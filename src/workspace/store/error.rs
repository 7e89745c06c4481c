//! Why the store cannot be used, and what to do about it.

use std::path::PathBuf;

use rusqlite::ErrorCode;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("cannot make the folder {}; set SOT_HOME to one you can write to: {cause}", folder.display())]
    Folder { folder: PathBuf, cause: std::io::Error },
    #[error(
        "{} was written by a newer sot (format {found}; this one reads up to {latest}) and is left untouched; \
         update sot, or set SOT_HOME to another folder",
        path.display()
    )]
    Newer { path: PathBuf, found: u32, latest: u32 },
    #[error("{}: {cause}; {}", path.display(), advice(cause, *on_network))]
    Sqlite { path: PathBuf, cause: rusqlite::Error, on_network: bool },
    #[error("{} is read-only, and cannot be copied to a temporary folder ({cause}); set TMPDIR to one with room", path.display())]
    Copy { path: PathBuf, cause: std::io::Error },
    #[error("{0}")]
    UnknownSet(crate::spelling::UnknownName),
    #[error("this variant has no results yet; run it first")]
    UnknownVariant,
    #[error("a variant's name cannot hold a comma, a double quote or a control character; choose another")]
    BadName,
    #[error("the name \"{alias}\" is taken by {owner}; choose another")]
    NameTaken { alias: String, owner: String },
}

impl StoreError {
    pub(super) fn is_read_only(&self) -> bool {
        let Self::Sqlite { cause, .. } = self else { return false };
        matches!(
            cause.sqlite_error_code(),
            Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen | ErrorCode::PermissionDenied)
        )
    }
}

fn advice(error: &rusqlite::Error, on_network: bool) -> &'static str {
    match error.sqlite_error_code() {
        Some(ErrorCode::DiskFull) => {
            "the disk is full; free some space and run the same command again, as what was stored is safe"
        }
        Some(
            ErrorCode::SystemIoFailure | ErrorCode::FileLockingProtocolFailed | ErrorCode::DatabaseCorrupt,
        ) if on_network => {
            "the network file system failed, and the last writes may be lost; check the mount, its locking and your \
             quota, or set SOT_HOME to a local disk"
        }
        Some(ErrorCode::SystemIoFailure) => {
            "the file could not be read or written; if a quota or a size limit is reached, free some space, and \
             otherwise check the disk"
        }
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => {
            "another program holds it; close that and try again"
        }
        Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen | ErrorCode::PermissionDenied) => {
            "check that you can write there, or set SOT_HOME to another folder"
        }
        _ => "move the file away to start a new store, or set SOT_HOME to another folder",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_io_error_is_not_called_a_full_disk_or_safe() {
        let error =
            rusqlite::Error::SqliteFailure(rusqlite::ffi::Error::new(rusqlite::ffi::SQLITE_IOERR), None);
        assert!(advice(&error, true).contains("network file system"));
        for said in [advice(&error, true), advice(&error, false)] {
            assert!(!said.contains("safe") && !said.contains("full"));
        }
    }
}
