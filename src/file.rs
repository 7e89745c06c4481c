//! Small text files that users also edit by hand.

use std::path::Path;

use anyhow::{Context, Result};
use encoding_rs::{UTF_8, WINDOWS_1252};

/// Reads UTF-8, UTF-16 with a byte order mark, or Windows-1252.
pub fn read_text(path: &Path) -> std::io::Result<String> {
    let bytes = std::fs::read(path)?;
    let (text, _, malformed) = UTF_8.decode(&bytes);
    Ok(if malformed { WINDOWS_1252.decode(&bytes).0 } else { text }.into_owned())
}

/// Writes all of `text` or leaves the file as it was. A symbolic link stays one.
pub fn replace(path: &Path, text: &str) -> Result<()> {
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let unfinished = path.with_extension(format!("{}.tmp", std::process::id()));
    let write = || {
        std::fs::create_dir_all(path.parent().unwrap_or(Path::new(".")))?;
        std::fs::write(&unfinished, text)?;
        if let Ok(old) = path.metadata() {
            std::fs::set_permissions(&unfinished, old.permissions())?;
        }
        std::fs::rename(&unfinished, &path)
    };
    write()
        .inspect_err(|_| drop(std::fs::remove_file(&unfinished)))
        .with_context(|| format!("cannot write {}", path.display()))
}
