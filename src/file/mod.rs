//! Files that users also edit by hand: reading them, replacing them, and reporting the mistakes in them.

mod backslashes;
mod encoding;
mod replacement;
mod temporary;

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;

pub use backslashes::with_escapes_spelt_out;
pub use encoding::{Decoded, Malformed, decode, preview, read_text};
pub use replacement::{replace, replace_with};
pub use temporary::{TemporaryFolder, remove_temporary_folders};

use crate::spelling;

/// A mistake in a file that the user wrote. The line itself is never shown, since it may hold an API key.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}, line {line}: {cause}", path.display())]
pub struct FileError {
    pub path: PathBuf,
    pub line: usize,
    pub cause: String,
}

impl FileError {
    /// Makes the error for a mistake at byte `offset` of the file's `text`.
    pub fn at(path: &Path, text: &str, offset: usize, cause: impl Into<String>) -> Self {
        Self { path: path.into(), line: line_at(text, offset), cause: cause.into() }
    }
}

/// The number, from 1, of the line that holds byte `offset` of `text`.
pub fn line_at(text: &str, offset: usize) -> usize {
    text.get(..offset).unwrap_or("").matches('\n').count() + 1
}

/// Reads a user's TOML file. LaTeX in double quotes is refused, and so is an unknown key, which the error calls a `noun`.
pub fn parse_toml<T: DeserializeOwned>(path: &Path, text: &str, noun: &str) -> Result<T, FileError> {
    if let Some(doubt) = backslashes::doubts(text).into_iter().next() {
        return Err(FileError::at(path, text, doubt.offset, doubt.cause));
    }
    toml::from_str(text).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        FileError::at(path, text, offset, reworded(error.message(), noun))
    })
}

/// Puts a message of serde's in a user's words.
fn reworded(message: &str, noun: &str) -> String {
    // The message reads: unknown field `x`, expected one of `a`, `b`.
    let mut quoted = message.split('`').skip(1).step_by(2);
    if message.starts_with("unknown field")
        && let Some(key) = quoted.next()
    {
        return spelling::unknown(noun, key, quoted).to_string();
    }
    let message = message.trim().replace("expected i64", "expected a whole number");
    message.replace("expected a sequence", "expected a list, such as tables headed [[NAME]]")
}
