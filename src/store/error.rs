//! Why the store cannot be used, and what to do about it.

use std::path::{Path, PathBuf};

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
    #[error("{}: {cause}; {}", path.display(), advice(cause))]
    Sqlite { path: PathBuf, cause: rusqlite::Error },
    #[error("{0}")]
    UnknownSet(String),
}

impl StoreError {
    pub(super) fn sqlite(path: &Path) -> impl Fn(rusqlite::Error) -> Self {
        move |cause| Self::Sqlite { path: path.into(), cause }
    }
}

fn advice(error: &rusqlite::Error) -> &'static str {
    match error.sqlite_error_code() {
        Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => {
            "the disk is full or failing; free some space and run the same command again, as what was stored is safe"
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
